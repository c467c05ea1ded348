// Layer normalisation of the rows of a matrix, with the same bits on every run.
#pragma once

#include <cstdint>

#include "opferry/kernels/context.h"

namespace opferry::kernels {

struct LayerNormShape {
  int64_t rows;
  int64_t width;
  Dtype dtype;            ///< A floating one. Statistics are float64 for float64, and else float32.
  Dtype parameter_dtype;  ///< That of the weight and bias: `dtype`, or float32 for a 16-bit one.
};

/// y = (x - mean) * rstd * weight + bias, where rstd = (variance + epsilon)^-1/2
struct LayerNorm {
  LayerNormShape shape;
  const void* x;
  const void* weight;  ///< [width], or null
  const void* bias;    ///< [width], or null
  double epsilon;
  void* y;
  void* mean;                ///< [rows], or null, as are the next two
  void* rstd;                ///< PyTorch's statistic
  void* variance = nullptr;  ///< Paddle's
};

void layer_norm(const Context& context, const LayerNorm& arguments);

struct LayerNormBackward {
  LayerNormShape shape;
  const void* dy;
  const void* x;
  const void* weight;  ///< or null
  const void* mean;
  const void* rstd;
  void* dx;  ///< Null if not wanted, as are the next two.
  void* dweight;
  void* dbias;
};

void layer_norm_backward(const Context& context, const LayerNormBackward& arguments);

}  // namespace opferry::kernels
