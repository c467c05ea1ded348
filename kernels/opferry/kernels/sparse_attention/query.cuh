// What all of the attention's kernels share. A block takes 64 heads of a query, and walks its slots
// a tile at a time. The result, 64 x 512 or 576 in float32, fills over half of the registers, so
// each of two warpgroups owns half of its columns.
#pragma once

#include <cmath>

#include "opferry/kernels/detail/fragments.cuh"
#include "opferry/kernels/detail/slots.cuh"
#include "opferry/kernels/sparse_attention/passes.h"

namespace opferry::kernels::detail::attention {

constexpr int kTileSteps = kTileSlots / kStep;
constexpr float kLog2E = 1.4426950408889634F;
constexpr float kLn2 = 0.6931471805599453F;

/// The backward pass keeps P and dS multiplied by 2 to this power. That offsets the usual scale,
/// which would push a long row's dS below what float16 holds.
template <typename T>
constexpr int kGainBits = kIsHalf<T> ? 4 : 0;
template <typename T>
constexpr float kUndoGain = 1.0F / (1 << kGainBits<T>);

/// 64 heads x 32 slots: in float32, and as left operands.
using Scores = float[kTileSlots / 2];
using TileWeights = uint4[kTileSteps];
using KeyTile = Tile<kTileSlots>;

__device__ inline float exp2_approximate(float x) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

template <typename T>
__device__ void round_to_weights(TileWeights& weights, const Scores& scores) {
#pragma unroll
  for (int step = 0; step < kTileSteps; ++step) weights[step] = operand_of<T>(scores, step);
}

/// A block's part of the work. Late queries go first, since under a causal mask they take longest.
struct Assignment {
  int query;
  int first_head;
  int heads;
  int64_t first_row;  ///< Of [queries * heads].

  Assignment() = default;
  __device__ Assignment(const SparseAttention& inputs, int end_query, int block = block_index()) {
    const bool is_split = head_blocks(inputs.heads) == 2;
    query = end_query - 1 - (is_split ? block / 2 : block);
    first_head = is_split ? block % 2 * kBlockHeads : 0;
    heads = min(static_cast<int>(inputs.heads) - first_head, kBlockHeads);
    first_row = query * inputs.heads + first_head;
  }

  /// Its heads in an array of [queries, heads, kWidth].
  template <typename T, int kWidth>
  __device__ const T* rows_in(const void* array) const {
    return static_cast<const T*>(array) + first_row * kWidth;
  }
};

__device__ inline Slots slots_of(const SparseAttention& inputs, int query) {
  int length = static_cast<int>(inputs.slots);
  if (inputs.topk_length != nullptr) length = min(length, inputs.topk_length[query]);
  return Slots{inputs.indices + query * inputs.slots, length, static_cast<int>(inputs.keys)}
      .trimmed();
}

/// The same in the backward pass, which has measured them beforehand.
__device__ inline Slots listed_slots(const SparseAttention& inputs, const Wave& wave, int query) {
  return {inputs.indices + query * inputs.slots,
          uniform(__ldg(wave.used_slots + (query - wave.first_query))),
          static_cast<int>(inputs.keys)};
}

__device__ inline float sink_of(const SparseAttention& inputs, const Assignment& work, int head) {
  return inputs.sink != nullptr && head < work.heads ? inputs.sink[work.first_head + head]
                                                     : -INFINITY;
}

__device__ inline int tiles_of(const Slots& slots) {
  return (slots.length + kTileSlots - 1) / kTileSlots;
}

/// `valid` has a bit for each of the tile's slots.
__device__ inline void fill_invalid(unsigned valid, Scores& scores, float value) {
  if (valid == kWholeWarp) return;
#pragma unroll
  for (int i = 0; i < kTileSlots / 2; ++i)
    if ((valid >> quad_column() & 1U << column_of(i)) == 0) scores[i] = value;
}

/// A warpgroup's half of the weighted sum of the keys' first kWidth columns.
template <typename Mma, typename T, int kWidth>
class ResultHalf {
 public:
  __device__ explicit ResultHalf(int group) : group_(group) {}

  /// The weights are left operands, or a tile of slots x heads. Calls `meanwhile` while the tensor
  /// cores work.
  template <typename Left, typename Meanwhile>
  __device__ void apply(const Left& weights, KeyTile keys, Meanwhile meanwhile) {
    constexpr bool kInTile = std::is_same_v<Left, KeyTile>;
    kHasRotary ? Mma::begin(values_, rotary_) : Mma::begin(values_);
#pragma unroll
    for (int slot = 0; slot < kTileSlots; slot += kStep) {
      const auto left = [&] {
        if constexpr (kInTile) {
          return weights.from(slot, 0);
        } else {
          return weights[slot / kStep];
        }
      }();
      Mma::template multiply<T, kInTile, true>(values_, left, keys.from(slot, first_value()), true);
      if constexpr (kHasRotary)
        Mma::template multiply<T, kInTile, true>(rotary_, left, keys.from(slot, first_rotary()),
                                                 true);
    }
    Mma::commit();
    meanwhile();
    kHasRotary ? Mma::template wait<0>(values_, rotary_) : Mma::template wait<0>(values_);
  }

  /// Multiplies the two rows. Mostly there is nothing to do.
  __device__ void rescale(float2 factors) {
    static_assert(!kHasRotary);
    if (__all_sync(kWholeWarp, factors.x == 1 && factors.y == 1)) return;
#pragma unroll
    for (int i = 0; i < kValues / 2; ++i) values_[i] *= half_of(i) == 0 ? factors.x : factors.y;
  }

  /// Into an array of [queries, heads, kWidth].
  __device__ void store(void* array, const Assignment& work, float2 factors) const {
    T* rows = static_cast<T*>(array) + work.first_row * kWidth;
    store_sum(rows + first_value(), kWidth, work.heads, values_, {factors.x, factors.y});
    if constexpr (kHasRotary)
      store_sum(rows + first_rotary(), kWidth, work.heads, rotary_, {factors.x, factors.y});
  }

 private:
  static constexpr bool kHasRotary = kWidth > kValueWidth;
  static constexpr int kValues = kValueWidth / 2;
  static constexpr int kRotary = kRotaryWidth / 2;

  __device__ int first_value() const { return group_ * kValues; }
  __device__ int first_rotary() const { return kValueWidth + group_ * kRotary; }

  int group_;
  float values_[kValues / 2] = {};
  float rotary_[kRotary / 2] = {};
};

}  // namespace opferry::kernels::detail::attention
