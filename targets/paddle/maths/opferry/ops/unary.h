// Elementwise functions of one tensor.
#pragma once

#include <cmath>
#include <cstdint>

#include "opferry/ops/forms.h"
#include "opferry/ops/kernel.h"

namespace opferry {
namespace detail {

/// A function whose result is floating even for integers.
template <typename Compute>
Tensor real_function(const Tensor& self, const Compute& compute) {
  const DataType dtype = detail::floating(opferry::dtype(detail::require_defined(self)));
  return detail::elementwise(dtype, compute, opferry::to(self, dtype));
}

/// Paddle's float `sqrt` and `exp` for the CPU are wrong at infinity and near zero.
template <typename Compute>
auto in_double_on_cpu(Compute compute) {
  return [compute](const Tensor& x) {
    return compute(opferry::is_cpu(x) ? opferry::to(x, kDouble) : x);
  };
}

/// On the CPU, Paddle's `exp` never falls below 5e-309. The square of a half does.
inline Tensor exp_down_to_zero(const Tensor& x) {
  if (!opferry::is_cpu(x)) return kernel::exp(x);
  const Tensor tiny = kernel::less_than(x, detail::constant(-700, x));
  if (!opferry::item<bool>(kernel::any(tiny))) return kernel::exp(x);
  const Tensor root = kernel::exp(kernel::multiply(x, detail::constant(0.5, x)));
  return detail::choose(tiny, kernel::multiply(root, root), kernel::exp(x));
}

template <typename Compute>
Tensor rounding(const Tensor& self, const char* operation, const Compute& compute) {
  const DataType dtype = opferry::dtype(self);
  detail::require_dtype(dtype != kBool, dtype, operation);
  if (opferry::isIntegralType(dtype)) return opferry::clone(self);
  return detail::elementwise(dtype, compute, self);
}

template <typename Compute>
Tensor classify(const Tensor& self, bool for_integers, const Compute& compute) {
  if (!opferry::isIntegralType(opferry::dtype(self), true)) {
    return detail::elementwise(kBool, compute, self);
  }
  return opferry::full_like(self, for_integers, kBool);
}

}  // namespace detail

#define OPFERRY_DETAIL_REAL_FUNCTION(name, compute)                                       \
  inline Tensor name(const Tensor& self) { return detail::real_function(self, compute); } \
  OPFERRY_DETAIL_FORMS(name, kCastable)

OPFERRY_DETAIL_REAL_FUNCTION(sqrt, detail::in_double_on_cpu(OPFERRY_DETAIL_KERNEL(sqrt)))
OPFERRY_DETAIL_REAL_FUNCTION(rsqrt, detail::in_double_on_cpu(OPFERRY_DETAIL_KERNEL(rsqrt)))
OPFERRY_DETAIL_REAL_FUNCTION(exp, detail::in_double_on_cpu(detail::exp_down_to_zero))
OPFERRY_DETAIL_REAL_FUNCTION(expm1, OPFERRY_DETAIL_KERNEL(expm1))
OPFERRY_DETAIL_REAL_FUNCTION(log, OPFERRY_DETAIL_KERNEL(log))
OPFERRY_DETAIL_REAL_FUNCTION(log1p, OPFERRY_DETAIL_KERNEL(log1p))
OPFERRY_DETAIL_REAL_FUNCTION(log2, OPFERRY_DETAIL_KERNEL(log2))
OPFERRY_DETAIL_REAL_FUNCTION(log10, OPFERRY_DETAIL_KERNEL(log10))
OPFERRY_DETAIL_REAL_FUNCTION(sin, OPFERRY_DETAIL_KERNEL(sin))
OPFERRY_DETAIL_REAL_FUNCTION(cos, OPFERRY_DETAIL_KERNEL(cos))
OPFERRY_DETAIL_REAL_FUNCTION(tan, OPFERRY_DETAIL_KERNEL(tan))
OPFERRY_DETAIL_REAL_FUNCTION(asin, OPFERRY_DETAIL_KERNEL(asin))
OPFERRY_DETAIL_REAL_FUNCTION(acos, OPFERRY_DETAIL_KERNEL(acos))
OPFERRY_DETAIL_REAL_FUNCTION(atan, OPFERRY_DETAIL_KERNEL(atan))
OPFERRY_DETAIL_REAL_FUNCTION(sinh, OPFERRY_DETAIL_KERNEL(sinh))
OPFERRY_DETAIL_REAL_FUNCTION(cosh, OPFERRY_DETAIL_KERNEL(cosh))
OPFERRY_DETAIL_REAL_FUNCTION(tanh, OPFERRY_DETAIL_KERNEL(tanh))
OPFERRY_DETAIL_REAL_FUNCTION(erf, OPFERRY_DETAIL_KERNEL(erf))
OPFERRY_DETAIL_REAL_FUNCTION(sigmoid, OPFERRY_DETAIL_KERNEL(sigmoid))
OPFERRY_DETAIL_REAL_FUNCTION(reciprocal, OPFERRY_DETAIL_KERNEL(reciprocal))
#undef OPFERRY_DETAIL_REAL_FUNCTION

inline Tensor round(const Tensor& self, int64_t decimals) {
  const DataType dtype = opferry::dtype(self);
  detail::require_dtype(opferry::isFloatingType(dtype) || decimals == 0, dtype, "round");
  return detail::rounding(self, "round", [&](const Tensor& x) {
    namespace kernel = detail::kernel;
    const Tensor scale = detail::constant(std::pow(10, std::abs(decimals)), x);
    return decimals < 0 ? kernel::multiply(kernel::round(kernel::divide(x, scale)), scale)
                        : kernel::divide(kernel::round(kernel::multiply(x, scale)), scale);
  });
}

#define OPFERRY_DETAIL_ROUNDING(name)                                  \
  inline Tensor name(const Tensor& self) {                             \
    return detail::rounding(self, #name, OPFERRY_DETAIL_KERNEL(name)); \
  }                                                                    \
  OPFERRY_DETAIL_FORMS(name, kSameDtype)

OPFERRY_DETAIL_ROUNDING(floor)
OPFERRY_DETAIL_ROUNDING(ceil)
OPFERRY_DETAIL_ROUNDING(round)
OPFERRY_DETAIL_ROUNDING(trunc)
#undef OPFERRY_DETAIL_ROUNDING

inline Tensor abs(const Tensor& self) {
  const DataType dtype = opferry::dtype(self);
  detail::require_dtype(dtype != kBool, dtype, "abs");
  return detail::elementwise(dtype, OPFERRY_DETAIL_KERNEL(abs), self);
}

inline Tensor neg(const Tensor& self) {
  OPFERRY_CHECK(opferry::dtype(self) != kBool, "A bool tensor cannot be negated; use logical_not");
  const auto negate = [](const Tensor& x) {
    return detail::kernel::multiply(x, detail::constant(-1, x));
  };
  return detail::elementwise(opferry::dtype(self), negate, self);
}

/// The sign of NaN is 0.
inline Tensor sign(const Tensor& self) {
  if (opferry::dtype(self) == kBool) return opferry::clone(self);
  const auto compare_with_zero = [](const Tensor& x) {
    const Tensor zero = detail::constant(0, x);
    return detail::kernel::subtract(opferry::to(detail::kernel::greater_than(x, zero), kInt),
                                    opferry::to(detail::kernel::less_than(x, zero), kInt));
  };
  return detail::elementwise(opferry::dtype(self), compare_with_zero, self);
}

/// Keeps NaN, which Paddle's `relu` turns into 0.
inline Tensor relu(const Tensor& self) {
  OPFERRY_CHECK(opferry::dtype(self) != kBool, "relu() does not take a bool tensor");
  const auto at_least_zero = [](const Tensor& x) {
    return detail::kernel::maximum(x, detail::constant(0, x));
  };
  return detail::elementwise(opferry::dtype(self), at_least_zero, self);
}

OPFERRY_DETAIL_FORMS(abs, kSameDtype)
OPFERRY_DETAIL_FORMS(neg, kSameDtype)
OPFERRY_DETAIL_FORMS(sign, kSameDtype)
OPFERRY_DETAIL_FORMS(relu, kSameDtype)

inline Tensor isnan(const Tensor& self) {
  return detail::classify(self, false, OPFERRY_DETAIL_KERNEL(isnan));
}
inline Tensor isinf(const Tensor& self) {
  return detail::classify(self, false, OPFERRY_DETAIL_KERNEL(isinf));
}
inline Tensor isfinite(const Tensor& self) {
  return detail::classify(self, true, OPFERRY_DETAIL_KERNEL(isfinite));
}

}  // namespace opferry
