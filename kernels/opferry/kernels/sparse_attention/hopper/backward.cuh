// Hopper's backward kernel: dq, and the weights P and dS that dkv is made from. If a block has all
// of a query's heads and there is no table, it goes on to the slots' rows of dkv, while q and dout
// are still on the chip.
//
// The rows of `out` pass through the ring ahead of each assignment's keys, for delta = out.dout.
#pragma once

#include "opferry/kernels/sparse_attention/hopper/backward_applier.cuh"
#include "opferry/kernels/sparse_attention/hopper/backward_scorer.cuh"

namespace opferry::kernels::detail::attention::hopper {

template <typename T, int kWidth>
__global__ void __launch_bounds__(kTeamThreads, 1)
    sparse_attention_backward_kernel(SparseAttention inputs, Wave wave) {
  using Block = BackwardBlock<T, kWidth>;
  const Block block(inputs, wave);
  block.open();
  if (group_index() == kScorer) {
    take_registers<kTeamRegisters - 2 * Block::kApplierRegisters>();
    BackwardScorer<T, kWidth>(block).run();
  } else {
    take_registers<Block::kApplierRegisters>();
    BackwardApplier<T, kWidth>(block).run();
  }
}

}  // namespace opferry::kernels::detail::attention::hopper
