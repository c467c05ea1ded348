// dkv from a Table: dkv += P^T dout + dS^T q, over all of a tile's keys. A block has a slab of the
// columns, and gathers the weights of the slots that the table names.
#pragma once

#include "opferry/kernels/detail/key_owner.cuh"
#include "opferry/kernels/detail/mma_sm90.cuh"
#include "opferry/kernels/sparse_attention/query.cuh"

namespace opferry::kernels::detail::attention::hopper {

template <typename T>
class DkvOwner {
  using Mma = MmaSm90;
  static constexpr int kColumns = Table::kSlabColumns;
  /// P and dout take the even stages, and dS and q the odd ones.
  static constexpr int kStages = 4;

  struct __align__(16) Visit {
    uint32_t first_row;  ///< Of [queries * heads].
    int heads;
    int first_tile;
    int query_in_wave;
  };

 public:
  struct Memory {
    char weights[kStages][Tile<kTileKeys>::bytes(kBlockHeads)];
    char heads[kStages][Tile<kBlockHeads>::bytes(kColumns)];
    Visits<Visit, 160> visits;
  };

  __device__ DkvOwner(const SparseAttention& inputs, const Wave& wave)
      : inputs_(inputs), wave_(wave) {}

  __device__ void run() const {
    const int width = static_cast<int>(inputs_.width);
    const int part = block_index() / Table::kSlabs / tiles();
    const auto describe = [&](int query, int block, Reach reach) {
      const int first_head = block * kBlockHeads;
      return Visit{static_cast<uint32_t>((wave_.first_query + query) * inputs_.heads + first_head),
                   reach.is_finite ? static_cast<int>(inputs_.heads) - first_head : 0,
                   wave_.weights.first_tile(query, block), query};
    };
    float dkv[kColumns / 2] = {};
    memory_.visits.go_through(wave_.table, part, first_key_, wave_.queries,
                              head_blocks(inputs_.heads), describe,
                              [&](int count) { add_visits(dkv, count); });
    if constexpr (kIsHalf<T>) {
#pragma unroll
      for (float& x : dkv) x *= kUndoGain<T>;
    }
    const auto write = [&](float2* address, float2 pair) {
      if (wave_.first_query == 0) {
        *address = pair;
      } else {
        atomicAdd(address, pair);  // Nobody else adds here, but this need not wait for a read.
      }
    };
    write_part(wave_.table.sums + (part * inputs_.keys + first_key_) * width + first_column_, width,
               static_cast<int>(inputs_.keys) - first_key_, width - first_column_, dkv, write);
  }

 private:
  __device__ int tiles() const { return wave_.table.columns / kTileKeys; }

  __device__ static int own_row() { return thread_index() / 8; }
  __device__ static int own_column() { return thread_index() % 8 * kChunk; }

  /// Of the keys whose weights this thread copies.
  __device__ uint4 read_places(int visit) const {
    const auto query = static_cast<unsigned>(memory_.visits[visit].query_in_wave);
    return read_early(places_ + size_t{query} * (static_cast<unsigned>(wave_.table.columns) / 4));
  }

  /// After dS, `places` become those of the next visit.
  template <bool kIsDs>
  __device__ void fetch(int index, int count, uint4& places) const {
    if (index < count) {
      const Visit visit = memory_.visits[index];
      const int stage = (index & 1) * 2 + int{kIsDs};
      const auto* weights =
          reinterpret_cast<const char*>(kept(wave_.weights.tile(visit.first_tile, kIsDs)));
      const uint32_t each[] = {places.x, places.y, places.z, places.w};
#pragma unroll
      for (int i = 0; i < 4; ++i)
        copy_async(Tile<kTileKeys>::in(memory_.weights[stage])
                       .from(i * kGroupRows, 0)
                       .address(own_row(), own_column()),
                   weights + ((each[i] & ~Table::kSelected) ^ own_column() * sizeof(T)),
                   (each[i] & Table::kSelected) != 0);
      if constexpr (kIsDs) places = read_places(min(index + 1, count - 1));

      const unsigned width = kIsDs ? static_cast<unsigned>(inputs_.width) : kValueWidth;
      const bool is_head = own_row() < visit.heads;
      const T* source =
          (kIsDs ? q_ : dout_) + size_t{visit.first_row + (is_head ? own_row() : 0)} * width;
      const auto heads = Tile<kBlockHeads>::in(memory_.heads[stage]);
#pragma unroll
      for (int first = 0; first < kColumns; first += kPanel) {
        const bool is_column = first + kPanel < kColumns || first_column_ + first < width;
        copy_async(heads.from(0, first).address(own_row(), own_column()),
                   source + (is_column ? first : 0), is_head && is_column);
      }
    }
    commit_copies();
  }

  /// Starts a stage's products. By the barrier, all are done with the stage two before it.
  __device__ void add(float (&dkv)[kColumns / 2], int stage) const {
    wait_for_copies<1>();
    Mma::publish_tiles();
    __syncthreads();
    const auto weights = Tile<kTileKeys>::in(memory_.weights[stage]).from(group_ * kGroupRows, 0);
    const auto heads = Tile<kBlockHeads>::in(memory_.heads[stage]);
    Mma::begin();
#pragma unroll
    for (int head = 0; head < kBlockHeads; head += kStep)
      Mma::multiply<T, false, true>(dkv, weights.from(0, head), heads.from(head, 0), true);
    Mma::commit();
  }

  __device__ void add_visits(float (&dkv)[kColumns / 2], int count) const {
    uint4 places = read_places(0);
    fetch<false>(0, count, places);
    fetch<true>(0, count, places);
    Mma::begin(dkv);
#pragma unroll 1
    for (int visit = 0; visit < count; ++visit) {
      add(dkv, (visit & 1) * 2);
      fetch<false>(visit + 1, count, places);
      Mma::wait<1>();
      add(dkv, (visit & 1) * 2 + 1);
      fetch<true>(visit + 1, count, places);
      Mma::wait<1>();
    }
    Mma::wait<0>(dkv);
  }

  const SparseAttention& inputs_;
  const Wave& wave_;
  Memory& memory_ = shared_memory<Memory>();
  int group_ = group_index();
  // Blocks that run at the same time have the same part, and so find its queries in L2.
  int first_column_ = block_index() % Table::kSlabs * kColumns;
  int first_key_ = block_index() / Table::kSlabs % tiles() * kTileKeys;
  const uint4* places_ =
      kept(reinterpret_cast<const uint4*>(wave_.table.places + first_key_) + own_row());
  const T* q_ = kept(static_cast<const T*>(inputs_.q) + first_column_ + own_column());
  const T* dout_ = kept(static_cast<const T*>(wave_.dout) + first_column_ + own_column());
};

template <typename T>
__global__ void __launch_bounds__(kOwnerThreads, 1)
    sparse_attention_dkv_table_kernel(SparseAttention inputs, Wave wave) {
  DkvOwner<T>(inputs, wave).run();
}

}  // namespace opferry::kernels::detail::attention::hopper
