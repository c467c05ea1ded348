// The tensor seam on Paddle. opferry's runtime/seam/ has the contracts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <memory>
#include <utility>

#include "opferry/array_ref.h"
#include "opferry/device.h"
#include "opferry/error.h"
#include "opferry/target/types.h"
#include "paddle/phi/api/include/api.h"
#include "paddle/phi/api/include/tensor_utils.h"
#include "paddle/phi/core/dense_tensor.h"

// Its own header needs glog, which the wheel lacks.
namespace paddle::memory {
// NOLINTNEXTLINE(readability-redundant-declaration)
std::shared_ptr<phi::Allocation> AllocShared(const phi::Place& place, size_t size);
}  // namespace paddle::memory

namespace opferry::detail {

// Tensor::impl() is a call into Paddle's library, and every question about a tensor starts with
// it. An explicit instantiation may name the private member that it returns.
inline const std::shared_ptr<phi::TensorBase>& impl(const Tensor& tensor);
template <std::shared_ptr<phi::TensorBase> Tensor::* kMember>
struct ImplReader {
  friend const std::shared_ptr<phi::TensorBase>& impl(const Tensor& tensor) {
    return tensor.*kMember;
  }
};
template struct ImplReader<&Tensor::impl_>;

inline phi::DenseTensor& dense(const Tensor& tensor) {
  OPFERRY_CHECK(phi::DenseTensor::classof(detail::impl(tensor).get()),
                "Expected a dense tensor, not a sparse or distributed one");
  return static_cast<phi::DenseTensor&>(*detail::impl(tensor));
}

inline IntArrayRef to_array(const phi::DDim& dims) {
  return {dims.Get(), static_cast<size_t>(std::max(dims.size(), 0))};
}

inline phi::DDim to_dims(IntArrayRef values) {
  OPFERRY_CHECK(values.size() <= phi::DDim::kMaxRank, "Paddle tensors have at most ",
                phi::DDim::kMaxRank, " dimensions, but ", values.size(), " were asked for");
  return {values.data(), static_cast<int>(values.size())};
}

inline phi::Place to_place(Device device) {
  if (device.is_cuda()) return phi::GPUPlace(device.index());
  return phi::CPUPlace();
}

inline Tensor byte_tensor(const std::shared_ptr<phi::Allocation>& memory, int64_t bytes) {
  const phi::DenseTensorMeta meta(kByte, phi::DDim{bytes}, phi::DDim{1});
  return Tensor(std::make_shared<phi::DenseTensor>(memory, meta));
}

/// Aligned as PyTorch's is. Paddle's allocator would be a large part of a small call's time.
class HostMemory : public phi::Allocation {
 public:
  explicit HostMemory(size_t bytes) : phi::Allocation(obtain(bytes), bytes, phi::CPUPlace()) {}
  ~HostMemory() override { std::free(ptr()); }

 private:
  static void* obtain(size_t bytes) {
    void* data = nullptr;
    OPFERRY_CHECK(posix_memalign(&data, 64, bytes) == 0, "Cannot allocate ", bytes,
                  " bytes on the CPU");
    return data;
  }
};

class BorrowedMemory : public phi::Allocation {
 public:
  BorrowedMemory(void* data, size_t bytes, const phi::Place& place,
                 std::function<void(void*)> release)
      : phi::Allocation(data, bytes, place), release_(std::move(release)) {}
  ~BorrowedMemory() override {
    if (release_) release_(ptr());
  }

 private:
  std::function<void(void*)> release_;
};

}  // namespace opferry::detail

namespace opferry::target {

inline bool defined(const Tensor& tensor) { return detail::impl(tensor) != nullptr; }

inline bool is_same(const Tensor& a, const Tensor& b) { return detail::impl(a) == detail::impl(b); }

inline DataType dtype(const Tensor& tensor) { return detail::impl(tensor)->dtype(); }

inline IntArrayRef sizes(const Tensor& tensor) {
  return detail::to_array(detail::impl(tensor)->dims());
}
inline IntArrayRef strides(const Tensor& tensor) {
  return detail::to_array(detail::dense(tensor).strides());
}

inline bool is_pinned(const Tensor& tensor) {
  return detail::impl(tensor)->place().GetType() == phi::AllocationType::GPUPINNED;
}

inline Device device(const Tensor& tensor) {
  const phi::Place& place = detail::impl(tensor)->place();
  if (place.GetType() == phi::AllocationType::GPU) return {kCUDA, place.GetDeviceId()};
  OPFERRY_CHECK(place.GetType() == phi::AllocationType::CPU || target::is_pinned(tensor),
                "Expected a CPU or CUDA tensor, but got one on ", place);
  return kCPU;
}

struct Storage {
  char* data;
  int64_t bytes;
  int64_t offset;  ///< of the tensor's first element, in bytes
};

inline Storage storage(const Tensor& tensor) {
  const phi::DenseTensor& dense = detail::dense(tensor);
  const phi::Allocation* memory = dense.Holder().get();
  if (memory == nullptr) return {nullptr, 0, 0};
  return {static_cast<char*>(memory->ptr()), static_cast<int64_t>(memory->size()),
          static_cast<int64_t>(dense.meta().offset)};
}

inline const std::shared_ptr<phi::Allocation>& allocation(const Tensor& tensor) {
  return detail::dense(tensor).Holder();
}

inline Tensor allocate(int64_t bytes, Device device, bool pinned) {
  // Only an operator draws on the pool of the current stream, or of a graph being captured.
  if (device.is_cuda())
    return paddle::experimental::empty({bytes}, kByte, detail::to_place(device));
  if (!pinned && bytes > 0)
    return detail::byte_tensor(std::make_shared<detail::HostMemory>(bytes), bytes);
  const phi::Place place = pinned ? phi::GPUPinnedPlace() : detail::to_place(device);
  return detail::byte_tensor(paddle::memory::AllocShared(place, bytes), bytes);
}

inline Tensor wrap(void* data, int64_t bytes, Device device, std::function<void(void*)> release) {
  const phi::Place place = device == Device(kCUDA) ? paddle::from_blob(data, {bytes}, kByte).place()
                                                   : detail::to_place(device);
  return detail::byte_tensor(
      std::make_shared<detail::BorrowedMemory>(data, bytes, place, std::move(release)), bytes);
}

/// A new tensor on the storage of `base`, starting `offset` bytes into that storage.
inline Tensor view(const Tensor& base, DataType dtype, IntArrayRef sizes, IntArrayRef strides,
                   int64_t offset) {
  phi::DenseTensorMeta meta(dtype, detail::to_dims(sizes), detail::to_dims(strides));
  meta.offset = static_cast<size_t>(offset);
  // A copy shares the counter by which autograd notices writes.
  auto result = std::make_shared<phi::DenseTensor>(detail::dense(base));
  result->set_meta(meta);
  return Tensor(std::move(result));
}

/// Using `base` up saves making a second tensor.
inline Tensor view(Tensor&& base, DataType dtype, IntArrayRef sizes, IntArrayRef strides,
                   int64_t offset) {
  if (detail::impl(base).use_count() > 1 || base.get_autograd_meta() != nullptr)
    return target::view(base, dtype, sizes, strides, offset);
  phi::DenseTensorMeta meta(dtype, detail::to_dims(sizes), detail::to_dims(strides));
  meta.offset = static_cast<size_t>(offset);
  detail::dense(base).set_meta(meta);
  return std::move(base);
}

inline void rebind(const Tensor& tensor, const Tensor& source) {
  detail::dense(tensor) = detail::dense(source);
}

}  // namespace opferry::target
