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
  ConstIndices index;

  __device__ RowBatch rows_of(EntryBatch entries) const {
    Pack<int64_t, kKeysInBatch> offsets = {};
    RowBatch rows = {};
    for (int d = 0; d < rank; ++d) {
      EntryBatch coordinates = entries;
      if (d + 1 < rank) {
#pragma unroll
        for (int i = 0; i < kKeysInBatch; ++i) {
          entries[i] /= sizes[d];
          coordinates[i] -= entries[i] * sizes[d];
        }
      }
#pragma unroll
      for (int i = 0; i < kKeysInBatch; ++i) {
        offsets[i] += coordinates[i] * index_strides[d];
        rows[i] += coordinates[i] * row_strides[d];
      }
    }
    const RowBatch chosen = index[offsets];
#pragma unroll
    for (int i = 0; i < kKeysInBatch; ++i) {
      const bool in_range = chosen[i] >= 0 && chosen[i] < indexed_size;
      rows[i] = in_range ? rows[i] + chosen[i] * indexed_stride : kOutOfRange;
    }
    return rows;
  }
};

__global__ void __launch_bounds__(kStripeThreads, kStripesPerSm)
    scatter_add_destinations(Destinations destinations, const __grid_constant__ Layout layout) {
  destinations.find([&](const EntryBatch& entries) { return layout.rows_of(entries); });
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
  layout.index = {arguments.index, arguments.index_dtype == Dtype::kInt64};

  // With no elements, an index has none either, whatever its strides.
  if (outer * width == 0) count = 0;
  accumulate(context,
             {"scatter_add", arguments.out, arguments.source, arguments.dtype, outer, rows, count,
              width, 1, arguments.first_bad, arguments.any_order, width},
             [&](const Destinations& destinations) {
               launch_chained(context, scatter_add_destinations, destinations.grid(), destinations,
                              layout);
             });
}

}  // namespace opferry::kernels
