// What a block does that owns one of the KeyTiles. Each of its warpgroups has 64 of the keys.
#pragma once

#include "opferry/kernels/detail/fragments.cuh"
#include "opferry/kernels/detail/key_tiles.h"

namespace opferry::kernels::detail {

constexpr int kOwnerThreads = kTileKeys / kGroupRows * kGroupThreads;

/// Counted from the start of the tile.
__device__ inline int owned_key(int half) {
  return thread_index() / kGroupThreads * kGroupRows + fragment_row(half);
}

/// What the block is to fetch for each 64 heads of a query that reaches its tile. It lies in
/// shared memory.
template <typename Visit, int kMost>
class Visits {
 public:
  __device__ const Visit& operator[](int i) const { return visits_[i]; }

  /// Takes the block's part of the queries, in order and up to kMost at a time: lists
  /// `describe(query, head block, reach)` for each, and calls `visit(count)`.
  template <typename Describe, typename VisitAll>
  __device__ void go_through(const KeyTiles& tiles, int part, int first_key, int queries,
                             int head_blocks, Describe describe, VisitAll visit) {
    const int end = queries * head_blocks;
#pragma unroll 1
    for (int first = part; first < end; first += tiles.parts * kMost) {
      const int own = first + thread_index() * tiles.parts;
      const int query = own / head_blocks;
      const Reach reach = thread_index() < kMost && own < end ? tiles.reaches[query] : Reach{};
      const bool is_listed = reach.first_key <= first_key && first_key < reach.end_key;
      const auto [place, count] = number(is_listed);
      if (is_listed) visits_[place] = describe(query, own % head_blocks, reach);
      __syncthreads();
      if (count > 0) visit(count);
    }
  }

 private:
  /// How many threads are chosen: before this one, and in all.
  __device__ int2 number(bool is_chosen) {
    const unsigned lanes = __ballot_sync(kWholeWarp, is_chosen);
    const int warp = thread_index() / 32;
    if (lane_index() == 0) counts_[warp] = __popc(lanes);
    __syncthreads();
    int before = __popc(lanes & ((1U << lane_index()) - 1));
    int all = 0;
#pragma unroll
    for (int other = 0; other < kMost / 32; ++other) {
      before += other < warp ? counts_[other] : 0;
      all += counts_[other];
    }
    return {before, uniform(all)};
  }

  Visit visits_[kMost];
  int counts_[kOwnerThreads / 32];
};

/// Calls `write(address, pair)` for the first `columns` of a sum, in the rows of the first `keys`.
template <int kCount, typename Write>
__device__ void write_part(float* corner, int pitch, int keys, int columns,
                           const float (&sum)[kCount], Write write) {
#pragma unroll
  for (int i = 0; i < kCount; i += 2) {
    const int key = owned_key(half_of(i));
    auto* row = reinterpret_cast<float2*>(corner + ptrdiff_t{key} * pitch + quad_column());
    if (key < keys && column_of(i) < columns)
      write(row + column_of(i) / 2, float2{sum[i], sum[i + 1]});
  }
}

}  // namespace opferry::kernels::detail
