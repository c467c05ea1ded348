// The 16-bit floating types. Rounding, and the type that each mix of operands gives, are c10's.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <ostream>
#include <type_traits>

#if defined(__CUDACC__)
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

#include "opferry/macros.h"

namespace opferry {
namespace detail {

template <typename To, typename From>
OPFERRY_HOST_DEVICE To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof(To));
  return to;
}

/// value / 2^shift, rounded to nearest with ties to even.
inline OPFERRY_HOST_DEVICE uint32_t shift_and_round(uint32_t value, uint32_t shift) {
  const uint32_t odd = (value >> shift) & 1U;
  return (value + (1U << (shift - 1)) - 1 + odd) >> shift;
}

inline constexpr uint32_t kFloatInfinityBits = 0x7F800000;
inline constexpr uint32_t kHalfRebias = (127U - 15U) << 23U;  // between the two exponent fields

inline OPFERRY_HOST_DEVICE uint16_t half_bits(float value) {
#if defined(__CUDA_ARCH__)
  return __half_as_ushort(__float2half(value));
#else
  const auto bits = bit_cast<uint32_t>(value);
  const uint32_t sign = (bits >> 16U) & 0x8000U;
  const uint32_t magnitude = bits & 0x7FFFFFFFU;
  const uint32_t exponent = magnitude >> 23U;
  if (magnitude > kFloatInfinityBits) return sign | 0x7E00U;
  if (exponent >= 127 + 16) return sign | 0x7C00U;
  if (exponent >= 127 - 14) return sign | shift_and_round(magnitude - kHalfRebias, 13);
  if (exponent < 127 - 25) return sign;
  const uint32_t significand = (magnitude & 0x7FFFFFU) | 0x800000U;
  return sign | shift_and_round(significand, 126 - exponent);  // in units of 2^-24
#endif
}

inline OPFERRY_HOST_DEVICE float half_value(uint16_t bits) {
#if defined(__CUDA_ARCH__)
  return __half2float(__ushort_as_half(bits));
#else
  const uint32_t sign = (bits & 0x8000U) << 16U;
  const uint32_t magnitude = bits & 0x7FFFU;
  uint32_t wide = (magnitude << 13U) + kHalfRebias;
  if (magnitude < 0x0400U) wide = bit_cast<uint32_t>(static_cast<float>(magnitude) * 0x1p-24F);
  if (magnitude >= 0x7C00U) wide |= kFloatInfinityBits;
  if (magnitude > 0x7C00U) wide |= 0x400000U;  // a NaN becomes quiet
  return bit_cast<float>(sign | wide);
#endif
}

inline OPFERRY_HOST_DEVICE uint16_t bfloat16_bits(float value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  return __bfloat16_as_ushort(__float2bfloat16(value));
#else
  const auto bits = bit_cast<uint32_t>(value);
  return (bits & 0x7FFFFFFFU) > kFloatInfinityBits ? 0x7FC0 : shift_and_round(bits, 16);
#endif
}

// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-crtp-constructor-accessibility)
#define OPFERRY_DETAIL_OPERATOR(op)                                                               \
  friend OPFERRY_HOST_DEVICE T operator op(const T& a, const T& b) { return wide(a) op wide(b); } \
  friend OPFERRY_HOST_DEVICE float operator op(T a, float b) { return wide(a) op b; }             \
  friend OPFERRY_HOST_DEVICE float operator op(float a, T b) { return a op wide(b); }             \
  friend OPFERRY_HOST_DEVICE double operator op(T a, double b) { return wide(a) op b; }           \
  friend OPFERRY_HOST_DEVICE double operator op(double a, T b) { return a op wide(b); }           \
  friend OPFERRY_HOST_DEVICE T operator op(T a, int b) { return a op narrow(b); }                 \
  friend OPFERRY_HOST_DEVICE T operator op(int a, T b) { return narrow(a) op b; }                 \
  friend OPFERRY_HOST_DEVICE T operator op(T a, int64_t b) { return a op narrow(b); }             \
  friend OPFERRY_HOST_DEVICE T operator op(int64_t a, T b) { return narrow(a) op b; }             \
  friend OPFERRY_HOST_DEVICE T& operator op## = (T & a, const T& b) { return a = a op b; }        \
  friend OPFERRY_HOST_DEVICE float& operator op## = (float& a, const T& b) { return a = a op b; }

/// An integer operand is first rounded to T; a float or double one widens the result.
/// Comparisons need no operator, since T converts to float.
template <typename T>
class ReducedArithmetic {
  static OPFERRY_HOST_DEVICE float wide(T value) { return value; }
  static OPFERRY_HOST_DEVICE T narrow(int64_t value) { return static_cast<float>(value); }

  OPFERRY_DETAIL_OPERATOR(+)
  OPFERRY_DETAIL_OPERATOR(-)
  OPFERRY_DETAIL_OPERATOR(*)
  OPFERRY_DETAIL_OPERATOR(/)
  friend OPFERRY_HOST_DEVICE T operator-(const T& a) { return -wide(a); }
  friend std::ostream& operator<<(std::ostream& out, const T& value) { return out << wide(value); }
};
#undef OPFERRY_DETAIL_OPERATOR
// NOLINTEND(bugprone-macro-parentheses, bugprone-crtp-constructor-accessibility)

}  // namespace detail

