// Dealing the items of a strided kernel out to its threads, several to each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "opferry/bare/walk.cuh"

namespace opferry::bare {

/// The same loops, with up to kSize items for each thread. Neighbouring threads still take
/// neighbouring items of the array that is written.
///
/// With one narrow item each, finding it would take longer than moving it, and too few loads would
/// be under way to use the memory's bandwidth.
template <int kSize>
class Batches {
 public:
  /// There is at least one loop, and one item.
  explicit Batches(std::vector<detail::Loop> loops) {
    const size_t across = loop_across_rows(loops);
    const size_t along = across != 0 ? across : loop_to_spread_over(loops);
    if (across != 0) {
      take_adjacent(loops[along]);
    } else {
      take_spread(loops[along]);
    }
    firsts_ = Walk(loops, along);
  }

  OPFERRY_HOST_DEVICE int64_t count() const { return firsts_.count(); }

  /// Calls `write(to, read(to, from))` with the offsets of each item, all the reads first.
  template <typename Read, typename Write>
  OPFERRY_HOST_DEVICE void visit(int64_t batch, const Read& read, const Write& write) const {
    const Walk::Offsets first = firsts_[batch];
    const int size = first.index < sizes_.first_partial ? sizes_.full : sizes_.partial;
    decltype(read(0, 0)) values[kSize];
    for (int k = 0; k < kSize; ++k) {
      // Past the end the first item is read again: behind branches, loads would wait in turn.
      const int item = k < size ? k : 0;
      values[k] = read(first.to + item * to_gap_, first.from + item * from_gap_);
    }
    for (int k = 0; k < kSize; ++k) {
      if (k < size) write(first.to + k * to_gap_, values[k]);
    }
  }

 private:
  /// In a transposition, the loop that follows the source's memory, so that a thread uses more of
  /// each sector that it fetches. Otherwise 0.
  static size_t loop_across_rows(const std::vector<detail::Loop>& loops) {
    size_t best = 0;
    for (size_t d = 1; d < loops.size(); ++d) {
      const detail::Loop& loop = loops[d];
      if (loop.count >= kSize && loop.from_step != 0 && loop.from_step < loops[best].from_step)
        best = d;
    }
    return best;
  }

  /// The row, unless its pieces would be too short for a warp's accesses to merge.
  static size_t loop_to_spread_over(const std::vector<detail::Loop>& loops) {
    constexpr int64_t kLongPiece = 128;
    size_t along = loops.front().count >= kSize * kLongPiece ? 0 : loops.size() - 1;
    while (along > 0 && loops[along].count < kSize) --along;
    return along;
  }

  // Each of these leaves `loop` as one over the batches' first items.

  void take_adjacent(detail::Loop& loop) {
    sizes_ = {kSize, static_cast<int>(loop.count % kSize), loop.count / kSize};
    to_gap_ = loop.to_step;
    from_gap_ = loop.from_step;
    loop = {(loop.count + kSize - 1) / kSize, kSize * loop.to_step, kSize * loop.from_step};
  }

  void take_spread(detail::Loop& loop) {
    const int64_t gap = (loop.count + kSize - 1) / kSize;
    const auto size = static_cast<int>((loop.count + gap - 1) / gap);
    sizes_ = {size, size - 1, loop.count - (size - 1) * gap};
    to_gap_ = gap * loop.to_step;
    from_gap_ = gap * loop.from_step;
    loop.count = gap;
  }

  struct Sizes {
    int full;
    int partial;
    int64_t first_partial;  ///< The index, in the batches' loop, from which they are not full.
  };

  Walk firsts_{ArrayRef<detail::Loop>()};
  Sizes sizes_{};
  int64_t to_gap_ = 0;  ///< Between the items of a batch.
  int64_t from_gap_ = 0;
};

/// Enough of them to keep the memory busy.
template <typename Item>
using BatchesOf = Batches<sizeof(Item) < 4    ? 8
                          : sizeof(Item) < 16 ? 4
                                              : 1>;

}  // namespace opferry::bare
