// Each slot's row of dkv: dS^T q + P^T dout, summed over all heads. SlotSums adds the rows up.
#pragma once

#include "opferry/kernels/sparse_attention/query.cuh"

namespace opferry::kernels::detail::attention {

constexpr int kDkvThreads = 2 * kGroupThreads;

/// 64 x 64 numbers of the slots' rows of dkv.
struct RowPanel {
  __device__ RowPanel(const SparseAttention& inputs, const Wave& wave, int query_in_wave,
                      int used_slots)
      : weights(kept(wave.weights.at(query_in_wave, 0, false, 0))),
        rows(
            kept(wave.rows.chunks + int64_t{query_in_wave} * SlotRows::positions_for(inputs.slots) *
                                        (inputs.width / kChunk))),
        used_slots(used_slots) {}

  const uint4* weights;  ///< The query's, as are the rows.
  uint4* rows;
  int used_slots;
  int first_slot = 0;
  int column = 0;
};

/// A warpgroup's P and dS of 64 slots, as left operands.
template <typename Mma, typename T, int kHeads>
class SlotWeights {
  static constexpr int kHeadSteps = kHeads / kStep;

 public:
  /// This warp's. Past the last slot any weights do, since their rows are never read.
  __device__ static const uint4* in_memory(const RowPanel& panel, int first_slot) {
    const unsigned slot = min(first_slot + warp_in_group() * kStep, panel.used_slots - 1);
    return panel.weights + size_t{slot / kStep} * (size_t{2} * kHeadSteps * 32);
  }

  /// Only starts the reads.
  __device__ void read(const RowPanel& panel, int first_slot) {
    const uint4* operands = in_memory(panel, first_slot) + lane_index();
#pragma unroll
    for (int step = 0; step < kHeadSteps; ++step) {
      p_[step] = __ldcg(operands + ptrdiff_t{step} * 32);
      ds_[step] = __ldcg(operands + ptrdiff_t{kHeadSteps + step} * 32);
    }
  }

  /// `q` and `dout` start at the panel's column. `then` is called once the weights may be replaced.
  template <typename Then>
  __device__ void write_rows(const RowPanel& panel, int width, Tile<kHeads> q, Tile<kHeads> dout,
                             Then then) {
    float sum[kPanel / 2];
    const auto add_products = [&](auto& weights, Tile<kHeads> panel, bool add) {
      Mma::begin(sum, weights);
#pragma unroll
      for (int step = 0; step < kHeadSteps; ++step)
        Mma::template multiply<T, false, true>(sum, weights[step], panel.from(step * kStep, 0),
                                               add || step > 0);
      Mma::commit();
    };
    add_products(ds_, q, false);
    if (panel.column < kValueWidth) add_products(p_, dout, true);
    Mma::template wait<0>(sum);
    then();
    write_slot_rows<T>(panel.rows + ptrdiff_t{panel.first_slot} * (width / kChunk), width,
                       panel.column, panel.used_slots - panel.first_slot, sum,
                       {kUndoGain<T>, kUndoGain<T>});
  }

 private:
  uint4 p_[kHeadSteps];
  uint4 ds_[kHeadSteps];
};

template <int kHeads>
struct Slab {
  /// So that two blocks fit a multiprocessor of Hopper.
  static constexpr int kMostPanels = kHeads == 64 ? 5 : 3;
  static constexpr int count(int64_t width) { return ceil_div(width / kPanel, kMostPanels); }

  char q[Tile<kHeads>::bytes(kMostPanels * kPanel)];
  char dout[Tile<kHeads>::bytes(kMostPanels * kPanel)];
};

/// A block takes one query and a slab of the columns.
template <typename Mma, typename T, int kHeads>
__global__ void __launch_bounds__(kDkvThreads, 2)
    sparse_attention_dkv_kernel(SparseAttention inputs, Wave wave) {
  auto& memory = shared_memory<Slab<kHeads>>();
  const int width = static_cast<int>(inputs.width);
  const int slabs = Slab<kHeads>::count(width);
  const int query_in_wave = block_index() / slabs;
  const auto slab_start = [&](int slab) { return slab * (width / kPanel) / slabs * kPanel; };
  const int first_column = slab_start(block_index() % slabs);
  const int columns = slab_start(block_index() % slabs + 1) - first_column;
  const int value_columns = min(columns, kValueWidth - first_column);

  const int heads = static_cast<int>(inputs.heads);
  const int64_t first_row = (wave.first_query + query_in_wave) * inputs.heads;
  const auto q = Tile<kHeads>::in(memory.q);
  const auto dout = Tile<kHeads>::in(memory.dout);
  fill_tile<kDkvThreads>(q, static_cast<const T*>(inputs.q) + first_row * width + first_column,
                         width, heads, columns / kPanel);
  fill_tile<kDkvThreads>(dout,
                         static_cast<const T*>(wave.dout) + first_row * kValueWidth + first_column,
                         kValueWidth, heads, value_columns / kPanel);
  commit_copies();

  RowPanel panel(inputs, wave, query_in_wave, uniform(wave.used_slots[query_in_wave]));
  panel.first_slot = group_index() * kGroupRows;
  SlotWeights<Mma, T, kHeads> weights;
  if (panel.first_slot < panel.used_slots) weights.read(panel, panel.first_slot);
  wait_for_copies<0>();
  Mma::publish_tiles();
  __syncthreads();
  while (panel.first_slot < panel.used_slots) {
    const int next_slot = panel.first_slot + 2 * kGroupRows;
#pragma unroll 1
    for (int column = 0; column < columns; column += kPanel) {
      panel.column = first_column + column;
      weights.write_rows(panel, width, q.from(0, column), dout.from(0, column), [&] {
        // Ahead of the stores, behind which the reads would queue.
        if (column + kPanel == columns && next_slot < panel.used_slots)
          weights.read(panel, next_slot);
      });
    }
    panel.first_slot = next_slot;
  }
}

}  // namespace opferry::kernels::detail::attention
