// What the forward kernel and the dq kernel share: a block takes 64 heads of one query, and walks
// its slots a tile at a time.
//
// The result, 64 x 512 or 576 in float32, fills over half of the registers, so each of two
// warpgroups owns half of its columns. Each also computes a part of what a tile's weights are made
// from. The leader does so a tile early, and the follower makes the weights and hands them back.
// So one has work for the tensor cores whenever the other has none:
//
//   leader     | score tile t + 1             pass it on   apply tile t     |
//   follower   | weigh tile t     apply tile t             score tile t + 1 |
#pragma once

#include <cmath>

#include "opferry/kernels/detail/fragments.cuh"
#include "opferry/kernels/detail/slots.cuh"
#include "opferry/kernels/sparse_attention/passes.h"

namespace opferry::kernels::detail::attention {

constexpr int kThreads = 2 * kGroupThreads;
constexpr int kLeader = 0;
constexpr int kFollower = 1;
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

/// A barrier for both warpgroups, which reach it from different code.
__device__ inline void meet() { asm volatile("bar.sync 1, %0;" ::"n"(kThreads) : "memory"); }

/// A block's part of the work. Late queries go first, since under a causal mask they take longest.
struct Assignment {
  int query;
  int first_head;
  int heads;
  int64_t first_row;  ///< Of [queries * heads].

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

__device__ inline float sink_of(const SparseAttention& inputs, const Assignment& work, int head) {
  return inputs.sink != nullptr && head < work.heads ? inputs.sink[work.first_head + head]
                                                     : -INFINITY;
}

__device__ inline int tiles_of(const Slots& slots) {
  return (slots.length + kTileSlots - 1) / kTileSlots;
}

/// Which of a tile's slots are valid. It is made early, and read when the scores are there.
class TileMask {
 public:
  __device__ TileMask(const Slots& slots, int tile)
      : id_(slots.id(tile * kTileSlots + lane_index())) {}

  __device__ void fill_invalid(const Slots& slots, Scores& scores, float value) const {
    const unsigned valid = __ballot_sync(kWholeWarp, slots.is_key(id_));
    if (valid == kWholeWarp) return;
#pragma unroll
    for (int i = 0; i < kTileSlots / 2; ++i)
      if ((valid >> quad_column() & 1U << column_of(i)) == 0) scores[i] = value;
  }

 private:
  int id_;
};

/// What each thread leaves for its counterpart in the other warpgroup. Each pair of warps has a
/// barrier, with a phase for each tile.
class Exchange {
 public:
  /// The leader's, before the warpgroups first meet.
  __device__ void open() {
    if (lane_index() == 0)
      OPFERRY_SM80_ASM("mbarrier.init.shared.b64 [%0], 32;" ::"r"(barrier()) : "memory");
  }

  /// The leader's, once it has waited for the last tile's weights.
  __device__ void pass_on(const Scores& scores) {
#pragma unroll
    for (size_t i = 0; i < 4; ++i)
      scores_[i][thread_in_group()] = {scores[4 * i], scores[4 * i + 1], scores[4 * i + 2],
                                       scores[4 * i + 3]};
  }

  template <typename Combine>
  __device__ void merge_into(Scores& scores, Combine combine) const {
#pragma unroll
    for (size_t i = 0; i < 4; ++i) {
      const float4 other = scores_[i][thread_in_group()];
      scores[4 * i] = combine(scores[4 * i], other.x);
      scores[4 * i + 1] = combine(scores[4 * i + 1], other.y);
      scores[4 * i + 2] = combine(scores[4 * i + 2], other.z);
      scores[4 * i + 3] = combine(scores[4 * i + 3], other.w);
    }
  }

  /// The follower does not wait.
  __device__ void hand_back(const TileWeights& weights) {
#pragma unroll
    for (int step = 0; step < kTileSteps; ++step) weights_[step][thread_in_group()] = weights[step];
    OPFERRY_SM80_ASM(
        "{ .reg .b64 state; mbarrier.arrive.shared.b64 state, [%0]; }" ::"r"(barrier()) : "memory");
  }

  __device__ void wait_for_weights(int tile) const {
    OPFERRY_SM80_ASM(
        "{ .reg .pred done;\n"
        "again: mbarrier.test_wait.parity.shared.b64 done, [%0], %1;\n"
        "@!done bra again; }" ::"r"(barrier()),
        "r"(tile % 2) : "memory");
  }

  __device__ void take(TileWeights& weights) const {
#pragma unroll
    for (int step = 0; step < kTileSteps; ++step) weights[step] = weights_[step][thread_in_group()];
  }

 private:
  __device__ uint32_t barrier() const {
    return __cvta_generic_to_shared(barriers_ + warp_in_group());
  }

  float4 scores_[4][kGroupThreads];
  uint4 weights_[kTileSteps][kGroupThreads];
  uint64_t barriers_[4];
};

/// Buffers for as many tiles as fit beside kOtherBytes.
template <typename Mma, int kKeyWidth, int kOtherBytes>
struct KeyBuffers {
  static constexpr int kWidth = kKeyWidth;
  static constexpr int kStages =
      std::min(4, (Mma::kSharedBytes - kOtherBytes) / KeyTile::bytes(kWidth));

