// The cuDNN handle. It is apart from the others because cuDNN is not part of the CUDA toolkit.
#pragma once

#include <cudnn.h>

#include "opferry/cuda/check.h"
#include "opferry/cuda/per_thread.h"
#include "opferry/cuda/stream.h"

namespace opferry {
namespace detail {

struct Cudnn {
  Cudnn() { OPFERRY_CUDNN_CHECK(cudnnCreate(&handle)); }
  cudnnHandle_t handle = nullptr;
};

}  // namespace detail

// This thread's handle, bound to the current stream.
inline cudnnHandle_t cudnn_handle() {
  const Stream stream = current_stream();
  cudnnHandle_t handle = detail::per_thread<detail::Cudnn>(stream.device_index()).handle;
  OPFERRY_CUDNN_CHECK(cudnnSetStream(handle, stream));
  return handle;
}

}  // namespace opferry
