#include "opferry/kernels/index_put.h"

#include "opferry/kernels/detail/destinations.cuh"
#include "opferry/kernels/detail/host.h"

namespace opferry::kernels {
namespace {

using namespace detail;

struct IndexList {
  int length;
  ConstIndices indices[kMaxDimensions];
  int64_t sizes[kMaxDimensions];

  __device__ RowBatch rows_of(const EntryBatch& entries) const {
    RowBatch rows = {};
    for (int d = 0; d < length; ++d) {
      const RowBatch chosen = indices[d][entries];
      const int64_t size = sizes[d];
#pragma unroll
      for (int i = 0; i < kKeysInBatch; ++i) {
        const int64_t index = chosen[i] < 0 ? chosen[i] + size : chosen[i];
        const bool in_range = rows[i] >= 0 && index >= 0 && index < size;
        rows[i] = in_range ? rows[i] * size + index : kOutOfRange;
      }
    }
    return rows;
  }
};

__global__ void __launch_bounds__(kStripeThreads, kStripesPerSm)
    index_put_destinations(Destinations destinations, const __grid_constant__ IndexList list) {
  destinations.find([&](const EntryBatch& entries) { return list.rows_of(entries); });
}

}  // namespace

void index_put_accumulate(const Context& context, const IndexPut& arguments) {
  require(!arguments.indices.empty() && arguments.indices.size() <= kMaxDimensions,
          "index_put: it takes 1 to ", kMaxDimensions, " indices, not ", arguments.indices.size());
  IndexList list = {};
  int64_t rows = 1;
  for (const IndexPut::Index& index : arguments.indices) {
    require_dtype("index_put: an index", index.dtype, {Dtype::kInt32, Dtype::kInt64});
    require_sizes("index_put", {rows, index.size});
    rows *= index.size;
    list.indices[list.length] = {index.data, index.dtype == Dtype::kInt64};
    list.sizes[list.length++] = index.size;
  }
  accumulate(context,
             {"index_put", arguments.out, arguments.values, arguments.dtype, arguments.outer, rows,
              arguments.count, arguments.width, 1, arguments.first_bad},
             [&](const Destinations& destinations) {
               launch_chained(context, index_put_destinations, destinations.grid(), destinations,
                              list);
             });
}

}  // namespace opferry::kernels
