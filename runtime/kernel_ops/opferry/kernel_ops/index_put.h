// PyTorch's index_put_ with `accumulate`, once its masks have become indices.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "opferry/kernel_ops/accumulate.h"
#include "opferry/kernels/index_put.h"

namespace opferry::kernel_ops {

/// There is at least one index. `values` has the dtype and device of `self`.
inline void accumulate_at(const Tensor& self, const detail::IndicesByDim& indices,
                          const Tensor& values) {
  const kernels::Dtype dtype = detail::kernel_dtype(opferry::dtype(self), "index_put_");
  // The indices' dimensions replace the indexed ones if those are adjacent, and else come first.
  const bool adjacent = detail::are_adjacent(indices);
  const int64_t first = adjacent ? indices.front().first : 0;
  const int64_t end = first + static_cast<int64_t>(indices.size());
  detail::Dims order(opferry::dim(self));
  std::iota(order.begin(), order.end(), 0);
  for (size_t i = 0; !adjacent && i < indices.size(); ++i) {
    const auto moved = order.begin() + indices[i].first;
    std::rotate(order.begin() + static_cast<int64_t>(i), moved, moved + 1);
  }
  const Tensor base = opferry::permute(self, order);
  const detail::Slabs slabs(opferry::sizes(base), first, end);

  const detail::Dims block = detail::broadcast_sizes(indices);
  detail::Dims sizes = opferry::sizes(base).vec();
  sizes.insert(sizes.erase(sizes.begin() + first, sizes.begin() + end), block.begin(), block.end());
  const Tensor terms = opferry::contiguous(opferry::expand(values, sizes));
  const int64_t count = detail::product(block);

  if (opferry::is_cpu(self)) {
    std::vector<int64_t> rows(count);
    for (const auto& [dim, index] : indices) {
      const int64_t size = opferry::size(self, dim);
      const auto positions =
          detail::positions_on_host<IndexError>(opferry::expand(index, block), size, true);
      for (int64_t i = 0; i < count; ++i) rows[i] = rows[i] * size + positions[i];
    }
    return detail::accumulate_on_host(base, slabs, rows, terms, 1);
  }
  std::vector<Tensor> kept;
  std::vector<kernels::IndexPut::Index> arrays;
  for (const auto& [dim, index] : indices) {
    kept.push_back(
        opferry::contiguous(opferry::expand(opferry::to(index, opferry::device(self)), block)));
    arrays.push_back({opferry::data(kept.back()),
                      detail::kernel_dtype(opferry::dtype(index), "index_put_"),
                      opferry::size(self, dim)});
  }
  detail::accumulate_on_gpu<IndexError>(
      "index_put_", base, [&](const kernels::Context& context, void* out, int64_t* first_bad) {
        kernels::index_put_accumulate(context, {out, opferry::data(terms), dtype, arrays,
                                                slabs.outer, count, slabs.width, first_bad});
      });
}

}  // namespace opferry::kernel_ops
