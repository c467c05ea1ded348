// A linear layer with int8 weights that keeps the input's outlier columns in floating point.
#pragma once

#include <cstdint>
#include <optional>

#include "opferry/kernel_ops/call.h"
#include "opferry/kernels/llm_int8_linear.h"

namespace opferry {

/// x is [..., k] and the weight [n, k]; the scale is float32. kernels/llm_int8_linear.h has the
/// formula.
inline Tensor llm_int8_linear(const Tensor& x, const Tensor& weight,
                              const std::optional<Tensor>& bias, const Tensor& weight_scale,
                              double threshold = 6) {
  OPFERRY_CHECK_VALUE(opferry::dim(x) > 0 && opferry::dim(weight) == 2 &&
                          opferry::size(weight, 1) == opferry::size(x, -1),
                      "llm_int8_linear() cannot apply a weight of sizes ", opferry::sizes(weight),
                      " to an input of sizes ", opferry::sizes(x));
  const int64_t outputs = opferry::size(weight, 0);
  const Tensor input = opferry::contiguous(x);
  const Tensor matrix = detail::packed_beside(x, weight);
  const Tensor scale = detail::packed_beside(x, weight_scale);
  const Tensor offsets = detail::packed_beside(x, bias);
  const auto fits = [&](const Tensor& vector, DataType dtype) {
    return opferry::dtype(vector) == dtype && opferry::sizes(vector) == IntArrayRef(outputs);
  };
  OPFERRY_CHECK_VALUE(opferry::dtype(weight) == kChar && fits(scale, kFloat) &&
                          (!opferry::defined(offsets) || fits(offsets, opferry::dtype(x))),
                      "llm_int8_linear() expects an int8 weight, and for each of its ", outputs,
                      " rows a float32 scale and any bias in the input's dtype");

  detail::Dims sizes = opferry::sizes(x).vec();
  sizes.pop_back();
  const int64_t rows = detail::product(sizes);
  sizes.push_back(outputs);
  Tensor y = opferry::new_empty(x, sizes);
  detail::run_kernel("llm_int8_linear", x, [&](const kernels::Context& context) {
    kernels::llm_int8_linear(
        context,
        {opferry::data(input), detail::kernel_dtype(opferry::dtype(x), "llm_int8_linear"),
         opferry::data<int8_t>(matrix), opferry::data<float>(scale), detail::data_or_null(offsets),
         rows, outputs, opferry::size(x, -1), static_cast<float>(threshold), opferry::data(y)});
  });
  return y;
}

}  // namespace opferry
