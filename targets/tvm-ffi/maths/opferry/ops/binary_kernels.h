// What arithmetic.h does to two elements, on either kind of device.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "opferry/macros.h"
#include "opferry/ops/computed_types.h"
#include "opferry/target/gpu.h"

namespace opferry::detail {

enum class Binary : uint8_t {
  kAdd,
  kMultiply,
  kDivide,
  kFloorDivide,
  kTruncDivide,
  kRemainder,
  kMaximum,
  kMinimum,
  kAnd,
  kOr,
  // These give bools.
  kEqual,
  kNotEqual,
  kLess,
  kLessEqual,
};

/// An overflow wraps. Division by 0 gives 0, and is reported before on the CPU.
template <typename T>
OPFERRY_HOST_DEVICE T combine_integers(Binary operation, T a, T b) {
  using Bits = std::make_unsigned_t<T>;
  if (operation == Binary::kAdd) return static_cast<T>(Bits(a) + Bits(b));
  if (operation == Binary::kMultiply) return static_cast<T>(Bits(a) * Bits(b));
  if (operation == Binary::kAnd) return a & b;
  if (operation == Binary::kOr) return a | b;
  if (b == 0) return 0;
  // The lowest value over -1 would trap.
  const T quotient = b == -1 ? static_cast<T>(Bits(0) - Bits(a)) : a / b;
  const T rest = b == -1 ? 0 : a % b;
  const bool was_rounded_up = rest != 0 && (rest < 0) != (b < 0);
  if (operation == Binary::kRemainder) return was_rounded_up ? rest + b : rest;
  return operation == Binary::kFloorDivide && was_rounded_up ? quotient - 1 : quotient;
}

template <typename T>
OPFERRY_HOST_DEVICE T combine_reals(Binary operation, T a, T b) {
  if (operation == Binary::kAdd) return a + b;
  if (operation == Binary::kMultiply) return a * b;
  if (operation == Binary::kDivide) return a / b;
  if (operation == Binary::kTruncDivide) return std::trunc(a / b);
  const T rest = std::fmod(a, b);
  const bool was_rounded_up = rest != 0 && (rest < 0) != (b < 0);
  if (operation == Binary::kRemainder) return was_rounded_up ? rest + b : rest;
  // By way of the remainder, which is exact: a / b alone may round up to a whole number.
  return b == 0 ? a / b : std::round((a - rest) / b) - (was_rounded_up ? 1 : 0);
}

/// Dense arrays of one of the computed types. An operand whose step is 0 is a single value.
struct BinaryJob {
  Binary operation;
  DataType dtype;
  int64_t count;
  const void* left;
  int64_t left_step;
  const void* right;
  int64_t right_step;
  void* result;

  template <typename T>
  OPFERRY_HOST_DEVICE void compute(int64_t i) const {
    const T a = static_cast<const T*>(left)[i * left_step];
    const T b = static_cast<const T*>(right)[i * right_step];
    if (operation >= Binary::kEqual) {
      static_cast<bool*>(result)[i] = compare(a, b);
    } else {
      static_cast<T*>(result)[i] = combine(a, b);
    }
  }

 private:
  template <typename T>
  OPFERRY_HOST_DEVICE bool compare(T a, T b) const {
    if (operation == Binary::kEqual) return a == b;
    if (operation == Binary::kNotEqual) return a != b;
    return operation == Binary::kLess ? a < b : a <= b;
  }

  template <typename T>
  OPFERRY_HOST_DEVICE T combine(T a, T b) const {
    if (operation == Binary::kMaximum) return a > b || detail::is_not_a_number(a) ? a : b;
    if (operation == Binary::kMinimum) return a < b || detail::is_not_a_number(a) ? a : b;
    if constexpr (std::is_integral_v<T>) {
      return detail::combine_integers(operation, a, b);
    } else {
      return detail::combine_reals(operation, a, b);
    }
  }
};

/// There is at least one element, on the current GPU.
#ifdef OPFERRY_WITH_CUDA
void run_on_gpu(const BinaryJob& job);
#else
inline void run_on_gpu(const BinaryJob&) { target::gpu::fail_without_cuda(); }
#endif

}  // namespace opferry::detail
