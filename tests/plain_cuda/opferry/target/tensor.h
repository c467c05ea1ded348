// The tensor seam on bare CUDA. opferry's runtime/seam/ has the contracts.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "opferry/array_ref.h"
#include "opferry/device.h"
#include "opferry/target/gpu.h"
#include "opferry/target/types.h"

namespace opferry::target {

inline bool defined(const Tensor& tensor) { return tensor.impl != nullptr; }
inline bool is_same(const Tensor& a, const Tensor& b) { return a.impl == b.impl; }
inline DataType dtype(const Tensor& tensor) { return tensor.impl->dtype; }
inline IntArrayRef sizes(const Tensor& tensor) { return tensor.impl->sizes; }
inline IntArrayRef strides(const Tensor& tensor) { return tensor.impl->strides; }
inline bool is_pinned(const Tensor& tensor) { return tensor.impl->pinned; }
inline Device device(const Tensor& tensor) { return tensor.impl->device; }

struct Storage {
  char* data;
  int64_t bytes;
  int64_t offset;
};

inline const std::shared_ptr<gpu::Allocation>& allocation(const Tensor& tensor) {
  return tensor.impl->memory;
}

inline Storage storage(const Tensor& tensor) {
  const gpu::Allocation& memory = *tensor.impl->memory;
  return {static_cast<char*>(memory.address), static_cast<int64_t>(memory.bytes),
          tensor.impl->offset};
}

Tensor allocate(int64_t bytes, Device device, bool pinned);
Tensor wrap(void* data, int64_t bytes, Device device, std::function<void(void*)> release);
Tensor view(const Tensor& base, DataType dtype, IntArrayRef sizes, IntArrayRef strides,
            int64_t offset);

inline void rebind(const Tensor& tensor, const Tensor& source) { *tensor.impl = *source.impl; }

}  // namespace opferry::target
