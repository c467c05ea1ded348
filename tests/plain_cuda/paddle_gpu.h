// A double of Paddle's GPU half on bare CUDA, since no GPU build of Paddle can be had here.
//
// It has the calls that the runtime makes, under Paddle's names, and each trait of Paddle 3.3 that
// the runtime has to cope with:
//   - The main stream is not stream 0, and the current stream is the same for all threads.
//   - Freed memory is cached for each stream, and is held only for work that is already queued.
//   - cuBLAS, cuDNN and Eigen stay on the stream of their first use.
//   - A graph replays on the stream that captured it.
//   - A context whose stream is set during a capture goes on allocating from the graph's pool.
//   - During a capture, the default pool seems to belong to the current stream.
// python/paddle adds the traits of Paddle's Python.
#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "opferry/bare/allocation.h"
#include "opferry/bare/devices.h"

// NOLINTBEGIN(readability-identifier-naming): the names in this style are Paddle's.

namespace phi {

using opferry::bare::Allocation;

struct Allocator {
  using DeleterType = opferry::bare::AllocationDeleter;
};

struct Place {
  int device;
};

struct GPUPlace : Place {
  explicit GPUPlace(int index) : Place{index} {}
};

using StreamId = uint64_t;

struct Stream {
  explicit Stream(StreamId handle) : id(handle) {}
  cudaStream_t handle() const;
  StreamId id;
};

class CUDAStream {
 public:
  CUDAStream(const Place&, const Stream& stream) : handle_(stream.handle()) {}
  cudaStream_t raw_stream() const { return handle_; }

 private:
  cudaStream_t handle_;
};

class Generator {
 public:
  std::pair<uint64_t, uint64_t> IncrementOffset(uint64_t increment) {
    return sequence_.advance(0, increment);
  }
  void SetCurrentSeed(uint64_t seed) { sequence_.seed(0, seed); }

 private:
  opferry::bare::PhiloxSequences sequence_;
};

Generator* DefaultCUDAGenerator(int device);

class GraphPool;

class GPUContext {
 public:
  enum Library : uint8_t { kCublas, kCudnn, kEigen, kLibraries };

  explicit GPUContext(int device);

  void Wait() const;
  void SetCUDAStream(CUDAStream* stream, bool clear);
  void CublasCall(const std::function<void(cudaStream_t)>& call) const { call(stream_of(kCublas)); }
  void cudnn_handle() const { stream_of(kCudnn); }
  void eigen_device() const { stream_of(kEigen); }

  CUDAStream* current() const { return current_; }
  cudaStream_t main_stream() const { return main_.raw_stream(); }
  /// Where the operators that use `library` launch.
  cudaStream_t stream_of(Library library) const;
  /// The memory of an operator's result.
  std::shared_ptr<Allocation> allocate(size_t bytes) const;

 private:
  int device_;
  CUDAStream main_;
  CUDAStream* current_ = &main_;
  std::shared_ptr<GraphPool> pool_;  ///< That of the capture in which the stream was last set.
  mutable std::array<std::optional<cudaStream_t>, kLibraries> bound_;
};

namespace backends::gpu {

class CUDAGraph {
 public:
  CUDAGraph(cudaStream_t stream, int mode, std::shared_ptr<GraphPool> pool)
      : graph_(stream, mode), pool_(std::move(pool)) {}
  void Replay() { graph_.replay(); }

  void end_capture() { graph_.end_capture(); }
  const std::shared_ptr<GraphPool>& pool() const { return pool_; }

 private:
  opferry::bare::Graph graph_;
  std::shared_ptr<GraphPool> pool_;
};

}  // namespace backends::gpu
}  // namespace phi

namespace paddle {

phi::CUDAStream* GetCurrentCUDAStream(const phi::Place& place);

namespace experimental {

struct DeviceContextPool {
  static DeviceContextPool Instance() { return {}; }
  phi::GPUContext* GetMutable(const phi::Place& place) const;
  const phi::GPUContext* Get(const phi::Place& place) const { return GetMutable(place); }
};

}  // namespace experimental

namespace memory {

/// From the default pool.
std::shared_ptr<phi::Allocation> AllocShared(const phi::Place& place, size_t size);
/// Only for a block of the default pool.
cudaStream_t GetStream(const std::shared_ptr<phi::Allocation>& block);
void RecordStream(const std::shared_ptr<phi::Allocation>& block, cudaStream_t stream);

}  // namespace memory

namespace platform {

/// Graphs share a pool if they name the same one, other than 0.
void BeginCUDAGraphCapture(phi::GPUPlace place, cudaStreamCaptureMode mode, int64_t pool = 0);
std::unique_ptr<phi::backends::gpu::CUDAGraph> EndCUDAGraphCapture();
bool IsCUDAGraphCapturing();

}  // namespace platform
}  // namespace paddle

// NOLINTEND(readability-identifier-naming)
