// Counting the digits of the keys, which a pass of the sort needs beforehand.
//
// The list is cut into stripes, one for each block. Counts are kept for every stripe and for every
// group of stripes, so a block finds what lies before its own in two short sums, without a scan.
#pragma once

#include <cstdint>

#include "opferry/kernels/detail/chain.cuh"
#include "opferry/kernels/detail/device.cuh"

namespace opferry::kernels::detail {

constexpr uint32_t kNoRow = ~0U;
constexpr int kDigitBits = 8;
constexpr int kDigits = 1 << kDigitBits;
constexpr int kStripeThreads = 512;
constexpr int kStripesPerSm = 2;
constexpr int kStripesInGroup = 17;
constexpr int kMostGroups = 17;
constexpr int kMostStripes = kMostGroups * kStripesInGroup;
constexpr int kKeysInBatch = 8;

/// Positions in the list, or the keys there.
using EntryBatch = Pack<uint32_t, kKeysInBatch>;

struct Stripes {
  uint32_t entries;
  uint32_t length;
  uint32_t count;

  __device__ uint32_t begin() const { return blockIdx.x * length; }
  __device__ uint32_t end() const { return min(begin() + length, entries); }
};

/// Some bits of the keys, and how often each value of them occurs.
struct Digit {
  int shift;
  uint32_t mask;
  uint32_t* in_stripes;  ///< [stripes, kDigits]
  uint32_t* in_groups;   ///< [kMostGroups, kDigits], zero at first

  __device__ uint32_t of(uint32_t key) const { return key >> shift & mask; }
};

/// Counts this block's stripe. `keys_of` takes an EntryBatch, which may repeat the last entry.
template <typename KeysOf>
__device__ void count_stripe(const Stripes& stripes, const Digit& digit, const KeysOf& keys_of) {
  __shared__ uint32_t counts[kDigits];
  if (threadIdx.x < kDigits) counts[threadIdx.x] = 0;
  __syncthreads();
  const uint32_t end = stripes.end();
  for (uint32_t first = stripes.begin() + threadIdx.x; first < end;
       first += kKeysInBatch * kStripeThreads) {
    EntryBatch entries;
#pragma unroll
    for (int i = 0; i < kKeysInBatch; ++i) entries[i] = min(first + i * kStripeThreads, end - 1);
    const EntryBatch keys = keys_of(entries);
#pragma unroll
    for (int i = 0; i < kKeysInBatch; ++i) {
      if (first + i * kStripeThreads < end) atomicAdd(&counts[digit.of(keys[i])], 1);
    }
  }
  __syncthreads();
  await_previous_kernel();  // Which may be the one that zeroes `in_groups`.
  if (threadIdx.x >= kDigits) return;
  const uint32_t count = counts[threadIdx.x];
  digit.in_stripes[blockIdx.x * kDigits + threadIdx.x] = count;
  if (count > 0)
    atomicAdd(&digit.in_groups[blockIdx.x / kStripesInGroup * kDigits + threadIdx.x], count);
}

/// The lanes of the warp whose low kBits of `value` are the same as this one's.
template <int kBits>
__device__ unsigned lanes_alike(uint32_t value) {
  unsigned lanes = kWholeWarp;
#pragma unroll
  for (int bit = 0; bit < kBits; ++bit) {
    int on_top = 0;  // In assembly, or the compiler tests the bit in three instructions.
    asm("shl.b32 %0, %1, %2;" : "=r"(on_top) : "r"(value), "r"(31 - bit));
    lanes &= ~(__ballot_sync(kWholeWarp, on_top < 0) ^ on_top >> 31);
  }
  return lanes;
}

__device__ inline unsigned lanes_below() { return (1U << threadIdx.x % kWarpSize) - 1; }

}  // namespace opferry::kernels::detail
