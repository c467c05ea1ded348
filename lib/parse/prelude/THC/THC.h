#pragma once

#include <ATen/cuda/CUDAContext.h>

#define THCudaCheck(status) C10_CUDA_CHECK(status)
#define THCudaCheckWarn(status) C10_CUDA_CHECK_WARN(status)
#define THCublasCheck(status) TORCH_CUDABLAS_CHECK(status)
#define THAssert(condition) TORCH_INTERNAL_ASSERT(condition)

template <class T>
C10_HOST_DEVICE T THCCeilDiv(T a, T b);
template <class T>
C10_HOST_DEVICE T THCRoundUp(T a, T b);

struct THCState;
cudaStream_t THCState_getCurrentStream(THCState* state);
cublasHandle_t THCState_getCurrentBlasHandle(THCState* state);
void* THCudaMalloc(THCState* state, size_t size);
void THCudaFree(THCState* state, void* data);

// at::globalContext().lazyInitCUDA() used to give the state, and now gives nothing.
#define lazyInitCUDA() hasCUDA() ? static_cast<THCState*>(nullptr) : nullptr
