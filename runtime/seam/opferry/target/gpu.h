// The seam, part 4: devices, streams, memory pools and graphs.
//
// Device indices are already checked. The header must compile with no CUDA toolkit; in such a build
// the calls on streams and graphs throw. The framework is asked each time: a copy of its state that
// is kept here goes stale when Python changes the original.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>

struct CUstream_st;  // What a cudaStream_t points to.

/// Defined if the build has a CUDA toolkit, so that streams and graphs work.
#define OPFERRY_TARGET_HAS_STREAMS

namespace opferry::target::gpu {

/// 0, and no error, on a machine or a build that has none.
int device_count();
/// Why that is 0, and what the user can do.
std::string why_no_device();

int current_device();
void set_device(int device);
void wait_for_current_stream(int device);

/// The framework's switch for deterministic kernels.
bool& deterministic_flag();

/// Returns the seed and offset of the device's generator, then adds `increment` to the offset.
std::pair<uint64_t, uint64_t> advance_philox(int device, uint64_t increment);
/// Also returns the offset to 0.
void seed_philox(int device, uint64_t seed);

/// A block of memory.
class Allocation {
 public:
  void* ptr() const;
};
/// The type of deleter that a shared_ptr has if its block is from one of the framework's pools.
using AllocationDeleter = std::function<void(Allocation*)>;

/// Once the block is freed, work on `stream` may reuse it at once.
std::shared_ptr<Allocation> allocate(int device, size_t bytes, CUstream_st* stream);
/// Keeps the block from being reused until the work that is now queued on `stream` has finished.
void hold_for_queued_work(Allocation* allocation, CUstream_st* stream);
void release_cached_memory(int device);
/// Bytes in use, or held by the pools if `reserved`: now, and at the peak.
std::pair<int64_t, int64_t> memory_usage(int device, bool reserved);
void reset_peak_memory_usage(int device);

/// The stream on which the framework would launch its own next kernel.
CUstream_st* current_stream(int device);
/// The one that is current until another is chosen. It need not be stream 0.
CUstream_st* default_stream(int device);

/// All that it takes to undo an exchange_stream(). It can be copied.
struct SavedStream {};
SavedStream exchange_stream(int device, CUstream_st* stream);
void restore_stream(int device, SavedStream stream);

/// A graph captured from the current stream, with a private pool for what is allocated meanwhile.
class Graph {
 public:
  /// Begins the capture. `capture_mode` is a cudaStreamCaptureMode.
  Graph(int device, int capture_mode);
  void end_capture();
  /// Runs on the stream that it was captured from.
  void replay();
};

}  // namespace opferry::target::gpu
