// The tensor seam on TVM FFI. opferry's runtime/seam/ has the contracts.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "opferry/array_ref.h"
#include "opferry/detail/geometry.h"
#include "opferry/device.h"
#include "opferry/error.h"
#include "opferry/target/call.h"
#include "opferry/target/dlpack.h"
#include "opferry/target/gpu.h"
#include "opferry/target/types.h"

namespace opferry::detail {

using SharedMemory = std::shared_ptr<bare::Allocation>;

/// A DLTensor says where its first element is, but not which block that is in. This one does.
class TensorObject : public tvm::ffi::TensorObj {
 public:
  TensorObject(SharedMemory memory, DLDevice place) : memory_(std::move(memory)) { device = place; }
  OPFERRY_DISABLE_COPY_AND_ASSIGN(TensorObject);
  ~TensorObject() = default;

  /// The lists are not this tensor's own.
  void describe(DLDataType type, IntArrayRef sizes, IntArrayRef steps, int64_t offset) {
    dtype = type;
    set_rank(sizes.size());
    for (size_t d = 0; d < sizes.size(); ++d) {
      shape[d] = sizes[d];
      strides[d] = steps[d];
    }
    set_offset(offset);
  }

  /// Describes another library's tensor, and makes this one's memory the span of its elements.
  void stand_for(const DLTensor& source) {
    from_dlpack(source.dtype);  // Throws for one that the runtime lacks.
    if (source.strides == nullptr && source.ndim > 0) return stand_for_contiguous(source);
    dtype = source.dtype;
    // Managed and pinned memory count as their device's own.
    device = source.device.device_type == kDLCUDA ? source.device
                                                  : to_dlpack(from_dlpack(source.device));
    set_rank(source.ndim);
    // In one pass, since this runs for every argument of every call.
    int64_t last_element = 0;
    bool is_empty = false;
    bool runs_backwards = false;
    for (int32_t d = 0; d < source.ndim; ++d) {
      const int64_t size = shape[d] = source.shape[d];
      const int64_t step = strides[d] = source.strides[d];
      last_element += (size - 1) * step;
      is_empty |= size == 0;
      runs_backwards |= step < 0;
    }
    OPFERRY_CHECK_VALUE(is_empty || !runs_backwards,
                        "A tensor cannot have negative strides, but got ",
                        IntArrayRef(strides, ndim), "; pass a copy");
    memory_->bytes = is_empty ? 0 : (last_element + 1) * (dtype.bits / 8);
    memory_->address =
        source.data == nullptr ? nullptr : static_cast<char*>(source.data) + source.byte_offset;
    set_offset(0);
  }

  void move_to(SharedMemory memory, DLDevice place) {
    memory_ = std::move(memory);
    device = place;
  }

  const SharedMemory& memory() const { return memory_; }
  int64_t offset() const { return offset_; }

  /// Whether it stands for an array of the caller's, whose description cannot be changed.
  bool is_argument = false;

 private:
  void set_rank(size_t rank) {
    ndim = static_cast<int32_t>(rank);
    if (rank > kUsualRank) unusual_.resize(2 * rank);
    shape = rank > kUsualRank ? unusual_.data() : usual_.data();
    strides = shape + rank;
  }

  /// Few readers of a DLTensor add byte_offset, so `data` is the first element.
  void set_offset(int64_t offset) {
    offset_ = offset;
    data = memory_->address == nullptr ? nullptr : static_cast<char*>(memory_->address) + offset;
    byte_offset = 0;
  }

  OPFERRY_COLD void stand_for_contiguous(DLTensor source) {
    Dims implied = contiguous_strides({source.shape, static_cast<size_t>(source.ndim)});
    source.strides = implied.data();
    stand_for(source);
  }

  static constexpr size_t kUsualRank = 6;