using detail::bit_cast;

/// IEEE 754 binary16.
struct Half : detail::ReducedArithmetic<Half> {
  uint16_t x;

  struct from_bits_t {};
  static constexpr OPFERRY_HOST_DEVICE from_bits_t from_bits() { return {}; }

  Half() = default;
  constexpr OPFERRY_HOST_DEVICE Half(uint16_t bits, from_bits_t) : x(bits) {}
  OPFERRY_HOST_DEVICE Half(float value) : x(detail::half_bits(value)) {}
  OPFERRY_HOST_DEVICE operator float() const { return detail::half_value(x); }
#if defined(__CUDACC__)
  OPFERRY_HOST_DEVICE Half(const __half& value) : x(detail::bit_cast<uint16_t>(value)) {}
  OPFERRY_HOST_DEVICE operator __half() const { return detail::bit_cast<__half>(x); }
#endif
};

/// The upper half of a float.
struct BFloat16 : detail::ReducedArithmetic<BFloat16> {
  uint16_t x;

  struct from_bits_t {};
  static constexpr OPFERRY_HOST_DEVICE from_bits_t from_bits() { return {}; }

  BFloat16() = default;
  constexpr OPFERRY_HOST_DEVICE BFloat16(uint16_t bits, from_bits_t) : x(bits) {}
  OPFERRY_HOST_DEVICE BFloat16(float value) : x(detail::bfloat16_bits(value)) {}
  OPFERRY_HOST_DEVICE operator float() const { return detail::bit_cast<float>(uint32_t{x} << 16U); }
#if defined(__CUDACC__)
  OPFERRY_HOST_DEVICE BFloat16(const __nv_bfloat16& value) : x(detail::bit_cast<uint16_t>(value)) {}
  explicit OPFERRY_HOST_DEVICE operator __nv_bfloat16() const {
    return detail::bit_cast<__nv_bfloat16>(x);
  }
#endif
};

#if defined(__CUDACC__)
// NOLINTBEGIN(bugprone-reserved-identifier): overloads of CUDA's own
inline __device__ Half __ldg(const Half* address) {
  return {::__ldg(&address->x), Half::from_bits()};
}
inline __device__ BFloat16 __ldg(const BFloat16* address) {
  return {::__ldg(&address->x), BFloat16::from_bits()};
}
// NOLINTEND(bugprone-reserved-identifier)
#endif

template <typename T>
inline constexpr bool is_reduced_floating_point_v =
    std::is_same_v<T, Half> || std::is_same_v<T, BFloat16>;

namespace detail {

/// What follows from the number of fraction bits; the rest is as for float.
template <typename T, int kFractionBits>
class ReducedLimits : public std::numeric_limits<float> {
  static constexpr int kBias = (1 << (14 - kFractionBits)) - 1;
  static constexpr int kInfinity = (2 * kBias + 1) << kFractionBits;

 protected:
  static constexpr OPFERRY_HOST_DEVICE T of(int bits) {
    return T(static_cast<uint16_t>(bits), T::from_bits());
  }

 public:
  static constexpr int digits = kFractionBits + 1;
  static constexpr int min_exponent = 2 - kBias;
  static constexpr int max_exponent = kBias + 1;

  static constexpr OPFERRY_HOST_DEVICE T min() { return of(1 << kFractionBits); }
  static constexpr OPFERRY_HOST_DEVICE T max() { return of(kInfinity - 1); }
  static constexpr OPFERRY_HOST_DEVICE T lowest() { return of(0x8000 | (kInfinity - 1)); }
  static constexpr OPFERRY_HOST_DEVICE T epsilon() {
    return of((kBias - kFractionBits) << kFractionBits);
  }
  static constexpr OPFERRY_HOST_DEVICE T round_error() { return of((kBias - 1) << kFractionBits); }
  static constexpr OPFERRY_HOST_DEVICE T infinity() { return of(kInfinity); }
  static constexpr OPFERRY_HOST_DEVICE T quiet_NaN() {
    return of(kInfinity | 1 << (kFractionBits - 1));
  }
  static constexpr OPFERRY_HOST_DEVICE T denorm_min() { return of(1); }
};

}  // namespace detail
}  // namespace opferry

template <>
class std::numeric_limits<opferry::Half>
    : public opferry::detail::ReducedLimits<opferry::Half, 10> {
 public:
  static constexpr int digits10 = 3;
  static constexpr int max_digits10 = 5;
  static constexpr int min_exponent10 = -4;
  static constexpr int max_exponent10 = 4;
  static constexpr OPFERRY_HOST_DEVICE opferry::Half signaling_NaN() { return of(0x7D00); }
};

template <>
class std::numeric_limits<opferry::BFloat16>
    : public opferry::detail::ReducedLimits<opferry::BFloat16, 7> {
 public:
  static constexpr bool is_iec559 = false;
  static constexpr int digits10 = 2;
  static constexpr int max_digits10 = 4;
  // Not a NaN, but it is c10's value.
  static constexpr OPFERRY_HOST_DEVICE opferry::BFloat16 signaling_NaN() { return infinity(); }
};
