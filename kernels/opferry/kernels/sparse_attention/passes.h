// What the host asks of the kernels of one architecture.
#pragma once

#include "opferry/kernels/detail/key_tiles.h"
#include "opferry/kernels/detail/slot_sums.h"
#include "opferry/kernels/sparse_attention.h"

namespace opferry::kernels::detail::attention {

constexpr int kValueWidth = SparseAttention::kValueWidth;
constexpr int kRotaryWidth = 64;  ///< The columns that a wide key has beyond its value.
constexpr int kBlockHeads = 64;
constexpr int kTileSlots = 32;

constexpr int head_blocks(int64_t heads) { return heads > kBlockHeads ? 2 : 1; }

/// P and dS on their way to dkv. For the slots' rows they lie as left operands:
/// [query][16 slots][P, dS][16 heads][lane]. For a table they lie as in shared memory:
/// [query][head block][32 slots][P, dS], each a Tile of slots x heads.
struct Weights {
  static constexpr int kTileChunks = kTileSlots * kBlockHeads / 8;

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
  /// Counted in pairs of P and dS.
  constexpr int first_tile(int query, int head_block) const {
    return (query * (head_steps * 16 / kBlockHeads) + head_block) * (slot_steps * 16 / kTileSlots);
  }
  constexpr uint4* tile(int64_t pair, bool is_ds) const {
    return operands + (2 * pair + (is_ds ? 1 : 0)) * kTileChunks;
  }
};

/// Where the KeyTiles find each key's weights. Only Hopper's kernels take one.
struct Table : KeyTiles {
  static constexpr int kSlabs = 3;
  static constexpr int kSlabColumns = (kValueWidth + kRotaryWidth) / kSlabs;
  static constexpr int kMostSlots = 0xffff;
  static constexpr uint32_t kSelected = 1;

  /// [queries, columns], in the order of key_in(): kSelected or 0, plus the byte at which the
  /// key's P starts among the query's weights.
  uint32_t* places = nullptr;
  /// [queries, slots]: how many times each counts. The last slot of a key stands for all of them.
  int* counts = nullptr;

  /// The four keys that one thread copies lie together.
  static constexpr int key_in(int column) {
    return column / kTileKeys * kTileKeys + column % 4 * 64 + column / 4 % 64;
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
  SlotRows rows;  ///< Unless there is a table.
  Table table;
};

struct Passes {
  void (*forward)(const Context&, const SparseAttention&, const SparseAttentionOutputs&);
  void (*backward)(const Context&, const SparseAttention&, const Wave&);
};

Passes passes_sm80();
Passes passes_sm90();

}  // namespace opferry::kernels::detail::attention
