// CUDA events.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <optional>

#include "opferry/cuda/capture.h"
#include "opferry/cuda/check.h"
#include "opferry/cuda/stream.h"
#include "opferry/device_guard.h"

namespace opferry {

// A flag beside CUDA's own: during a capture, the event stays visible outside the graph.
inline constexpr unsigned kEventExternal = 0x08;

// Created on the device of the first stream that records it. Until then it counts as complete.
class Event {
 public:
  Event() = default;
  Event(unsigned flags) : flags_(flags) {}
  Event(DeviceIndex index, const cudaIpcEventHandle_t* handle) : device_(detail::gpu_index(index)) {
    const CudaGuard guard(device_);
    cudaEvent_t opened = nullptr;
    OPFERRY_CUDA_CHECK(cudaIpcOpenEventHandle(&opened, *handle));
    event_.reset(opened);
  }

  cudaEvent_t event() const { return event_.get(); }
  operator cudaEvent_t() const { return event(); }
  bool isCreated() const { return event_ != nullptr; }
  DeviceIndex device_index() const { return device_; }
  std::optional<Device> device() const {
    return event_ ? std::optional(Device(DeviceType::CUDA, device_)) : std::nullopt;
  }

  void record(const Stream& stream = current_stream()) {
    const CudaGuard guard(stream.device());
    if (!event_) create(stream.device_index());
    OPFERRY_CHECK(stream.device_index() == device_, "an event of ", *device(),
                  " cannot be recorded on a stream of ", stream.device());
    OPFERRY_CUDA_CHECK(cudaEventRecordWithFlags(
        event(), stream, leaves_graph(stream) ? cudaEventRecordExternal : cudaEventRecordDefault));
    was_recorded_ = true;
  }

  void recordOnce(const Stream& stream) {
    if (!was_recorded_) record(stream);
  }

  // Makes the stream's later work wait for this event.
  void block(const Stream& stream) const {
    if (!event_) return;
    const CudaGuard guard(stream.device());
    OPFERRY_CUDA_CHECK(cudaStreamWaitEvent(
        stream, event(), leaves_graph(stream) ? cudaEventWaitExternal : cudaEventWaitDefault));
  }

  bool query() const { return !event_ || detail::is_ready(cudaEventQuery(event())); }

  void synchronize() const {
    if (event_) OPFERRY_CUDA_CHECK(cudaEventSynchronize(event()));
  }

  // Milliseconds from this event to `end`.
  float elapsed_time(const Event& end) const {
    OPFERRY_CHECK_VALUE(((flags_ | end.flags_) & cudaEventDisableTiming) == 0,
                        "elapsed_time needs events made with timing on, as by cudaEventDefault");
    OPFERRY_CHECK_VALUE(event_ && end.event_, "elapsed_time needs both events to be recorded");
    OPFERRY_CHECK(query() && end.query(), "elapsed_time needs both events to be complete");
    const CudaGuard guard(device_);
    float milliseconds = 0;
    OPFERRY_CUDA_CHECK(cudaEventElapsedTime(&milliseconds, event(), end.event()));
    return milliseconds;
  }

  void ipc_handle(cudaIpcEventHandle_t* handle) {
    if (!event_) create(current_device());
    const CudaGuard guard(device_);
    OPFERRY_CUDA_CHECK(cudaIpcGetEventHandle(handle, event()));
  }

 private:
  struct Destroy {
    void operator()(cudaEvent_t event) const { OPFERRY_CUDA_IGNORE_ERROR(cudaEventDestroy(event)); }
  };

  // `index` is the current device.
  void create(DeviceIndex index) {
    cudaEvent_t created = nullptr;
    OPFERRY_CUDA_CHECK(cudaEventCreateWithFlags(&created, flags_ & ~kEventExternal));
    event_.reset(created);
    device_ = index;
  }

  bool leaves_graph(const Stream& stream) const {
    return (flags_ & kEventExternal) != 0 && capture_status(stream) != CaptureStatus::None;
  }

  std::unique_ptr<CUevent_st, Destroy> event_;
  unsigned flags_ = cudaEventDisableTiming;
  DeviceIndex device_ = -1;
  bool was_recorded_ = false;
};

}  // namespace opferry
