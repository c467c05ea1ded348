// dk from a Table: dk += (m w dI)^T q, over all of a tile's keys.
#pragma once

#include "opferry/kernels/detail/key_owner.cuh"
#include "opferry/kernels/indexer/wave.h"

namespace opferry::kernels::detail::indexer {

template <typename Mma>
class DkOwner {
  using T = __nv_bfloat16;
  using Gated = uint4[kBlockHeads / kStep];
  static constexpr int kWidth = IndexerLoss::kWidth;
  static constexpr int kStages = 5;

  struct Visit {
    const T* q;
    const float* w;
    const void* entries[2];  ///< The gates, and dI.
    int heads;
    int rows_of_q;
  };
  /// As they are copied: a chunk by each thread.
  struct Entries {
    uint16_t gates[kTileKeys][4];
    float logit_gradients[kTileKeys];
  };

 public:
  struct Memory {
    char q[kStages][Tile<kBlockHeads>::bytes(kWidth)];
    Entries entries[kStages];
    float w[kStages][kBlockHeads];
    Visits<Visit, kOwnerThreads> visits;
  };

  __device__ DkOwner(const IndexerLoss& inputs, const Table& table)
      : inputs_(inputs), table_(table) {}

  __device__ void run() const {
    // Early keys go first, since under the causal mask most queries see them.
    const int first_key = block_index() / table_.parts * kTileKeys;
    const int part = block_index() % table_.parts;
    const int blocks = head_blocks(inputs_.heads);
    const auto describe = [&](int64_t query, int block, Reach reach) {
      const int first_head = block * kBlockHeads;
      const int64_t first_row = query * inputs_.heads + first_head;
      const int heads = static_cast<int>(inputs_.heads) - first_head;
      const int column = first_key - reach.first_key;
      return Visit{static_cast<const T*>(inputs_.q) + first_row * kWidth,
                   inputs_.w + first_row,
                   {table_.gates + ((query * blocks + block) * table_.columns + column) * 4,
                    table_.logit_gradients + query * table_.columns + column},
                   heads,
                   reach.is_finite ? heads : 0};
    };
    float dk[kWidth / 2] = {};
    memory_.visits.go_through(table_, part, first_key, static_cast<int>(inputs_.queries), blocks,
                              describe, [&](int count) { add_visits(dk, count); });
    write_part(table_.sums + (part * inputs_.keys + first_key) * kWidth, kWidth,
               static_cast<int>(inputs_.keys) - first_key, kWidth, dk,
               [](float2* address, float2 pair) { *address = pair; });
  }

 private:
  __device__ void fetch(unsigned index, int count) const {
    constexpr int kGateChunks = sizeof(Entries::gates) / sizeof(uint4);
    constexpr int kEntryChunks = sizeof(Entries) / sizeof(uint4);
    if (static_cast<int>(index) < count) {
      const Visit& visit = memory_.visits[index];
      const unsigned stage = index % kStages;
      fill_tile<kOwnerThreads>(Tile<kBlockHeads>::in(memory_.q[stage]), visit.q, kWidth,
                               visit.rows_of_q, kWidth / kPanel);
      if (const int chunk = thread_index(); chunk < kEntryChunks) {
        copy_async(
            __cvta_generic_to_shared(&memory_.entries[stage]) + chunk * sizeof(uint4),
            static_cast<const uint4*>(visit.entries[chunk / kGateChunks]) + chunk % kGateChunks,
            true);
      } else if (const int head = chunk - kEntryChunks; head < kBlockHeads) {
        copy_async(&memory_.w[stage][head], visit.w + min(head, visit.heads - 1),
                   head < visit.heads);
      }
    }
    commit_copies();
  }

  /// m w dI, as left operands.
  __device__ void gate(Gated& gated, unsigned stage) const {
    const Entries& entries = memory_.entries[stage];
    float di[2];
    uint32_t gates = 0;
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      di[half] = entries.logit_gradients[owned_key(half)];
      const uint32_t bits = entries.gates[owned_key(half)][thread_index() % 4];
      gates |= di[half] == 0 ? 0 : bits << 16 * half;  // A key that is not selected has none.
    }
#pragma unroll
    for (int step = 0; step < kBlockHeads / kStep; ++step) {
      const auto pair = [&](int group, int half) {
        const auto w = reinterpret_cast<const float2&>(memory_.w[stage][group * 8 + quad_column()]);
        return pack<T>(w.x * di[half], w.y * di[half]) & spread_signs(gates << (7 - group), half);
      };
      gated[step] = {pair(2 * step, 0), pair(2 * step, 1), pair(2 * step + 1, 0),
                     pair(2 * step + 1, 1)};
    }
  }

  /// Fills 16 bits with the top bit of each byte in that half of `bytes`.
  __device__ static uint32_t spread_signs(uint32_t bytes, int half) {
    asm("prmt.b32 %0, %0, 0, %1;" : "+r"(bytes) : "r"(half == 0 ? 0x9988 : 0xbbaa));
    return bytes;
  }

  __device__ void add_visits(float (&dk)[kWidth / 2], int count) const {
#pragma unroll 1
    for (int visit = 0; visit < kStages - 1; ++visit) fetch(visit, count);
    wait_for_copies<kStages - 2>();
    __syncthreads();
    const auto add = [&](unsigned visit, Gated& gated, Gated& next) {
      wait_for_copies<kStages - 3>();
      Mma::publish_tiles();
      __syncthreads();
      const auto q = Tile<kBlockHeads>::in(memory_.q[visit % kStages]);
      Mma::begin(dk, gated);
#pragma unroll
      for (int step = 0; step < kBlockHeads / kStep; ++step)
        Mma::template multiply<T, false, true>(dk, gated[step], q.from(step * kStep, 0), true);
      Mma::commit();
      fetch(visit + kStages - 1, count);
      gate(next, (visit + 1) % kStages);
      Mma::template wait<0>(dk);
    };
    Gated even;
    Gated odd;
    gate(even, 0);
#pragma unroll 1
    for (int visit = 0; visit < count; visit += 2) {
      add(visit, even, odd);
      if (visit + 1 == count) break;
      add(visit + 1, odd, even);
    }
  }

  const IndexerLoss& inputs_;
  const Table& table_;
  Memory& memory_ = shared_memory<Memory>();
};

template <typename Mma>
__global__ void __launch_bounds__(kOwnerThreads, 1)
    indexer_dk_kernel(IndexerLoss inputs, Table table) {
  DkOwner<Mma>(inputs, table).run();
}

}  // namespace opferry::kernels::detail::indexer
