# Device code: atomics, warps, loops and indexing. tests/cuda/scenarios/ runs these on a GPU.
version: 1
rules:
  - id: cuda.atomics
    function:
      - gpuAtomicAdd
      - gpuAtomicAddNoReturn
      - gpuAtomicMul
      - gpuAtomicMax
      - gpuAtomicMin
      - atomicAdd
    keep: true
    include: opferry/cuda/atomics.h
    examples:
      - compile: |
          #include <ATen/cuda/Atomic.cuh>
          __global__ void add_half(at::Half* sum) { gpuAtomicAdd(sum, 1.0f); }
      - compile: |
          #include <ATen/cuda/Atomic.cuh>
          __global__ void add_long(int64_t* sum) { atomicAdd(sum, 1); }

  - id: cuda.atomics.fast
    function: at::native::fastAtomicAdd
    to: opferry::fastAtomicAdd<$targs>($args)
    include: opferry/cuda/atomics.h
    examples:
      - compile: |
          #include <ATen/native/cuda/KernelUtils.cuh>
          __global__ void add_fast(float* sums) { at::native::fastAtomicAdd(sums, 1, 4, 2.0f, true); }

  - id: cuda.warp
    function:
      - ACTIVE_MASK
      - WARP_SYNC
      - WARP_BALLOT
      - WARP_SHFL
      - WARP_SHFL_XOR
      - WARP_SHFL_UP
      - WARP_SHFL_DOWN
      - doLdg
    keep: true
    include: opferry/cuda/warp.h
    examples:
      - compile: |
          #include <ATen/cuda/DeviceUtils.cuh>
          __global__ void shift(at::Half* value) { *value = WARP_SHFL_DOWN(*value, 1); }

  - id: cuda.load
    function: at::__ldg
    keep: true
    examples:
      - compile: |
          #include <c10/util/Half.h>
          __global__ void load(at::Half* out, const at::Half* in) { *out = __ldg(in); }

  - id: cuda.warp.size
    macro: C10_WARP_SIZE
    to: OPFERRY_WARP_SIZE
    include: opferry/cuda/kernel.h
    examples:
      - gpu: C10_WARP_SIZE

  - id: cuda.bounds.0
    macro: C10_LAUNCH_BOUNDS_0
    to: OPFERRY_LAUNCH_BOUNDS_0
    include: opferry/cuda/kernel.h
    examples:
      - compile: |
          #include <c10/macros/Macros.h>
          __global__ void C10_LAUNCH_BOUNDS_0 bounded_0() {}

  - id: cuda.bounds.1
    macro: C10_LAUNCH_BOUNDS_1
    to: OPFERRY_LAUNCH_BOUNDS_1
    include: opferry/cuda/kernel.h
    examples:
      - compile: |
          #include <c10/macros/Macros.h>
          __global__ void C10_LAUNCH_BOUNDS_1(512) bounded_1() {}

  - id: cuda.bounds.2
    macro: C10_LAUNCH_BOUNDS_2
    to: OPFERRY_LAUNCH_BOUNDS_2
    include: opferry/cuda/kernel.h
    examples:
      - compile: |
          #include <c10/macros/Macros.h>
          __global__ void C10_LAUNCH_BOUNDS_2(1024, 4) bounded_2() {}

  - id: cuda.bounds.threads
    macro: C10_MAX_THREADS_PER_BLOCK
    to: OPFERRY_MAX_THREADS_PER_BLOCK
    include: opferry/cuda/kernel.h
    examples:
      - gpu: std::pair(C10_MAX_THREADS_PER_BLOCK(512), C10_MAX_THREADS_PER_BLOCK(2048))

  - id: cuda.assert
    macro: CUDA_KERNEL_ASSERT
    to: OPFERRY_KERNEL_ASSERT
    include: opferry/cuda/kernel.h
    examples:
      - compile: |
          #include <c10/macros/Macros.h>
          __global__ void positive(int n) { CUDA_KERNEL_ASSERT(n > 0); }

  - id: cuda.assert.message
    macro: CUDA_KERNEL_ASSERT_MSG
    to: OPFERRY_KERNEL_ASSERT_MSG
    include: opferry/cuda/kernel.h
    examples:
      - compile: |
          #include <c10/macros/Macros.h>
          __global__ void negative(int n) { CUDA_KERNEL_ASSERT_MSG(n < 0, "n is too large"); }

  - id: cuda.loop
    macro: CUDA_KERNEL_LOOP
    to: OPFERRY_KERNEL_LOOP
    include: opferry/cuda/kernel.h
    examples:
      - compile: |
          #include <ATen/cuda/detail/KernelUtils.h>
          __global__ void number(int* out, int n) { CUDA_KERNEL_LOOP(i, n) out[i] = i; }

  - id: cuda.loop.typed
    macro: CUDA_KERNEL_LOOP_TYPE
    to: OPFERRY_KERNEL_LOOP_TYPE
    include: opferry/cuda/kernel.h
    examples:
      - compile: |
          #include <ATen/cuda/detail/KernelUtils.h>
          __global__ void clear(char* out, int64_t n) { CUDA_KERNEL_LOOP_TYPE(i, n, int64_t) out[i] = 0; }

  - id: cuda.loop.threads
    constant: at::cuda::detail::CUDA_NUM_THREADS
    to: opferry::kThreadsPerBlock
    include: opferry/cuda/kernel.h
    examples:
      - gpu: at::cuda::detail::CUDA_NUM_THREADS

  - id: cuda.loop.blocks
    function: at::cuda::detail::GET_BLOCKS
    to: opferry::blocks_for($args)
    include: opferry/cuda/kernel.h
    examples:
      - gpu: at::cuda::detail::GET_BLOCKS(1025)
      - gpu: at::cuda::detail::GET_BLOCKS(1025, 32)
      - gpu: at::cuda::detail::GET_BLOCKS(0)

  - id: cuda.ceil_div
    function: at::cuda::ATenCeilDiv
    to: opferry::ATenCeilDiv<$targs>($args)
    include: opferry/cuda/kernel.h
    examples:
      - gpu: at::cuda::ATenCeilDiv(9, 4)
      - gpu: at::cuda::ATenCeilDiv<int64_t>(8, 4)

  - id: cuda.info.types
    type: [at::cuda::detail::TensorInfo, at::cuda::detail::IndexToOffset]
    to: opferry::$name
    include: opferry/cuda/tensor_info.h
    examples:
      - gpu: "{ const at::cuda::detail::TensorInfo<float, int> info; return info.dims; }"

  - id: cuda.info.new
    constructor: at::cuda::detail::TensorInfo
    keep: true
    examples:
      - gpu: "{ int sizes[25] = {3}, strides[25] = {1}; return at::cuda::detail::TensorInfo<float, int>(nullptr, 1, sizes, strides).isContiguous(); }"

  - id: cuda.info.of
    function: at::cuda::detail::getTensorInfo
    to: opferry::getTensorInfo<$targs>($args)
    include: opferry/cuda/tensor_info.h
    examples:
      - gpu: "{ const auto info = at::cuda::detail::getTensorInfo<float, int>(xt); return std::tuple(info.dims, info.sizes[1], info.strides[1], info.data[1]); }"

  - id: cuda.info.fields
    field: at::cuda::detail::TensorInfo::*
    keep: true
    examples:
      - gpu: at::cuda::detail::getTensorInfo<const float, int64_t>(cube).strides[0]

  - id: cuda.info.members
    method: at::cuda::detail::TensorInfo::*
    keep: true
    examples:
      - gpu: "{ auto info = at::cuda::detail::getTensorInfo<float, int>(image); info.reduceDim(1); const int kept = info.collapseDims(1); return std::tuple(kept, info.dims, info.sizes[2], info.isContiguous()); }"

  - id: cuda.info.offset
    function: at::cuda::detail::IndexToOffset::get
    keep: true
    examples:
      - gpu: at::cuda::detail::IndexToOffset<float, int, -1>::get(7, at::cuda::detail::getTensorInfo<float, int>(strided))
      - gpu: at::cuda::detail::IndexToOffset<float, int, 2>::get(7, at::cuda::detail::getTensorInfo<float, int>(xt))

  - id: cuda.info.max_dims
    macro: MAX_TENSORINFO_DIMS
    to: OPFERRY_MAX_TENSORINFO_DIMS
    include: opferry/cuda/tensor_info.h
    examples:
      - gpu: MAX_TENSORINFO_DIMS

  - id: cuda.info.narrow_index
    function: [at::native::canUse32BitIndexMath, at::cuda::detail::canUse32BitIndexMath]
    to: opferry::canUse32BitIndexMath($args)
    include: opferry/cuda/tensor_info.h
    examples:
      - gpu: at::cuda::detail::canUse32BitIndexMath(x)
      - gpu: std::pair(at::cuda::detail::canUse32BitIndexMath(strided, 38), at::cuda::detail::canUse32BitIndexMath(strided, 39))
