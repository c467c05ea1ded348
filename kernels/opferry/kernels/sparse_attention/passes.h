// What the host asks of the kernels of one architecture.
#pragma once

#include "opferry/kernels/detail/slot_sums.h"
#include "opferry/kernels/sparse_attention.h"

namespace opferry::kernels::detail::attention {

constexpr int kValueWidth = SparseAttention::kValueWidth;
constexpr int kRotaryWidth = 64;  ///< The columns that a wide key has beyond its value.
constexpr int kBlockHeads = 64;
constexpr int kTileSlots = 32;

constexpr int head_blocks(int64_t heads) { return heads > kBlockHeads ? 2 : 1; }

/// P and dS on their way from the dq kernel to the dkv kernel, as the latter's left operands:
/// [query][16 slots][P, dS][16 heads][lane].
struct Weights {
  uint4* operands;
  int head_steps;
  int slot_steps;

  static constexpr Weights shaped_for(const SparseAttention& inputs) {
    return {nullptr, head_blocks(inputs.heads) * kBlockHeads / 16,
            static_cast<int>(round_up(inputs.slots, kTileSlots) / 16)};
  }

  constexpr int per_slot_step() const { return 2 * head_steps * 32; }
  constexpr int64_t per_query() const { return int64_t{slot_steps} * per_slot_step(); }
  constexpr uint4* at(int query, int slot_step, bool is_ds, int head_step) const {
    return operands + query * per_query() +
           (slot_step * per_slot_step() + ((is_ds ? head_steps : 0) + head_step) * 32);
  }
};

/// The backward pass of some consecutive queries.
struct Wave {
  int first_query;
  int queries;
  const void* out;
  const float* lse;
  const void* dout;
  void* dq;
  float* sink_terms;  ///< [all queries, heads], or null
  int* used_slots;    ///< For each query of the wave: up to its last valid one.
  Weights weights;
  SlotRows rows;
};

struct Passes {
  void (*forward)(const Context&, const SparseAttention&, const SparseAttentionOutputs&);
  void (*backward)(const Context&, const SparseAttention&, const Wave&);
};

Passes passes_sm80();
Passes passes_sm90();

}  // namespace opferry::kernels::detail::attention
