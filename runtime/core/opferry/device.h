// Names a device. Making one does not touch the hardware.
#pragma once

#include <charconv>
#include <cstdint>
#include <functional>
#include <ostream>
#include <string>
#include <string_view>

#include "opferry/error.h"

namespace opferry {

/// The values are PyTorch's. Portable code compares with the others, but only CPU and CUDA exist.
enum class DeviceType : int8_t {
  CPU = 0,
  CUDA = 1,
  HIP = 6,
  XLA = 9,
  XPU = 12,
  MPS = 13,
  Meta = 14,
  PrivateUse1 = 20,
  COMPILE_TIME_MAX_DEVICE_TYPES = 21,
};

inline constexpr DeviceType kCPU = DeviceType::CPU;
inline constexpr DeviceType kCUDA = DeviceType::CUDA;

using DeviceIndex = int8_t;

inline std::string DeviceTypeName(DeviceType type, bool lower_case = false) {
  if (type == kCPU) return lower_case ? "cpu" : "CPU";
  if (type == kCUDA) return lower_case ? "cuda" : "CUDA";
  return "device type " + std::to_string(static_cast<int>(type));
}

inline std::ostream& operator<<(std::ostream& out, DeviceType type) {
  return out << DeviceTypeName(type, true);
}

/// Index -1 stands for whichever device of the type is current when the Device is used.
class Device {
 public:
  using Type = DeviceType;

  // The index is wider than DeviceIndex so that 256 is refused rather than read as 0.
  Device(DeviceType type, int64_t index = -1) : type_(type) {
    OPFERRY_CHECK(type == kCPU || type == kCUDA, "Invalid ", type, ": it must be cpu or cuda");
    set_index(index);
  }

  /// Parses "cpu" or "cuda", with an optional ":index".
  Device(const std::string& name) {
    const size_t colon = name.find(':');
    const std::string_view type = std::string_view(name).substr(0, colon);
    OPFERRY_CHECK(type == "cpu" || type == "cuda", "Invalid device string '", name,
                  "': the device type must be cpu or cuda");
    type_ = type == "cpu" ? kCPU : kCUDA;
    if (colon == std::string::npos) return;

    const std::string_view digits = std::string_view(name).substr(colon + 1);
    int64_t index = -1;
    std::from_chars(digits.data(), digits.data() + digits.size(), index);
    OPFERRY_CHECK(index >= 0 && std::to_string(index) == digits, "Invalid device string '", name,
                  "': the index must be a number with no sign or leading zero");
    set_index(index);
  }

  DeviceType type() const noexcept { return type_; }
  DeviceIndex index() const noexcept { return index_; }
  bool has_index() const noexcept { return index_ != -1; }
  void set_index(int64_t index) {
    OPFERRY_CHECK(index >= -1 && index <= INT8_MAX, "Invalid device index ", index,
                  ": it must be between 0 and 127, or -1 for the current device");
    index_ = static_cast<DeviceIndex>(index);
  }

  bool is_cpu() const noexcept { return type_ == kCPU; }
  bool is_cuda() const noexcept { return type_ == kCUDA; }
  // Portable code asks about these; a Device is never one of them.
  bool is_meta() const noexcept { return false; }
  bool is_hip() const noexcept { return false; }
  bool is_mps() const noexcept { return false; }
  bool is_xla() const noexcept { return false; }
  bool is_xpu() const noexcept { return false; }
  bool is_privateuseone() const noexcept { return false; }

  std::string str() const {
    return DeviceTypeName(type_, true) + (has_index() ? ":" + std::to_string(index_) : "");
  }

  bool operator==(const Device& other) const noexcept {
    return type_ == other.type_ && index_ == other.index_;
  }
  bool operator!=(const Device& other) const noexcept { return !(*this == other); }
  friend std::ostream& operator<<(std::ostream& out, const Device& device) {
    return out << device.str();
  }

 private:
  DeviceType type_ = kCPU;
  DeviceIndex index_ = -1;
};

}  // namespace opferry

template <>
struct std::hash<opferry::Device> {
  size_t operator()(opferry::Device device) const noexcept {
    return static_cast<size_t>(device.type()) << 8U | static_cast<uint8_t>(device.index());
  }
};
