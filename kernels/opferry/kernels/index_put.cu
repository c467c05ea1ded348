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
};

__global__ void index_put_destinations(Destinations destinations,
                                       const __grid_constant__ IndexList list) {
  const int64_t entry = thread_in_grid();
  if (entry >= destinations.count) return;
  int64_t row = 0;
  bool in_range = true;
  for (int d = 0; d < list.length && in_range; ++d) {
    const int64_t index = list.indices[d][entry];
    const int64_t size = list.sizes[d];
    in_range = index >= -size && index < size;
    if (in_range) row = row * size + (index < 0 ? index + size : index);
  }
  destinations.set(entry, row, in_range);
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
  accumulate(
      context,
      {"index_put", arguments.out, arguments.values, arguments.dtype, arguments.outer, rows,
       arguments.count, arguments.width, 1, arguments.first_bad},
      [&](const Destinations& destinations) {
        index_put_destinations<<<blocks_for(arguments.count), kBlockSize, 0, context.stream>>>(
            destinations, list);
      });
}

}  // namespace opferry::kernels
