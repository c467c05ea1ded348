// Writing elements on bare CUDA. opferry's runtime/seam/ has the contracts.
#pragma once

#include "opferry/target/gpu.h"
#include "opferry/target/tensor.h"

namespace opferry::target {

#ifdef OPFERRY_TARGET_HAS_STREAMS

void fill(const Tensor& tensor, const void* element);
void copy(const Tensor& destination, const Tensor& source);
void cast(const Tensor& destination, const Tensor& source);
void transfer(const Tensor& destination, const Tensor& source);

#else

inline void fill(const Tensor&, const void*) { gpu::fail_without_cuda(); }
inline void copy(const Tensor&, const Tensor&) { gpu::fail_without_cuda(); }
inline void cast(const Tensor&, const Tensor&) { gpu::fail_without_cuda(); }
inline void transfer(const Tensor&, const Tensor&) { gpu::fail_without_cuda(); }

#endif

}  // namespace opferry::target
