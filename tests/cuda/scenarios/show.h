// Values as text. This is PyTorch code, and is converted with the files that use it.
#pragma once

#include <ATen/ATen.h>
#include <cases.h>
#include <kernels.h>

#include <cstdint>
#include <optional>
#include <sstream>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

template <typename T, std::enable_if_t<std::is_arithmetic_v<T> || std::is_enum_v<T>, int> = 0>
std::string show(T number) {
  std::ostringstream text;
  text.precision(17);
  if constexpr (std::is_enum_v<T>) {
    text << static_cast<int64_t>(number);
  } else {
    text << +number;
  }
  return text.str();
}

inline std::string show(const std::string& text) { return text; }
inline std::string show(at::Device device) { return device.str(); }
inline std::string show(at::ScalarType dtype) { return c10::toString(dtype); }
inline std::string show(const at::Tensor& tensor);

template <typename T>
std::string show(const std::optional<T>& value) {
  return value ? show(*value) : "none";
}

template <typename T>
std::string show(const std::vector<T>& items) {
  std::string text = "[";
  for (const T& item : items) text += show(item) + " ";
  return text + "]";
}

template <typename... T>
std::string show(const std::tuple<T...>& items) {
  return std::apply(
      [](const T&... item) { return (std::string("(") + ... + (show(item) + " ")) + ")"; }, items);
}

template <typename First, typename Second>
std::string show(const std::pair<First, Second>& items) {
  return show(std::tie(items.first, items.second));
}

inline std::string layout_of(const at::Tensor& tensor) {
  return show(std::tuple(tensor.device(), tensor.is_pinned(), tensor.scalar_type(),
                         tensor.sizes().vec(), tensor.strides().vec()));
}

inline std::string values_of(const at::Tensor& tensor) {
  const at::Tensor wide = tensor.cpu().to(at::kDouble).contiguous();
  const double* values = wide.data_ptr<double>();
  return show(std::vector<double>(values, values + wide.numel()));
}

inline std::string show(const at::Tensor& tensor) {
  return tensor.defined() ? layout_of(tensor) + values_of(tensor) : "undefined";
}
