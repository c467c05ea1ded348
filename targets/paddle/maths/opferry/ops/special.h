// The rarer elementwise functions.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>

#include "opferry/ops/formula.h"

namespace opferry {
namespace detail {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

inline double largest_finite(DataType dtype) {
  if (dtype == kHalf) return std::numeric_limits<Half>::max();
  if (dtype == kBFloat16) return std::numeric_limits<BFloat16>::max();
  return dtype == kFloat ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
}

/// Above 2, where `1 - erf` loses its digits, a continued fraction has converged in 50 steps.
inline Tensor complementary_error(const Tensor& narrow) {
  const Tensor x = opferry::to(narrow, kDouble);
  Tensor fraction = x;
  for (int step = 50; step > 0; --step) {
    fraction = opferry::add(x, opferry::reciprocal(fraction), step / 2.0);
  }
  const Tensor tail = opferry::div(opferry::exp(opferry::neg(opferry::square(x))),
                                   opferry::mul(fraction, std::sqrt(kPi)));
  return opferry::where(opferry::gt(x, 2), tail, opferry::rsub(opferry::erf(x), 1));
}

/// Outside [-1, 1], Paddle's `erfinv` gives infinity.
inline Tensor inverse_error(const Tensor& x) {
  return opferry::where(opferry::le(opferry::abs(x), 1), kernel::erfinv(x),
                        std::numeric_limits<double>::quiet_NaN());
}

inline Tensor with_sign_of(const Tensor& x, const Tensor& y) {
  const Dims sizes = detail::broadcast_sizes(opferry::sizes(x), opferry::sizes(y));
  return kernel::copysign(detail::stretched(x, sizes), detail::stretched(y, sizes));
}

/// A count that is negative or too large shifts every bit out.
inline Tensor shifted(const Operand& value, const Operand& count, bool left) {
  const DataType dtype = detail::common_dtype({value, count});
  detail::require_dtype(opferry::isIntegralType(dtype), dtype, "bitwise shift");
  return detail::binary(value, count, dtype, dtype, [&](const Tensor& x, const Tensor& y) {
    const int64_t highest = 8 * opferry::element_size(x) - 1;
    const Tensor valid = opferry::logical_and(opferry::ge(y, 0), opferry::le(y, highest));
    const Dims sizes = detail::broadcast_sizes(opferry::sizes(x), opferry::sizes(y));
    const Tensor bits = detail::stretched(x, sizes);
    const Tensor steps = detail::stretched(opferry::where(valid, y, highest), sizes);
    return left ? opferry::where(valid, kernel::bitwise_left_shift(bits, steps), 0)
                : kernel::bitwise_right_shift(bits, steps);
  });
}

template <typename Extreme>
Tensor ignoring_nan(const Tensor& self, const Tensor& other, const Extreme& extreme) {
  const DataType dtype = detail::common_dtype({self, other});
  if (!opferry::isFloatingType(dtype)) return extreme(self, other);
  const auto compute = [&](const Tensor& x, const Tensor& y) {
    return extreme(opferry::where(opferry::isnan(x), y, x),
                   opferry::where(opferry::isnan(y), x, y));
  };
  return detail::binary(self, other, dtype, dtype, compute);
}

inline Tensor interpolated(const Tensor& start, const Tensor& end, const Tensor& weight) {
  // Counting from the nearer end makes both ends exact.
  const Tensor from_start = opferry::lt(opferry::abs(weight), 0.5);
  const Tensor share = opferry::where(from_start, weight, opferry::sub(weight, 1));
  return opferry::add(opferry::where(from_start, start, end),
                      opferry::mul(share, opferry::sub(end, start)));
}

}  // namespace detail

#define OPFERRY_DETAIL_REAL_FORMULA(name, value)                                \
  inline Tensor name(const Tensor& self) {                                      \
    const DataType dtype = detail::floating(detail::common_dtype({self}));      \
    return detail::formula(dtype, [](const Tensor& x) { return value; }, self); \
  }                                                                             \
  OPFERRY_DETAIL_FORMS(name, kCastable)

OPFERRY_DETAIL_REAL_FORMULA(asinh, detail::kernel::asinh(x))
OPFERRY_DETAIL_REAL_FORMULA(acosh, detail::kernel::acosh(x))
OPFERRY_DETAIL_REAL_FORMULA(atanh, detail::kernel::atanh(x))
OPFERRY_DETAIL_REAL_FORMULA(lgamma, detail::kernel::lgamma(x))
OPFERRY_DETAIL_REAL_FORMULA(erfinv, detail::inverse_error(x))
OPFERRY_DETAIL_REAL_FORMULA(erfc, detail::complementary_error(x))
OPFERRY_DETAIL_REAL_FORMULA(exp2, opferry::pow(2, x))
OPFERRY_DETAIL_REAL_FORMULA(deg2rad, opferry::mul(x, detail::kPi / 180))
OPFERRY_DETAIL_REAL_FORMULA(rad2deg, opferry::mul(x, 180 / detail::kPi))
#undef OPFERRY_DETAIL_REAL_FORMULA

inline Tensor frac(const Tensor& self) {
  const auto compute = [](const Tensor& x) { return opferry::sub(x, opferry::trunc(x)); };
  return detail::floating_formula("frac", compute, self);
}

/// With `eps`, the input is first kept that far from 0 and 1.
inline Tensor logit(const Tensor& self, std::optional<double> eps = std::nullopt) {
  const DataType dtype = detail::floating(opferry::dtype(detail::require_defined(self)));
  Tensor input = opferry::to(self, dtype);
  if (eps.value_or(-1) >= 0) input = opferry::clamp(input, *eps, 1 - *eps);
  const auto compute = [](const Tensor& x) {
    return opferry::log(opferry::div(x, opferry::rsub(x, 1)));
  };
  return detail::formula(dtype, compute, input);
}

/// `self * log(other)`, but 0 where `self` is 0 and `other` is a number.
inline Tensor xlogy(const Tensor& self, const detail::Operand& other) {
  const DataType dtype = detail::floating(detail::common_dtype({self, other}));
  const auto compute = [&](const Tensor& x, const Tensor& y) {
    const Tensor vanishes = opferry::logical_and(opferry::eq(x, 0), opferry::eq(y, y));
    // PyTorch rounds the logarithm of a half before it multiplies.
    return opferry::where(vanishes, 0, opferry::mul(x, opferry::to(opferry::log(y), dtype)));
  };
  return detail::formula(dtype, compute, self, other);
}

inline Tensor isposinf(const Tensor& self) { return opferry::eq(self, detail::kInfinity); }
inline Tensor isneginf(const Tensor& self) { return opferry::eq(self, -detail::kInfinity); }

inline Tensor nan_to_num(const Tensor& self, std::optional<double> nan = std::nullopt,
                         std::optional<double> posinf = std::nullopt,
                         std::optional<double> neginf = std::nullopt) {
  if (opferry::isIntegralType(opferry::dtype(self), true)) return opferry::clone(self);
  const double largest = detail::largest_finite(opferry::dtype(self));
  const auto compute = [&](const Tensor& x) {
    Tensor result = opferry::where(opferry::isnan(x), nan.value_or(0), x);
    result = opferry::where(opferry::isposinf(x), posinf.value_or(largest), result);
    return opferry::where(opferry::isneginf(x), neginf.value_or(-largest), result);
  };
  return detail::floating_formula("nan_to_num", compute, self);
}

inline Tensor copysign(const Tensor& self, const detail::Operand& other) {
  const DataType dtype = detail::floating(detail::common_dtype({self, other}));
  return detail::binary(self, other, dtype, dtype, detail::with_sign_of);
}

/// True for -0.0 too.
inline Tensor signbit(const Tensor& self) {
  if (!opferry::is_floating_point(self)) return opferry::lt(self, 0);
  return opferry::lt(opferry::copysign(opferry::ones_like(self), self), 0);
}

inline Tensor fmax(const Tensor& self, const Tensor& other) {
  return detail::ignoring_nan(self, other, opferry::maximum);
}
inline Tensor fmin(const Tensor& self, const Tensor& other) {
  return detail::ignoring_nan(self, other, opferry::minimum);
}

inline Tensor hypot(const Tensor& self, const Tensor& other) {
  const auto compute = [](const Tensor& x, const Tensor& y) {
    // Only a ratio is squared, so nothing overflows on the way.
    const Tensor longer = opferry::maximum(opferry::abs(x), opferry::abs(y));
    const Tensor shorter = opferry::minimum(opferry::abs(x), opferry::abs(y));
    const Tensor ratio = opferry::where(opferry::eq(longer, 0), 0, opferry::div(shorter, longer));
    const Tensor length =
        opferry::mul(longer, opferry::sqrt(opferry::add(opferry::square(ratio), 1)));
    return opferry::where(opferry::logical_or(opferry::isinf(x), opferry::isinf(y)),
                          detail::kInfinity, length);
  };
  return detail::floating_formula("hypot", compute, self, other);
}

inline Tensor logaddexp(const Tensor& self, const Tensor& other) {
  const auto compute = [](const Tensor& x, const Tensor& y) {
    const Tensor gap = opferry::where(opferry::eq(x, y), 0, opferry::abs(opferry::sub(x, y)));
    return opferry::add(opferry::maximum(x, y), opferry::log1p(opferry::exp(opferry::neg(gap))));
  };
  return detail::floating_formula("logaddexp", compute, self, other);
}

inline Tensor lerp(const Tensor& self, const Tensor& end, const detail::Operand& weight) {
  detail::require_same_dtype(self, end, "lerp");
  if (!weight.is_number()) {
    if (weight.has_dimensions()) detail::require_same_dtype(self, weight.tensor(), "lerp");
    return detail::floating_formula("lerp", detail::interpolated, self, end, weight);
  }
  const auto compute = [&](const Tensor& x, const Tensor& y) {
    return detail::interpolated(x, y, detail::constant(weight.number(), x));
  };
  return detail::floating_formula("lerp", compute, self, end);
}

inline Tensor bitwise_left_shift(const Tensor& self, const detail::Operand& count) {
  return detail::shifted(self, count, true);
}
inline Tensor bitwise_left_shift(const Scalar& number, const Tensor& count) {
  return detail::shifted(number, count, true);
}
inline Tensor bitwise_right_shift(const Tensor& self, const detail::Operand& count) {
  return detail::shifted(self, count, false);
}
inline Tensor bitwise_right_shift(const Scalar& number, const Tensor& count) {
  return detail::shifted(number, count, false);
}

OPFERRY_DETAIL_FORMS(frac, kSameDtype)
OPFERRY_DETAIL_FORMS(nan_to_num, kSameDtype)
OPFERRY_DETAIL_FORMS(copysign, kCastable)
OPFERRY_DETAIL_FORMS(hypot, kCastable)
OPFERRY_DETAIL_FORMS(lerp, kCastable)
OPFERRY_DETAIL_FORMS(bitwise_left_shift, kCastable)
OPFERRY_DETAIL_FORMS(bitwise_right_shift, kCastable)
OPFERRY_DETAIL_OUT(fmax, kCastable)
OPFERRY_DETAIL_OUT(fmin, kCastable)
OPFERRY_DETAIL_OUT(logaddexp, kCastable)

}  // namespace opferry
