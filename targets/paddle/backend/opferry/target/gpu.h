// The GPU seam on Paddle: every call that the runtime makes into Paddle's GPU half.
//
// opferry's runtime/seam/ has the contracts. This header needs no CUDA toolkit, and links against
// Paddle's CPU build, where GPU calls throw.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "opferry/error.h"
#include "paddle/phi/api/include/context_pool.h"
#include "paddle/phi/core/device_context.h"
#include "paddle/phi/core/stream.h"

#ifdef PADDLE_WITH_CUDA
#include "paddle/phi/backends/gpu/gpu_context.h"
#include "paddle/phi/core/cuda_stream.h"
#include "paddle/phi/core/memory/malloc.h"
#include "paddle/phi/core/platform/cuda_graph_with_memory_pool.h"
#endif

struct CUstream_st;  // What a cudaStream_t points to.

// NOLINTBEGIN(readability-redundant-declaration)

// Weak, so that code built with no toolkit still finds them in a GPU build. They are null in a CPU
// build.
namespace phi::backends::gpu {
__attribute__((weak)) int GetGPUDeviceCount();
__attribute__((weak)) int GetCurrentDeviceId();
__attribute__((weak)) void SetDeviceId(int device_id);
}  // namespace phi::backends::gpu

namespace paddle_flags {
__attribute__((weak, visibility("default"))) extern bool FLAGS_cudnn_deterministic;
}  // namespace paddle_flags

// In every build, but declared by headers that need glog or a toolkit.
namespace paddle::memory {
std::shared_ptr<phi::Allocation> AllocShared(const phi::Place& place, size_t size,
                                             const phi::Stream& stream);
uint64_t Release(const phi::Place& place);
int64_t DeviceMemoryStatCurrentValue(const std::string& stat_type, int dev_id);
int64_t DeviceMemoryStatPeakValue(const std::string& stat_type, int dev_id);
void DeviceMemoryStatResetPeakValue(const std::string& stat_type, int dev_id);
}  // namespace paddle::memory

// NOLINTEND(readability-redundant-declaration)

namespace opferry::target::gpu {

// Devices

inline bool built_with_cuda() noexcept { return &phi::backends::gpu::GetGPUDeviceCount != nullptr; }

inline int device_count() {
  return built_with_cuda() ? phi::backends::gpu::GetGPUDeviceCount() : 0;
}

inline std::string why_no_device() {
  return built_with_cuda()
             ? "Paddle found no CUDA device: check the driver and CUDA_VISIBLE_DEVICES"
             : "this Paddle was built without CUDA: install paddlepaddle-gpu from Paddle's own "
               "index";
}

inline int current_device() { return phi::backends::gpu::GetCurrentDeviceId(); }

inline void set_device(int device) { phi::backends::gpu::SetDeviceId(device); }

inline void wait_for_current_stream(int device) {
  paddle::experimental::DeviceContextPool::Instance().Get(phi::GPUPlace(device))->Wait();
}

// The framework's switch for deterministic kernels. A CPU build has none.
inline bool& deterministic_flag() {
  static bool without_cuda = false;
  bool* flag = &paddle_flags::FLAGS_cudnn_deterministic;
  return flag != nullptr ? *flag : without_cuda;
}

// Random numbers

inline std::pair<uint64_t, uint64_t> advance_philox(int device, uint64_t increment) {
  return phi::DefaultCUDAGenerator(device)->IncrementOffset(increment);
}

inline void seed_philox(int device, uint64_t seed) {
  phi::DefaultCUDAGenerator(device)->SetCurrentSeed(seed);
}

// Memory

using Allocation = phi::Allocation;
using AllocationDeleter = phi::Allocator::DeleterType;

inline std::shared_ptr<Allocation> allocate(int device, size_t bytes, CUstream_st* stream) {
  return paddle::memory::AllocShared(phi::GPUPlace(device), bytes,
                                     phi::Stream(reinterpret_cast<phi::StreamId>(stream)));
}

inline void release_cached_memory(int device) { paddle::memory::Release(phi::GPUPlace(device)); }

inline std::pair<int64_t, int64_t> memory_usage(int device, bool reserved) {
  const std::string name = reserved ? "Reserved" : "Allocated";
  return {paddle::memory::DeviceMemoryStatCurrentValue(name, device),
          paddle::memory::DeviceMemoryStatPeakValue(name, device)};
}

inline void reset_peak_memory_usage(int device) {
  paddle::memory::DeviceMemoryStatResetPeakValue("Allocated", device);
  paddle::memory::DeviceMemoryStatResetPeakValue("Reserved", device);
}

// Streams and graphs. PADDLE_WITH_CUDA changes Paddle's own classes, so an extension defines it in
// all of its files or in none.

// What exchange_stream() replaced: Paddle's own object, which Python compares by identity.
using SavedStream = phi::CUDAStream*;

#ifdef PADDLE_WITH_CUDA

#define OPFERRY_TARGET_HAS_STREAMS

inline CUstream_st* current_stream(int device) {
  return paddle::GetCurrentCUDAStream(phi::GPUPlace(device))->raw_stream();
}

// Paddle forgets its main stream while another is current, but its default pool still belongs to
// it. A capture has another pool, so the answer is kept.
inline CUstream_st* default_stream(int device) {
  static auto& known = *new std::map<int, CUstream_st*>;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (const auto found = known.find(device); found != known.end()) return found->second;
  // Asking for the current stream also creates the context, which gives that pool its stream.
  auto capture = cudaStreamCaptureStatusNone;
  OPFERRY_CHECK(cudaStreamIsCapturing(current_stream(device), &capture) == cudaSuccess &&
                    capture == cudaStreamCaptureStatusNone,
                "Paddle cannot name its default stream during a capture: ask for it once before");
  const auto block = paddle::memory::AllocShared(phi::GPUPlace(device), 1);
  return known[device] = paddle::memory::GetStream(block);
}

inline phi::GPUContext& context_of(int device) {
  return *static_cast<phi::GPUContext*>(
      paddle::experimental::DeviceContextPool::Instance().GetMutable(phi::GPUPlace(device)));
}

inline void restore_stream(int device, SavedStream stream) {
  context_of(device).SetCUDAStream(stream, /*clear=*/false);
}

// Paddle binds each of these to the stream of its first use for good, which must not be a side one.
inline void bind_libraries_to_current_stream(const phi::GPUContext& context) {
  context.CublasCall([](auto) {});
  context.cudnn_handle();
  context.eigen_device();
}

inline SavedStream exchange_stream(int device, CUstream_st* stream) {
  const phi::GPUPlace place(device);
  SavedStream previous = paddle::GetCurrentCUDAStream(place);
  if (previous->raw_stream() == stream) return previous;

  // The context keeps a bare pointer, so these wrappers, which own nothing, are never destroyed.
  static auto& wrappers = *new std::map<std::pair<int, CUstream_st*>, phi::CUDAStream*>;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  phi::CUDAStream*& wrapper = wrappers[{device, stream}];
  if (wrapper == nullptr) {
    bind_libraries_to_current_stream(context_of(device));
    wrapper = new phi::CUDAStream(place, phi::Stream(reinterpret_cast<phi::StreamId>(stream)));
  }
  restore_stream(device, wrapper);
  return previous;
}

inline void hold_for_queued_work(Allocation* allocation, CUstream_st* stream) {
  paddle::memory::RecordStream(std::shared_ptr<Allocation>(allocation, [](Allocation*) {}), stream);
}

// These two leave errors to the end of the capture, which any of them spoils.

inline void wait_in_capture(CUstream_st* waiting, CUstream_st* awaited) {
  cudaEvent_t event = nullptr;
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  cudaEventRecord(event, awaited);
  cudaStreamWaitEvent(waiting, event);
  cudaEventDestroy(event);
  cudaGetLastError();
}

inline bool has_captured_work(CUstream_st* stream) {
  auto status = cudaStreamCaptureStatusNone;
  const cudaGraphNode_t* last_nodes = nullptr;
  size_t count = 0;
#if CUDART_VERSION >= 13000
  cudaStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &last_nodes, nullptr, &count);
#elif CUDART_VERSION >= 12000
  cudaStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &last_nodes, &count);
