// Devices, streams and random state.
#include "opferry/target/gpu.h"

#include <cuda_runtime_api.h>

#include <array>
#include <mutex>

#include "opferry/cuda/check.h"
#include "opferry/device_guard.h"

namespace opferry::target::gpu {
namespace {

constexpr size_t kMaxDevices = INT8_MAX + 1;

struct DeviceState {
  std::once_flag has_stream;
  cudaStream_t default_stream = nullptr;
  std::mutex philox_mutex;
  uint64_t seed = 0;
  uint64_t offset = 0;
};

std::array<DeviceState, kMaxDevices> devices;

// Null until the thread first asks.
thread_local std::array<cudaStream_t, kMaxDevices> current_streams;

}  // namespace

int device_count() {
  static const int count = [] {
    int found = 0;
    OPFERRY_CUDA_IGNORE_ERROR(cudaGetDeviceCount(&found));
    return found;
  }();
  return count;
}

std::string why_no_device() {
  int count = 0;
  return detail::take_cuda_error(cudaGetDeviceCount(&count));
}

int current_device() {
  int device = 0;
  OPFERRY_CUDA_CHECK(cudaGetDevice(&device));
  return device;
}

void set_device(int device) { OPFERRY_CUDA_CHECK(cudaSetDevice(device)); }

void wait_for_current_stream(int device) {
  OPFERRY_CUDA_CHECK(cudaStreamSynchronize(current_stream(device)));
}

bool& deterministic_flag() {
  static bool flag = false;
  return flag;
}

std::pair<uint64_t, uint64_t> advance_philox(int device, uint64_t increment) {
  DeviceState& state = devices[device];
  const std::lock_guard lock(state.philox_mutex);
  return {state.seed, std::exchange(state.offset, state.offset + increment)};
}

void seed_philox(int device, uint64_t seed) {
  DeviceState& state = devices[device];
  const std::lock_guard lock(state.philox_mutex);
  state.seed = seed;
  state.offset = 0;
}

cudaStream_t default_stream(int device) {
  DeviceState& state = devices[device];
  std::call_once(state.has_stream, [&] {
    const CudaGuard guard(static_cast<DeviceIndex>(device));
    OPFERRY_CUDA_CHECK(cudaStreamCreate(&state.default_stream));
  });
  return state.default_stream;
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