  SharedMemory memory_;
  int64_t offset_ = 0;
  std::array<int64_t, 2 * kUsualRank> usual_{};  // The sizes, then the strides.
  std::vector<int64_t> unusual_;
};

inline const DLTensor& described(const Tensor& tensor) { return *tensor.GetDLTensorPtr(); }

inline const TVMFFIObject& header(const tvm::ffi::Object* object) {
  return *reinterpret_cast<const TVMFFIObject*>(object);
}

/// Objects of one class share their deleter.
OPFERRY_HIDDEN inline std::atomic<void (*)(void*, int)> own_deleter{nullptr};

/// Null for a tensor that other code has made.
inline TensorObject* own_object(const tvm::ffi::Object* object) {
  if (header(object).deleter != own_deleter.load(std::memory_order_relaxed)) return nullptr;
  return const_cast<TensorObject*>(static_cast<const TensorObject*>(object));
}
inline TensorObject* own_object(const Tensor& tensor) {
  return own_object(static_cast<const tvm::ffi::ObjectRef&>(tensor).get());
}

inline Tensor make_tensor(SharedMemory memory, DLDevice device, DLDataType dtype, IntArrayRef sizes,
                          IntArrayRef strides, int64_t offset) {
  auto object = tvm::ffi::make_object<TensorObject>(std::move(memory), device);
  object->describe(dtype, sizes, strides, offset);
  own_deleter.store(header(object.get()).deleter, std::memory_order_relaxed);
  return Tensor(tvm::ffi::ObjectPtr<tvm::ffi::TensorObj>(std::move(object)));
}

inline Tensor byte_tensor(SharedMemory memory, int64_t bytes, DLDevice device) {
  return make_tensor(std::move(memory), device, to_dlpack(kByte), {bytes}, {1}, 0);
}

/// Memory that is not the pool's. `release()` is called once no tensor or stream uses it.
template <typename Release>
SharedMemory borrow(void* data, int64_t bytes, Release release) {
  auto give_back = [release = std::move(release)](bare::Allocation* memory) {
    const std::unique_ptr<bare::Allocation> owned(memory);
#ifdef OPFERRY_WITH_CUDA
    if (!owned->holds.empty()) return bare::release_when_idle(std::move(*owned), release);
#endif
    release();
  };
  return {new bare::Allocation{data, static_cast<size_t>(bytes)},
          bare::AllocationDeleter(std::move(give_back))};
}

/// A tensor on another library's memory. `release()` is called in the end, also if this throws.
template <typename Release>
Tensor adopt(const DLTensor& source, Release release) {
  Tensor tensor = byte_tensor(detail::borrow(nullptr, 0, std::move(release)), 0, source.device);
  own_object(tensor)->stand_for(source);
  return tensor;
}

/// Takes over a DLManagedTensor or a DLManagedTensorVersioned.
template <typename Managed>
Tensor adopt_managed(Managed* managed) {
  return detail::adopt(managed->dl_tensor, [managed] {
    if (managed->deleter != nullptr) managed->deleter(managed);
  });
}

/// `tensor`, or if other code has made it, one of ours on the same elements.
inline Tensor as_own(const Tensor& tensor) {
  if (own_object(tensor) != nullptr) return tensor;
  return detail::adopt(described(tensor), [kept = tensor] {});
}

inline SharedMemory memory_of(const Tensor& tensor) {
  const TensorObject* object = own_object(tensor);
  return object != nullptr ? object->memory() : own_object(as_own(tensor))->memory();
}

/// Aligned as PyTorch's is.
inline SharedMemory allocate_on_host(int64_t bytes) {
  void* data = nullptr;
  OPFERRY_CHECK(posix_memalign(&data, 64, bytes) == 0, "Cannot allocate ", bytes,
                " bytes on the CPU");
  return detail::borrow(data, bytes, [data] { std::free(data); });
}

#ifdef OPFERRY_WITH_CUDA

inline SharedMemory allocate_pinned(int64_t bytes) {
  void* data = bare::allocate_pinned(std::max<int64_t>(bytes, 1));
  return detail::borrow(data, bytes,
                        [=] { bare::release_pinned(data, std::max<int64_t>(bytes, 1)); });
}

/// From the caller if it has an allocator, and else from the runtime's pool.
inline SharedMemory allocate_on_gpu(int64_t bytes, int device) {
  if (bytes == 0) return std::make_shared<bare::Allocation>();
  Call* call = Call::current();
  const DLPackManagedTensorAllocator allocator = call ? call->allocator_for(device) : nullptr;
  if (allocator == nullptr) {
    return bare::allocate(device, bytes, target::gpu::current_stream(device));
  }
  DLTensor wanted{nullptr, {kDLCUDA, device}, 1, to_dlpack(kByte), &bytes, nullptr, 0};
  DLManagedTensorVersioned* block = nullptr;
  std::string problem;
  const auto on_error = [](void* text, const char* /*kind*/, const char* message) {
    *static_cast<std::string*>(text) = message;
  };
  OPFERRY_CHECK(allocator(&wanted, &block, &problem, on_error) == 0, problem);
  return detail::borrow(static_cast<char*>(block->dl_tensor.data) + block->dl_tensor.byte_offset,
                        bytes, [block] { block->deleter(block); });
}

/// Memory that CUDA does not know, and all memory if there is no GPU, is of the type Unregistered.
inline cudaPointerAttributes attributes_of(const void* data) {
  cudaPointerAttributes attributes{};
  OPFERRY_CUDA_IGNORE_ERROR(cudaPointerGetAttributes(&attributes, data));
  return attributes;
}
inline bool is_pinned(const void* data) { return attributes_of(data).type == cudaMemoryTypeHost; }
inline int gpu_of(const void* data) {
  const cudaPointerAttributes attributes = attributes_of(data);
  OPFERRY_CHECK(attributes.type != cudaMemoryTypeUnregistered, "The address ", data,
                " is not in the memory of a GPU");
  return attributes.device;
}

#else

inline SharedMemory allocate_pinned(int64_t) { target::gpu::fail_without_cuda(); }
inline SharedMemory allocate_on_gpu(int64_t, int) { target::gpu::fail_without_cuda(); }
inline bool is_pinned(const void*) { return false; }
inline int gpu_of(const void*) { target::gpu::fail_without_cuda(); }

#endif

}  // namespace opferry::detail

