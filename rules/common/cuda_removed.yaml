# THC, the CUDA library of old PyTorch. lib/parse/prelude/ declares it.
version: 1
rules:
  - id: thc.check
    macro: THCudaCheck
    to: OPFERRY_CUDA_CHECK
    include: opferry/cuda/check.h
    examples:
      - compile: |
          #include <THC/THC.h>
          void thc_check() { THCudaCheck(cudaGetLastError()); }

  - id: thc.check_warn
    macro: THCudaCheckWarn
    to: OPFERRY_CUDA_CHECK_WARN
    include: opferry/cuda/check.h
    examples:
      - compile: |
          #include <THC/THCGeneral.h>
          void thc_check_warn() { THCudaCheckWarn(cudaGetLastError()); }

  - id: thc.check_cublas
    macro: THCublasCheck
    to: OPFERRY_CUBLAS_CHECK
    include: opferry/cuda/handles.h
    examples:
      - compile: |
          #include <THC/THC.h>
          void thc_check_cublas() { THCublasCheck(CUBLAS_STATUS_SUCCESS); }

  - id: thc.assert
    macro: THAssert
    to: OPFERRY_ASSERT
    include: opferry/error.h
    examples:
      - compile: |
          #include <THC/THC.h>
          void thc_assert(int count) { THAssert(count > 0); }

  - id: thc.ceil_div
    function: THCCeilDiv
    to: opferry::ceil_div<$targs>($args)
    include: opferry/utility.h
    examples:
      - compile: |
          #include <THC/THC.h>
          #include <THC/THCDeviceUtils.cuh>
          __global__ void thc_blocks(long* count) { *count = THCCeilDiv(*count, 512L); }

  - id: thc.round_up
    function: THCRoundUp
    to: opferry::round_up<$targs>($args)
    include: opferry/utility.h
    examples:
      - compile: |
          #include <THC/THC.h>
          int thc_round_up(int count) { return THCRoundUp(count, 32); }

  - id: thc.state
    type: THCState
    to: opferry::Context
    include: opferry/context.h
    examples:
      - compile: |
          #include <THC/THC.h>
          extern THCState* thc_state;

  - id: thc.init
    macro: lazyInitCUDA
    method: at::Context::lazyInitCUDA
    keep: true
    examples:
      - compile: |
          #include <THC/THC.h>
          bool thc_init() {
            THCState* state = at::globalContext().lazyInitCUDA();
            return state != nullptr;
          }

  - id: thc.stream
    function: THCState_getCurrentStream
    params: [state]
    ignore: [state]
    to: opferry::current_stream().stream()
    include: opferry/cuda/stream.h
    examples:
      - compile: |
          #include <THC/THC.h>
          cudaStream_t thc_stream(THCState* state) { return THCState_getCurrentStream(state); }

  - id: thc.cublas
    function: THCState_getCurrentBlasHandle
    params: [state]
    ignore: [state]
    to: opferry::cublas_handle()
    include: opferry/cuda/handles.h
    examples:
      - compile: |
          #include <THC/THC.h>
          cublasHandle_t thc_cublas(THCState* state) {
            return THCState_getCurrentBlasHandle(state);
          }

  - id: thc.allocate
    function: THCudaMalloc
    params: [state, size]
    ignore: [state]
    to: opferry::raw_alloc($size)
    include: opferry/cuda/memory.h
    examples:
      - compile: |
          #include <THC/THC.h>
          int* thc_allocate(THCState* state) { return (int*)THCudaMalloc(state, sizeof(int)); }

  - id: thc.free
    function: THCudaFree
    params: [state, data]
    ignore: [state]
    to: opferry::raw_delete($data)
    include: opferry/cuda/memory.h
    examples:
      - compile: |
          #include <THC/THC.h>
          void thc_free(THCState* state, int* data) { THCudaFree(state, data); }
