// A linear layer with int8 weights that keeps the input's outlier columns in floating point.
#pragma once

#include <cstdint>

#include "opferry/kernels/context.h"

namespace opferry::kernels {

/// A column of x is an outlier if any of its elements is beyond `threshold`, or is NaN. The other
/// columns are quantised to round(127 x / a), where `a` is the row's largest magnitude within the
/// threshold. Then, with both sums in their own columns,
///
///   y[i, o] = (sum(quantised x * weight) * a / 127 + sum(x * weight)) * scale[o] + bias[o]
///
/// The first sum is exact, and y is rounded once. Nothing is read back to the host.
struct LlmInt8Linear {
  const void* x;         ///< [rows, inputs]
  Dtype dtype;           ///< Of x, the bias and y: float16 or bfloat16.
  const int8_t* weight;  ///< [outputs, inputs]
  const float* scale;    ///< [outputs]
  const void* bias;      ///< [outputs], or null
  int64_t rows;
  int64_t outputs;
  int64_t inputs;  ///< At most 2^17, so that a sum fits in int32.
  float threshold;
  void* y;  ///< [rows, outputs]
};

void llm_int8_linear(const Context& context, const LlmInt8Linear& arguments);

}  // namespace opferry::kernels
