#include "opferry/kernels/detail/scan.h"

#include <cub/device/device_scan.cuh>

#include "opferry/kernels/detail/host.h"

namespace opferry::kernels::detail {

void running_totals(const Context& context, const uint32_t* values, uint32_t* totals,
                    int64_t count) {
  if (count == 0) return;
  size_t bytes = 0;
  const auto scan = [&](void* storage) {
    check(cub::DeviceScan::InclusiveSum(storage, bytes, values, totals,
                                        static_cast<uint32_t>(count), context.stream),
          "prefix sum");
  };
  scan(nullptr);
  Scratch scratch(context);
  scan(scratch.take<char>(static_cast<int64_t>(bytes)));
}

}  // namespace opferry::kernels::detail
