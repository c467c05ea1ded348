#include "opferry/kernels/sparse_attention/hopper/backward.cuh"
#include "opferry/kernels/sparse_attention/hopper/forward.cuh"
#include "opferry/kernels/sparse_attention/hopper/table.cuh"
#include "opferry/kernels/sparse_attention/launch.cuh"

namespace opferry::kernels::detail::attention {
namespace hopper {
namespace {

int64_t blocks_for(int64_t queries, int64_t heads) {
  const int64_t assignments = queries * head_blocks(heads);
  return std::min(assignments,
                  round_up(ceil_div(assignments, kMostAssignments), multiprocessor_count()));
}

void forward(const Context& context, const SparseAttention& inputs,
             const SparseAttentionOutputs& outputs) {
  with_type_and_width(inputs, [&](auto element, auto width) {
    using T = decltype(element);
    constexpr int kWidth = decltype(width)::value;
    launch_on_tensor_cores("sparse_attention", context, sparse_attention_forward_kernel<T, kWidth>,
                           blocks_for(inputs.queries, inputs.heads), kTeamThreads,
                           sizeof(typename Forward<T, kWidth>::Memory), inputs, outputs);
  });
}

void backward(const Context& context, const SparseAttention& inputs, const Wave& wave) {
  with_type_and_width(inputs, [&](auto element, auto width) {
    using T = decltype(element);
    constexpr int kWidth = decltype(width)::value;
    launch_on_tensor_cores("sparse_attention", context, sparse_attention_backward_kernel<T, kWidth>,
                           blocks_for(wave.queries, inputs.heads), kTeamThreads,
                           sizeof(typename BackwardBlock<T, kWidth>::Memory), inputs, wave);
    if (const Table& table = wave.table; table.columns > 0) {
      launch_on_tensor_cores("sparse_attention", context, sparse_attention_dkv_table_kernel<T>,
                             table.columns / kTileKeys * Table::kSlabs * table.parts, kOwnerThreads,
                             sizeof(typename DkvOwner<T>::Memory), inputs, wave);
    } else if (head_blocks(inputs.heads) == 2) {
      launch_dkv<Mma, T, 2 * kBlockHeads>(context, inputs, wave);
    }
  });
}

}  // namespace
}  // namespace hopper

Passes passes_sm90() { return {hopper::forward, hopper::backward}; }

}  // namespace opferry::kernels::detail::attention
