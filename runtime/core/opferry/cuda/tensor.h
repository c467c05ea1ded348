// Where tensors meet streams and CUDA's libraries.
#pragma once

#include <library_types.h>

#include <algorithm>

#include "opferry/cuda/memory.h"
#include "opferry/cuda/stream.h"
#include "opferry/metadata.h"

namespace opferry {

// Once the last tensor on this storage is gone, its memory is not reused until all that was queued
// on `stream` by then has finished. That includes work queued after this call.
inline void record_stream(const Tensor& tensor, const Stream& stream) {
  OPFERRY_CHECK_NOT_IMPLEMENTED(opferry::is_cuda(tensor), "record_stream needs a CUDA tensor");
  detail::record_stream(target::allocation(tensor), cuda_stream(stream));
}

inline bool on_current_device(TensorList tensors) {
  return std::all_of(tensors.begin(), tensors.end(), [](const Tensor& tensor) {
    return opferry::device(tensor) == detail::gpu(-1);
  });
}

inline cudaDataType cuda_data_type(DataType dtype) {
  switch (dtype) {
    case kByte:
      return CUDA_R_8U;
    case kChar:
      return CUDA_R_8I;
    case kShort:
      return CUDA_R_16I;
    case kInt:
      return CUDA_R_32I;
    case kLong:
      return CUDA_R_64I;
    case kHalf:
      return CUDA_R_16F;
    case kBFloat16:
      return CUDA_R_16BF;
    case kFloat:
      return CUDA_R_32F;
    case kDouble:
      return CUDA_R_64F;
    case kComplexFloat:
      return CUDA_C_32F;
    case kComplexDouble:
      return CUDA_C_64F;
    case kFloat8_e4m3fn:
      return CUDA_R_8F_E4M3;
    case kFloat8_e5m2:
      return CUDA_R_8F_E5M2;
    default:
      OPFERRY_ERROR("CUDA's libraries have no data type for ", opferry::toString(dtype));
  }
}

}  // namespace opferry
