// Devices, random state and graphs, for a target whose framework supplies none of them.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "opferry/cuda/check.h"

namespace opferry::bare {

inline int device_count() {
  static const int count = [] {
    int found = 0;
    OPFERRY_CUDA_IGNORE_ERROR(cudaGetDeviceCount(&found));
    return found;
  }();
  return count;
}

inline std::string why_no_device() {
  int count = 0;
  return detail::take_cuda_error(cudaGetDeviceCount(&count));
}

inline int current_device() {
  if (device_count() == 1) return 0;  // Asking would be much of a small call's time.
  int device = 0;
  OPFERRY_CUDA_CHECK(cudaGetDevice(&device));
  return device;
}

inline void set_device(int device) { OPFERRY_CUDA_CHECK(cudaSetDevice(device)); }

/// A seed and an offset for each device.
class PhiloxSequences {
 public:
  std::pair<uint64_t, uint64_t> advance(int device, uint64_t increment) {
    const std::lock_guard lock(mutex_);
    auto& [seed, offset] = states_[device];
    return {seed, std::exchange(offset, offset + increment)};
  }
  void seed(int device, uint64_t seed) {
    const std::lock_guard lock(mutex_);
    states_[device] = {seed, 0};
  }

 private:
  std::mutex mutex_;
  std::map<int, std::pair<uint64_t, uint64_t>> states_;
};

/// Captured from one stream, and replayed on it.
class Graph {
 public:
  Graph(cudaStream_t stream, int capture_mode) : stream_(stream) {
    OPFERRY_CUDA_CHECK(
        cudaStreamBeginCapture(stream_, static_cast<cudaStreamCaptureMode>(capture_mode)));
  }
  OPFERRY_DISABLE_COPY_AND_ASSIGN(Graph);
  ~Graph() {
    if (executable_ != nullptr) OPFERRY_CUDA_IGNORE_ERROR(cudaGraphExecDestroy(executable_));
  }

  void end_capture() {
    cudaGraph_t graph = nullptr;
    OPFERRY_CUDA_CHECK(cudaStreamEndCapture(stream_, &graph));
    const cudaError_t status = cudaGraphInstantiate(&executable_, graph, 0);
    OPFERRY_CUDA_CHECK(cudaGraphDestroy(graph));
    OPFERRY_CUDA_CHECK(status);
  }
  void replay() { OPFERRY_CUDA_CHECK(cudaGraphLaunch(executable_, stream_)); }

 private:
  cudaStream_t stream_;
  cudaGraphExec_t executable_ = nullptr;
};

}  // namespace opferry::bare
