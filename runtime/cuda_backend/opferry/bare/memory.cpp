#include "opferry/bare/memory.h"

#include <algorithm>
#include <atomic>
#include <list>
#include <map>
#include <mutex>
#include <tuple>

#include "opferry/cuda/check.h"

#if CUDART_VERSION < 12000
#error "this target needs CUDA 12 or later"
#endif

namespace opferry::bare {
namespace {

/// A pool with more than this lying idle gives it back before it grows.
constexpr int64_t kIdleLimit = int64_t{1} << 30;

/// Nearby sizes share blocks, at the cost of an eighth at most.
size_t size_class(size_t bytes) {
  size_t granule = 512;
  while (granule < bytes / 16) granule *= 2;
  return (bytes + granule - 1) / granule * granule;
}

/// Allows, for a scope, the calls that anyone's capture would forbid.
class Relaxed {
 public:
  Relaxed() { OPFERRY_CUDA_IGNORE_ERROR(cudaThreadExchangeStreamCaptureMode(&other_)); }
  OPFERRY_DISABLE_COPY_AND_ASSIGN(Relaxed);
  ~Relaxed() { OPFERRY_CUDA_IGNORE_ERROR(cudaThreadExchangeStreamCaptureMode(&other_)); }

 private:
  cudaStreamCaptureMode other_ = cudaStreamCaptureModeRelaxed;
};

class OnDevice {
 public:
  explicit OnDevice(int device) : device_(device) {
    OPFERRY_CUDA_CHECK(cudaGetDevice(&original_));
    if (original_ != device_) OPFERRY_CUDA_CHECK(cudaSetDevice(device_));
  }
  OPFERRY_DISABLE_COPY_AND_ASSIGN(OnDevice);
  ~OnDevice() {
    if (original_ != device_) OPFERRY_CUDA_IGNORE_ERROR(cudaSetDevice(original_));
  }