namespace opferry::target {

inline bool defined(const Tensor& tensor) { return tensor.defined(); }
inline bool is_same(const Tensor& a, const Tensor& b) { return a.same_as(b); }
inline DataType dtype(const Tensor& tensor) {
  return detail::from_dlpack(detail::described(tensor).dtype);
}
inline Device device(const Tensor& tensor) { return detail::from_dlpack(tensor.device()); }

inline IntArrayRef sizes(const Tensor& tensor) {
  return {detail::described(tensor).shape, static_cast<size_t>(tensor.ndim())};
}
inline IntArrayRef strides(const Tensor& tensor) {
  return {detail::described(tensor).strides, static_cast<size_t>(tensor.ndim())};
}

struct Storage {
  char* data;
  int64_t bytes;
  int64_t offset;
};

/// Of a tensor from elsewhere, only what lies between its first and its last element is known.
OPFERRY_COLD inline Storage span_as_storage(const Tensor& tensor) {
  const int64_t elements = detail::span(target::sizes(tensor), target::strides(tensor));
  return {static_cast<char*>(tensor.data_ptr()) + tensor.byte_offset(),
          elements * tensor.dtype().bits / 8, 0};
}

OPFERRY_ALWAYS_INLINE Storage storage(const Tensor& tensor) {
  if (const detail::TensorObject* object = detail::own_object(tensor)) {
    const bare::Allocation& memory = *object->memory();
    return {static_cast<char*>(memory.address), static_cast<int64_t>(memory.bytes),
            object->offset()};
  }
  return target::span_as_storage(tensor);
}

inline detail::SharedMemory allocation(const Tensor& tensor) {
  detail::SharedMemory memory = detail::memory_of(tensor);
  memory->was_handed_out = true;
  return memory;
}

inline bool is_pinned(const Tensor& tensor) {
  return target::device(tensor).is_cpu() && detail::is_pinned(target::storage(tensor).data);
}

inline Tensor allocate(int64_t bytes, Device device, bool pinned) {
  detail::SharedMemory memory = device.is_cuda() ? detail::allocate_on_gpu(bytes, device.index())
                                : pinned         ? detail::allocate_pinned(bytes)
                                                 : detail::allocate_on_host(bytes);
  return detail::byte_tensor(std::move(memory), bytes, detail::to_dlpack(device));
}

inline Tensor wrap(void* data, int64_t bytes, Device device, std::function<void(void*)> release) {
  if (device == Device(kCUDA)) device.set_index(detail::gpu_of(data));
  const auto give_back = [data, release = std::move(release)] {
    if (release) release(data);
  };
  return detail::byte_tensor(detail::borrow(data, bytes, give_back), bytes,
                             detail::to_dlpack(device));
}

inline Tensor view(const Tensor& base, DataType dtype, IntArrayRef sizes, IntArrayRef strides,
                   int64_t offset) {
  return detail::make_tensor(detail::memory_of(base), base.device(), detail::to_dlpack(dtype),
                             sizes, strides, offset);
}

/// The same for a `base` that may be used up, which saves making a second tensor.
inline Tensor view(Tensor&& base, DataType dtype, IntArrayRef sizes, IntArrayRef strides,
                   int64_t offset) {
  detail::TensorObject* object = detail::own_object(base);
  if (object == nullptr || object->is_argument || !base.unique() || sizes.data() == object->shape ||
      strides.data() == object->strides) {
    return target::view(base, dtype, sizes, strides, offset);
  }
  object->describe(detail::to_dlpack(dtype), sizes, strides, offset);
  return std::move(base);
}

inline void rebind(const Tensor& tensor, const Tensor& source) {
  const Storage wanted = target::storage(source);
  if (tensor.data_ptr() == source.data_ptr() && target::storage(tensor).data == wanted.data &&
      target::dtype(tensor) == target::dtype(source) &&
      target::sizes(tensor) == target::sizes(source) &&
      target::strides(tensor) == target::strides(source)) {
    return;
  }
  detail::TensorObject* object = detail::own_object(tensor);
  OPFERRY_CHECK_NOT_IMPLEMENTED(
      object != nullptr && !object->is_argument,
      "The sizes, strides and memory of the caller's array cannot be changed in place: return a "
      "new tensor, or pass one that needs no change");
  object->move_to(detail::memory_of(source), source.device());
  object->describe(source.dtype(), target::sizes(source), target::strides(source), wanted.offset);
}

}  // namespace opferry::target
