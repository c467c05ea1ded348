// Stands between Python and a port's C++ function, and makes it wrong in the way that
// PLANTED_FAULT names, as "NUMBER KIND". So one build serves all the faults.
#pragma once

#include <cstdlib>
#include <exception>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "opferry/tensor.h"

namespace planted {

/// Applies `change` to each tensor in a value.
template <class Value, class Change>
void for_tensors(Value& value, const Change& change) {
  if constexpr (std::is_same_v<Value, paddle::Tensor>) {
    if (value.defined()) change(value);
  }
}
template <class Change>
void for_tensors(std::vector<paddle::Tensor>& tensors, const Change& change) {
  for (paddle::Tensor& tensor : tensors) for_tensors(tensor, change);
}
template <class Item, class Change>
void for_tensors(std::optional<Item>& value, const Change& change) {
  if (value) for_tensors(*value, change);
}
template <class... Items, class Change>
void for_tensors(std::tuple<Items...>& items, const Change& change) {
  std::apply([&](auto&... item) { (for_tensors(item, change), ...); }, items);
}

inline void ignore_strides(paddle::Tensor& tensor) {
  const auto sizes = opferry::sizes(tensor).vec();
  std::vector<int64_t> strides(sizes.size(), 1);
  for (size_t d = sizes.size(); d-- > 1;) strides[d - 1] = strides[d] * sizes[d];
  for (const int64_t stride : opferry::strides(tensor)) {
    if (stride == 0) return;  // It may have too little memory.
  }
  tensor = opferry::as_strided(tensor, sizes, strides);
}

/// Only the last element, and only by a little.
inline void nudge(paddle::Tensor& tensor) {
  if (tensor.numel() == 0) return;
  int64_t last = 0;
  for (int64_t d = 0; d < opferry::dim(tensor); ++d)
    last += (opferry::size(tensor, d) - 1) * opferry::stride(tensor, d);
  if (tensor.dtype() == paddle::DataType::FLOAT32) opferry::data<float>(tensor)[last] += 0.01F;
  if (tensor.dtype() == paddle::DataType::FLOAT64) opferry::data<double>(tensor)[last] += 1e-5;
  if (tensor.dtype() == paddle::DataType::INT64) opferry::data<int64_t>(tensor)[last] ^= 1;
}

inline void widen(paddle::Tensor& tensor) {
  if (tensor.dtype() == paddle::DataType::FLOAT32)
    tensor = opferry::to(tensor, paddle::DataType::FLOAT64);
}

template <int kNumber, auto kFunction>
struct Wrapper;

template <int kNumber, class Result, class... Parameters, Result (*kFunction)(Parameters...)>
struct Wrapper<kNumber, kFunction> {
  static bool has(const char* kind) {
    const char* fault = std::getenv("PLANTED_FAULT");
    return fault != nullptr && fault == std::to_string(kNumber) + " " + kind;
  }

  static Result call(Parameters... given) {
    std::tuple<std::decay_t<Parameters>...> arguments(given...);
    if (has("strides")) for_tensors(arguments, ignore_strides);
    if (has("lost write"))
      for_tensors(arguments, [](paddle::Tensor& tensor) { tensor = opferry::clone(tensor); });
    try {
      if constexpr (std::is_void_v<Result>) {
        std::apply(kFunction, arguments);
        if (has("value")) for_tensors(std::get<0>(arguments), nudge);
      } else {
        Result result = std::apply(kFunction, arguments);
        if (has("value")) for_tensors(result, nudge);
        if (has("dtype")) for_tensors(result, widen);
        if (has("gradient"))
          for_tensors(result,
                      [](paddle::Tensor& tensor) { tensor = paddle::Tensor(tensor.impl()); });
        return result;
      }
    } catch (const std::exception&) {
      if (!has("lost error")) throw;
      return Result();
    }
  }
};

}  // namespace planted
