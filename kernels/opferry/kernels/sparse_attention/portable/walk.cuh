// What the forward kernel and the dq kernel for sm_80 share. Beside its half of the result, each of
// two warpgroups computes a part of what a tile's weights are made from. The leader does so a tile
// early, and the follower makes the weights and hands them back.
// So one has work for the tensor cores whenever the other has none:
//
//   leader     | score tile t + 1             pass it on   apply tile t     |
//   follower   | weigh tile t     apply tile t             score tile t + 1 |
#pragma once

#include "opferry/kernels/detail/mma_sm80.cuh"
#include "opferry/kernels/sparse_attention/softmax.cuh"

namespace opferry::kernels::detail::attention::portable {

using Mma = MmaSm80;

constexpr int kThreads = 2 * kGroupThreads;
constexpr int kLeader = 0;
constexpr int kFollower = 1;

/// A barrier for both warpgroups, which reach it from different code.
__device__ inline void meet() { asm volatile("bar.sync 1, %0;" ::"n"(kThreads) : "memory"); }

/// Which of a tile's slots are valid. It is made early, and read when the scores are there.
class TileMask {
 public:
  __device__ TileMask(const Slots& slots, int tile)
      : id_(slots.id(tile * kTileSlots + lane_index())) {}

  __device__ void fill_invalid(const Slots& slots, Scores& scores, float value) const {
    attention::fill_invalid(__ballot_sync(kWholeWarp, slots.is_key(id_)), scores, value);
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
template <int kKeyWidth, int kOtherBytes>
struct KeyBuffers {
  static constexpr int kWidth = kKeyWidth;
  static constexpr int kStages =
      std::min(4, (Mma::kSharedBytes - kOtherBytes) / KeyTile::bytes(kWidth));

  char tiles[kStages][KeyTile::bytes(kWidth)];
};

/// A warpgroup's view of the keys. One of the two fetches them for both.
template <typename T, typename Buffers, bool kFetches>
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
    meet();
  }

  KeyRing<T, kTileSlots, Buffers::kWidth, kStages> ring_;
};

/// Multiplies kColumns of the block's heads, from kFirst on, with those of the keys. The first
/// kHeld stay in registers, and the rest in shared memory.
template <typename T, int kFirst, int kColumns, int kHeld = kColumns>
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
#pragma unroll
    for (int column = 0; column < kHeld; column += kStep)
      Mma::multiply<T, false, false>(scores, held_[column / kStep], keys.from(0, kFirst + column),
                                     true);
#pragma unroll
    for (int column = kHeld; column < kColumns; column += kStep)
      Mma::multiply<T, false, false>(scores, rest_.from(0, column - kHeld),
                                     keys.from(0, kFirst + column), true);
  }

 private:
  uint4 held_[kHeld / kStep];
  Tile<kBlockHeads> rest_;
};

}  // namespace opferry::kernels::detail::attention::portable
