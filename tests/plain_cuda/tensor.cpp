// Storage and views.
#include "opferry/target/tensor.h"

#include <utility>

#include "opferry/bare/memory.h"
#include "paddle_gpu.h"

namespace opferry::target {
namespace {

Tensor byte_tensor(std::shared_ptr<gpu::Allocation> memory, int64_t bytes, Device device) {
  return {std::make_shared<TensorImpl>(
      TensorImpl{std::move(memory), device, /*pinned=*/false, kByte, {bytes}, {1}, 0})};
}

Tensor allocate_pinned(int64_t bytes) {
  Tensor tensor = wrap(bare::allocate_pinned(bytes), bytes, kCPU,
                       [bytes](void* block) { bare::release_pinned(block, bytes); });
  tensor.impl->pinned = true;
  return tensor;
}

}  // namespace

Tensor wrap(void* data, int64_t bytes, Device device, std::function<void(void*)> release) {
  const auto destroy = [release = std::move(release)](gpu::Allocation* memory) {
    if (release) release(memory->address);
    delete memory;
  };
  return byte_tensor({new gpu::Allocation{data, static_cast<size_t>(bytes)}, destroy}, bytes,
                     device);
}

Tensor allocate(int64_t bytes, Device device, bool pinned) {
  if (pinned) return allocate_pinned(bytes);
  if (device.is_cpu() || bytes == 0) {
    return wrap(new char[bytes], bytes, device,
                [](void* data) { delete[] static_cast<char*>(data); });
  }
  return byte_tensor(gpu::context_of(device.index()).allocate(bytes), bytes, device);
}

Tensor view(const Tensor& base, DataType dtype, IntArrayRef sizes, IntArrayRef strides,
            int64_t offset) {
  const TensorImpl& source = *base.impl;
  return {std::make_shared<TensorImpl>(TensorImpl{source.memory, source.device, source.pinned,
                                                  dtype, sizes.vec(), strides.vec(), offset})};
}

}  // namespace opferry::target
