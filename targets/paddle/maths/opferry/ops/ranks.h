// Values picked by their rank along a dimension, and running extremes.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <tuple>

#include "opferry/ops/gather.h"
#include "opferry/ops/sorting.h"

namespace opferry {
namespace detail {

inline int64_t ranked_length(const Tensor& self, int64_t dim, const char* operation) {
  const int64_t length = opferry::size(detail::at_least_1d(self), dim);
  OPFERRY_CHECK_INDEX(length > 0, operation, "() cannot reduce a dimension of size 0");
  return length;
}

/// The indices of the values that have `rank` smaller ones before them.
inline Tensor positions_of_rank(const Tensor& self, int64_t dim, int64_t rank,
                                const char* operation) {
  detail::require_dtype(opferry::dtype(self) != kBool, kBool, operation);
  const Tensor order = opferry::argsort(detail::at_least_1d(self), dim);
  return opferry::clone(opferry::narrow(order, dim, rank, 1), MemoryFormat::Contiguous);
}

inline std::tuple<Tensor, Tensor> picked(const Tensor& self, int64_t dim, const Tensor& positions,
                                         bool keepdim) {
  const Tensor values = opferry::gather(self, dim, positions);
  if (keepdim && opferry::dim(self) > 0) return {values, positions};
  return {opferry::squeeze(values, dim), opferry::squeeze(positions, dim)};
}

template <typename Compute>
std::tuple<Tensor, Tensor> running_extreme(const Tensor& self, int64_t dim,
                                           const Compute& compute) {
  dim = detail::wrap_dim(dim, opferry::dim(detail::require_defined(self)));
  if (opferry::numel(self) <= 1) return {opferry::clone(self), opferry::zeros_like(self, kLong)};
  const DeviceGuard guard(opferry::device(self));
  const Tensor input = detail::kernel_input(self, detail::numeric_dtype(opferry::dtype(self)));
  const auto [values, indices] = compute(input, static_cast<int>(dim));
  return {opferry::to(values, opferry::dtype(self)), indices};
}

}  // namespace detail

inline std::tuple<Tensor, Tensor> aminmax(const Tensor& self,
                                          std::optional<int64_t> dim = std::nullopt,
                                          bool keepdim = false) {
  return {detail::extreme_values(self, dim, keepdim, detail::Extreme::kMin),
          detail::extreme_values(self, dim, keepdim, detail::Extreme::kMax)};
}

/// The smallest value has `k` of 1.
inline std::tuple<Tensor, Tensor> kthvalue(const Tensor& self, int64_t k, int64_t dim = -1,
                                           bool keepdim = false) {
  const int64_t length = detail::ranked_length(self, dim, "kthvalue");
  OPFERRY_CHECK(k >= 1 && k <= length, "kthvalue() cannot select number ", k, " of ", length);
  return detail::picked(self, dim, detail::positions_of_rank(self, dim, k - 1, "kthvalue"),
                        keepdim);
}

/// The lower of the two middle values, or the first NaN.
inline std::tuple<Tensor, Tensor> median(const Tensor& self, int64_t dim, bool keepdim = false) {
  const int64_t length = detail::ranked_length(self, dim, "median");
  const Tensor middle = detail::positions_of_rank(self, dim, (length - 1) / 2, "median");
  const auto [has_nan, first_nan] =
      opferry::max(opferry::isnan(detail::at_least_1d(self)), dim, true);
  return detail::picked(self, dim, opferry::where(has_nan, first_nan, middle), keepdim);
}
inline Tensor median(const Tensor& self) {
  if (opferry::numel(self) > 0) return std::get<0>(opferry::median(opferry::flatten(self), 0));
  return opferry::to(opferry::full({}, std::numeric_limits<float>::quiet_NaN()), self);
}

/// Of equal values, the index is that of the last.
inline std::tuple<Tensor, Tensor> cummax(const Tensor& self, int64_t dim) {
  return detail::running_extreme(self, dim, OPFERRY_DETAIL_KERNEL(cummax));
}
inline std::tuple<Tensor, Tensor> cummin(const Tensor& self, int64_t dim) {
  return detail::running_extreme(self, dim, OPFERRY_DETAIL_KERNEL(cummin));
}

OPFERRY_DETAIL_PAIR_OUT(aminmax)
OPFERRY_DETAIL_PAIR_OUT(kthvalue)
OPFERRY_DETAIL_PAIR_OUT(cummax)
OPFERRY_DETAIL_PAIR_OUT(cummin)

}  // namespace opferry
