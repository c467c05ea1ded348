// PyTorch's index_add_.
#pragma once

#include <cstdint>

#include "opferry/kernel_ops/accumulate.h"
#include "opferry/kernels/index_add.h"

namespace opferry::kernel_ops {

inline Tensor& index_add_(const Tensor& self, int64_t dim, const Tensor& index,
                          const Tensor& source, const Scalar& alpha = 1) {
  detail::require_vector_index(self, index, "index_add");
  detail::require_source(self, source, "index_add");
  const kernels::Dtype dtype = detail::kernel_dtype(opferry::dtype(self), "index_add");
  detail::Dims sizes = opferry::sizes(detail::at_least_1d(self)).vec();
  dim = detail::wrap_dim(dim, static_cast<int64_t>(sizes.size()));
  const detail::Slabs slabs(sizes, dim, dim + 1);
  const int64_t count = sizes[dim] = opferry::numel(index);
  const Tensor terms = opferry::contiguous(detail::whole_slices(sizes, source, "index_add"));
  // As in PyTorch, it has the tensor's dtype.
  const Scalar factor = opferry::item(opferry::full({}, alpha, opferry::dtype(self)));

  if (opferry::is_cpu(self)) {
    const auto rows = sizes.size() > 1 ? detail::positions_on_host<Error>(index, slabs.rows)
                                       : detail::positions_on_host<IndexError>(index, slabs.rows);
    detail::accumulate_on_host(self, slabs, rows, terms, factor);
    return detail::as_result(self);
  }
  const Tensor rows = opferry::contiguous(index);
  detail::accumulate_on_gpu<Error>(
      "index_add", self, [&](const kernels::Context& context, void* out, int64_t* first_bad) {
        kernels::index_add(context, {out, opferry::data(terms), dtype, opferry::data(rows),
                                     detail::kernel_dtype(opferry::dtype(rows), "index_add"),
                                     slabs.outer, slabs.rows, count, slabs.width, factor.toDouble(),
                                     first_bad, detail::allows_any_order()});
      });
  return detail::as_result(self);
}

}  // namespace opferry::kernel_ops
