// Launching short kernels that depend on one another. Hopper can start one while the one before it
// still runs, which hides the gap between them.
#pragma once

#include "opferry/kernels/detail/host.h"

namespace opferry::kernels::detail {

/// A chained kernel calls this before it touches memory that earlier work may use, and at the
/// latest before it ends.
__device__ inline void await_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// Without this, the next kernel starts when the last blocks of this one end.
__device__ inline void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

struct Grid {
  dim3 blocks;
  dim3 threads;
  size_t shared_bytes = 0;
};

template <typename... Parameters, typename... Arguments>
void launch_chained(const Context& context, void (*kernel)(Parameters...), const Grid& grid,
                    const Arguments&... arguments) {
  cudaFuncAttributes compiled = {};
  check(cudaFuncGetAttributes(&compiled, kernel), "cudaFuncGetAttributes");
  cudaLaunchAttribute early = {};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t launch = {grid.blocks, grid.threads, grid.shared_bytes, context.stream,
                               &early};
  // Code that was compiled for an older GPU does not wait, even where it runs on Hopper. And older
  // drivers cannot capture an early start.
  launch.numAttrs = compiled.ptxVersion >= 90 && !is_capturing(context) ? 1 : 0;
  check(cudaLaunchKernelEx(&launch, kernel, arguments...), "cudaLaunchKernelEx");
}

}  // namespace opferry::kernels::detail
