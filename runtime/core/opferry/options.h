// What a new tensor should be like.
#pragma once

#include <cstdint>
#include <optional>
#include <ostream>
#include <type_traits>
#include <utility>

#include "opferry/device.h"
#include "opferry/dtype.h"
#include "opferry/error.h"

namespace opferry {

enum class Layout : int8_t { Strided };
enum class MemoryFormat : int8_t { Contiguous, Preserve, ChannelsLast, ChannelsLast3d };

inline constexpr Layout kStrided = Layout::Strided;

inline std::ostream& operator<<(std::ostream& out, Layout) { return out << "Strided"; }
inline std::ostream& operator<<(std::ostream& out, MemoryFormat format) {
  constexpr const char* kNames[] = {"Contiguous", "Preserve", "ChannelsLast", "ChannelsLast3d"};
  return out << kNames[static_cast<int>(format)];
}

/// Each setter returns a changed copy. What is not set is left to the call that takes the options.
class TensorOptions {
 public:
  TensorOptions() = default;
  TensorOptions(DataType dtype) : dtype_(dtype) {}
  TensorOptions(Layout) {}
  TensorOptions(MemoryFormat format) : memory_format_(format) {}
  template <typename... Args, typename = std::enable_if_t<std::is_constructible_v<Device, Args...>>>
  TensorOptions(Args&&... args) : device_(Device(std::forward<Args>(args)...)) {}

  [[nodiscard]] TensorOptions dtype(std::optional<DataType> dtype) const {
    return with(&TensorOptions::dtype_, dtype);
  }
  /// Unlike the other setters, changes these options.
  template <typename T>
  TensorOptions& dtype() {
    dtype_ = CppTypeToScalarType<T>::value;
    return *this;
  }
  [[nodiscard]] TensorOptions device(std::optional<Device> device) const {
    return with(&TensorOptions::device_, device);
  }
  template <typename... Args, typename = std::enable_if_t<std::is_constructible_v<Device, Args...>>>
  [[nodiscard]] TensorOptions device(Args&&... args) const {
    return device(std::optional<Device>(std::in_place, std::forward<Args>(args)...));
  }
  [[nodiscard]] TensorOptions device_index(DeviceIndex index) const { return device(kCUDA, index); }
  [[nodiscard]] TensorOptions layout(std::optional<Layout>) const { return *this; }
  [[nodiscard]] TensorOptions pinned_memory(std::optional<bool> pinned) const {
    return with(&TensorOptions::pinned_memory_, pinned);
  }
  [[nodiscard]] TensorOptions memory_format(std::optional<MemoryFormat> format) const {
    return with(&TensorOptions::memory_format_, format);
  }
  [[nodiscard]] TensorOptions requires_grad(std::optional<bool> required) const {
    OPFERRY_CHECK_NOT_IMPLEMENTED(!required.value_or(false),
                                  "A tensor made in C++ cannot require a gradient");
    return *this;
  }

  DataType dtype() const { return dtype_.value_or(kFloat); }
  Device device() const { return device_.value_or(kCPU); }
  DeviceIndex device_index() const { return device().index(); }
  Layout layout() const { return kStrided; }
  bool pinned_memory() const { return pinned_memory_.value_or(false); }
  bool requires_grad() const { return false; }

  bool has_dtype() const { return dtype_.has_value(); }
  bool has_device() const { return device_.has_value(); }
  bool has_pinned_memory() const { return pinned_memory_.has_value(); }
  bool has_memory_format() const { return memory_format_.has_value(); }
  std::optional<DataType> dtype_opt() const { return dtype_; }
  std::optional<Device> device_opt() const { return device_; }
  std::optional<bool> pinned_memory_opt() const { return pinned_memory_; }
  std::optional<MemoryFormat> memory_format_opt() const { return memory_format_; }

  /// These options, overridden by what `other` sets.
  TensorOptions merge_in(TensorOptions other) const {
    if (!other.dtype_) other.dtype_ = dtype_;
    if (!other.device_) other.device_ = device_;
    if (!other.pinned_memory_) other.pinned_memory_ = pinned_memory_;
    if (!other.memory_format_) other.memory_format_ = memory_format_;
    return other;
  }

  friend std::ostream& operator<<(std::ostream& out, const TensorOptions& options) {
    return out << "TensorOptions(dtype=" << opferry::toString(options.dtype())
               << ", device=" << options.device() << ')';
  }

 private:
  template <typename T>
  TensorOptions with(T TensorOptions::* member, T value) const {
    TensorOptions result = *this;
    result.*member = value;
    return result;
  }

  std::optional<DataType> dtype_;
  std::optional<Device> device_;
  std::optional<bool> pinned_memory_;
  std::optional<MemoryFormat> memory_format_;
};

/// For the overloads that take the options one by one.
inline TensorOptions gather_options(std::optional<DataType> dtype, std::optional<Layout>,
                                    std::optional<Device> device, std::optional<bool> pinned) {
  return TensorOptions().dtype(dtype).device(device).pinned_memory(pinned);
}

inline TensorOptions dtype(DataType dtype) { return dtype; }
template <typename T>
TensorOptions dtype() {
  return CppTypeToScalarType<T>::value;
}
inline TensorOptions device(Device device) { return device; }
inline TensorOptions device_index(DeviceIndex index) { return Device(kCUDA, index); }
inline TensorOptions layout(Layout layout) { return layout; }
inline TensorOptions memory_format(MemoryFormat format) { return format; }

}  // namespace opferry
