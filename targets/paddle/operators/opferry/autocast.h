// What an operator's Autocast kernel calls. The state is that of paddle.amp.auto_cast.
#pragma once

#include <optional>
#include <vector>

#include "opferry/autograd/recorded.h"

namespace opferry::autocast {

inline bool is_autocast_enabled(DeviceType = kCUDA) {
  if (detail::skips_autocast_kernels) return false;
  const py::gil_scoped_acquire gil;
  return py::module_::import("paddle").attr("is_autocast_enabled")().cast<bool>();
}

inline DataType get_autocast_dtype(DeviceType type) {
  const py::gil_scoped_acquire gil;
  const py::module_ paddle = py::module_::import("paddle");
  if (!paddle.attr("is_autocast_enabled")().cast<bool>()) return type == kCPU ? kBFloat16 : kHalf;
  return paddle.attr("get_autocast_dtype")().cast<std::string>() == "bfloat16" ? kBFloat16 : kHalf;
}

/// Casts the floating tensors on that kind of device, except doubles. Nothing is cached.
inline Tensor cached_cast(DataType dtype, const Tensor& tensor, DeviceType type = kCUDA) {
  const bool is_eligible = opferry::defined(tensor) && opferry::device(tensor).type() == type &&
                           opferry::is_floating_point(tensor) && tensor.dtype() != kDouble;
  return is_eligible ? recorded::to(tensor, dtype) : tensor;
}

inline std::optional<Tensor> cached_cast(DataType dtype, const std::optional<Tensor>& tensor,
                                         DeviceType type = kCUDA) {
  if (!tensor) return std::nullopt;
  return cached_cast(dtype, *tensor, type);
}

inline std::vector<Tensor> cached_cast(DataType dtype, const ArrayRef<Tensor>& tensors,
                                       DeviceType type = kCUDA) {
  std::vector<Tensor> results;
  for (const Tensor& tensor : tensors) results.push_back(cached_cast(dtype, tensor, type));
  return results;
}

template <typename T>
T cached_cast(DataType, T other, DeviceType = kCUDA) {
  return other;
}

}  // namespace opferry::autocast
