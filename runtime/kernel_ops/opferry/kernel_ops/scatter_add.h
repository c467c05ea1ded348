// PyTorch's scatter_add_.
#pragma once

#include <cstdint>
#include <vector>

#include "opferry/kernel_ops/accumulate.h"
#include "opferry/kernels/scatter_add.h"

namespace opferry::detail {

/// For each element of `index`, the one that it names in a contiguous tensor of `sizes`.
inline std::vector<int64_t> scattered_offsets(IntArrayRef sizes, int64_t dim, const Tensor& index) {
  const Dims strides = detail::contiguous_strides(sizes);
  std::vector<int64_t> offsets = detail::positions_on_host<Error>(index, sizes[dim]);
  const IntArrayRef counts = opferry::sizes(index);
  for (int64_t i = 0; i < static_cast<int64_t>(offsets.size()); ++i) {
    offsets[i] *= strides[dim];
    for (int64_t d = opferry::dim(index) - 1, rest = i; d >= 0; rest /= counts[d--]) {
      if (d != dim) offsets[i] += rest % counts[d] * strides[d];
    }
  }
  return offsets;
}

}  // namespace opferry::detail

namespace opferry::kernel_ops {

inline Tensor& scatter_add_(const Tensor& self, int64_t dim, const Tensor& index,
                            const Tensor& source) {
  const detail::Dims sizes = opferry::sizes(detail::at_least_1d(self)).vec();
  dim = detail::wrap_dim(dim, static_cast<int64_t>(sizes.size()));
  detail::require_element_index(self, dim, index, "scatter_add");
  const Tensor terms = opferry::contiguous(detail::scatter_source(self, index, source));
  const kernels::Dtype dtype = detail::kernel_dtype(opferry::dtype(self), "scatter_add");
  if (opferry::numel(index) == 0) return detail::as_result(self);

  const Tensor places = detail::at_least_1d(index);
  if (opferry::is_cpu(self)) {
    detail::accumulate_on_host(self, {sizes, 0, sizes.size()},
                               detail::scattered_offsets(sizes, dim, places), terms, 1);
    return detail::as_result(self);
  }
  detail::accumulate_on_gpu<Error>(
      "scatter_add", self, [&](const kernels::Context& context, void* out, int64_t* first_bad) {
        kernels::scatter_add(context,
                             {out, sizes, opferry::data(terms), dtype, opferry::data(places),
                              detail::kernel_dtype(opferry::dtype(places), "scatter_add"),
                              opferry::sizes(places).vec(), opferry::strides(places).vec(),
                              static_cast<int>(dim), first_bad, detail::allows_any_order()});
      });
  return detail::as_result(self);
}

}  // namespace opferry::kernel_ops
