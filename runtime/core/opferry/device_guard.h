// The current GPU, and guards that switch it for a scope. Needs no CUDA toolkit.
#pragma once

#include <optional>

#include "opferry/device.h"
#include "opferry/error.h"
#include "opferry/target/gpu.h"

namespace opferry {
namespace detail {

[[noreturn]] inline void fail_for_gpu_index(int64_t index) {
  const int count = target::gpu::device_count();
  OPFERRY_CHECK(count > 0, "cannot use a GPU: ", target::gpu::why_no_device());
  OPFERRY_ERROR("invalid CUDA device index ", index, ": there ", count == 1 ? "is " : "are ", count,
                count == 1 ? " device" : " devices");
}

// Checks a GPU's index; -1 stands for the current one.
inline DeviceIndex gpu_index(int64_t index) {
  const int count = target::gpu::device_count();
  if (count == 0 || index < -1 || index >= count) fail_for_gpu_index(index);
  return static_cast<DeviceIndex>(index == -1 ? target::gpu::current_device() : index);
}

inline Device gpu(int64_t index) { return {DeviceType::CUDA, gpu_index(index)}; }

// Gives a GPU its actual index, and leaves other devices as they are.
inline Device resolve(Device device) { return device.is_cuda() ? gpu(device.index()) : device; }

// Selecting a device costs more than asking, even when it is the current one.
inline void switch_to_gpu(int index) {
  if (target::gpu::current_device() != index) target::gpu::set_device(index);
}

// Runs the body of a destructor. Once CUDA has failed, its next checked call reports the failure.
template <typename Action>
void ignoring_errors(const Action& action) noexcept {
  try {
    action();
  } catch (...) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace detail

inline DeviceIndex device_count() { return static_cast<DeviceIndex>(target::gpu::device_count()); }

inline bool cuda_is_available() { return target::gpu::device_count() > 0; }

inline DeviceIndex current_device() { return detail::gpu_index(-1); }

// Always makes the call to CUDA, as if `force` were set.
inline void set_device(DeviceIndex index, bool /*force*/ = false) {
  if (index < 0) detail::fail_for_gpu_index(index);
  target::gpu::set_device(detail::gpu_index(index));
}

// Makes a device current until the end of the scope. For the CPU it does nothing.
class DeviceGuard {
 public:
  explicit DeviceGuard(Device device) : original_(device), current_(device) {
    if (!device.is_cuda()) return;
    original_ = detail::gpu(-1);
    current_ = device.has_index() ? device : original_;
    if (current_ != original_) set_device(current_.index());
  }
  DeviceGuard(const DeviceGuard&) = delete;
  DeviceGuard& operator=(const DeviceGuard&) = delete;
  ~DeviceGuard() {
    if (!original_.is_cuda()) return;
    detail::ignoring_errors([this] { detail::switch_to_gpu(original_.index()); });
  }

  void reset_device(Device device) {
    if (!device.has_index()) return;
    OPFERRY_CHECK(device.type() == original_.type(), "a guard for ", original_,
                  " cannot be moved to ", device);
    if (device.is_cuda()) set_device(device.index());
    current_ = device;
  }
  void set_index(DeviceIndex index) { reset_device(Device(original_.type(), index)); }

  Device original_device() const { return original_; }
  Device current_device() const { return current_; }

 private:
  Device original_;
  Device current_;
};

// A DeviceGuard that accepts only GPUs, and an index for one.
class CudaGuard : public DeviceGuard {
 public:
  explicit CudaGuard(Device device) : DeviceGuard(only_gpu(device)) {}
  explicit CudaGuard(DeviceIndex index) : DeviceGuard(Device(DeviceType::CUDA, index)) {}

  void set_device(Device device) { reset_device(only_gpu(device)); }

 private:
  static Device only_gpu(Device device) {
    OPFERRY_CHECK(device.is_cuda(), "a CUDA guard needs a CUDA device, but got ", device);
    return device;
  }
};

namespace detail {

template <typename Guard>
class OptionalGuard {
 public:
  OptionalGuard() = default;
  explicit OptionalGuard(std::optional<Device> device) {
    if (device) guard_.emplace(*device);
  }

  void reset_device(Device device) {
    if (guard_) {
      guard_->reset_device(device);
    } else {
      guard_.emplace(device);
    }
  }
  void reset() { guard_.reset(); }

  std::optional<Device> original_device() const {
    return guard_ ? std::optional(guard_->original_device()) : std::nullopt;
  }
  std::optional<Device> current_device() const {
    return guard_ ? std::optional(guard_->current_device()) : std::nullopt;
  }

 private:
  std::optional<Guard> guard_;
};

}  // namespace detail

class OptionalDeviceGuard : public detail::OptionalGuard<DeviceGuard> {
 public:
  OptionalDeviceGuard() = default;
  explicit OptionalDeviceGuard(Device device) : OptionalGuard(device) {}
  explicit OptionalDeviceGuard(std::optional<Device> device) : OptionalGuard(device) {}
};

class OptionalCudaGuard : public detail::OptionalGuard<CudaGuard> {
 public:
  OptionalCudaGuard() = default;
  explicit OptionalCudaGuard(std::optional<Device> device) : OptionalGuard(device) {}
  explicit OptionalCudaGuard(std::optional<DeviceIndex> index) {
    if (index) set_index(*index);
  }

  void set_device(Device device) { reset_device(device); }
  void set_index(DeviceIndex index) { reset_device(Device(DeviceType::CUDA, index)); }
};

}  // namespace opferry
