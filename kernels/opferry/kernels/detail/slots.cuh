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
  __device__ int early_id(int slot) const { return slot < length ? read_early(ids + slot) : -1; }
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
      used = warp_max(used);
    }
    return {kept(ids), uniform(used), keys};
  }

  /// A block of kThreads tells SlotSums where `count` rows belong. Id 0 is key `first_key`.
  template <int kThreads>
  __device__ void enter_in(const SlotRows& rows, int first_position, int count,
                           int first_key) const {
    constexpr int kReadsInFlight = 8;
#pragma unroll 1
    for (int first = thread_index(); first < count; first += kReadsInFlight * kThreads) {
      int batch[kReadsInFlight];
#pragma unroll
      for (int i = 0; i < kReadsInFlight; ++i) batch[i] = id(first + i * kThreads);
#pragma unroll
      for (int i = 0; i < kReadsInFlight; ++i) {
        const int slot = first + i * kThreads;
        if (slot >= count) break;
        rows.keys[first_position + slot] = is_key(batch[i]) ? first_key + batch[i] : rows.no_key;
        rows.positions[first_position + slot] = first_position + slot;
      }
    }
  }
};

/// Writes a panel of the first `count` of 64 rows for SlotSums, each times its factor. `rows` is
/// where the first of them starts.
template <typename T>
__device__ void write_slot_rows(uint4* rows, int width, int column, int count,
                                const float (&sum)[kPanel / 2], const float (&factors)[2]) {
  uint4* own = rows + SlotRows::place(fragment_row(0), thread_index() % 4, width / kChunk) +
               ptrdiff_t{column / kChunk} * SlotRows::kBlockRows;
  if (warp_in_group() * SlotRows::kBlockRows >= count) return;
#pragma unroll
  for (int i = 0; i < 4; ++i)
    write_once(own + SlotRows::place(i / 2 * 8, i % 2 * 4, 0),
               row_chunk_of<T>(sum, i / 2, i % 2, factors[i / 2]));
}

/// A warpgroup gathers the rows that slots name, kRows to a tile, into kStages buffers in turn.
/// An invalid slot gets zeros, and reads no row.
template <typename T, int kRows, int kWidth, int kStages>
class KeyRing {
 public:
  static constexpr int kBytes = kStages * Tile<kRows>::bytes(kWidth);

  __device__ KeyRing(const void* buffers, const T* rows, Slots slots)
      : buffers_(Tile<kRows>::in(buffers)), rows_(kept(rows + column())), slots_(slots) {
    read_ids(0);
  }

  __device__ int tiles() const { return (slots_.length + kRows - 1) / kRows; }

  __device__ Tile<kRows> operator[](unsigned tile) const {
    return {buffers_.first_row + tile % kStages * (Tile<kRows>::bytes(kWidth) / 16), 0};
  }

  /// Commits one batch of copies, which is empty past the last tile. Tiles are fetched in order.
  __device__ void fetch(int tile) {
    if (tile < tiles()) {
#pragma unroll
      for (int pass = 0; pass < kPasses; ++pass) {
        const bool present = slots_.is_key(ids_[pass]);
        const T* source = rows_ + size_t{present ? static_cast<unsigned>(ids_[pass]) : 0} * kWidth;
#pragma unroll
        for (int first = 0; first < kWidth; first += kPanel)
          copy_async(
              (*this)[tile].from(pass * kPassRows, first).address(thread_in_group() / 8, column()),
              source + first, present);
      }
      read_ids(tile + 1);
    }
    commit_copies();
  }

 private:
  static constexpr int kPassRows = kGroupThreads / 8;
  static constexpr int kPasses = kRows / kPassRows;

  __device__ static int column() { return thread_index() % 8 * kChunk; }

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
