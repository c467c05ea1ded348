#pragma once

#include <torch/types.h>

inline void check_inputs(const torch::Tensor& x, const torch::Tensor& weight) {
  TORCH_CHECK(x.dim() == 2, "x must have 2 dimensions, not ", x.dim());
  TORCH_CHECK(weight.dim() == 1 && weight.size(0) == x.size(-1),
              "weight must have one value for each column of x");
  TORCH_CHECK(weight.scalar_type() == x.scalar_type(), "x and weight must have the same dtype");
  TORCH_CHECK(weight.device() == x.device(), "x and weight must be on the same device");
}

torch::Tensor rms_norm_cuda(const torch::Tensor& x, const torch::Tensor& weight, double epsilon);
