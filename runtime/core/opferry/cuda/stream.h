// Streams. Which one is current is the framework's business: it is asked every time.
#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <ostream>
#include <tuple>
#include <utility>

#include "opferry/cuda/check.h"
#include "opferry/device_guard.h"
#include "opferry/target/gpu.h"

namespace opferry {

using StreamId = int64_t;

// A stream and its device; it owns nothing. The CPU has one stream, which has no CUDA handle.
class Stream {
 public:
  enum Default { DEFAULT };

  explicit Stream(Default, Device device)
      : device_(detail::resolve(device)),
        handle_(device.is_cuda() ? target::gpu::default_stream(device_.index()) : nullptr) {}

  // `handle` must belong to that GPU, whose index is not checked: see external_stream().
  Stream(cudaStream_t handle, DeviceIndex index)
      : device_(DeviceType::CUDA, index), handle_(handle) {}

  cudaStream_t stream() const {
    OPFERRY_CHECK(device_.is_cuda(), "expected a CUDA stream, but got a stream of ", device_);
    return handle_;
  }
  operator cudaStream_t() const { return stream(); }
  Stream unwrap() const { return *this; }

  Device device() const { return device_; }
  DeviceType device_type() const { return device_.type(); }
  DeviceIndex device_index() const { return device_.index(); }

  // 0 for a device's default stream.
  StreamId id() const {
    return *this == Stream(DEFAULT, device_) ? 0 : reinterpret_cast<StreamId>(handle_);
  }

  bool query() const {
    const DeviceGuard guard(device_);
    return !device_.is_cuda() || detail::is_ready(cudaStreamQuery(handle_));
  }

  void synchronize() const {
    const DeviceGuard guard(device_);
    if (device_.is_cuda()) OPFERRY_CUDA_CHECK(cudaStreamSynchronize(handle_));
  }

  template <typename Event>
  void wait(const Event& event) const {
    event.block(*this);
  }

  // In CUDA's terms: 0 is normal, and lower is more urgent.
  int priority() const {
    const DeviceGuard guard(device_);
    int priority = 0;
    OPFERRY_CUDA_CHECK(cudaStreamGetPriority(stream(), &priority));
    return priority;
  }

  size_t hash() const { return std::hash<cudaStream_t>()(handle_); }

  friend bool operator==(const Stream& a, const Stream& b) {
    return a.device_ == b.device_ && a.handle_ == b.handle_;
  }
  friend bool operator!=(const Stream& a, const Stream& b) { return !(a == b); }
  friend std::ostream& operator<<(std::ostream& out, const Stream& stream) {
    return out << "stream " << stream.id() << " on device " << stream.device_;
  }

 private:
  Device device_;
  cudaStream_t handle_;
};

// Passes a CUDA stream through, and throws for any other.
inline Stream cuda_stream(const Stream& stream) { return {stream.stream(), stream.device_index()}; }

inline Stream current_stream(DeviceIndex index = -1) {
  const DeviceIndex device = detail::gpu_index(index);
  return {target::gpu::current_stream(device), device};
}

// The framework's main stream, which need not be CUDA's stream 0.
inline Stream default_stream(DeviceIndex index = -1) {
  return Stream(Stream::DEFAULT, detail::gpu(index));
}

// The caller keeps `handle` alive. Null means the default stream, as it does to PyTorch.
inline Stream external_stream(cudaStream_t handle, DeviceIndex index) {
  return handle == nullptr ? default_stream(index) : Stream(handle, detail::gpu_index(index));
}

// Affects the stream's own device, and does not make that device current.
inline void set_current_stream(const Stream& stream) {
  target::gpu::exchange_stream(stream.device_index(), stream.stream());
}

// The least and the most urgent priority that stream_from_pool() tells apart.
inline std::tuple<int, int> stream_priority_range() {
  constexpr int kMostUrgent = -3;
  detail::gpu_index(-1);
  int least = 0;
  int greatest = 0;
  OPFERRY_CUDA_CHECK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  return {least, std::max(greatest, kMostUrgent)};
}

// Hands out a fixed set of streams in turn, because the framework keeps a memory pool for every
// stream that it meets. They do not synchronise with stream 0, and are never destroyed.
inline Stream stream_from_pool(int priority, DeviceIndex index = -1) {
  struct Pool {
    std::array<cudaStream_t, 32> streams{};
    size_t turn = 0;
  };
  static auto& pools = *new std::map<std::pair<DeviceIndex, int>, Pool>;
  static std::mutex mutex;

  const DeviceIndex device = detail::gpu_index(index);
  const CudaGuard guard(device);
  const auto [least, greatest] = stream_priority_range();
  priority = std::clamp(priority, greatest, least);

  const std::lock_guard lock(mutex);
  Pool& pool = pools[{device, priority}];
  cudaStream_t& handle = pool.streams[pool.turn++ % pool.streams.size()];
  if (handle == nullptr) {
    OPFERRY_CUDA_CHECK(cudaStreamCreateWithPriority(&handle, cudaStreamNonBlocking, priority));
  }
  return {handle, device};
}

inline Stream stream_from_pool(bool high_priority = false, DeviceIndex index = -1) {
  return stream_from_pool(high_priority ? std::get<1>(stream_priority_range()) : 0, index);
}

inline void stream_synchronize(cudaStream_t stream) {
  OPFERRY_CUDA_CHECK(cudaStreamSynchronize(stream));
}

inline void memcpy_and_sync(void* destination, const void* source, int64_t bytes,
                            cudaMemcpyKind kind, cudaStream_t stream) {
  OPFERRY_CUDA_CHECK(cudaMemcpyAsync(destination, source, bytes, kind, stream));
  stream_synchronize(stream);
}

}  // namespace opferry

template <>
struct std::hash<opferry::Stream> {
  size_t operator()(const opferry::Stream& stream) const noexcept { return stream.hash(); }
};
