// Reductions that are built from the simple ones, and tests of whole tensors.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include "opferry/ops/arithmetic.h"
#include "opferry/ops/comparison.h"
#include "opferry/ops/reductions.h"
#include "opferry/ops/unary.h"

namespace opferry {
namespace detail {

/// Every step is taken in the accumulator's dtype, and only the result is rounded.
inline Tensor widened(const Tensor& self) {
  return opferry::to(self, detail::accumulator(self, detail::floating(opferry::dtype(self))));
}

inline Tensor wide_variance(const Tensor& self, const ReducedDims& dims,
                            const std::optional<Scalar>& correction, bool keepdim) {
  OPFERRY_CHECK(opferry::is_floating_point(self), "var() and std() need a floating-point tensor");
  const Tensor x = detail::widened(self);
  const Tensor squares = opferry::square(opferry::sub(x, opferry::mean(x, dims, true)));
  const auto count = static_cast<double>(Reduction(x, dims, keepdim).length());
  const double freedom = std::max(count - correction.value_or(1).toDouble(), 0.0);
  return opferry::div(opferry::sum(squares, dims, keepdim), freedom);
}

/// The input less its maximum along `dim`. Paddle's own softmax cuts that off at -64 on the CPU.
inline Tensor below_maximum(const Tensor& self, int64_t dim, DataType dtype) {
  detail::require_dtype(opferry::isFloatingType(dtype), dtype, "softmax");
  Tensor x = opferry::contiguous(detail::widened(opferry::to(self, dtype)));
  return opferry::numel(x) == 0 ? x : opferry::sub(x, opferry::amax(x, dim, true));
}

}  // namespace detail

/// PyTorch's other overloads of `var` and its kin, in terms of the one with a correction.
#define OPFERRY_DETAIL_SPREAD_OVERLOADS(name)                                          \
  inline auto name(const Tensor& self, const detail::ReducedDims& dims, bool unbiased, \
                   bool keepdim = false) {                                             \
    return opferry::name(self, dims, Scalar(unbiased ? 1 : 0), keepdim);               \
  }                                                                                    \
  inline auto name(const Tensor& self, bool unbiased) {                                \
    return opferry::name(self, std::nullopt, unbiased);                                \
  }                                                                                    \
  inline auto name(const Tensor& self, int dim) { return opferry::name(self, dim, true); }

inline Tensor var(const Tensor& self, const detail::ReducedDims& dims = {},
                  const std::optional<Scalar>& correction = std::nullopt, bool keepdim = false) {
  return opferry::to(detail::wide_variance(self, dims, correction, keepdim), opferry::dtype(self));
}
OPFERRY_DETAIL_SPREAD_OVERLOADS(var)

/// PyTorch's `std`.
inline Tensor stddev(const Tensor& self, const detail::ReducedDims& dims = {},
                     const std::optional<Scalar>& correction = std::nullopt, bool keepdim = false) {
  const Tensor variance = detail::wide_variance(self, dims, correction, keepdim);
  return opferry::to(opferry::sqrt(variance), opferry::dtype(self));
}
OPFERRY_DETAIL_SPREAD_OVERLOADS(stddev)

/// The vector norm of order `p`.
inline Tensor norm(const Tensor& self, const std::optional<Scalar>& p = std::nullopt,
                   IntArrayRef dims = {}, bool keepdim = false) {
  OPFERRY_CHECK(opferry::is_floating_point(self), "norm() needs a floating-point tensor");
  const double order = p.value_or(2).toDouble();
  const Tensor x = opferry::abs(detail::widened(self));
  Tensor result;
  if (std::isinf(order)) {
    result = order > 0 ? opferry::amax(x, dims, keepdim) : opferry::amin(x, dims, keepdim);
  } else if (order == 0) {
    result = opferry::sum(opferry::ne(x, 0), dims, keepdim);
  } else {
    result = opferry::pow(opferry::sum(opferry::pow(x, order), dims, keepdim), 1 / order);
  }
  return opferry::to(result, opferry::dtype(self));
}

inline Tensor norm(const Tensor& self, const std::optional<Scalar>& p, IntArrayRef dims,
                   bool keepdim, DataType dtype) {
  const DataType own = opferry::dtype(self);
  OPFERRY_CHECK(opferry::isFloatingType(own) && opferry::promoteTypes(own, dtype) == dtype,
                "norm() cannot compute ", opferry::toString(own), " values as ",
                opferry::toString(dtype));
  return opferry::norm(opferry::to(self, dtype), p, dims, keepdim);
}
inline Tensor norm(const Tensor& self, const std::optional<Scalar>& p, DataType dtype) {
  return opferry::norm(self, p, {}, false, dtype);
}
inline Tensor& norm_out(const Tensor& out, const Tensor& self, const std::optional<Scalar>& p,
                        IntArrayRef dims, bool keepdim = false) {
  return detail::deliver(out, detail::Out::kSameDtype, opferry::norm(self, p, dims, keepdim));
}

inline Tensor logsumexp(const Tensor& self, IntArrayRef dims, bool keepdim = false) {
  const Tensor x = detail::widened(self);
  Tensor shift = opferry::sum(x, dims, true);
  if (opferry::numel(x) > 0) shift = opferry::amax(x, dims, true);
  shift = opferry::masked_fill(shift, opferry::isinf(shift), 0);
  const Tensor total = opferry::sum(opferry::exp(opferry::sub(x, shift)), dims, keepdim);
  const Tensor result = opferry::add(opferry::log(total), opferry::view_as(shift, total));
  return opferry::to(result, detail::floating(opferry::dtype(self)));
}

inline Tensor softmax(const Tensor& self, int64_t dim,
                      std::optional<DataType> dtype = std::nullopt) {
  const DataType result = dtype.value_or(opferry::dtype(self));
  const Tensor weights = opferry::exp(detail::below_maximum(self, dim, result));
  return opferry::to(opferry::div(weights, opferry::sum(weights, dim, true)), result);
}

inline Tensor log_softmax(const Tensor& self, int64_t dim,
                          std::optional<DataType> dtype = std::nullopt) {
  const DataType result = dtype.value_or(opferry::dtype(self));
  const Tensor shifted = detail::below_maximum(self, dim, result);
  const Tensor total = opferry::sum(opferry::exp(shifted), dim, true);
  return opferry::to(opferry::sub(shifted, opferry::log(total)), result);
}

OPFERRY_DETAIL_OUT(logsumexp, kCastable)
OPFERRY_DETAIL_OUT(softmax, kSameDtype)
OPFERRY_DETAIL_OUT(log_softmax, kSameDtype)

inline Tensor isclose(const Tensor& self, const Tensor& other, double rtol = 1e-5,
                      double atol = 1e-8, bool equal_nan = false) {
  detail::require_same_dtype(self, other, "isclose");
  OPFERRY_CHECK(rtol >= 0 && atol >= 0, "isclose() needs tolerances that are not negative");
  Tensor close = opferry::eq(self, other);
  if (equal_nan) {
    opferry::bitwise_or_(close, opferry::logical_and(opferry::isnan(self), opferry::isnan(other)));
  }
  if (rtol == 0 && atol == 0) return close;
  const DataType dtype = detail::floating(opferry::dtype(self));
  const Tensor reference = opferry::to(other, dtype);
  const Tensor error = opferry::abs(opferry::sub(opferry::to(self, dtype), reference));
  const Tensor allowed = opferry::add(opferry::abs(opferry::mul(reference, rtol)), atol);
  const Tensor within = opferry::logical_and(opferry::isfinite(error), opferry::le(error, allowed));
  return opferry::bitwise_or_(close, within);
}

inline bool allclose(const Tensor& self, const Tensor& other, double rtol = 1e-5,
                     double atol = 1e-8, bool equal_nan = false) {
  return opferry::item<bool>(opferry::all(opferry::isclose(self, other, rtol, atol, equal_nan)));
}

/// Whether the shapes and all elements are equal.
inline bool equal(const Tensor& self, const Tensor& other) {
  detail::require_same_device(self, other);
  return opferry::is_same_size(self, other) &&
         opferry::item<bool>(opferry::all(opferry::eq(self, other)));
}

}  // namespace opferry
