// `layer_norm`, from the kernel library.
#pragma once

#include <optional>
#include <tuple>

#include "opferry/kernel_ops/layer_norm.h"

namespace opferry {

inline Tensor layer_norm(const Tensor& input, IntArrayRef shape,
                         const std::optional<Tensor>& weight = {},
                         const std::optional<Tensor>& bias = {}, double eps = 1e-5,
                         bool /*cudnn_enable*/ = true) {
  return std::get<0>(opferry::native_layer_norm(input, shape, weight, bias, eps));
}

}  // namespace opferry
