// The keys that one query selects, and their way into shared memory.
#pragma once

#include "opferry/kernels/detail/fragments.cuh"
#include "opferry/kernels/detail/row_chunk.cuh"
#include "opferry/kernels/detail/slot_sums.h"

namespace opferry::kernels::detail {

/// A slot is valid if it comes before `length` and its id is in [0, keys).
struct Slots {
  const int32_t* ids;
  int length;
  int keys;

  __device__ int id(int slot) const { return slot < length ? __ldg(ids + slot) : -1; }
  __device__ bool is_key(int id) const {
    return static_cast<unsigned>(id) < static_cast<unsigned>(keys);
  }

  /// Without the padding at the end. Whole warps call it.
  __device__ Slots trimmed() const {
    constexpr int kReadsInFlight = 16;
    int used = 0;
    for (int end = length; end > 0 && used == 0; end -= 32 * kReadsInFlight) {
#pragma unroll
      for (int i = 1; i <= kReadsInFlight; ++i) {
        const int slot = end - 32 * i + lane_index();
        if (is_key(slot >= 0 ? __ldg(ids + slot) : -1)) used = max(used, slot + 1);
      }
      OPFERRY_SM80_ASM("redux.sync.max.s32 %0, %0, 0xffffffff;" : "+r"(used));
    }
    return {ids, uniform(used), keys};
  }

  /// The block tells SlotSums where `count` rows belong. Id 0 is key `first_key`.
  __device__ void enter_in(const SlotRows& rows, int first_position, int count,
                           int first_key) const {
    constexpr int kReadsInFlight = 8;
    const int threads = static_cast<int>(blockDim.x);
#pragma unroll 1
    for (int first = thread_index(); first < count; first += kReadsInFlight * threads) {
      int batch[kReadsInFlight];
#pragma unroll
      for (int i = 0; i < kReadsInFlight; ++i) batch[i] = id(first + i * threads);
#pragma unroll
      for (int i = 0; i < kReadsInFlight; ++i) {
        const int slot = first + i * threads;
        if (slot >= count) break;
        rows.keys[first_position + slot] = is_key(batch[i]) ? first_key + batch[i] : rows.no_key;
        rows.positions[first_position + slot] = first_position + slot;
      }
    }
  }
};

/// Writes a panel of the first `count` of 64 rows for SlotSums, each times its factor.
template <typename T>
__device__ void write_slot_rows(uint4* panel, int row_chunks, int count,
                                const float (&sum)[kPanel / 2], const float (&factors)[2]) {
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    uint4 first = row_chunk_of<T>(sum, half, 0, factors[half]);
    uint4 second = row_chunk_of<T>(sum, half, 1, factors[half]);
    // Neighbouring quads trade, so that each store covers whole lines of the cache.
    trade(first.x, second.x, 4);
    trade(first.y, second.y, 4);
    trade(first.z, second.z, 4);
    trade(first.w, second.w, 4);
    const int row = fragment_row(half) & ~1;
    uint4* chunk = panel + ptrdiff_t{row} * row_chunks + thread_index() % 8;
    if (row < count) chunk[0] = first;
    if (row + 1 < count) chunk[row_chunks] = second;
  }
}

/// A warpgroup gathers the rows that slots name, kRows to a tile, into kStages buffers in turn.
/// An invalid slot gets zeros, and reads no row.
template <typename T, int kRows, int kWidth, int kStages>
class KeyRing {
 public:
  static constexpr int kBytes = kStages * Tile<kRows>::bytes(kWidth);

  __device__ KeyRing(const void* buffers, const T* rows, Slots slots)
      : buffers_(Tile<kRows>::in(buffers)), rows_(rows), slots_(slots) {
    read_ids(0);
  }

  __device__ int tiles() const { return (slots_.length + kRows - 1) / kRows; }

  __device__ Tile<kRows> operator[](unsigned tile) const {
    return {buffers_.first_row + tile % kStages * (Tile<kRows>::bytes(kWidth) / 16), 0};
  }

  /// Commits one batch of copies, which is empty past the last tile. Tiles are fetched in order.
  __device__ void fetch(int tile) {
    if (tile < tiles()) {
      const int column = thread_index() % 8 * kChunk;
#pragma unroll
      for (int pass = 0; pass < kPasses; ++pass) {
        const bool present = slots_.is_key(ids_[pass]);
        const T* source = rows_ + static_cast<size_t>(present ? ids_[pass] : 0) * kWidth + column;
#pragma unroll
        for (int first = 0; first < kWidth; first += kPanel)
          copy_async(
              (*this)[tile].from(pass * kPassRows, first).address(thread_in_group() / 8, column),
              source + first, present);
      }
      read_ids(tile + 1);
    }
    commit_copies();
  }

 private:
  static constexpr int kPassRows = kGroupThreads / 8;
  static constexpr int kPasses = kRows / kPassRows;

  /// A tile early, so that no copy waits for its id.
  __device__ void read_ids(int tile) {
#pragma unroll
    for (int pass = 0; pass < kPasses; ++pass)
      ids_[pass] = slots_.id(tile * kRows + pass * kPassRows + thread_in_group() / 8);
  }

  Tile<kRows> buffers_;
  const T* rows_;
  Slots slots_;
  int ids_[kPasses];
};

}  // namespace opferry::kernels::detail
