// What the launches of both architectures share.
#pragma once

#include "opferry/kernels/detail/sparse_launch.cuh"
#include "opferry/kernels/sparse_attention/dkv.cuh"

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

template <typename Mma, typename T, int kHeads>
void launch_dkv(const Context& context, const SparseAttention& inputs, const Wave& wave) {
  using Memory = Slab<kHeads>;
  launch_on_tensor_cores("sparse_attention", context, sparse_attention_dkv_kernel<Mma, T, kHeads>,
                         wave.queries * Memory::count(inputs.width), kDkvThreads, sizeof(Memory),
                         inputs, wave);
}

}  // namespace opferry::kernels::detail::attention
