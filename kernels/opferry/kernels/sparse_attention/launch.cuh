// Launches the kernels of one architecture.
#pragma once

#include "opferry/kernels/detail/sparse_launch.cuh"
#include "opferry/kernels/sparse_attention/dkv.cuh"
#include "opferry/kernels/sparse_attention/dq.cuh"
#include "opferry/kernels/sparse_attention/forward.cuh"

namespace opferry::kernels::detail::attention {

/// Calls `body` with a value of the element type, and the width as a constant.
template <typename Body>
void with_type_and_width(const SparseAttention& inputs, Body body) {
  with_16_bit_type(inputs.dtype, [&](auto element) {
    inputs.width == kValueWidth
        ? body(element, std::integral_constant<int, kValueWidth>())
        : body(element, std::integral_constant<int, kValueWidth + kRotaryWidth>());
  });
}

template <typename Mma>
void launch_forward(const Context& context, const SparseAttention& inputs,
                    const SparseAttentionOutputs& outputs) {
  with_type_and_width(inputs, [&](auto element, auto width) {
    using T = decltype(element);
    constexpr int kWidth = decltype(width)::value;
    launch_on_tensor_cores("sparse_attention", context,
                           sparse_attention_forward_kernel<Mma, T, kWidth>,
                           inputs.queries * head_blocks(inputs.heads), kThreads,
                           sizeof(ForwardMemory<Mma, kWidth>), inputs, outputs);
  });
}

template <typename Mma, typename T, int kHeads>
void launch_dkv(const Context& context, const SparseAttention& inputs, const Wave& wave) {
  launch_on_tensor_cores("sparse_attention", context, sparse_attention_dkv_kernel<Mma, T, kHeads>,
                         wave.queries * Slab<kHeads>::count(inputs.width), kThreads,
                         sizeof(Slab<kHeads>), inputs, wave);
}

template <typename Mma>
void launch_backward(const Context& context, const SparseAttention& inputs, const Wave& wave) {
  with_type_and_width(inputs, [&](auto element, auto width) {
    using T = decltype(element);
    constexpr int kWidth = decltype(width)::value;
    launch_on_tensor_cores("sparse_attention", context, sparse_attention_dq_kernel<Mma, T, kWidth>,
                           wave.queries * head_blocks(inputs.heads), kThreads,
                           sizeof(DqMemory<Mma, kWidth>), inputs, wave);
    head_blocks(inputs.heads) == 1 ? launch_dkv<Mma, T, kBlockHeads>(context, inputs, wave)
                                   : launch_dkv<Mma, T, 2 * kBlockHeads>(context, inputs, wave);
  });
}

}  // namespace opferry::kernels::detail::attention
