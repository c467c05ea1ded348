// A set of positions that can say how many of its members come before any position. It takes two
// bits for each position, so random questions are answered from the cache.
#pragma once

#include <cstdint>

#include "opferry/kernels/detail/device.cuh"
#include "opferry/kernels/detail/host.h"
#include "opferry/kernels/detail/scan.h"

namespace opferry::kernels::detail {

struct Marks {
  int64_t words;
  uint32_t* bits;    ///< [words]
  uint32_t* totals;  ///< [words]: how many are marked up to the end of each

  /// `size` is not 0. A kernel calls set() for every position, and then the host calls count().
  Marks(Scratch& scratch, int64_t size)
      : words(ceil_div(size, kWarpSize)),
        bits(scratch.take<uint32_t>(words)),
        totals(scratch.take<uint32_t>(words)) {}

  /// Whole warps call this together, each on 32 consecutive positions. Those beyond the size too.
  __device__ void set(int64_t position, bool marked) const {
    const uint32_t word = __ballot_sync(kWholeWarp, marked);
    if (position % kWarpSize != 0 || position / kWarpSize >= words) return;
    bits[position / kWarpSize] = word;
    totals[position / kWarpSize] = __popc(word);
  }

  void count(const Context& context) const { running_totals(context, totals, totals, words); }

  __device__ bool has(uint32_t position) const { return (from(position) & 1U) != 0; }
  __device__ uint32_t before(uint32_t position) const {
    return totals[position / kWarpSize] - __popc(from(position));
  }
  __host__ __device__ const uint32_t* total() const { return totals + words - 1; }

  /// The first member after the member `position`, or `otherwise`.
  __device__ uint32_t next(uint32_t position, uint32_t otherwise) const {
    if (const uint32_t later = from(position) >> 1U)
      return position + __ffs(static_cast<int>(later));
    const uint32_t so_far = totals[position / kWarpSize];
    if (so_far == *total()) return otherwise;
    const auto word = first_above(totals, position / kWarpSize + 1, words, so_far);
    return word * kWarpSize + __ffs(static_cast<int>(bits[word])) - 1;
  }

 private:
  __device__ uint32_t from(uint32_t position) const {
    return bits[position / kWarpSize] >> position % kWarpSize;
  }
};

}  // namespace opferry::kernels::detail
