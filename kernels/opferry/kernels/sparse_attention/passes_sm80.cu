#include "opferry/kernels/sparse_attention/launch.cuh"
#include "opferry/kernels/sparse_attention/portable/dq.cuh"
#include "opferry/kernels/sparse_attention/portable/forward.cuh"

namespace opferry::kernels::detail::attention {
namespace portable {
namespace {

void forward(const Context& context, const SparseAttention& inputs,
             const SparseAttentionOutputs& outputs) {
  with_type_and_width(inputs, [&](auto element, auto width) {
    using T = decltype(element);
    constexpr int kWidth = decltype(width)::value;
    launch_on_tensor_cores("sparse_attention", context, sparse_attention_forward_kernel<T, kWidth>,
                           inputs.queries * head_blocks(inputs.heads), kThreads,
                           sizeof(ForwardMemory<kWidth>), inputs, outputs);
  });
}

void backward(const Context& context, const SparseAttention& inputs, const Wave& wave) {
  with_type_and_width(inputs, [&](auto element, auto width) {
    using T = decltype(element);
    constexpr int kWidth = decltype(width)::value;
    launch_on_tensor_cores("sparse_attention", context, sparse_attention_dq_kernel<T, kWidth>,
                           wave.queries * head_blocks(inputs.heads), kThreads,
                           sizeof(DqMemory<kWidth>), inputs, wave);
    head_blocks(inputs.heads) == 1 ? launch_dkv<Mma, T, kBlockHeads>(context, inputs, wave)
                                   : launch_dkv<Mma, T, 2 * kBlockHeads>(context, inputs, wave);
  });
}

}  // namespace
}  // namespace portable

Passes passes_sm80() { return {portable::forward, portable::backward}; }

}  // namespace opferry::kernels::detail::attention
