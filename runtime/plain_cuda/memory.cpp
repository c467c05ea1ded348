// A caching allocator, and graphs, which keep the memory that their capture used.
#include <cuda_runtime_api.h>

#include <algorithm>
#include <list>
#include <map>
#include <mutex>
#include <vector>

#include "opferry/cuda/capture.h"
#include "opferry/cuda/check.h"
#include "opferry/cuda/event.h"
#include "opferry/target/gpu.h"

namespace opferry::target::gpu {
namespace {

constexpr size_t kGranule = 512;

struct Block : Allocation {
  Stream stream;
  const Graph* graph = nullptr;  // The only user, for as long as it exists.
  bool in_use = false;
  std::vector<Event> holds;

  bool is_free() const {
    return !in_use &&
           std::all_of(holds.begin(), holds.end(), [](const Event& hold) { return hold.query(); });
  }
};

struct Counter {
  int64_t current = 0;
  int64_t peak = 0;

  void add(size_t bytes) { peak = std::max(peak, current += static_cast<int64_t>(bytes)); }
  void subtract(size_t bytes) { current -= static_cast<int64_t>(bytes); }
};

struct Pool {
  std::mutex mutex;
  std::list<Block> blocks;
  const Graph* capturing = nullptr;
  std::map<int, Counter> allocated;
  std::map<int, Counter> reserved;
};

Pool& pool() {
  static auto& instance = *new Pool;
  return instance;
}

void set_capturing(const Graph* graph) {
  const std::lock_guard lock(pool().mutex);
  pool().capturing = graph;
}

Block& find_or_reserve(size_t bytes, const Stream& stream) {
  const Graph* graph = capture_status(stream) == CaptureStatus::None ? nullptr : pool().capturing;
  for (Block& block : pool().blocks) {
    if (block.bytes == bytes && block.stream == stream && block.graph == graph && block.is_free()) {
      return block;
    }
  }
  void* address = nullptr;
  OPFERRY_CUDA_CHECK(cudaMalloc(&address, bytes));
  pool().reserved[stream.device_index()].add(bytes);
  return pool().blocks.emplace_back(Block{{address, bytes}, stream, graph, false, {}});
}

void release(Allocation* allocation) {
  const std::lock_guard lock(pool().mutex);
  auto& block = static_cast<Block&>(*allocation);
  block.in_use = false;
  pool().allocated[block.stream.device_index()].subtract(block.bytes);
}

}  // namespace

std::shared_ptr<Allocation> allocate(int device, size_t bytes, cudaStream_t stream) {
  const Stream owner(stream, static_cast<DeviceIndex>(device));
  const CudaGuard guard(owner.device());
  const CaptureModeGuard relaxed(cudaStreamCaptureModeRelaxed);
  const std::lock_guard lock(pool().mutex);
  Block& block = find_or_reserve((bytes + kGranule - 1) / kGranule * kGranule, owner);
  block.in_use = true;
  block.holds.clear();
  pool().allocated[device].add(block.bytes);
  return {&block, AllocationDeleter(release)};
}

void hold_for_queued_work(Allocation* allocation, cudaStream_t stream) {
  const Stream user(stream, static_cast<DeviceIndex>(current_device()));
  const std::lock_guard lock(pool().mutex);
  auto& block = static_cast<Block&>(*allocation);
  if (capture_status(user) == CaptureStatus::None) {
    block.holds.emplace_back().record(user);
  } else {
    block.graph = pool().capturing;  // A captured event never completes.
    block.stream = user;
  }
}

void release_cached_memory(int device) {
  OPFERRY_CUDA_CHECK(cudaDeviceSynchronize());
  const std::lock_guard lock(pool().mutex);
  pool().blocks.remove_if([device](const Block& block) {
    if (block.stream.device_index() != device || block.in_use || block.graph) return false;
    OPFERRY_CUDA_CHECK(cudaFree(block.address));
    pool().reserved[device].subtract(block.bytes);
    return true;
  });
}

std::pair<int64_t, int64_t> memory_usage(int device, bool reserved) {
  const std::lock_guard lock(pool().mutex);
  const Counter& counter = (reserved ? pool().reserved : pool().allocated)[device];
  return {counter.current, counter.peak};
}

void reset_peak_memory_usage(int device) {
  const std::lock_guard lock(pool().mutex);
  for (Counter* counter : {&pool().allocated[device], &pool().reserved[device]}) {
    counter->peak = counter->current;
  }
}

Graph::Graph(int device, int capture_mode) : stream_(current_stream(device)) {
  OPFERRY_CUDA_CHECK(
      cudaStreamBeginCapture(stream_, static_cast<cudaStreamCaptureMode>(capture_mode)));
  set_capturing(this);
}

Graph::~Graph() {
  if (executable_ != nullptr) OPFERRY_CUDA_IGNORE_ERROR(cudaGraphExecDestroy(executable_));
  const std::lock_guard lock(pool().mutex);
  for (Block& block : pool().blocks) {
    if (block.graph == this) block.graph = nullptr;
  }
}

void Graph::end_capture() {
  set_capturing(nullptr);
  cudaGraph_t graph = nullptr;
  OPFERRY_CUDA_CHECK(cudaStreamEndCapture(stream_, &graph));
  const cudaError_t status = cudaGraphInstantiate(&executable_, graph, 0);
  OPFERRY_CUDA_CHECK(cudaGraphDestroy(graph));
  OPFERRY_CUDA_CHECK(status);
}

void Graph::replay() { OPFERRY_CUDA_CHECK(cudaGraphLaunch(executable_, stream_)); }

}  // namespace opferry::target::gpu
