// The device to guard for a tensor that may be absent. Needs no CUDA toolkit.
#pragma once

#include <optional>

#include "opferry/device_guard.h"
#include "opferry/metadata.h"

namespace opferry {

inline std::optional<Device> device_of(const Tensor& tensor) {
  return opferry::defined(tensor) ? std::optional(opferry::device(tensor)) : std::nullopt;
}

inline std::optional<Device> device_of(const std::optional<Tensor>& tensor) {
  return tensor ? device_of(*tensor) : std::nullopt;
}

inline std::optional<Device> device_of(TensorList tensors) {
  return tensors.empty() ? std::nullopt : device_of(tensors.front());
}

}  // namespace opferry
