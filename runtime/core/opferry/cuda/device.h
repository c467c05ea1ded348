// What is known of each GPU, and waiting for one.
#pragma once

#include <cuda_runtime_api.h>

#include <mutex>
#include <vector>

#include "opferry/cuda/check.h"
#include "opferry/device_guard.h"

namespace opferry {

// The pointer stays valid. Only the first call for a device asks the driver, which is slow.
inline cudaDeviceProp* device_properties(DeviceIndex index = -1) {
  struct Entry {
    std::once_flag known;
    cudaDeviceProp properties{};
  };
  const DeviceIndex device = detail::gpu_index(index);
  static auto& entries = *new std::vector<Entry>(device_count());
  Entry& entry = entries[device];
  std::call_once(entry.known,
                 [&] { OPFERRY_CUDA_CHECK(cudaGetDeviceProperties(&entry.properties, device)); });
  return &entry.properties;
}

inline int warp_size() { return device_properties()->warpSize; }

inline bool can_access_peer(DeviceIndex index, DeviceIndex peer) {
  int can_access = 0;
  OPFERRY_CUDA_CHECK(
      cudaDeviceCanAccessPeer(&can_access, detail::gpu_index(index), detail::gpu_index(peer)));
  return can_access != 0;
}

// Waits for every stream of the device.
inline void synchronize(int64_t index = -1) {
  const CudaGuard guard(detail::gpu_index(index));
  OPFERRY_CUDA_CHECK(cudaDeviceSynchronize());
}

// Selects a GPU and returns the one that was current.
inline DeviceIndex exchange_device(DeviceIndex index) {
  const DeviceIndex previous = current_device();
  if (index != previous) set_device(index);
  return previous;
}

// These two answer with a status, for callers that wrap them in a check.
inline cudaError_t try_set_device(DeviceIndex index, bool /*force*/ = false) {
  if (index >= device_count() && cuda_is_available()) return cudaErrorInvalidDevice;
  exchange_device(index);
  return cudaSuccess;
}

inline cudaError_t try_get_device(DeviceIndex* index) {
  *index = current_device();
  return cudaSuccess;
}

}  // namespace opferry
