// A stable radix sort of the entries by their destination, a digit in each pass.
//
// A block takes its stripe a tile at a time. It sorts the tile in shared memory, so that neighbours
// write to neighbouring places. Blocks never wait for one another, and a pass is two launches.
#pragma once

#include <cuda_fp16.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "opferry/kernels/detail/accumulate/digits.cuh"
#include "opferry/kernels/detail/chain.cuh"

namespace opferry::kernels::detail {

struct alignas(8) Entry {
  uint32_t key;      ///< The row of the output, or kNoRow.
  uint32_t payload;  ///< The row of the source, or else its one number, as float or int32.
};

constexpr int kMostPasses = 32 / kDigitBits;
constexpr int kTileItems = 8;
constexpr uint32_t kTileLength = kTileItems * kStripeThreads;

/// A thread's entries of a tile, which lie kWarpSize apart.
using TileShare = Pack<Entry, kTileItems>;

/// What the first pass reads. It is padded to whole tiles, so no later access needs a check. The
/// padding comes last and has the last digit, so it stays at the end without being counted.
struct Unsorted {
  const uint32_t* keys;
  const void* numbers;  ///< Null if the payloads are positions.
  Dtype dtype;
  uint32_t count;

  __device__ TileShare load(uint32_t first) const {
    TileShare share;
    const auto fill = [&](const auto& payload_at) {
#pragma unroll
      for (int i = 0; i < kTileItems; ++i) {
        const uint32_t position = first + i * kWarpSize;
        share[i].key = position < count ? keys[position] : kNoRow;
        share[i].payload = position < count ? payload_at(position) : 0;
      }
    };
    if (numbers == nullptr) {
      fill([](uint32_t i) { return i; });
    } else if (dtype == Dtype::kFloat16 || dtype == Dtype::kBFloat16) {
      fill([&](uint32_t i) { return static_cast<const uint16_t*>(numbers)[i]; });
    } else {
      fill([&](uint32_t i) { return static_cast<const uint32_t*>(numbers)[i]; });
    }
    return share;
  }

  /// Apart from `load`, which would else wait for the memory.
  __device__ void widen(TileShare& share) const {
    if (numbers != nullptr && dtype == Dtype::kBFloat16) {
      for (Entry& entry : share.elements) entry.payload <<= 16U;
    } else if (numbers != nullptr && dtype == Dtype::kFloat16) {
      for (Entry& entry : share.elements)
        entry.payload = __float_as_uint(__half2float(__ushort_as_half(entry.payload)));
    }
  }
};

/// What the later passes read.
struct PartlySorted {
  const Entry* entries;