 private:
  int device_;
  int original_ = 0;
};

struct Capture {
  unsigned long long id = 0;
  cudaGraph_t graph = nullptr;  ///< Null if the stream is not being captured.
};

Capture capture_of(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  Capture capture;
  OPFERRY_CUDA_CHECK(cudaStreamGetCaptureInfo(stream, &status, &capture.id, &capture.graph));
  return status == cudaStreamCaptureStatusActive ? capture : Capture();
}

/// Says whether the graph, and all that was instantiated from it, is gone and has finished.
std::function<bool()> watch(cudaGraph_t graph) {
  using Flag = std::shared_ptr<std::atomic<bool>>;
  const Flag is_gone = std::make_shared<std::atomic<bool>>(false);
  const auto on_destruction = [](void* flag) {
    const std::unique_ptr<Flag> owned(static_cast<Flag*>(flag));
    (*owned)->store(true);
  };
  cudaUserObject_t object = nullptr;
  OPFERRY_CUDA_CHECK(cudaUserObjectCreate(&object, new Flag(is_gone), on_destruction, 1,
                                          cudaUserObjectNoDestructorSync));
  OPFERRY_CUDA_CHECK(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
  return [is_gone] { return is_gone->load(); };
}

/// The blocks that can stand in for each other.
struct Shelf {
  int device;
  unsigned long long capture;
  unsigned long long stream;
  size_t bytes;

  bool operator<(const Shelf& other) const {
    return std::tie(device, capture, stream, bytes) <
           std::tie(other.device, other.capture, other.stream, other.bytes);
  }
};

struct Block : Allocation {
  Shelf shelf;
  uint64_t number;                      ///< In the order of their making.
  std::function<bool()> graph_is_gone;  ///< Empty unless it was allocated during a capture.
};

struct Counter {
  int64_t current = 0;
  int64_t peak = 0;

  void add(size_t bytes) { peak = std::max(peak, current += static_cast<int64_t>(bytes)); }
  void subtract(size_t bytes) { current -= static_cast<int64_t>(bytes); }
};

/// Its user holds `mutex`.
struct Pool {
  std::mutex mutex;
  uint64_t blocks_made = 0;
  std::map<std::pair<Shelf, uint64_t>, Block*> idle;
  std::map<int, Counter> allocated;
  std::map<int, Counter> reserved;
  std::multimap<size_t, void*> idle_pinned;
  std::list<std::pair<Allocation, std::function<void()>>> borrowed;

  /// The oldest first, so that a loop keeps to the same few blocks.
  Block* reuse(const Shelf& shelf) {
    const auto end = idle.upper_bound({shelf, UINT64_MAX});
    for (auto entry = idle.lower_bound({shelf, 0}); entry != end; ++entry) {
      if (entry->second->is_held()) continue;
      entry->second->holds.clear();
      return idle.extract(entry).mapped();
    }
    return nullptr;
  }

  Block* grow(const Shelf& shelf, cudaGraph_t graph) {
    const Relaxed relaxed;
    if (reserved[shelf.device].current - allocated[shelf.device].current > kIdleLimit) {
      shrink(shelf.device);
    }
    auto block =
        std::make_unique<Block>(Block{{nullptr, shelf.bytes}, shelf, blocks_made++, nullptr});
    if (graph != nullptr) block->graph_is_gone = watch(graph);
    if (cudaMalloc(&block->address, shelf.bytes) != cudaSuccess) {
      OPFERRY_CUDA_CLEAR_ERROR();
      shrink(shelf.device);
      const cudaError_t status = cudaMalloc(&block->address, shelf.bytes);
      OPFERRY_CHECK(status == cudaSuccess, "Cannot allocate ", shelf.bytes,
                    " bytes on cuda:", shelf.device, ". ", detail::take_cuda_error(status));
    }
    reserved[shelf.device].add(shelf.bytes);
    return block.release();
  }

  /// cudaFree waits for the work that is queued.
  void shrink(int device) {
    for (auto entry = idle.begin(); entry != idle.end();) {
      const Block& block = *entry->second;
      const bool in_graph = block.graph_is_gone && !block.graph_is_gone();
      if (block.shelf.device != device || in_graph || block.is_held()) {
        ++entry;
        continue;
      }
      const std::unique_ptr<Block> freed(idle.extract(entry++).mapped());
      reserved[device].subtract(freed->bytes);
      OPFERRY_CUDA_CHECK(cudaFree(freed->address));
    }
  }
};

/// Never destroyed, as tensors may outlive everything else.
Pool& pool() {
  static auto& instance = *new Pool;
  return instance;
}

void release(Allocation* allocation) {
  auto* block = static_cast<Block*>(allocation);
  const std::lock_guard lock(pool().mutex);
  pool().idle.emplace(std::pair(block->shelf, block->number), block);
  pool().allocated[block->shelf.device].subtract(block->bytes);
}

}  // namespace

std::shared_ptr<Allocation> allocate(int device, size_t bytes, cudaStream_t stream) {
  const OnDevice on_device(device);
  const Capture capture = capture_of(stream);
  Shelf shelf{device, capture.id, reinterpret_cast<uintptr_t>(stream), size_class(bytes)};
  // A destroyed stream's handle comes back as that of another, perhaps before its work is done.
  if (capture.graph == nullptr) OPFERRY_CUDA_CHECK(cudaStreamGetId(stream, &shelf.stream));

  Block* block = nullptr;
  {
    const std::lock_guard lock(pool().mutex);
    block = pool().reuse(shelf);
    if (block == nullptr) block = pool().grow(shelf, capture.graph);
    pool().allocated[device].add(block->bytes);
  }
  return {block, AllocationDeleter(release)};
}

void* allocate_pinned(size_t bytes) {
  const std::lock_guard lock(pool().mutex);
  if (auto block = pool().idle_pinned.extract(size_class(bytes))) return block.mapped();
  const Relaxed relaxed;
  void* address = nullptr;
  OPFERRY_CUDA_CHECK(cudaHostAlloc(&address, size_class(bytes), cudaHostAllocPortable));
  return address;
}

void release_pinned(void* address, size_t bytes) {
  const std::lock_guard lock(pool().mutex);
  pool().idle_pinned.emplace(size_class(bytes), address);
}

void hold_for_queued_work(Allocation* allocation, cudaStream_t stream) {
  // A captured event never completes, and any replay may use the block.
  if (const Capture capture = capture_of(stream); capture.graph != nullptr) {
    allocation->holds.push_back(watch(capture.graph));
    return;
  }
  cudaEvent_t created = nullptr;
  OPFERRY_CUDA_CHECK(cudaEventCreateWithFlags(&created, cudaEventDisableTiming));
  const std::shared_ptr<CUevent_st> event(created, cudaEventDestroy);
  OPFERRY_CUDA_CHECK(cudaEventRecord(created, stream));
  // An error ends the work too, and CUDA's next call reports it.
  allocation->holds.emplace_back([event] {
    const Relaxed relaxed;
    const bool is_over = cudaEventQuery(event.get()) != cudaErrorNotReady;
    if (!is_over) OPFERRY_CUDA_CLEAR_ERROR();
    return is_over;
  });
}

void release_when_idle(Allocation allocation, std::function<void()> release) {
  decltype(Pool::borrowed) over;
  {
    const std::lock_guard lock(pool().mutex);
    auto& borrowed = pool().borrowed;
    borrowed.emplace_back(std::move(allocation), std::move(release));
    for (auto next = borrowed.begin(); next != borrowed.end();) {
      const auto entry = next++;
      if (!entry->first.is_held()) over.splice(over.end(), borrowed, entry);
    }
  }
  // With no lock, since an owner may wait for Python's.
  for (const auto& entry : over) entry.second();
}

void release_cached_memory(int device) {
  OPFERRY_CUDA_CHECK(cudaDeviceSynchronize());
  const std::lock_guard lock(pool().mutex);
  pool().shrink(device);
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

}  // namespace opferry::bare
