#include "opferry/kernels/index_add.h"

#include "opferry/kernels/detail/destinations.cuh"
#include "opferry/kernels/detail/host.h"

namespace opferry::kernels {
namespace {

using namespace detail;

__global__ void __launch_bounds__(kStripeThreads, kStripesPerSm)
    index_add_destinations(Destinations destinations, ConstIndices index, int64_t rows) {
  destinations.find([&](const EntryBatch& entries) {
    RowBatch chosen = index[entries];
    for (int64_t& row : chosen.elements) row = row < rows ? row : kOutOfRange;
    return chosen;
  });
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
        launch_chained(context, index_add_destinations, destinations.grid(), destinations, indices,
                       arguments.rows);
      });
}

}  // namespace opferry::kernels
