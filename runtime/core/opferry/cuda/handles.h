// Library handles, bound to the current stream each time they are fetched. They are the runtime's
// own: the framework's are shared by all threads and stay on the stream of their first use.
// A library has to be linked only if its handle is used.
#pragma once

#include <cublasLt.h>
#include <cublas_v2.h>
#include <cusolverDn.h>
#include <cusparse.h>

#include <map>
#include <utility>

#include "opferry/cuda/capture.h"
#include "opferry/cuda/check.h"
#include "opferry/cuda/device.h"
#include "opferry/cuda/per_thread.h"
#include "opferry/cuda/stream.h"

namespace opferry {
namespace detail {

// Device memory for each stream, so that work on two streams never shares it and a graph can keep
// its address. It is outside the framework's pools, which a capture replaces.
class Workspaces {
 public:
  void* of(cudaStream_t stream, size_t bytes) {
    void*& workspace = by_stream_[stream];
    if (workspace == nullptr) {
      const CaptureModeGuard relaxed(cudaStreamCaptureModeRelaxed);
      OPFERRY_CUDA_CHECK(cudaMalloc(&workspace, bytes));
    }
    return workspace;
  }

 private:
  std::map<cudaStream_t, void*> by_stream_;
};

struct Cublas {
  Cublas() { OPFERRY_CUBLAS_CHECK(cublasCreate(&handle)); }
  cublasHandle_t handle = nullptr;
  Workspaces workspaces;
};

struct CublasLt {
  CublasLt() { OPFERRY_CUBLAS_CHECK(cublasLtCreate(&handle)); }
  cublasLtHandle_t handle = nullptr;
  Workspaces workspaces;
};

struct Cusparse {
  Cusparse() { OPFERRY_CUSPARSE_CHECK(cusparseCreate(&handle)); }
  cusparseHandle_t handle = nullptr;
};

struct Cusolver {
  Cusolver() { OPFERRY_CUSOLVER_CHECK(cusolverDnCreate(&handle)); }
  cusolverDnHandle_t handle = nullptr;
};

}  // namespace detail

// The sizes that NVIDIA recommends.
inline size_t cublas_workspace_size() {
  return size_t{device_properties()->major >= 9 ? 32U : 4U} << 20U;
}

inline cublasHandle_t cublas_handle() {
  const Stream stream = current_stream();
  auto& cublas = detail::per_thread<detail::Cublas>(stream.device_index());
  const size_t bytes = cublas_workspace_size();
  OPFERRY_CUBLAS_CHECK(cublasSetStream(cublas.handle, stream));
  OPFERRY_CUBLAS_CHECK(
      cublasSetWorkspace(cublas.handle, cublas.workspaces.of(stream, bytes), bytes));
  OPFERRY_CUBLAS_CHECK(cublasSetMathMode(cublas.handle, CUBLAS_DEFAULT_MATH));
  return cublas.handle;
}

// cuBLASLt takes its stream and workspace with each call.
inline cublasLtHandle_t cublaslt_handle() {
  return detail::per_thread<detail::CublasLt>(current_device()).handle;
}

// Holds cublas_workspace_size() bytes, for work on the current stream.
inline void* cublaslt_workspace() {
  const Stream stream = current_stream();
  auto& cublas = detail::per_thread<detail::CublasLt>(stream.device_index());
  return cublas.workspaces.of(stream, cublas_workspace_size());
}

inline cusparseHandle_t cusparse_handle() {
  const Stream stream = current_stream();
  cusparseHandle_t handle = detail::per_thread<detail::Cusparse>(stream.device_index()).handle;
  OPFERRY_CUSPARSE_CHECK(cusparseSetStream(handle, stream));
  return handle;
}

inline cusolverDnHandle_t cusolver_handle() {
  const Stream stream = current_stream();
  cusolverDnHandle_t handle = detail::per_thread<detail::Cusolver>(stream.device_index()).handle;
  OPFERRY_CUSOLVER_CHECK(cusolverDnSetStream(handle, stream));
  return handle;
}

}  // namespace opferry
