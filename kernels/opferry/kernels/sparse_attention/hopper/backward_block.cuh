// What the scorer and the appliers of the backward kernel share.
#pragma once

#include "opferry/kernels/sparse_attention/dkv.cuh"
#include "opferry/kernels/sparse_attention/hopper/team.cuh"

namespace opferry::kernels::detail::attention::hopper {

using Heads = Tile<kBlockHeads>;

template <typename T, int kWidth>
struct BackwardBlock {
  static constexpr bool kIsWide = kWidth > kValueWidth;
  static constexpr int kApplierRegisters = kIsWide ? 176 : 160;
  /// The scorer's registers hold the columns of q from this one on.
  static constexpr int kFirstHeld = kIsWide ? 256 : 128;
  static constexpr int kStages = kIsWide ? 3 : 4;
  static constexpr int kPrefetchSteps = 8;
  using Keys = Ring<T, kWidth, kStages>;

  struct Memory {
    char dout[Heads::bytes(kValueWidth)];
    char q[Heads::bytes(kFirstHeld)];
    typename Keys::Tiles keys;
    char weights[2][2][KeyTile::bytes(kBlockHeads)];  ///< P and dS, of an even and an odd tile.
    typename Keys::Barriers barriers;
    int used_slots[kMostAssignments];
  };

  __device__ BackwardBlock(const SparseAttention& inputs, const Wave& wave)
      : inputs(inputs), wave(wave) {}

  __device__ void open() const {
    if (const int i = thread_index(); i < kMostAssignments && exists(i))
      memory.used_slots[i] = wave.used_slots[in_wave(assignment(i))];
    keys.open();
    __syncthreads();
  }

  __device__ bool has_table() const { return wave.table.columns > 0; }
  __device__ bool writes_rows() const { return head_blocks(inputs.heads) == 1 && !has_table(); }

  __device__ bool exists(int i) const {
    return in_grid(i) < wave.queries * head_blocks(inputs.heads);
  }
  __device__ Assignment assignment(int i) const {
    return {inputs, wave.first_query + wave.queries, in_grid(i)};
  }
  __device__ int in_wave(const Assignment& work) const { return work.query - wave.first_query; }
  __device__ Slots slots(int i) const {
    return {inputs.indices + assignment(i).query * inputs.slots, uniform(memory.used_slots[i]),
            static_cast<int>(inputs.keys)};
  }
  /// How many times each slot counts, if there is a table. Else their ids tell.
  __device__ const int* counts_or_ids(const Assignment& work) const {
    return has_table() ? wave.table.counts + in_wave(work) * inputs.slots
                       : inputs.indices + work.query * inputs.slots;
  }

  __device__ KeyTile weights(unsigned tile, bool is_ds) const {
    return KeyTile::in(memory.weights[tile % 2][is_ds ? 1 : 0]);
  }

  /// A panel of q while the rows are written. Those that the scorer held lie where the next `out`
  /// does not, which has the stages from `turn` on.
  __device__ Heads q_panel(int column, Turn<kStages> turn) const {
    constexpr int kInStage = 4 * kPanel;
    const int held = column - kFirstHeld;
    const Turn<kStages> free = turn.after_heads();
    if (held < 0) return Heads::in(memory.q).from(0, column);
    if (held < kInStage) return Heads{keys[free.stage].first_row, 0}.from(0, held);
    const Heads rest =
        kIsWide ? Heads::in(memory.weights) : Heads{keys[free.next().stage].first_row, 0};
    return rest.from(0, held - kInStage);
  }

  /// The appliers bring into L2 what an assignment starts with, in kPrefetchSteps.
  __device__ void prefetch(int i, int step) const {
    if (step < 0 || step >= kPrefetchSteps || !exists(i)) return;
    const Assignment work = assignment(i);
    const auto prefetch_part = [&](const void* array, int width) {
      const int count = work.heads * width / kPrefetchSteps;
      const T* part = static_cast<const T*>(array) + work.first_row * width + step * count;
      asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(part),
                   "r"(count * int{sizeof(T)}));
    };
    if (thread_index() == 0) {
      prefetch_part(inputs.q, kWidth);
      prefetch_part(wave.dout, kValueWidth);
    }
    if (step < kPrefetchSteps - 1) return;
    prefetch_numbers(inputs.indices + work.query * inputs.slots, memory.used_slots[i]);
    if (has_table()) prefetch_numbers(counts_or_ids(work), memory.used_slots[i]);
    prefetch_numbers(wave.lse + work.first_row, work.heads);
  }

  /// The three warpgroups share out the panels of all tiles of 64 slots.
  __device__ void write_rows(int i, Turn<kStages> turn) const {
    using Operands = SlotWeights<Mma, T, kBlockHeads>;
    constexpr int kPanels = kWidth / kPanel;
    constexpr int kScorersExtra = 2;  // The appliers first store dq.
    const int used_slots = slots(i).length;
    const int all = (used_slots + kGroupRows - 1) / kGroupRows * kPanels;
    const int share = max(all - kScorersExtra, 0) / 3;
    const int group = group_index();
    int left = group == kScorer ? all - 2 * share : share;
    RowPanel panel(inputs, wave, in_wave(assignment(i)), used_slots);
    panel.first_slot = group * share / kPanels * kGroupRows;
    panel.column = group * share % kPanels * kPanel;
    Operands next;
    next.read(panel, panel.first_slot);
#pragma unroll 1
    for (; left > 0; panel.first_slot += kGroupRows, panel.column = 0) {
      const int columns = min(left * kPanel, kWidth - panel.column);
      left -= columns / kPanel;
      Operands operands = next;
      if (left > 0) {
        next.read(panel, panel.first_slot + kGroupRows);
      } else if (group != kScorer) {
        for (int step = 0; step < kPrefetchSteps; ++step) prefetch(i + 1, step);
      }
#pragma unroll 1
      for (const int end = panel.column + columns; panel.column < end; panel.column += kPanel)
        operands.write_rows(panel, kWidth, q_panel(panel.column, turn),
                            Heads::in(memory.dout).from(0, panel.column), [] {});
      // Weights that no other warp reads are of no more use, and need not leave L2 for memory.
      if (columns == kWidth && panel.first_slot + kGroupRows <= used_slots)
        asm volatile("discard.global.L2 [%0], 128;" ::"l"(
                         Operands::in_memory(panel, panel.first_slot) + ptrdiff_t{lane_index()} * 8)
                     : "memory");
    }
    meet_team();
  }

  const SparseAttention& inputs;
  const Wave& wave;
  Memory& memory = shared_memory<Memory>();
  Keys keys = {memory.keys, memory.barriers};
};

}  // namespace opferry::kernels::detail::attention::hopper
