// Streams, and the door to the pool, whose own names are hidden.
#include "opferry/target/gpu.h"

#include <cuda_runtime_api.h>

#include <array>
#include <mutex>

#include "opferry/bare/memory.h"
#include "opferry/cuda/check.h"
#include "opferry/device_guard.h"

namespace opferry::target::gpu {
namespace {

constexpr size_t kMaxDevices = INT8_MAX + 1;

struct DefaultStream {
  std::once_flag is_made;
  cudaStream_t handle = nullptr;
};

std::array<DefaultStream, kMaxDevices> default_streams;

// Null until the thread first asks.
thread_local std::array<cudaStream_t, kMaxDevices> current_streams;

bare::PhiloxSequences philox;

}  // namespace

int device_count() { return bare::device_count(); }
std::string why_no_device() { return bare::why_no_device(); }
int current_device() { return bare::current_device(); }
void set_device(int device) { bare::set_device(device); }

void wait_for_current_stream(int device) {
  OPFERRY_CUDA_CHECK(cudaStreamSynchronize(current_stream(device)));
}

bool& deterministic_flag() {
  static bool flag = false;
  return flag;
}

std::pair<uint64_t, uint64_t> advance_philox(int device, uint64_t increment) {
  return philox.advance(device, increment);
}
void seed_philox(int device, uint64_t seed) { philox.seed(device, seed); }

std::shared_ptr<Allocation> allocate(int device, size_t bytes, cudaStream_t stream) {
  return bare::allocate(device, bytes, stream);
}
void hold_for_queued_work(Allocation* allocation, cudaStream_t stream) {
  bare::hold_for_queued_work(allocation, stream);
}
void release_cached_memory(int device) { bare::release_cached_memory(device); }
std::pair<int64_t, int64_t> memory_usage(int device, bool reserved) {
  return bare::memory_usage(device, reserved);
}
void reset_peak_memory_usage(int device) { bare::reset_peak_memory_usage(device); }

cudaStream_t default_stream(int device) {
  DefaultStream& stream = default_streams[device];
  std::call_once(stream.is_made, [&] {
    const CudaGuard guard(static_cast<DeviceIndex>(device));
    OPFERRY_CUDA_CHECK(cudaStreamCreate(&stream.handle));
  });
  return stream.handle;
}

cudaStream_t current_stream(int device) {
  cudaStream_t& stream = current_streams[device];
  if (stream == nullptr) stream = default_stream(device);
  return stream;
}

SavedStream exchange_stream(int device, cudaStream_t stream) {
  return std::exchange(current_streams[device], stream);
}

void restore_stream(int device, SavedStream stream) { current_streams[device] = stream; }

}  // namespace opferry::target::gpu
