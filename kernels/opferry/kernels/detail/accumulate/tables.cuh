// Adding up single numbers that are sorted by the first digit of their destination only.
//
// The rows that share that digit, a bucket, fit into shared memory. The list is cut into parts, at
// the buckets' ends and at every multiple of a fixed length. Each warp adds its share of a part
// into a table of its own, in the order of the list. The warps' tables, and then the parts', are
// added in order too.
#pragma once

#include <algorithm>
#include <type_traits>

#include "opferry/kernels/detail/accumulate/sorting.cuh"
#include "opferry/kernels/detail/packed.cuh"

namespace opferry::kernels::detail {

constexpr int kMostTableBits = 12;
constexpr int kTableBatch = 8;
constexpr int kTableWarps = 3;  // Their tables fill the 48 KiB that a block has without asking.
constexpr int kTableThreads = kTableWarps * kWarpSize;
constexpr int kPartBits = 14;  // A part has at most 2 to this many entries.

struct Buckets {
  const Entry* entries;
  uint32_t count;
  const uint32_t* starts;  ///< [kDigits]
  int table_bits;
  const unsigned long long* first_bad;

  __device__ uint32_t end(uint32_t bucket) const {
    return bucket + 1 < kDigits ? starts[bucket + 1] : count;
  }
  /// Parts are numbered by the cuts before them, so some are empty.
  __device__ uint32_t part_at(uint32_t bucket, uint32_t position) const {
    return bucket + (position >> kPartBits);
  }
  /// The whole warp calls this.
  __device__ uint32_t bucket_of(uint32_t part) const {
    uint32_t begun = 0;
#pragma unroll
    for (int first = 0; first < kDigits; first += kWarpSize) {
      const uint32_t bucket = first + threadIdx.x % kWarpSize;
      begun += __popc(__ballot_sync(kWholeWarp, part_at(bucket, starts[bucket]) <= part));
    }
    return begun - 1;
  }
};

/// The sum of `value` over the `alike` lanes, added as a tree.
__device__ inline float sum_over_alike(float value, unsigned alike) {
  int next = __ffs(static_cast<int>(alike & ~lanes_below() << 1U)) - 1;
  while (__any_sync(kWholeWarp, next >= 0)) {
    const float beyond = __shfl_sync(kWholeWarp, value, next);
    const int after = __shfl_sync(kWholeWarp, next, next);
    value = next >= 0 ? value + beyond : value;
    next = next >= 0 ? after : next;
  }
  return __shfl_sync(kWholeWarp, value, __ffs(static_cast<int>(alike)) - 1);
}

/// The whole warp calls this, but only the `present` lanes have a term.
__device__ inline void add_to_table(float* cell, uint32_t key, float term, bool present) {
  // Lanes seldom share a cell. They notice by leaving a NaN there that no addition gives.
  constexpr uint32_t kTaken = ~0U;
  __syncwarp();
  const uint32_t old = present ? atomicExch(reinterpret_cast<uint32_t*>(cell), kTaken) : kTaken;
  if (__any_sync(kWholeWarp, present && old == kTaken)) {
    const unsigned with_terms = __ballot_sync(kWholeWarp, present);
    term = sum_over_alike(term, lanes_alike<kMostTableBits>(key) & with_terms);
  }
  __syncwarp();
  if (old != kTaken) *cell = __fadd_rn(__uint_as_float(old), term);
}

__device__ inline void add_to_table(uint32_t* cell, uint32_t, uint32_t term, bool present) {
  if (present) atomicAdd(cell, term);
}

/// `part_sums` is [parts, rows of a bucket].
template <typename Sum>
__global__ void __launch_bounds__(kTableThreads, 4)
    sum_parts(Buckets buckets, Sum alpha, Sum* part_sums) {
  extern __shared__ uint32_t shared_words[];
  constexpr auto kNothing = static_cast<Sum>(-0.0);  // -0 + 0 would lose a sign.
  const uint32_t rows = 1U << buckets.table_bits;
  const unsigned lane = threadIdx.x % kWarpSize;
  Sum* tables = reinterpret_cast<Sum*>(shared_words);
  Sum* table = tables + threadIdx.x / kWarpSize * rows;
#pragma unroll 8
  for (uint32_t row = lane; row < rows; row += kWarpSize) table[row] = kNothing;
  __syncwarp();
  await_previous_kernel();
  if (*buckets.first_bad != ~0ULL) return;

  const uint32_t bucket = buckets.bucket_of(blockIdx.x);
  const uint32_t cut = (blockIdx.x - bucket) << kPartBits;
  const uint32_t begin = max(cut, buckets.starts[bucket]);
  const uint32_t end = min(cut + (1U << kPartBits), buckets.end(bucket));
  if (begin >= end) return;

  using Batch = Pack<Entry, kTableBatch>;
  const auto load_batch = [&](uint32_t first) {
    Batch batch;
#pragma unroll
    for (int i = 0; i < kTableBatch; ++i)
      batch[i] = buckets.entries[min(first + i * kWarpSize + lane, end - 1)];
    return batch;
  };
  const uint32_t stride = kTableThreads * kTableBatch;
  const uint32_t own = (threadIdx.x - lane) * kTableBatch;
  Batch next = load_batch(begin + own);
  for (uint32_t round = begin; round < end; round += stride) {
    const uint32_t first = round + own;
    const Batch batch = next;
    next = load_batch(first + stride);
    // A lane keeps its sum while the key stays, which spares a popular row most of its conflicts.
    const auto key_of = [&](int i) {
      return i < kTableBatch && first + i * kWarpSize + lane < end ? batch[i].key : kNoRow;
    };
    Sum sum = kNothing;
#pragma unroll
    for (int i = 0; i < kTableBatch; ++i) {
      const uint32_t key = key_of(i);
      const bool stays = key == key_of(i + 1);
      sum = multiply_add(alpha, reinterpret_cast<const Sum&>(batch[i].payload), sum);
      add_to_table(table + (key & (rows - 1)), key, sum, !stays);
      sum = stays ? sum : kNothing;
    }
  }
  __syncthreads();
#pragma unroll 4
  for (uint32_t row = threadIdx.x; row < rows; row += kTableThreads) {
    Sum sum = tables[row];
#pragma unroll
    for (int warp = 1; warp < kTableWarps; ++warp) sum += tables[warp * rows + row];
    part_sums[size_t{blockIdx.x} * rows + row] = sum;
  }
}

/// A thread adds the parts of one row to the output.
template <typename T, typename Sum = Widened<T>>
__global__ void add_parts(Buckets buckets, const Sum* part_sums, T* out, uint32_t rows) {
  // One row may have thousands of parts, which would cost a float its accuracy.
  using Total = std::conditional_t<std::is_integral_v<T>, T, double>;
  await_previous_kernel();
  const uint32_t row = thread_in_grid();
  if (row >= rows) return;
  const uint32_t bucket = row >> buckets.table_bits;
  const uint32_t begin = buckets.starts[bucket];
  const uint32_t end = buckets.end(bucket);
  Total total = Sum(out[row]);
  if (begin == end || *buckets.first_bad != ~0ULL) return;
  part_sums += row - (bucket << buckets.table_bits);
  const size_t last = buckets.part_at(bucket, end - 1);
#pragma unroll 8
  for (size_t part = buckets.part_at(bucket, begin); part <= last; ++part)
    total += part_sums[part << buckets.table_bits];
  out[row] = T(static_cast<Sum>(total));
}

template <typename T>
void sum_buckets(const Context& context, Buckets buckets, Widened<T> alpha, T* out, int64_t rows) {
  using Sum = Widened<T>;
  const unsigned parts = kDigits + (buckets.count >> kPartBits);
  Scratch scratch(context);
  Sum* part_sums = scratch.take<Sum>(int64_t{parts} << buckets.table_bits);
  launch_chained(context, sum_parts<Sum>,
                 {parts, kTableThreads, kTableWarps * sizeof(Sum) << buckets.table_bits}, buckets,
                 alpha, part_sums);
  const unsigned blocks = blocks_for(std::max<int64_t>(rows, 1));
  launch_chained(context, add_parts<T>, {blocks, kBlockSize}, buckets, part_sums, out, rows);
}

}  // namespace opferry::kernels::detail
