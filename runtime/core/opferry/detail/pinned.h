// Keeps pinned memory from being reused while a copy in the background still needs it.
#pragma once

#include <memory>

#include "opferry/device.h"
#include "opferry/target/gpu.h"

#ifdef OPFERRY_TARGET_HAS_STREAMS
#include <list>
#include <mutex>
#include <utility>

#include "opferry/cuda/event.h"
#endif

namespace opferry::detail {

#ifdef OPFERRY_TARGET_HAS_STREAMS

// Owns `memory` until the work now queued on the device's current stream is done. Each call lets
// go of what earlier ones no longer need.
inline void keep_for_current_stream(std::shared_ptr<target::gpu::Allocation> memory,
                                    DeviceIndex device) {
  struct Kept {
    std::shared_ptr<target::gpu::Allocation> memory;
    Event done;
  };
  static auto& kept = *new std::list<Kept>;
  static std::mutex mutex;

  const Stream stream = current_stream(device);
  if (capture_status(stream) != CaptureStatus::None) return;  // The graph's user keeps it.
  Kept entry{std::move(memory), {}};
  entry.done.record(stream);

  const CaptureModeGuard relaxed(cudaStreamCaptureModeRelaxed);  // Another thread may be capturing.
  const std::lock_guard lock(mutex);
  while (!kept.empty() && kept.front().done.query()) kept.pop_front();
  kept.push_back(std::move(entry));
}

#else

// With no events to be had, only waiting is safe.
inline void keep_for_current_stream(const std::shared_ptr<target::gpu::Allocation>&,
                                    DeviceIndex device) {
  target::gpu::wait_for_current_stream(device);
}

#endif

}  // namespace opferry::detail
