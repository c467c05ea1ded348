// The CUDA calls of PyTorch's C interface. Each gives 0, or throws where PyTorch's gives 1.
#pragma once

#include <cstdint>

#include "opferry/cuda/handles.h"
#include "opferry/cuda/stream.h"

namespace opferry::stable {

inline int32_t get_current_cuda_stream(int32_t device_index, void** stream) {
  *stream = opferry::current_stream(detail::gpu_index(device_index)).stream();
  return 0;
}

inline int32_t get_current_cuda_blas_handle(void** handle) {
  *handle = opferry::cublas_handle();
  return 0;
}

}  // namespace opferry::stable
