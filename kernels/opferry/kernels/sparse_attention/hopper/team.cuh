// What Hopper's forward and backward kernels share: a team of three warpgroups, which takes several
// assignments in a row.
//
// The scorer multiplies the heads with a tile's keys, and turns the products into weights. Two
// appliers each own half of the columns of the weighted sum, and also fetch the keys. The scorer
// holds a tile's weights back until it has scored the next, so the tensor cores always have work:
//
//   scorer     | score tile t + 1     weigh tile t + 1 | score tile t + 2 ...
//   appliers   |                      apply tile t     | fetch
#pragma once

#include "opferry/kernels/detail/mma_sm90.cuh"
#include "opferry/kernels/sparse_attention/softmax.cuh"

namespace opferry::kernels::detail::attention::hopper {

using Mma = MmaSm90;

constexpr int kScorer = 2;
constexpr int kApplierThreads = 2 * kGroupThreads;
constexpr int kTeamThreads = 3 * kGroupThreads;
/// For a thread of each warpgroup, together.
constexpr int kTeamRegisters = 3 * 168;
/// The tiles that a block's heads fill.
constexpr int kHeadTiles = kBlockHeads / kTileSlots;
/// For a block. More would hide more starts, but make it worse to find a multiprocessor busy.
constexpr int kMostAssignments = 16;

/// The number, among all, of a block's assignment.
__device__ inline int in_grid(int i) { return block_index() + i * static_cast<int>(gridDim.x); }

/// Sets a warpgroup's share of the registers. At the launch they are equal.
template <int kCount>
__device__ void take_registers() {
  if constexpr (kCount > kTeamRegisters / 3)
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(kCount));
  if constexpr (kCount < kTeamRegisters / 3)
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(kCount));
}

/// One of the block's 16 barriers, at which one role waits for the other. It must be awaited before
/// it is given again.
struct Signal {
  int barrier;

  __device__ void give(bool condition = true) const {
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %2, 0; @p bar.arrive %0, %1; }" ::"r"(barrier),
                 "n"(kTeamThreads), "r"(int{condition})
                 : "memory");
  }
  __device__ void await() const {
    asm volatile("bar.sync %0, %1;" ::"r"(barrier), "n"(kTeamThreads) : "memory");
  }
};

__device__ inline void meet_appliers() {
  asm volatile("bar.sync 1, %0;" ::"n"(kApplierThreads) : "memory");
}
__device__ inline void meet_scorers() {
  asm volatile("bar.sync 2, %0;" ::"n"(kGroupThreads) : "memory");
}
__device__ inline void meet_team() { Signal{3}.await(); }
__device__ inline Signal q_is_whole() { return {4}; }
/// The appliers are done with the weights in one of two buffers.
__device__ inline Signal applied(int buffer) { return {5 + buffer}; }
/// The scorer has left a tile's weights in one of up to nine buffers.
__device__ inline Signal scored(int buffer) { return {7 + buffer}; }

/// A place in a ring of kStages buffers.
template <int kStages>
struct Turn {
  int stage = 0;
  int lap = 0;

  __device__ Turn next() const {
    return stage + 1 < kStages ? Turn{stage + 1, lap} : Turn{0, lap ^ 1};
  }
  __device__ Turn after_heads() const { return next().next(); }
  __device__ int previous_stage() const { return stage > 0 ? stage - 1 : kStages - 1; }
};

/// Tiles of 32 rows on their way from the appliers to the scorer.
template <typename T, int kWidth, int kStages>
class Ring {
 public:
  struct Tiles {
    char bytes[kStages][KeyTile::bytes(kWidth)];
  };
  using Barriers = uint64_t[kStages];

  __device__ Ring(Tiles& tiles, Barriers& barriers)
      : first_(KeyTile::in(&tiles)), barriers_(__cvta_generic_to_shared(barriers)) {}

