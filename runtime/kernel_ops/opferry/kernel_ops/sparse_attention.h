// Attention over selected keys that all heads share. kernels/sparse_attention.h has the formula.
#pragma once

#include <cmath>
#include <optional>
#include <tuple>

#include "opferry/kernel_ops/sparse_operands.h"
#include "opferry/kernels/sparse_attention.h"

namespace opferry {

struct SparseAttention {
  Tensor q;                                ///< [T, H, D] in float16 or bfloat16
  Tensor kv;                               ///< [S, D] or [S, 1, D]
  Tensor indices;                          ///< [T, K] or [T, 1, K] in int32
  std::optional<double> scale = {};        ///< By default, 1 / sqrt(D).
  std::optional<Tensor> sink = {};         ///< [H] in float32
  std::optional<Tensor> topk_length = {};  ///< [T] in int32
};

namespace detail {

inline kernels::SparseAttention checked(SparseOperands& operands, const SparseAttention& inputs) {
  OPFERRY_CHECK_VALUE(opferry::dim(inputs.q) == 3 && opferry::dim(inputs.kv) >= 2 &&
                          opferry::dim(inputs.indices) >= 2,
                      "sparse_attention: expected q as [T, H, D], kv as [S, D] and the indices as "
                      "[T, K], but got ",
                      opferry::sizes(inputs.q), ", ", opferry::sizes(inputs.kv), " and ",
                      opferry::sizes(inputs.indices));
  const DataType dtype = opferry::dtype(inputs.q);
  kernels::SparseAttention x;
  x.dtype = detail::kernel_dtype(dtype, "sparse_attention");
  x.queries = opferry::size(inputs.q, 0);
  x.heads = opferry::size(inputs.q, 1);
  x.width = opferry::size(inputs.q, 2);
  x.keys = opferry::size(inputs.kv, 0);
  x.slots = opferry::size(inputs.indices, -1);
  x.scale = static_cast<float>(inputs.scale.value_or(1 / std::sqrt(static_cast<double>(x.width))));
  x.q = operands.take("q", inputs.q, dtype, {x.queries, x.heads, x.width});
  x.kv = operands.take_shared("kv", inputs.kv, dtype, {x.keys, x.width});
  x.indices = operands.take_shared<int32_t>("indices", inputs.indices, kInt, {x.queries, x.slots});
  x.sink = operands.take_optional<float>("sink", inputs.sink, kFloat, x.heads);
  x.topk_length =
      operands.take_optional<int32_t>("topk_length", inputs.topk_length, kInt, x.queries);
  return x;
}

}  // namespace detail

/// out as [T, H, 512], then lse and the largest logits, as [T, H] in float32.
inline std::tuple<Tensor, Tensor, Tensor> sparse_attention_forward(const SparseAttention& inputs) {
  detail::SparseOperands operands("sparse_attention", inputs.q);
  const kernels::SparseAttention x = detail::checked(operands, inputs);
  const Tensor out = opferry::new_empty(inputs.q, {x.queries, x.heads, x.kValueWidth});
  const Tensor lse = opferry::new_empty(inputs.q, {x.queries, x.heads}, kFloat);
  const Tensor max_logits = opferry::new_empty(lse, {x.queries, x.heads});
  detail::run_kernel("sparse_attention", inputs.q, [&](const kernels::Context& context) {
    kernels::sparse_attention_forward(
        context, x,
        {opferry::data(out), opferry::data<float>(lse), opferry::data<float>(max_logits)});
  });
  return {out, lse, max_logits};
}

/// dq, dkv and, if there is a sink, dsink.
inline std::tuple<Tensor, Tensor, std::optional<Tensor>> sparse_attention_backward(
    const SparseAttention& inputs, const Tensor& out, const Tensor& lse, const Tensor& dout) {
  detail::SparseOperands operands("sparse_attention", inputs.q);
  const kernels::SparseAttention x = detail::checked(operands, inputs);
  const auto take_values = [&](const char* name, const Tensor& tensor) {
    return operands.take(name, tensor, opferry::dtype(inputs.q),
                         {x.queries, x.heads, x.kValueWidth});
  };
  const void* values = take_values("out", out);
  const float* sums = operands.take<float>("lse", lse, kFloat, {x.queries, x.heads});
  const void* gradient = take_values("dout", dout);
  const Tensor dq = opferry::new_empty(inputs.q, opferry::sizes(inputs.q));
  const Tensor dkv = opferry::new_empty(inputs.q, opferry::sizes(inputs.kv));
  std::optional<Tensor> dsink;
  if (x.sink != nullptr) dsink = opferry::new_empty(inputs.q, {x.heads}, kFloat);
  detail::run_kernel("sparse_attention", inputs.q, [&](const kernels::Context& context) {
    kernels::sparse_attention_backward(
        context, x, values, sums, gradient,
        {opferry::data(dq), opferry::data(dkv), dsink ? opferry::data<float>(*dsink) : nullptr});
  });
  return {dq, dkv, dsink};
}

}  // namespace opferry
