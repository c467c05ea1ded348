// The second kernel of the backward pass: each slot's row of dkv, dS^T q + P^T dout, summed over
// all heads. A block takes one query and a slab of the columns, and SlotSums adds the rows up.
#pragma once

#include "opferry/kernels/sparse_attention/walk.cuh"

namespace opferry::kernels::detail::attention {

template <int kHeads>
struct Slab {
  /// So that two blocks fit a multiprocessor of Hopper.
  static constexpr int kMostPanels = kHeads == 64 ? 5 : 3;
  static constexpr int count(int64_t width) { return ceil_div(width / kPanel, kMostPanels); }

  char q[Tile<kHeads>::bytes(kMostPanels * kPanel)];
  char dout[Tile<kHeads>::bytes(kMostPanels * kPanel)];
};

template <typename Mma, typename T, int kHeads>
__global__ void __launch_bounds__(kThreads, 2)
    sparse_attention_dkv_kernel(SparseAttention inputs, Wave wave) {
  constexpr int kHeadSteps = kHeads / kStep;
  const int width = static_cast<int>(inputs.width);
  const int slabs = Slab<kHeads>::count(width);
  const int query_in_wave = block_index() / slabs;
  const int used = wave.used_slots[query_in_wave];
  const int slots = static_cast<int>(inputs.slots);
  const auto slab_start = [&](int slab) { return slab * (width / kPanel) / slabs * kPanel; };
  const int first_column = slab_start(block_index() % slabs);
  const int columns = slab_start(block_index() % slabs + 1) - first_column;
  const int value_columns = min(columns, kValueWidth - first_column);

  const int heads = static_cast<int>(inputs.heads);
  const int query = wave.first_query + query_in_wave;
  const int64_t first_row = query * inputs.heads;
  const auto q = Tile<kHeads>::in(shared_memory<Slab<kHeads>>().q);
  const auto dout = Tile<kHeads>::in(shared_memory<Slab<kHeads>>().dout);
  fill_tile<kThreads>(q, static_cast<const T*>(inputs.q) + first_row * width + first_column, width,
                      heads, columns / kPanel);
  fill_tile<kThreads>(dout,
                      static_cast<const T*>(wave.dout) + first_row * kValueWidth + first_column,
                      kValueWidth, heads, value_columns / kPanel);
  commit_copies();

  uint4 p[kHeadSteps];
  uint4 ds[kHeadSteps];
  const auto load_weights = [&](int first_slot) {
    // Past the last slot, any weights do: their rows are not written.
    const int slot_step = min(first_slot + warp_in_group() * kStep, used - 1) / kStep;
    const uint4* operands = wave.weights.at(query_in_wave, slot_step, false, 0) + lane_index();
#pragma unroll
    for (int step = 0; step < kHeadSteps; ++step) {
      p[step] = __ldg(operands + ptrdiff_t{step} * 32);
      ds[step] = __ldg(operands + ptrdiff_t{kHeadSteps + step} * 32);
    }
  };
  int first_slot = group_index() * kGroupRows;
  if (first_slot < used) load_weights(first_slot);
  if (first_column == 0) {
    const Slots selected = {inputs.indices + query * inputs.slots, used,
                            static_cast<int>(inputs.keys)};
    selected.enter_in(wave.rows, query_in_wave * slots, slots, 0);
  }
  wait_for_copies<0>();
  Mma::publish_tiles();
  __syncthreads();

  float sum[kPanel / 2] = {};
  const auto add_products = [&](auto& weights, Tile<kHeads> panel, bool add) {
    Mma::begin(sum, weights);
#pragma unroll
    for (int step = 0; step < kHeadSteps; ++step)
      Mma::template multiply<T, false, true>(sum, weights[step], panel.from(step * kStep, 0),
                                             add || step > 0);
    Mma::commit();
  };
  const int row_chunks = width / kChunk;
  uint4* rows =
      wave.rows.chunks + int64_t{query_in_wave} * slots * row_chunks + first_column / kChunk;
  while (first_slot < used) {
#pragma unroll 1
    for (int panel = 0; panel < columns / kPanel; ++panel) {
      add_products(ds, q.from(0, panel * kPanel), false);
      if (panel * kPanel < value_columns) add_products(p, dout.from(0, panel * kPanel), true);
      Mma::template wait<0>(sum);
      write_slot_rows<T>(rows + ptrdiff_t{first_slot} * row_chunks + panel * kPanel / kChunk,
                         row_chunks, used - first_slot, sum, {kUndoGain<T>, kUndoGain<T>});
    }
    first_slot += 2 * kGroupRows;
    if (first_slot < used) load_weights(first_slot);
  }
}

}  // namespace opferry::kernels::detail::attention
