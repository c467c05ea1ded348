// Ordering along a dimension. NaN is the largest value.
#pragma once

#include <cstdint>
#include <tuple>

#include "opferry/ops/forms.h"
#include "opferry/ops/kernel.h"

namespace opferry {

/// The values and their indices. Equal values always keep their order.
inline std::tuple<Tensor, Tensor> sort(const Tensor& self, int64_t dim = -1,
                                       bool descending = false) {
  dim = detail::wrap_dim(dim, opferry::dim(detail::require_defined(self)));
  if (opferry::numel(self) <= 1) return {opferry::clone(self), opferry::zeros_like(self, kLong)};
  const DeviceGuard guard(opferry::device(self));
  const Tensor input = detail::kernel_input(self, detail::numeric_dtype(opferry::dtype(self)));
  const auto [values, indices] =
      detail::kernel::argsort(input, static_cast<int>(dim), descending, /*stable=*/true);
  return {opferry::copy_(opferry::empty_like(self), values),
          opferry::copy_(opferry::empty_like(self, kLong), indices)};
}

inline Tensor argsort(const Tensor& self, int64_t dim = -1, bool descending = false) {
  return std::get<1>(opferry::sort(self, dim, descending));
}

/// The result is in order even where `sorted` allows otherwise.
inline std::tuple<Tensor, Tensor> topk(const Tensor& self, int64_t k, int64_t dim = -1,
                                       bool largest = true, bool /*sorted*/ = true) {
  const int64_t rank = opferry::dim(detail::require_defined(self));
  dim = detail::wrap_dim(dim, rank);
  const int64_t available = rank == 0 ? 1 : opferry::size(self, dim);
  OPFERRY_CHECK(k >= 0 && k <= available, "topk() cannot select ", k, " of ", available);
  const DataType dtype = opferry::dtype(self);
  detail::require_dtype(dtype != kBool, dtype, "topk");
  if (rank == 0) return opferry::sort(self);
  if (k == 0 || opferry::numel(self) == 0) return opferry::sort(opferry::narrow(self, dim, 0, k));
  const DeviceGuard guard(opferry::device(self));
  const Tensor input = detail::kernel_input(self, detail::kernel_dtype(dtype));
  const auto [values, indices] = detail::kernel::topk(input, k, static_cast<int>(dim), largest);
  return {opferry::to(values, dtype), indices};
}

OPFERRY_DETAIL_PAIR_OUT(sort)
OPFERRY_DETAIL_PAIR_OUT(topk)

}  // namespace opferry
