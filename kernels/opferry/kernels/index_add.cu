#include "opferry/kernels/index_add.h"

#include "opferry/kernels/detail/destinations.cuh"
#include "opferry/kernels/detail/host.h"

namespace opferry::kernels {
namespace {

using namespace detail;

__global__ void index_add_destinations(Destinations destinations, ConstIndices index,
                                       int64_t rows) {
  const int64_t entry = thread_in_grid();
  if (entry >= destinations.count) return;
  const int64_t row = index[entry];
  destinations.set(entry, row, row >= 0 && row < rows);
}

}  // namespace

void index_add(const Context& context, const IndexAdd& arguments) {
  const auto& [out, source, dtype, index, index_dtype, outer, rows, count, width, alpha, first_bad,
               any_order] = arguments;
  require_dtype("index_add: the index", index_dtype, {Dtype::kInt32, Dtype::kInt64});
  const ConstIndices indices = {index, index_dtype == Dtype::kInt64};
  accumulate(
      context,
      {"index_add", out, source, dtype, outer, rows, count, width, alpha, first_bad, any_order},
      [&](const Destinations& destinations) {
        index_add_destinations<<<blocks_for(arguments.count), kBlockSize, 0, context.stream>>>(
            destinations, indices, arguments.rows);
      });
}

}  // namespace opferry::kernels
