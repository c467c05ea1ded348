// The 8-bit floating types. Rounding, overflow and the types of mixed operands are c10's.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "opferry/half.h"
#include "opferry/macros.h"

namespace opferry {
namespace detail {

/// A magnitude that is at least `overflow` once rounded is given those bits.
template <uint32_t kFractionBits>
OPFERRY_HOST_DEVICE uint8_t float8_bits(float value, uint32_t overflow) {
  constexpr uint32_t kDropped = 23 - kFractionBits;
  constexpr uint32_t kLeastNormal = 129 - (1U << (6 - kFractionBits));  // as a float's exponent
  const auto bits = bit_cast<uint32_t>(value);
  const uint32_t sign = (bits >> 24U) & 0x80U;
  const uint32_t magnitude = bits & 0x7FFFFFFFU;
  const uint32_t exponent = magnitude >> 23U;
  if (magnitude > kFloatInfinityBits) return sign | 0x7FU;
  if (exponent >= kLeastNormal) {
    const uint32_t rounded = shift_and_round(magnitude - ((kLeastNormal - 1) << 23U), kDropped);
    return sign | (rounded < overflow ? rounded : overflow);
  }
  const uint32_t shift = kDropped + kLeastNormal - exponent;
  return shift > 24 ? sign : sign | shift_and_round((magnitude & 0x7FFFFFU) | 0x800000U, shift);
}

inline OPFERRY_HOST_DEVICE float e4m3_value(uint8_t bits) {
  const uint32_t magnitude = bits & 0x7FU;
  uint32_t wide = (magnitude << 20U) + ((127U - 7U) << 23U);
  if (magnitude < 0x08U) wide = bit_cast<uint32_t>(static_cast<float>(magnitude) * 0x1p-9F);
  if (magnitude == 0x7FU) wide |= kFloatInfinityBits;
  return bit_cast<float>((bits & 0x80U) << 24U | wide);
}

}  // namespace detail

/// Has no infinity: a value that rounds past 448 becomes NaN.
struct Float8_e4m3fn : detail::ReducedArithmetic<Float8_e4m3fn> {
  uint8_t x;

  struct from_bits_t {};
  static constexpr OPFERRY_HOST_DEVICE from_bits_t from_bits() { return {}; }

  Float8_e4m3fn() = default;
  constexpr OPFERRY_HOST_DEVICE Float8_e4m3fn(uint8_t bits, from_bits_t) : x(bits) {}
  OPFERRY_HOST_DEVICE Float8_e4m3fn(float value) : x(detail::float8_bits<3>(value, 0x7F)) {}
  OPFERRY_HOST_DEVICE operator float() const { return detail::e4m3_value(x); }
  OPFERRY_HOST_DEVICE bool isnan() const { return (x & 0x7FU) == 0x7FU; }
};

/// The upper half of a Half.
struct Float8_e5m2 : detail::ReducedArithmetic<Float8_e5m2> {
  uint8_t x;

  struct from_bits_t {};
  static constexpr OPFERRY_HOST_DEVICE from_bits_t from_bits() { return {}; }

  Float8_e5m2() = default;
  constexpr OPFERRY_HOST_DEVICE Float8_e5m2(uint8_t bits, from_bits_t) : x(bits) {}
  OPFERRY_HOST_DEVICE Float8_e5m2(float value) : x(detail::float8_bits<2>(value, 0x7C)) {}
  OPFERRY_HOST_DEVICE operator float() const { return detail::half_value(uint32_t{x} << 8U); }
  OPFERRY_HOST_DEVICE bool isnan() const { return (x & 0x7FU) > 0x7CU; }
  OPFERRY_HOST_DEVICE bool isinf() const { return (x & 0x7FU) == 0x7CU; }
};

namespace detail {

template <typename T>
inline constexpr bool is_narrow_float_v =
    is_reduced_floating_point_v<T> || std::is_same_v<T, Float8_e4m3fn> ||
    std::is_same_v<T, Float8_e5m2>;

template <typename T, int kFractionBits, int kMaxBits>
class Float8Limits : public std::numeric_limits<float> {
  static constexpr int kBias = (1 << (6 - kFractionBits)) - 1;

 protected:
  static constexpr OPFERRY_HOST_DEVICE T of(int bits) {
    return T(static_cast<uint8_t>(bits), T::from_bits());
  }

 public:
  static constexpr bool is_iec559 = false;
  static constexpr bool has_signaling_NaN = false;
  static constexpr int digits = kFractionBits + 1;
  static constexpr int digits10 = 0;
  static constexpr int max_digits10 = kFractionBits;
  static constexpr int min_exponent = 2 - kBias;
  static constexpr int max_exponent = kBias + 1;

  static constexpr OPFERRY_HOST_DEVICE T min() { return of(1 << kFractionBits); }
  static constexpr OPFERRY_HOST_DEVICE T max() { return of(kMaxBits); }
  static constexpr OPFERRY_HOST_DEVICE T lowest() { return of(0x80 | kMaxBits); }
  static constexpr OPFERRY_HOST_DEVICE T epsilon() {
    return of((kBias - kFractionBits) << kFractionBits);
  }
  static constexpr OPFERRY_HOST_DEVICE T round_error() { return of((kBias - 1) << kFractionBits); }
  static constexpr OPFERRY_HOST_DEVICE T quiet_NaN() { return of(0x7F); }
  static constexpr OPFERRY_HOST_DEVICE T denorm_min() { return of(1); }
};

}  // namespace detail
}  // namespace opferry

template <>
class std::numeric_limits<opferry::Float8_e4m3fn>
    : public opferry::detail::Float8Limits<opferry::Float8_e4m3fn, 3, 0x7E> {
 public:
  static constexpr bool has_infinity = false;
  static constexpr int min_exponent10 = -1;
  static constexpr int max_exponent10 = 2;
};

template <>
class std::numeric_limits<opferry::Float8_e5m2>
    : public opferry::detail::Float8Limits<opferry::Float8_e5m2, 2, 0x7B> {
 public:
  static constexpr int min_exponent10 = -4;
  static constexpr int max_exponent10 = 4;
  static constexpr OPFERRY_HOST_DEVICE opferry::Float8_e5m2 infinity() { return of(0x7C); }
};
