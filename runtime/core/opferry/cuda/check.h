// Turns CUDA's status codes into exceptions.
#pragma once

#include <cuda.h>  // PyTorch brings it in, and code tests its CUDA_VERSION.
#include <cuda_runtime_api.h>

#include <string>

#include "opferry/error.h"

namespace opferry::detail {

// Also clears the error, so that a later launch check does not report it again.
inline std::string take_cuda_error(cudaError_t status) {
  static_cast<void>(cudaGetLastError());
  return std::string("CUDA error: ") + cudaGetErrorString(status) + " (" +
         cudaGetErrorName(status) + ")";
}

// The answer of a cudaStreamQuery or cudaEventQuery.
inline bool is_ready(cudaError_t status) {
  if (status == cudaSuccess) return true;
  OPFERRY_CHECK(status == cudaErrorNotReady, take_cuda_error(status));
  static_cast<void>(cudaGetLastError());
  return false;
}

}  // namespace opferry::detail

#define OPFERRY_CUDA_CHECK(...)                                        \
  do {                                                                 \
    const cudaError_t opferry_status = __VA_ARGS__;                    \
    OPFERRY_CHECK(opferry_status == cudaSuccess,                       \
                  ::opferry::detail::take_cuda_error(opferry_status)); \
  } while (false)

#define OPFERRY_CUDA_CHECK_WARN(...)                                    \
  do {                                                                  \
    const cudaError_t opferry_status = __VA_ARGS__;                     \
    if (opferry_status != cudaSuccess) {                                \
      OPFERRY_WARN(::opferry::detail::take_cuda_error(opferry_status)); \
    }                                                                   \
  } while (false)

#define OPFERRY_CUDA_IGNORE_ERROR(...)                                       \
  do {                                                                       \
    if ((__VA_ARGS__) != cudaSuccess) static_cast<void>(cudaGetLastError()); \
  } while (false)

#define OPFERRY_CUDA_ERROR_HANDLED(...) __VA_ARGS__
#define OPFERRY_CUDA_CLEAR_ERROR() static_cast<void>(cudaGetLastError())
#define OPFERRY_CUDA_KERNEL_LAUNCH_CHECK() OPFERRY_CUDA_CHECK(cudaGetLastError())

// Every CUDA library reports success as 0. `describe` maps any other status to something printable.
#define OPFERRY_DETAIL_LIBRARY_CHECK(library, describe, call)                            \
  do {                                                                                   \
    const auto opferry_status = call;                                                    \
    OPFERRY_CHECK(static_cast<int>(opferry_status) == 0,                                 \
                  library " error: ", describe(opferry_status), " when calling " #call); \
  } while (false)

#define OPFERRY_CUBLAS_CHECK(call) OPFERRY_DETAIL_LIBRARY_CHECK("cuBLAS", cublasGetStatusName, call)
#define OPFERRY_CUSPARSE_CHECK(call) \
  OPFERRY_DETAIL_LIBRARY_CHECK("cuSPARSE", cusparseGetErrorName, call)
#define OPFERRY_CUSOLVER_CHECK(call) \
  OPFERRY_DETAIL_LIBRARY_CHECK("cuSOLVER", static_cast<int>, call)

// Further arguments are added to the message.
#define OPFERRY_CUDNN_CHECK(call, ...)                                                  \
  do {                                                                                  \
    const cudnnStatus_t opferry_status = call;                                          \
    OPFERRY_CHECK(opferry_status == CUDNN_STATUS_SUCCESS,                               \
                  "cuDNN error: ", cudnnGetErrorString(opferry_status), ##__VA_ARGS__); \
  } while (false)
