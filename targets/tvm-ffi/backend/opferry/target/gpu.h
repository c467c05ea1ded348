// The GPU seam on TVM FFI. opferry's runtime/seam/ has the contracts.
//
// An extension defines OPFERRY_WITH_CUDA in all of its files or in none. Without it no toolkit is
// needed, and GPU calls throw.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "opferry/bare/allocation.h"
#include "opferry/error.h"
#include "opferry/target/call.h"

#ifdef OPFERRY_WITH_CUDA
#include "opferry/bare/devices.h"
#include "opferry/bare/memory.h"
#endif

struct CUstream_st;  // What a cudaStream_t points to.

namespace opferry::target::gpu {

/// Until it is set, it follows the caller's framework.
class DeterminismSwitch {
 public:
  operator bool() const {
    if (is_set_) return is_on_;
    const auto ask = ask_framework_.load();
    return ask != nullptr && ask();
  }
  DeterminismSwitch& operator=(bool on) {
    is_on_ = on;
    is_set_ = true;
    return *this;
  }
  void unset() { is_set_ = false; }
  void follow(bool (*ask_framework)()) { ask_framework_ = ask_framework; }

 private:
  std::atomic<bool> is_set_{false};
  std::atomic<bool> is_on_{false};
  std::atomic<bool (*)()> ask_framework_{nullptr};
};

OPFERRY_HIDDEN inline DeterminismSwitch& deterministic_flag() {
  static DeterminismSwitch flag;
  return flag;
}

using bare::Allocation;
using bare::AllocationDeleter;
using SavedStream = CUstream_st*;

#ifdef OPFERRY_WITH_CUDA

#define OPFERRY_TARGET_HAS_STREAMS

using bare::allocate;
using bare::current_device;
using bare::device_count;
using bare::hold_for_queued_work;
using bare::memory_usage;
using bare::release_cached_memory;
using bare::reset_peak_memory_usage;
using bare::set_device;
using bare::why_no_device;

inline CUstream_st* current_stream(int device) {
  if (detail::Call* call = detail::Call::current()) call->adopt_stream(device);
  return static_cast<CUstream_st*>(TVMFFIEnvGetStream(kDLCUDA, device));
}

inline CUstream_st* default_stream(int) { return nullptr; }

inline void restore_stream(int device, SavedStream stream) {
  TVMFFIEnvSetStream(kDLCUDA, device, stream, nullptr);
}

inline SavedStream exchange_stream(int device, CUstream_st* stream) {
  SavedStream previous = current_stream(device);
  restore_stream(device, stream);
  return previous;
}

inline void wait_for_current_stream(int device) {
  // Stream 0 is that of whichever device is current.
  const int original = current_device();
  if (device != original) set_device(device);
  const cudaError_t status = cudaStreamSynchronize(current_stream(device));
  if (device != original) set_device(original);
  OPFERRY_CUDA_CHECK(status);
}

OPFERRY_HIDDEN inline bare::PhiloxSequences& philox() {
  static bare::PhiloxSequences sequences;
  return sequences;
}
inline std::pair<uint64_t, uint64_t> advance_philox(int device, uint64_t increment) {
  return philox().advance(device, increment);
}
inline void seed_philox(int device, uint64_t seed) { philox().seed(device, seed); }

struct Graph : bare::Graph {
  Graph(int device, int capture_mode) : bare::Graph(current_stream(device), capture_mode) {}
};

#else

inline int device_count() { return 0; }
inline std::string why_no_device() {
  return "this module was built without CUDA: build it as a CUDAExtension";
}
[[noreturn]] inline void fail_without_cuda() {
  OPFERRY_ERROR("cannot use a GPU: ", why_no_device());
}

inline int current_device() { fail_without_cuda(); }
inline void set_device(int) { fail_without_cuda(); }
inline void wait_for_current_stream(int) { fail_without_cuda(); }
inline std::pair<uint64_t, uint64_t> advance_philox(int, uint64_t) { fail_without_cuda(); }
inline void seed_philox(int, uint64_t) { fail_without_cuda(); }
inline std::shared_ptr<Allocation> allocate(int, size_t, CUstream_st*) { fail_without_cuda(); }
inline void hold_for_queued_work(Allocation*, CUstream_st*) { fail_without_cuda(); }
inline void release_cached_memory(int) { fail_without_cuda(); }
inline std::pair<int64_t, int64_t> memory_usage(int, bool) { fail_without_cuda(); }
inline void reset_peak_memory_usage(int) { fail_without_cuda(); }
inline CUstream_st* current_stream(int) { fail_without_cuda(); }
inline CUstream_st* default_stream(int) { fail_without_cuda(); }
inline void restore_stream(int, SavedStream) { fail_without_cuda(); }
inline SavedStream exchange_stream(int, CUstream_st*) { fail_without_cuda(); }

struct Graph {
  Graph(int, int) { fail_without_cuda(); }
  void end_capture() { fail_without_cuda(); }
  void replay() { fail_without_cuda(); }
};

#endif

}  // namespace opferry::target::gpu
