#include "opferry/kernels/scatter_add.h"

#include "opferry/kernels/detail/destinations.cuh"
#include "opferry/kernels/detail/host.h"

namespace opferry::kernels {
namespace {

using namespace detail;

/// The dimensions over which the index varies, from the last to the first.
struct Layout {
  int rank;
  uint32_t sizes[kMaxDimensions];
  int64_t index_strides[kMaxDimensions];
  int64_t row_strides[kMaxDimensions];  ///< 0 for the indexed dimension, which has these:
  int64_t indexed_size;
  int64_t indexed_stride;
};

__global__ void scatter_add_destinations(Destinations destinations, ConstIndices index,
                                         const __grid_constant__ Layout layout) {
  const int64_t entry = thread_in_grid();
  if (entry >= destinations.count) return;
  int64_t offset = 0;
  int64_t row = 0;
  auto rest = static_cast<uint32_t>(entry);
  for (int d = 0; d < layout.rank; ++d) {
    uint32_t coordinate = rest;
    if (d + 1 < layout.rank) {
      rest /= layout.sizes[d];
      coordinate -= rest * layout.sizes[d];
    }
    offset += coordinate * layout.index_strides[d];
    row += coordinate * layout.row_strides[d];
  }
  const int64_t chosen = index[offset];
  const bool in_range = chosen >= 0 && chosen < layout.indexed_size;
  destinations.set(entry, in_range ? row + chosen * layout.indexed_stride : 0, in_range);
}

void check_arguments(const ScatterAdd& arguments) {
  const size_t rank = arguments.sizes.size();
  require(rank <= kMaxDimensions && arguments.out_sizes.size() == rank &&
              arguments.index_strides.size() == rank,
          "scatter_add: the output and the index need one number of dimensions, at most ",
          kMaxDimensions);
  require(arguments.dim >= 0 && static_cast<size_t>(arguments.dim) < rank,
          "scatter_add: there is no dimension ", arguments.dim);
  require_dtype("scatter_add: the index", arguments.index_dtype, {Dtype::kInt32, Dtype::kInt64});
  int64_t elements = 1;
  int64_t out_elements = 1;
  for (int d = 0; d < static_cast<int>(rank); ++d) {
    require_sizes("scatter_add", {elements, arguments.sizes[d]});
    require_sizes("scatter_add", {out_elements, arguments.out_sizes[d]});
    elements *= arguments.sizes[d];
    out_elements *= arguments.out_sizes[d];
    require(d == arguments.dim || arguments.sizes[d] <= arguments.out_sizes[d],
            "scatter_add: the index is larger than the output in dimension ", d);
  }
}

}  // namespace

void scatter_add(const Context& context, const ScatterAdd& arguments) {
  check_arguments(arguments);
  const std::vector<int64_t>& sizes = arguments.sizes;
  const auto is_broadcast = [&](int d) {
    return d != arguments.dim && sizes[d] == arguments.out_sizes[d] &&
           (arguments.index_strides[d] == 0 || sizes[d] == 1);
  };
  int first = 0;
  int last = static_cast<int>(sizes.size()) - 1;
  int64_t outer = 1;
  int64_t width = 1;
  while (is_broadcast(first)) outer *= sizes[first++];
  while (is_broadcast(last)) width *= sizes[last--];

  Layout layout = {};
  int64_t rows = 1;
  int64_t count = 1;
  for (int d = last; d >= first; --d, ++layout.rank) {
    layout.sizes[layout.rank] = static_cast<uint32_t>(sizes[d]);
    layout.index_strides[layout.rank] = arguments.index_strides[d];
    (d == arguments.dim ? layout.indexed_stride : layout.row_strides[layout.rank]) = rows;
    rows *= arguments.out_sizes[d];
    count *= sizes[d];
  }
  layout.indexed_size = arguments.out_sizes[arguments.dim];

  const ConstIndices index = {arguments.index, arguments.index_dtype == Dtype::kInt64};
  // With no elements, an index has none either, whatever its strides.
  if (outer * width == 0) count = 0;
  accumulate(context,
             {"scatter_add", arguments.out, arguments.source, arguments.dtype, outer, rows, count,
              width, 1, arguments.first_bad, arguments.any_order, width},
             [&](const Destinations& destinations) {
               scatter_add_destinations<<<blocks_for(count), kBlockSize, 0, context.stream>>>(
                   destinations, index, layout);
             });
}

}  // namespace opferry::kernels