  /// Before the block first meets.
  __device__ void open() const {
    if (thread_index() < kStages)
      asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(barrier(thread_index())),
                   "n"(kApplierThreads)
                   : "memory");
  }

  __device__ KeyTile operator[](int stage) const {
    return {first_.first_row + stage * (KeyTile::bytes(kWidth) / 16), 0};
  }

  /// Which of a tile's rows this applier's thread copies.
  __device__ static int own_row() { return thread_index() / 8; }

  /// Starts to copy that row of a matrix, or zeros.
  template <int kColumns>
  __device__ void fill(int stage, const T* matrix, int row, bool present, uint64_t policy) const {
    const int column = thread_index() % 8 * kChunk;
    const T* source = matrix + column + size_t{present ? static_cast<unsigned>(row) : 0} * kColumns;
    const uint32_t address = (*this)[stage].address(own_row(), column);
#pragma unroll
    for (int panel = 0; panel < kColumns / kPanel; ++panel)
      asm volatile(
          "cp.async.cg.shared.global.L2::cache_hint.L2::256B [%0], [%1], 16, %2, %3;" ::"r"(
              address + panel * KeyTile::bytes(kPanel)),
          "l"(source + panel * kPanel), "r"(present ? 16 : 0), "l"(policy)
          : "memory");
    announce(stage);
  }

  /// The stage counts as filled once this thread's copies so far are done.
  __device__ void announce(int stage) const {
    asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::"r"(barrier(stage))
                 : "memory");
  }

  __device__ void await(Turn<kStages> turn) const {
    asm volatile(
        "{ .reg .pred done;\n"
        "again: mbarrier.try_wait.parity.shared.b64 done, [%0], %1;\n"
        "@!done bra again; }" ::"r"(barrier(turn.stage)),
        "r"(turn.lap)
        : "memory");
  }

  /// Waits for the two tiles of heads from `turn` on, and returns this warp's 16 rows.
  __device__ KeyTile await_heads(Turn<kStages> turn) const {
    await(turn);
    await(turn.next());
    const int stage = warp_in_group() < 2 ? turn.stage : turn.next().stage;
    return (*this)[stage].from(warp_in_group() % 2 * kStep, 0);
  }

 private:
  __device__ uint32_t barrier(int stage) const { return barriers_ + stage * sizeof(uint64_t); }

  KeyTile first_;
  uint32_t barriers_;
};

/// For L2: the keys are read many times, and the heads once.
__device__ inline uint64_t keeping_policy() {
  uint64_t policy = 0;
  asm volatile("createpolicy.fractional.L2::evict_last.b64 %0, 1.0;" : "=l"(policy));
  return policy;
}
__device__ inline uint64_t streaming_policy() {
  uint64_t policy = 0;
  asm volatile("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;" : "=l"(policy));
  return policy;
}

/// The appliers ask L2 for an array of numbers, 32 bytes each.
template <typename Number>
__device__ void prefetch_numbers(const Number* array, int count) {
  constexpr int kInSector = 32 / sizeof(Number);
#pragma unroll 1
  for (int first = 0; first < count; first += kApplierThreads * kInSector)
    asm volatile("prefetch.global.L2 [%0];" ::"l"(
        array + min(first + thread_index() * kInSector, count - 1)));
}

/// A number for each slot, which a warp takes a tile at a time and reads a tile early.
class SlotNumbers {
 public:
  __device__ explicit SlotNumbers(const Slots& slots)
      : rest_{kept(slots.ids + lane_index()), slots.length - lane_index()}, next_(rest_.id(0)) {}

  /// This lane's in the next tile, or -1 past the last slot.
  __device__ int take() {
    const int number = next_;
    rest_.ids += kTileSlots;
    rest_.length -= kTileSlots;
    next_ = rest_.early_id(0);
    return number;
  }

 private:
  Slots rest_;
  int next_;
};

/// The warp's 16 x 16 left operand in a tile's corner.
template <int kRows>
__device__ uint4 load_operand(Tile<kRows> tile) {
  uint4 operand;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(operand.x), "=r"(operand.y), "=r"(operand.z), "=r"(operand.w)
               : "r"(tile.address(lane_index() % 16, lane_index() / 16 * 8))
               : "memory");
  return operand;
}

/// Leaves weights in a tile of slots x heads.
__device__ inline void store_weights(KeyTile tile, const TileWeights& weights) {
#pragma unroll
  for (int step = 0; step < kTileSteps; ++step) {
    const uint4 operand = weights[step];
    const uint32_t address = tile.from(step * kStep, 0)
                                 .address(lane_index() / 16 * 8 + lane_index() % 8,
                                          warp_in_group() * 16 + lane_index() / 8 % 2 * 8);
    asm volatile(
        "stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0], {%1,%2,%3,%4};" ::"r"(address),
        "r"(operand.x), "r"(operand.y), "r"(operand.z), "r"(operand.w)
        : "memory");
  }
}

}  // namespace opferry::kernels::detail::attention::hopper