  char tiles[kStages][KeyTile::bytes(kWidth)];
};

/// A warpgroup's view of the keys. One of the two fetches them for both.
template <typename Mma, typename T, typename Buffers, bool kFetches>
class Keys {
 public:
  __device__ Keys(const Buffers& buffers, const void* kv, Slots slots)
      : ring_(&buffers, static_cast<const T*>(kv), slots) {
    fetch(0);
  }

  __device__ KeyTile operator[](int tile) const { return ring_[tile]; }

  /// Waits for tile 0, and for whatever else the block has started to copy.
  __device__ void start() {
    commit_copies();
    publish<0>();
#pragma unroll
    for (int tile = 1; tile < kStages - 1; ++tile) fetch(tile);
  }

  /// Waits until the block is done with the tile before `tile`, and has the one after it.
  __device__ void advance_to(int tile) {
    if constexpr (kStages == 2) {  // No room to fetch ahead.
      meet();
      fetch(tile + 1);
    }
    kFetches ? publish<std::max(kStages - 3, 0)>() : meet();
  }

  /// Reuses the buffer that advance_to(tile) has freed.
  __device__ void refill(int tile) {
    if constexpr (kStages > 2) fetch(tile + kStages - 1);
  }

 private:
  static constexpr int kStages = Buffers::kStages;

  __device__ void fetch(int tile) {
    if constexpr (kFetches) ring_.fetch(tile);
  }

  template <int kPending>
  __device__ static void publish() {
    wait_for_copies<kPending>();
    Mma::publish_tiles();
    meet();
  }

  KeyRing<T, kTileSlots, Buffers::kWidth, kStages> ring_;
};

/// Multiplies kColumns of the block's heads, from kFirst on, with those of the keys. The first
/// kHeld stay in registers, and the rest in shared memory.
template <typename Mma, typename T, int kFirst, int kColumns, int kHeld = kColumns>
class Scorer {
 public:
  /// Only starts the reads.
  __device__ Scorer(const T* rows, int pitch, int heads, const void* rest = nullptr)
      : rest_(Tile<kBlockHeads>::in(rest)) {
    read_chunks(held_, rows + kFirst, pitch, heads);
    fill_tile<kGroupThreads>(rest_, rows + kFirst + kHeld, pitch, heads,
                             (kColumns - kHeld) / kPanel);
  }

  __device__ void finish_reading() { make_operands(held_); }

  __device__ void score(Scores& scores, KeyTile keys) const {
#pragma unroll
    for (float& x : scores) x = 0;
    Mma::begin(scores);
#pragma unroll
    for (int column = 0; column < kHeld; column += kStep)
      Mma::template multiply<T, false, false>(scores, held_[column / kStep],
                                              keys.from(0, kFirst + column), true);
#pragma unroll
    for (int column = kHeld; column < kColumns; column += kStep)
      Mma::template multiply<T, false, false>(scores, rest_.from(0, column - kHeld),
                                              keys.from(0, kFirst + column), true);
    Mma::commit();
    Mma::template wait<0>(scores);
  }

 private:
  uint4 held_[kHeld / kStep];
  Tile<kBlockHeads> rest_;
};

/// A warpgroup's half of the weighted sum of the keys' first kWidth columns.
template <typename Mma, typename T, int kWidth, int kGroup>
class ResultHalf {
 public:
  /// Calls `meanwhile` while the tensor cores work.
  template <typename Meanwhile>
  __device__ void apply(TileWeights& weights, KeyTile keys, Meanwhile meanwhile) {
    kHasRotary ? Mma::begin(values_, rotary_, weights) : Mma::begin(values_, weights);
#pragma unroll
    for (int step = 0; step < kTileSteps; ++step) {
      Mma::template multiply<T, false, true>(values_, weights[step],
                                             keys.from(step * kStep, kFirstValue), true);
      if constexpr (kHasRotary)
        Mma::template multiply<T, false, true>(rotary_, weights[step],
                                               keys.from(step * kStep, kFirstRotary), true);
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
    store_sum(rows + kFirstValue, kWidth, work.heads, values_, {factors.x, factors.y});
    if constexpr (kHasRotary)
      store_sum(rows + kFirstRotary, kWidth, work.heads, rotary_, {factors.x, factors.y});
  }

 private:
  static constexpr bool kHasRotary = kWidth > kValueWidth;
  static constexpr int kValues = kValueWidth / 2;
  static constexpr int kRotary = kRotaryWidth / 2;
  static constexpr int kFirstValue = kGroup * kValues;
  static constexpr int kFirstRotary = kValueWidth + kGroup * kRotary;

  float values_[kValues / 2] = {};
  float rotary_[kRotary / 2] = {};
};

}  // namespace opferry::kernels::detail::attention