#else
  cudaStreamGetCaptureInfo_v2(stream, &status, nullptr, nullptr, &last_nodes, &count);
#endif
  return status == cudaStreamCaptureStatusActive && count > 0;
}

// The libraries' work goes to the main stream, and a graph would silently lack it. So that stream
// joins the capture, and any work on it is an error.
class Graph {
 public:
  Graph(int device, int capture_mode)
      : device_(device), main_(default_stream(device)), captured_(current_stream(device)) {
    paddle::platform::BeginCUDAGraphCapture(phi::GPUPlace(device),
                                            static_cast<cudaStreamCaptureMode>(capture_mode));
    wait_in_capture(main_, captured_);
  }
  void end_capture() {
    const bool has_strayed = main_ != captured_ && has_captured_work(main_);
    wait_in_capture(captured_, main_);
    graph_ = paddle::platform::EndCUDAGraphCapture();
    // A change of stream during the capture left the context allocating from the graph's pool.
    restore_stream(device_, paddle::GetCurrentCUDAStream(phi::GPUPlace(device_)));
    OPFERRY_CHECK(!has_strayed,
                  "work went to the default stream during the capture, as Paddle's matrix products "
                  "and convolutions always do: capture those in Python");
  }
  void replay() { graph_->Replay(); }

 private:
  int device_;
  CUstream_st* main_;
  CUstream_st* captured_;
  std::unique_ptr<phi::backends::gpu::CUDAGraph> graph_;
};

#else

[[noreturn]] inline void fail_without_streams() {
  OPFERRY_ERROR(built_with_cuda() ? "CUDA streams need the extension to be compiled with "
                                    "-DPADDLE_WITH_CUDA: build it as a CUDAExtension"
                                  : why_no_device());
}

inline CUstream_st* current_stream(int) { fail_without_streams(); }
inline CUstream_st* default_stream(int) { fail_without_streams(); }
inline void restore_stream(int, SavedStream) { fail_without_streams(); }
inline SavedStream exchange_stream(int, CUstream_st*) { fail_without_streams(); }
inline void hold_for_queued_work(Allocation*, CUstream_st*) { fail_without_streams(); }

class Graph {
 public:
  Graph(int, int) { fail_without_streams(); }
  void end_capture() { fail_without_streams(); }
  void replay() { fail_without_streams(); }
};

#endif

}  // namespace opferry::target::gpu
