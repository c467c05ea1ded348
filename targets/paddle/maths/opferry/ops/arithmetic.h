// Elementwise arithmetic. Wherever a detail::Operand stands, a tensor or a number may be passed.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "opferry/ops/forms.h"
#include "opferry/ops/kernel.h"
#include "opferry/ops/unary.h"

namespace opferry {
namespace detail {

inline bool is_single_value(const Operand& operand) {
  return operand.is_number() ||
         (opferry::is_cpu(operand.tensor()) && opferry::numel(operand.tensor()) == 1);
}

/// A single value that scales a half or bfloat16 tensor is not rounded to that dtype first.
template <typename Compute>
Tensor scaling(const Operand& a, const Operand& b, DataType dtype, const Compute& compute) {
  const Device device = detail::common_device({a, b});
  const bool unrounded = opferry::isReducedFloatingType(dtype) && detail::is_single_value(b);
  const DataType second = unrounded ? kFloat : dtype;
  return detail::elementwise(dtype, compute, a.cast(dtype, device), b.cast(second, device));
}

template <typename Combine>
Tensor add_multiple(const Operand& a, const Operand& b, const Scalar& alpha,
                    const Combine& combine) {
  const DataType dtype = detail::common_dtype({a, b});
  OPFERRY_CHECK(!alpha.isBoolean() || dtype == kBool, "A bool alpha needs bool tensors");
  OPFERRY_CHECK(alpha.isIntegral(true) || detail::kind_of(dtype) >= 2,
                "For integer tensors, alpha must not be a floating-point number");
  const auto compute = [&](const Tensor& x, const Tensor& y) {
    if (alpha.toDouble() == 1) return combine(x, y);
    return combine(x, kernel::multiply(y, detail::constant(alpha, y)));
  };
  // PyTorch keeps the precision of an added number on a GPU only.
  if (detail::common_device({a, b}).is_cuda()) return detail::scaling(a, b, dtype, compute);
  return detail::binary(a, b, dtype, dtype, compute);
}

inline Tensor difference(const Operand& a, const Operand& b, const Scalar& alpha) {
  OPFERRY_CHECK(a.dtype() != kBool && b.dtype() != kBool,
                "Bool values cannot be subtracted; use logical_xor or logical_not");
  return detail::add_multiple(a, b, alpha, OPFERRY_DETAIL_KERNEL(subtract));
}

/// As in PyTorch, only the CPU reports an integer division by zero.
inline Tensor divisor(const Tensor& y) {
  if (opferry::is_cpu(y) && !opferry::is_floating_point(y)) {
    const Tensor is_zero = kernel::equal(y, detail::constant(0, y));
    OPFERRY_CHECK(!opferry::item<bool>(kernel::any(is_zero)), "ZeroDivisionError");
  }
  return y;
}

inline DataType division_dtype(const Operand& a, const Operand& b, const char* operation) {
  const DataType dtype = detail::common_dtype({a, b});
  detail::require_dtype(dtype != kBool, dtype, operation);
  return dtype;
}

inline Tensor truncated_quotient(const Tensor& x, const Tensor& y) {
  const Tensor quotient = kernel::divide(x, detail::divisor(y));
  return opferry::is_floating_point(x) ? kernel::trunc(quotient) : quotient;
}

/// By squaring, since Paddle goes through double and loses the low bits.
inline Tensor integer_power(const Tensor& base, const Tensor& exponent) {
  const Tensor zero = detail::constant(0, base);
  const Tensor one = detail::constant(1, base);
  const Tensor negative = kernel::less_than(exponent, zero);
  // A negative power is 0, except of 1 and -1, for which its lowest bit is enough.
  const Tensor bits = detail::choose(negative, kernel::bitwise_and(exponent, one), exponent);
  const Tensor is_unit = kernel::equal(kernel::abs(base), one);
  Tensor result = detail::choose(negative, opferry::to(is_unit, opferry::dtype(base)), one);
  Tensor square = base;
  const auto largest = opferry::item<int64_t>(kernel::max(bits));
  for (int bit = 0; largest >> bit != 0; ++bit) {
    const Tensor mask = detail::constant(int64_t{1} << bit, base);
    const Tensor is_set = kernel::not_equal(kernel::bitwise_and(bits, mask), zero);
    result = kernel::multiply(result, detail::choose(is_set, square, one));
    square = kernel::multiply(square, square);
  }
  return result;
}

inline Tensor power(const Operand& base, const Operand& exponent) {
  const DataType dtype = detail::common_dtype({base, exponent});
  detail::require_dtype(dtype != kBool, dtype, "pow");
  if (opferry::isIntegralType(dtype)) {
    return detail::binary(base, exponent, dtype, dtype, detail::integer_power);
  }
  return detail::binary(base, exponent, dtype, dtype, OPFERRY_DETAIL_KERNEL(elementwise_pow));
}

template <typename Combine>
Tensor add_scaled(const Tensor& self, const Tensor& a, const Tensor& b, const Scalar& value,
                  const Combine& combine) {
  const DataType dtype = detail::common_dtype({self, a, b});
  const Device device = detail::common_device({self, a, b});
  detail::require_dtype(dtype != kBool, dtype, "addcmul");
  const auto compute = [&](const Tensor& x, const Tensor& y, const Tensor& z) {
    return kernel::add(x, combine(kernel::multiply(detail::constant(value, y), y), z));
  };
  return detail::elementwise(dtype, compute, Operand(self).cast(dtype, device),
                             Operand(a).cast(dtype, device), Operand(b).cast(dtype, device));
}

}  // namespace detail

inline Tensor add(const Tensor& self, const detail::Operand& other, const Scalar& alpha = 1) {
  return detail::add_multiple(self, other, alpha, OPFERRY_DETAIL_KERNEL(add));
}

inline Tensor rsub(const Tensor& self, const detail::Operand& other, const Scalar& alpha = 1) {
  return detail::difference(other, self, alpha);
}

inline Tensor sub(const Tensor& self, const detail::Operand& other, const Scalar& alpha = 1) {
  return detail::difference(self, other, alpha);
}

inline Tensor mul(const Tensor& self, const detail::Operand& other) {
  const DataType dtype = detail::common_dtype({self, other});
  return detail::scaling(self, other, dtype, OPFERRY_DETAIL_KERNEL(multiply));
}

/// The quotient of integers is float.
inline Tensor div(const Tensor& self, const detail::Operand& other) {
  const DataType dtype = detail::floating(detail::common_dtype({self, other}));
  return detail::scaling(self, other, dtype, OPFERRY_DETAIL_KERNEL(divide));
}

inline Tensor floor_divide(const Tensor& self, const detail::Operand& other) {
  const auto divide = [](const Tensor& x, const Tensor& y) {
    return detail::kernel::floor_divide(x, detail::divisor(y));
  };
  return detail::scaling(self, other, detail::division_dtype(self, other, "floor_divide"), divide);
}

inline Tensor div(const Tensor& self, const detail::Operand& other,
                  std::optional<std::string_view> rounding_mode) {
  if (!rounding_mode) return opferry::div(self, other);
  if (rounding_mode == "floor") return opferry::floor_divide(self, other);
  OPFERRY_CHECK(rounding_mode == "trunc", "div() rounds by \"trunc\" or \"floor\", not \"",
                *rounding_mode, "\"");
  const DataType dtype = detail::division_dtype(self, other, "div");
  // Only by a single value is a half quotient truncated before it is rounded.
  if (opferry::isFloatingType(dtype) && !detail::is_single_value(other)) {
    return opferry::trunc(opferry::div(self, other));
  }
  return detail::scaling(self, other, dtype, detail::truncated_quotient);
}

/// Has the sign of the divisor.
inline Tensor remainder(const Tensor& self, const detail::Operand& other) {
  const DataType dtype = detail::division_dtype(self, other, "remainder");
  return detail::binary(self, other, dtype, dtype, [](const Tensor& x, const Tensor& y) {
    return detail::kernel::remainder(x, detail::divisor(y));
  });
}

/// Has the sign of the dividend.
inline Tensor fmod(const Tensor& self, const detail::Operand& other) {
  const DataType dtype = detail::division_dtype(self, other, "fmod");
  return detail::binary(self, other, dtype, dtype, [](const Tensor& x, const Tensor& y) {
    namespace kernel = detail::kernel;
    if (!opferry::is_floating_point(x)) {
      return kernel::subtract(x, kernel::multiply(detail::truncated_quotient(x, y), y));
    }
    return kernel::copysign(kernel::remainder(kernel::abs(x), kernel::abs(y)), x);
  });
}

inline Tensor pow(const Tensor& self, const detail::Operand& exponent) {
  if (exponent.is_number()) {
    const DataType dtype = detail::common_dtype({self, exponent});
    const double power = exponent.number().toDouble();
    OPFERRY_CHECK(power >= 0 || !opferry::isIntegralType(dtype),
                  "Integers cannot be raised to a negative integer power");
    const Tensor base = opferry::to(self, dtype);
    if (power == 2) return opferry::mul(base, base);
    if (power == 0.5) return opferry::sqrt(base);
    if (power == -0.5) return opferry::rsqrt(base);
  }
  return detail::power(self, exponent);
}
inline Tensor pow(const Scalar& base, const Tensor& exponent) {
  return opferry::contiguous(detail::power(base, exponent));
}

inline Tensor square(const Tensor& self) { return opferry::pow(self, 2); }

inline Tensor atan2(const Tensor& self, const Tensor& other) {
  const DataType dtype = detail::floating(detail::common_dtype({self, other}));
  return detail::binary(self, other, dtype, dtype, [](const Tensor& x, const Tensor& y) {
    const detail::Dims sizes = detail::broadcast_sizes(opferry::sizes(x), opferry::sizes(y));
    return detail::kernel::atan2(detail::stretched(x, sizes), detail::stretched(y, sizes));
  });
}

inline Tensor addcmul(const Tensor& self, const Tensor& a, const Tensor& b,
                      const Scalar& value = 1) {
  return detail::add_scaled(self, a, b, value, OPFERRY_DETAIL_KERNEL(multiply));
}

inline Tensor addcdiv(const Tensor& self, const Tensor& a, const Tensor& b,
                      const Scalar& value = 1) {
  OPFERRY_CHECK(opferry::is_floating_point(a) || opferry::is_floating_point(b),
                "addcdiv() does not divide integers");
  return detail::add_scaled(self, a, b, value, OPFERRY_DETAIL_KERNEL(divide));
}

OPFERRY_DETAIL_FORMS(add, kCastable)
OPFERRY_DETAIL_FORMS(sub, kCastable)
OPFERRY_DETAIL_FORMS(mul, kCastable)
OPFERRY_DETAIL_FORMS(div, kCastable)
OPFERRY_DETAIL_FORMS(floor_divide, kCastable)
OPFERRY_DETAIL_FORMS(remainder, kCastable)
OPFERRY_DETAIL_FORMS(fmod, kCastable)
OPFERRY_DETAIL_FORMS(pow, kCastable)
OPFERRY_DETAIL_FORMS(square, kCastable)
OPFERRY_DETAIL_FORMS(atan2, kCastable)
OPFERRY_DETAIL_FORMS(addcmul, kCastable)
OPFERRY_DETAIL_FORMS(addcdiv, kCastable)

// A number to the left of an operator. PyTorch's C++ operators for `-`, `/` and `%` first convert
// it to the tensor's dtype, so `2.5 - integers` is an integer tensor and `1 / integers` throws.

inline Tensor add(const Scalar& number, const Tensor& self) { return opferry::add(self, number); }
inline Tensor mul(const Scalar& number, const Tensor& self) { return opferry::mul(self, number); }
inline Tensor sub(const Scalar& number, const Tensor& self) {
  return opferry::sub_(opferry::full_like(self, number), self);
}
inline Tensor div(const Scalar& number, const Tensor& self) {
  return opferry::div_(opferry::full_like(self, number), self);
}
inline Tensor remainder(const Scalar& number, const Tensor& self) {
  return opferry::remainder_(opferry::full_like(self, number), self);
}

}  // namespace opferry