  __device__ TileShare load(uint32_t first) const {
    TileShare share;
#pragma unroll
    for (int i = 0; i < kTileItems; ++i) share[i] = (entries + first)[ptrdiff_t{i} * kWarpSize];
    return share;
  }
  __device__ void widen(TileShare&) const {}
};

/// The sum of `value` over the threads before this one, among the first kDigits. The whole block
/// calls this, and meets a barrier before it does so again with the same `of_warps`.
__device__ inline uint32_t sum_before(uint32_t value, uint32_t* of_warps) {
  const unsigned warp = threadIdx.x / kWarpSize;
  uint32_t sum = value;
  if (threadIdx.x < kDigits) {
#pragma unroll
    for (int distance = 1; distance < kWarpSize; distance *= 2) {
      const uint32_t below = __shfl_up_sync(kWholeWarp, sum, distance);
      if (threadIdx.x % kWarpSize >= distance) sum += below;
    }
    if (threadIdx.x % kWarpSize == kWarpSize - 1) of_warps[warp] = sum;
  }
  __syncthreads();
#pragma unroll
  for (int other = 0; other < kDigits / kWarpSize; ++other)
    sum += other < warp ? of_warps[other] : 0;
  return sum - value;
}

/// Where this stripe's first entry goes whose digit is threadIdx.x. Called as `sum_before` is.
__device__ inline uint32_t first_place(const Digit& digit, uint32_t* of_warps) {
  const unsigned group = blockIdx.x / kStripesInGroup;
  uint32_t total = 0;
  uint32_t earlier = 0;
  if (threadIdx.x <= digit.mask) {
#pragma unroll
    for (int other = 0; other < kMostGroups; ++other) {
      const uint32_t count = digit.in_groups[other * kDigits + threadIdx.x];
      total += count;
      earlier += other < group ? count : 0;
    }
    const uint32_t* in_group =
        digit.in_stripes + size_t{group} * kStripesInGroup * kDigits + threadIdx.x;
#pragma unroll
    for (int other = 0; other < kStripesInGroup - 1; ++other)
      earlier += other < blockIdx.x % kStripesInGroup ? in_group[ptrdiff_t{other} * kDigits] : 0;
  }
  return sum_before(total, of_warps) + earlier;
}

static __global__ void __launch_bounds__(kStripeThreads)
    count_digits(Stripes stripes, Digit digit, const Entry* list) {
  await_previous_kernel();
  count_stripe(stripes, digit, [&](EntryBatch batch) {
    for (uint32_t& each : batch.elements) each = list[each].key;
    return batch;
  });
}

/// Ranks each entry among the warp's earlier ones with its digit, and counts those into `counts`.
__device__ inline Pack<uint32_t, kTileItems> rank_in_warp(const TileShare& entries,
                                                          const Digit& digit, uint16_t* counts) {
  constexpr int kCountsInLane = kDigits / kWarpSize;
  const unsigned lane = threadIdx.x % kWarpSize;
  __syncwarp();
  Pack<uint16_t, kCountsInLane>{}.store(counts + size_t{lane} * kCountsInLane);
  Pack<uint32_t, kTileItems> ranks;
#pragma unroll
  for (int i = 0; i < kTileItems; ++i) {
    const uint32_t value = digit.of(entries[i].key);
    const unsigned alike = lanes_alike<kDigitBits>(value);
    __syncwarp();
    ranks[i] = counts[value] + __popc(alike & lanes_below());
    __syncwarp();
    if (alike >> lane == 1) counts[value] = ranks[i] + 1;
  }
  return ranks;
}

/// `starts` receives where each value of the digit starts in `sorted`.
template <typename List>
__global__ void __launch_bounds__(kStripeThreads, kStripesPerSm)
    sort_by_digit(Stripes stripes, Digit digit, List list, Entry* sorted, uint32_t* starts) {
  __shared__ Entry tile[kTileLength];
  // Each warp's counts, and then where its entries start in `tile`.
  __shared__ alignas(16) uint16_t counts[kStripeThreads / kWarpSize][kDigits];
  __shared__ uint32_t offsets[kDigits];  // From a place in `tile` to that in `sorted`.
  __shared__ uint32_t of_warps[kDigits / kWarpSize];
  const unsigned warp = threadIdx.x / kWarpSize;
  const uint32_t own = warp * kWarpSize * kTileItems + threadIdx.x % kWarpSize;
  await_previous_kernel();

  TileShare entries = list.load(stripes.begin() + own);
  uint32_t place = first_place(digit, of_warps);
  if (blockIdx.x == 0 && threadIdx.x < kDigits) starts[threadIdx.x] = place;

  for (uint32_t begin = stripes.begin(); begin < stripes.end(); begin += kTileLength) {
    auto slots = rank_in_warp(entries, digit, counts[warp]);
    __syncthreads();

    uint32_t count = 0;
    if (threadIdx.x < kDigits) {
      for (const auto& of_warp : counts) count += of_warp[threadIdx.x];
    }
    uint32_t start = sum_before(count, of_warps);
    if (threadIdx.x < kDigits) {
      offsets[threadIdx.x] = place - start;
      place += count;
#pragma unroll
      for (auto& of_warp : counts) {
        const uint32_t in_warp = of_warp[threadIdx.x];
        of_warp[threadIdx.x] = start;
        start += in_warp;
      }
    }
    __syncthreads();

    list.widen(entries);
#pragma unroll
    for (int i = 0; i < kTileItems; ++i) slots[i] += counts[warp][digit.of(entries[i].key)];
#pragma unroll
    for (int i = 0; i < kTileItems; ++i) tile[slots[i]] = entries[i];
    if (begin + kTileLength < stripes.end()) entries = list.load(begin + kTileLength + own);
    __syncthreads();

#pragma unroll
    for (int i = 0; i < kTileItems; ++i) {
      const uint32_t slot = i * kStripeThreads + threadIdx.x;
      const Entry entry = tile[slot];
      sorted[offsets[digit.of(entry.key)] + slot] = entry;
    }
  }
}

/// The sort's small arrays.
struct SortCounts {
  uint32_t in_groups[kMostPasses][kMostGroups * kDigits];  ///< Zero at first.
  uint32_t in_stripes[kMostStripes * kDigits];
  uint32_t starts[kDigits];  ///< Of each value of the last pass's digit, in the sorted list.
};

/// A sort by the bits [first_bit, end_bit). Whoever writes the keys counts their first digit.
class EntrySort {
 public:
  EntrySort(int64_t entries, int first_bit, int end_bit, SortCounts* counts)
      : first_bit_(first_bit),
        passes_(std::max(static_cast<int>(ceil_div(end_bit - first_bit, kDigitBits)), 1)),
        digit_bits_(static_cast<int>(ceil_div(end_bit - first_bit, passes_))),
        counts_(counts) {
    // A stable sort has one result, so the device may decide how the work is shared.
    const int most = std::min(kStripesPerSm * multiprocessor_count(), kMostStripes);
    stripes_.entries = entries;
    stripes_.length = round_up(ceil_div(entries, most), kTileLength);
    stripes_.count = ceil_div(entries, stripes_.length);
  }

  const Stripes& stripes() const { return stripes_; }

  Digit digit(int pass) const {
    return {first_bit_ + pass * digit_bits_, (1U << digit_bits_) - 1, counts_->in_stripes,
            counts_->in_groups[pass]};
  }

  /// Returns the one of the two arrays, of whole tiles, that has the result. The keys may lie in
  /// `spare`.
  const Entry* run(const Context& context, const Unsorted& list, Entry* sorted,
                   Entry* spare) const {
    const Grid grid = {stripes_.count, kStripeThreads};
    launch_chained(context, sort_by_digit<Unsorted>, grid, stripes_, digit(0), list, sorted,
                   &counts_->starts[0]);
    for (int pass = 1; pass < passes_; ++pass, std::swap(sorted, spare)) {
      launch_chained(context, count_digits, grid, stripes_, digit(pass), sorted);
      launch_chained(context, sort_by_digit<PartlySorted>, grid, stripes_, digit(pass),
                     PartlySorted{sorted}, spare, &counts_->starts[0]);
    }
    return sorted;
  }

 private:
  int first_bit_;
  int passes_;
  int digit_bits_;
  SortCounts* counts_;
  Stripes stripes_ = {};
};

}  // namespace opferry::kernels::detail
