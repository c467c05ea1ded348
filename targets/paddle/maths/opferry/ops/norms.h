// The rarer norms and moments.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <tuple>

#include "opferry/ops/statistics.h"

namespace opferry {

inline Tensor linalg_vector_norm(const Tensor& self, const Scalar& order = 2,
                                 const detail::ReducedDims& dims = {}, bool keepdim = false,
                                 std::optional<DataType> dtype = std::nullopt) {
  OPFERRY_CHECK(detail::Reduction(self, dims, keepdim).length() > 0 ||
                    (order.toDouble() >= 0 && !std::isinf(order.toDouble())),
                "An empty vector has no norm of order ", order);
  return opferry::norm(self, order, dims.list, keepdim, dtype.value_or(opferry::dtype(self)));
}

/// An order and two dimensions ask for a matrix norm. Those of order 2 and -2 need an SVD, and
/// throw.
inline Tensor linalg_norm(const Tensor& self, const std::optional<Scalar>& order = std::nullopt,
                          const detail::ReducedDims& dims = {}, bool keepdim = false,
                          std::optional<DataType> dtype = std::nullopt) {
  const int64_t count =
      dims.list.empty() ? opferry::dim(self) : static_cast<int64_t>(dims.list.size());
  OPFERRY_CHECK(count == 1 || count == 2 || (!order && dims.list.empty()),
                "linalg_norm() reduces 1 or 2 dimensions, not ", count);
  if (!order || count == 1)
    return opferry::linalg_vector_norm(self, order.value_or(2), dims, keepdim, dtype);
  const double size = std::abs(order->toDouble());
  OPFERRY_CHECK_NOT_IMPLEMENTED(size != 2, "The matrix norm of order ", *order,
                                " is not implemented");
  OPFERRY_CHECK(size == 1 || std::isinf(size), "A matrix has no norm of order ", *order);
  const detail::Dims both = dims.list.empty() ? detail::Dims{0, 1} : dims.list;
  const Tensor sums = opferry::linalg_vector_norm(self, 1, both[size == 1 ? 0 : 1], true, dtype);
  return order->toDouble() > 0 ? opferry::amax(sums, both, keepdim)
                               : opferry::amin(sums, both, keepdim);
}

inline Tensor frobenius_norm(const Tensor& self, IntArrayRef dims, bool keepdim = false) {
  OPFERRY_CHECK(dims.size() <= 2, "frobenius_norm() reduces at most 2 dimensions, not ",
                dims.size());
  return opferry::linalg_vector_norm(self, 2, dims, keepdim);
}

inline Tensor dist(const Tensor& self, const Tensor& other, const Scalar& p = 2) {
  return opferry::norm(opferry::sub(self, other), p);
}

/// The distance of each row of `a` from each of `b`. All their differences are held at once.
inline Tensor cdist(const Tensor& a, const Tensor& b, double p = 2,
                    std::optional<int64_t> /*compute_mode*/ = std::nullopt) {
  OPFERRY_CHECK(
      opferry::dim(a) >= 2 && opferry::dim(b) >= 2 && opferry::size(a, -1) == opferry::size(b, -1),
      "cdist() expects rows of one length, but got ", opferry::sizes(a), " and ",
      opferry::sizes(b));
  OPFERRY_CHECK(p >= 0, "cdist() got a negative order");
  detail::require_same_dtype(a, b, "cdist");
  return opferry::norm(opferry::sub(opferry::unsqueeze(a, -2), opferry::unsqueeze(b, -3)), p, -1);
}

inline Tensor cosine_similarity(const Tensor& a, const Tensor& b, int64_t dim = 1,
                                double eps = 1e-8) {
  const DataType dtype = detail::common_dtype({a, b});
  OPFERRY_CHECK(opferry::isFloatingType(dtype),
                "cosine_similarity() needs a floating-point tensor");
  const detail::Dims sizes = detail::broadcast_sizes(opferry::sizes(a), opferry::sizes(b));
  const auto direction = [&](const Tensor& x) {
    const Tensor whole = opferry::expand(opferry::to(x, dtype), sizes);
    return opferry::div(whole, opferry::clamp_min(opferry::norm(whole, 2, dim, true), eps));
  };
  return opferry::sum(opferry::mul(direction(a), direction(b)), dim);
}

inline Tensor nansum(const Tensor& self, const detail::ReducedDims& dims = {}, bool keepdim = false,
                     std::optional<DataType> dtype = std::nullopt) {
  return opferry::sum(opferry::masked_fill(self, opferry::isnan(self), 0), dims, keepdim, dtype);
}

inline std::tuple<Tensor, Tensor> var_mean(const Tensor& self, const detail::ReducedDims& dims = {},
                                           const std::optional<Scalar>& correction = std::nullopt,
                                           bool keepdim = false) {
  return {opferry::var(self, dims, correction, keepdim), opferry::mean(self, dims, keepdim)};
}
OPFERRY_DETAIL_SPREAD_OVERLOADS(var_mean)

inline std::tuple<Tensor, Tensor> std_mean(const Tensor& self, const detail::ReducedDims& dims = {},
                                           const std::optional<Scalar>& correction = std::nullopt,
                                           bool keepdim = false) {
  return {opferry::stddev(self, dims, correction, keepdim), opferry::mean(self, dims, keepdim)};
}
OPFERRY_DETAIL_SPREAD_OVERLOADS(std_mean)

}  // namespace opferry
