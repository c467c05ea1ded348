#include <cstdint>

#include "opferry/bare/walk.cuh"
#include "opferry/ops/binary_kernels.h"

namespace opferry::detail {
namespace {

template <typename T>
__global__ void binary_kernel(BinaryJob job) {
  OPFERRY_KERNEL_LOOP_TYPE(i, job.count, int64_t) job.compute<T>(i);
}

}  // namespace

void run_on_gpu(const BinaryJob& job) {
  visit_computed(job.dtype,
                 [&](auto zero) { bare::launch(binary_kernel<decltype(zero)>, job.count, job); });
}

}  // namespace opferry::detail
