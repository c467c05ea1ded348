// The device's half of accumulate.h.
#pragma once

#include <cstdint>
#include <cstdio>

#include "opferry/kernels/detail/accumulate.h"
#include "opferry/kernels/detail/accumulate/digits.cuh"
#include "opferry/kernels/detail/chain.cuh"

namespace opferry::kernels::detail {

/// Rows of the output. A negative one stands for an index that is out of range.
using RowBatch = Pack<int64_t, kKeysInBatch>;
constexpr int64_t kOutOfRange = -1;

/// Keys are 32 bits wide, so a larger output takes one round for each such range of rows.
constexpr int64_t kRowsInRound = int64_t{1} << 31;

/// Where the key of each entry goes, and the counts for the sort's first pass.
struct Destinations {
  Stripes stripes;
  Digit digit;
  uint32_t* keys;
  int64_t first_row;
  unsigned long long* first_bad;
  int64_t reported_step;
  bool asserts;

  /// The body of an operator's kernel, which is chained and has `grid()`. `rows_of` maps an
  /// EntryBatch to a RowBatch.
  template <typename RowsOf>
  __device__ void find(const RowsOf& rows_of) const {
    uint32_t bad_entry = ~0U;
    count_stripe(stripes, digit, [&](const EntryBatch& entries) {
      const RowBatch rows = rows_of(entries);
      EntryBatch found;
#pragma unroll
      for (int i = 0; i < kKeysInBatch; ++i) {
        if (rows[i] < 0) bad_entry = min(bad_entry, entries[i]);
        const bool in_round = rows[i] >= first_row && rows[i] < first_row + kRowsInRound;
        found[i] = in_round ? static_cast<uint32_t>(rows[i] - first_row) : kNoRow;
        keys[entries[i]] = found[i];
      }
      return found;
    });
    if (bad_entry != ~0U) report(bad_entry * reported_step);
  }

  Grid grid() const { return {stripes.count, kStripeThreads}; }

 private:
  __device__ void report(int64_t position) const {
    const bool is_earliest = atomicMin(first_bad, position) == ~0ULL;
    if (!asserts || !is_earliest) return;
    printf("opferry: the index at position %lld is out of range\n",
           static_cast<long long>(position));
    __trap();
  }
};

}  // namespace opferry::kernels::detail
