// The event that is told its kind of device when it is made. Only CUDA's can be recorded.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "opferry/cuda/event.h"

namespace opferry {

// Only the second keeps the time.
enum class EventFlag : uint8_t { PYTORCH_DEFAULT, BACKEND_DEFAULT };

class DeviceEvent {
 public:
  DeviceEvent(DeviceType type, EventFlag flag = EventFlag::PYTORCH_DEFAULT)
      : event_(flag == EventFlag::BACKEND_DEFAULT ? cudaEventDefault : cudaEventDisableTiming),
        type_(type),
        flag_(flag) {}

  Device device() const { return {type_, device_index()}; }
  DeviceType device_type() const { return type_; }
  DeviceIndex device_index() const { return event_.device_index(); }
  EventFlag flag() const { return flag_; }
  bool was_marked_for_recording() const { return event_.isCreated(); }
  void* eventId() const { return event_.event(); }

  void record(const Stream& stream) {
    require_type(stream.device_type());
    event_.record(opferry::cuda_stream(stream));
  }

  void recordOnce(const Stream& stream) {
    if (!was_marked_for_recording()) record(stream);
  }

  void block(const Stream& stream) const { event_.block(stream); }
  bool query() const { return event_.query(); }
  void synchronize() const { event_.synchronize(); }

  // Milliseconds from this event to `end`.
  double elapsedTime(const DeviceEvent& end) const {
    require_type(end.type_);
    return event_.elapsed_time(end.event_);
  }

 private:
  void require_type(DeviceType type) const {
    OPFERRY_CHECK(type == type_, "an event of ", Device(type_), " cannot be used with ",
                  Device(type));
  }

  Event event_;
  DeviceType type_;
  EventFlag flag_;
};

}  // namespace opferry
