// Scratch memory from the framework's pools, and their statistics.
#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <utility>
#include <vector>

#include "opferry/cuda/stream.h"
#include "opferry/device_guard.h"
#include "opferry/target/gpu.h"

namespace opferry {
namespace detail {

using SharedAllocation = std::shared_ptr<target::gpu::Allocation>;

// The framework protects only work that is already queued when it is told of a stream. So this
// takes the place of a block's deleter, and tells it when the last owner lets go.
struct HoldOnRelease {
  target::gpu::AllocationDeleter release;
  std::vector<Stream> streams;

  void operator()(target::gpu::Allocation* allocation) const {
    for (const Stream& stream : streams) {
      ignoring_errors([&] {
        const DeviceGuard guard(stream.device());
        target::gpu::hold_for_queued_work(allocation, stream);
      });
    }
    release(allocation);
  }
};

inline void record_stream(const SharedAllocation& allocation, const Stream& stream) {
  auto* deleter = std::get_deleter<target::gpu::AllocationDeleter>(allocation);
  if (deleter == nullptr) return;  // Not from a pool: its owner decides when it is reused.

  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (deleter->target<HoldOnRelease>() == nullptr) *deleter = HoldOnRelease{*deleter, {}};
  std::vector<Stream>& streams = deleter->target<HoldOnRelease>()->streams;
  if (std::find(streams.begin(), streams.end(), stream) == streams.end()) streams.push_back(stream);
}

inline SharedAllocation allocate(size_t bytes, const Stream& stream) {
  return bytes == 0 ? nullptr : target::gpu::allocate(stream.device_index(), bytes, stream);
}

// The blocks that raw_alloc() has lent out, by address.
struct RawBlocks {
  std::mutex mutex;
  std::unordered_map<void*, SharedAllocation> blocks;
};

inline RawBlocks& raw_blocks() {
  static auto& instance = *new RawBlocks;
  return instance;
}

}  // namespace detail

// Owns a block of device memory.
class DataPtr {
 public:
  DataPtr() = default;
  DataPtr(size_t bytes, const Stream& stream)
      : allocation_(detail::allocate(bytes, stream)), device_(stream.device()) {}
  DataPtr(DataPtr&&) = default;
  DataPtr& operator=(DataPtr&&) = default;

  void* get() const { return allocation_ ? allocation_->ptr() : nullptr; }
  void* mutable_get() { return get(); }
  operator bool() const { return allocation_ != nullptr; }
  Device device() const { return device_; }
  void clear() { allocation_.reset(); }

  friend void record_stream(const DataPtr& block, const Stream& stream);

 private:
  detail::SharedAllocation allocation_;
  Device device_{DeviceType::CPU};
};

// Once freed, the block is not reused until all that was queued on `stream` by then has finished.
inline void record_stream(const DataPtr& block, const Stream& stream) {
  detail::record_stream(block.allocation_, cuda_stream(stream));
}

inline void* raw_alloc_with_stream(size_t bytes, cudaStream_t stream) {
  detail::SharedAllocation allocation = detail::allocate(bytes, external_stream(stream, -1));
  if (!allocation) return nullptr;
  void* address = allocation->ptr();
  const std::lock_guard lock(detail::raw_blocks().mutex);
  detail::raw_blocks().blocks.emplace(address, std::move(allocation));
  return address;
}

inline void* raw_alloc(size_t bytes) { return raw_alloc_with_stream(bytes, current_stream()); }

inline void raw_delete(void* address) {
  if (address == nullptr) return;
  const std::lock_guard lock(detail::raw_blocks().mutex);
  const bool was_lent = detail::raw_blocks().blocks.erase(address) != 0;
  OPFERRY_CHECK(was_lent, "raw_delete was given ", address, ", which is not from raw_alloc");
}

// Returns the unused blocks of every pool to CUDA.
inline void empty_cache() {
  for (int device = 0; device < device_count(); ++device) {
    // A device that holds nothing may have no context, and selecting it would create one.
    if (target::gpu::memory_usage(device, /*reserved=*/true).first == 0) continue;
    const CudaGuard guard(static_cast<DeviceIndex>(device));
    target::gpu::release_cached_memory(device);
  }
}

enum class StatType : uint64_t { AGGREGATE = 0 };

struct MemoryStat {
  int64_t current = 0;
  int64_t peak = 0;
};

// PyTorch also counts small and large blocks apart; the framework does not.
class MemoryStats {
 public:
  MemoryStats() = default;
  explicit MemoryStats(std::pair<int64_t, int64_t> usage) : total_{usage.first, usage.second} {}

  const MemoryStat& operator[](size_t type) const {
    OPFERRY_CHECK(type == 0, "memory statistics are kept only for StatType::AGGREGATE");
    return total_;
  }
  const MemoryStat& at(size_t type) const { return (*this)[type]; }

 private:
  MemoryStat total_;
};

struct DeviceStats {
  MemoryStats allocated_bytes;
  MemoryStats reserved_bytes;
};

inline DeviceStats device_stats(DeviceIndex index) {
  const DeviceIndex device = detail::gpu_index(index);
  return {MemoryStats(target::gpu::memory_usage(device, /*reserved=*/false)),
          MemoryStats(target::gpu::memory_usage(device, /*reserved=*/true))};
}

inline void reset_peak_stats(DeviceIndex index) {
  target::gpu::reset_peak_memory_usage(detail::gpu_index(index));
}

// Allocates for the current stream of the current device.
class Allocator {
 public:
  DataPtr allocate(size_t bytes) const { return {bytes, current_stream()}; }
  void* raw_allocate(size_t bytes) const { return opferry::raw_alloc(bytes); }
  void raw_deallocate(void* address) const { opferry::raw_delete(address); }
  void* raw_alloc(size_t bytes) const { return opferry::raw_alloc(bytes); }
  void raw_delete(void* address) const { opferry::raw_delete(address); }
  void emptyCache() const { empty_cache(); }
};

inline Allocator* cuda_allocator() {
  static Allocator allocator;
  return &allocator;
}

// For thrust::cuda::par(allocator).
class ThrustAllocator {
 public:
  using value_type = char;
  char* allocate(std::ptrdiff_t bytes) { return static_cast<char*>(raw_alloc(bytes)); }
  void deallocate(char* address, size_t) { raw_delete(address); }
};

}  // namespace opferry
