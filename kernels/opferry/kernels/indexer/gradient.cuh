// The indexer's kernel. One warpgroup takes a query, and walks its keys twice for each 64 heads:
// for the logits and, after their softmax, for the gradients.
#pragma once

#include <cfloat>
#include <cmath>

#include "opferry/kernels/detail/fragments.cuh"
#include "opferry/kernels/detail/sparse_launch.cuh"
#include "opferry/kernels/indexer/sequences.cuh"
#include "opferry/kernels/indexer/table.cuh"

namespace opferry::kernels::detail::indexer {

constexpr int kWidth = IndexerLoss::kWidth;
constexpr int kRowChunks = kWidth / kChunk;
constexpr int kSide = kBlockHeads;  ///< The heads and the slots of a tile of scores.
constexpr int kStages = 3;
constexpr int kResidentBlocks = 3;  ///< On a multiprocessor of Hopper.

using Scores = float[kSide / 2];

struct Memory {
  union {
    char keys[kStages * Tile<kSide>::bytes(kWidth)];
    float table_row[kMostColumns];
  };
  char q[Tile<kSide>::bytes(kWidth)];
  char gates[Tile<kSide>::bytes(kSide)];
  float logit_gradients[kStages][kSide];
  float warp_results[4];
};

template <typename Mma, typename T, bool kHasTable>
class Query {
 public:
  __device__ Query(const Wave& wave, Memory& memory, int query_in_wave)
      : wave_(wave),
        memory_(memory),
        query_in_wave_(query_in_wave),
        query_(wave.first_query + query_in_wave),
        selection_(selection_of(wave.inputs, query_)) {}

  __device__ void run() {
    for (int head = 0; head < wave_.inputs.heads; head += kSide) add_logits(head);
    take_softmax();
    for (int head = 0; head < wave_.inputs.heads; head += kSide) differentiate(head);
  }

 private:
  enum class Walk { kLogits, kGradients };
  using Ring = KeyRing<T, kSide, kWidth, kStages>;

  __device__ const Slots& slots() const { return selection_.slots; }
  __device__ int64_t row_of(int head) const { return query_ * wave_.inputs.heads + head; }
  __device__ int heads_from(int head) const { return static_cast<int>(wave_.inputs.heads) - head; }
  /// It holds the logits until their softmax is taken.
  __device__ float* y() const { return wave_.gradients.softmax_out + query_ * wave_.inputs.slots; }
  __device__ const float* target() const {
    return wave_.inputs.target + query_ * wave_.inputs.slots;
  }
  /// dI, times gradient_scale_.
  __device__ float* logit_gradients() const {
    return wave_.logit_gradients + query_in_wave_ * wave_.inputs.slots;
  }
  /// Of these heads' rows of dk.
  __device__ int first_position(int first_head) const {
    return (query_in_wave_ * head_blocks(wave_.inputs.heads) + first_head / kSide) *
           SlotRows::positions_for(wave_.inputs.slots);
  }
  __device__ float weight(int head) const {
    return head < wave_.inputs.heads ? wave_.inputs.w[row_of(head)] : 0;
  }

  template <typename Combine>
  __device__ float across_block(float x, Combine combine) const {
    float* results = memory_.warp_results;
    x = across_lanes<1, 16>(x, combine);
    __syncthreads();
    if (lane_index() == 0) results[warp_in_group()] = x;
    __syncthreads();
    return combine(combine(results[0], results[1]), combine(results[2], results[3]));
  }

  /// Starts to copy a tile's keys and, on the second walk, its dI.
  template <Walk kWalk>
  __device__ void fetch(Ring& ring, int tile) const {
    const int slot = tile * kSide + thread_index();
    if (kWalk == Walk::kGradients && thread_index() < kSide && tile < ring.tiles())
      copy_async(&memory_.logit_gradients[tile % kStages][thread_index()],
                 logit_gradients() + min(slot, slots().length - 1), slot < slots().length);
    ring.fetch(tile);
  }

  /// Starts to copy the first tiles and, unless they are there already, 64 heads of q.
  template <Walk kWalk>
  __device__ Ring start_walk(int first_head) const {
    __syncthreads();
    if (slots().length > 0 && (kWalk == Walk::kLogits || wave_.inputs.heads > kSide))
      fill_tile<kGroupThreads>(Tile<kSide>::in(memory_.q),
                               static_cast<const T*>(wave_.inputs.q) + row_of(first_head) * kWidth,
                               kWidth, heads_from(first_head), kWidth / kPanel);
    Ring ring(memory_.keys,
              static_cast<const T*>(wave_.inputs.k) + int64_t{selection_.first_key} * kWidth,
              slots());
#pragma unroll
    for (int tile = 0; tile < kStages - 1; ++tile) fetch<kWalk>(ring, tile);
    return ring;
  }

  /// Waits for a tile, and multiplies it with q. The result is slots x heads on the first walk and
  /// heads x slots on the second, so that each sums along its rows.
  template <Walk kWalk>
  __device__ void score(Scores& scores, Ring& ring, int tile) const {
    wait_for_copies<kStages - 2>();
    Mma::publish_tiles();
    __syncthreads();
    const auto q = Tile<kSide>::in(memory_.q);
    const auto left = kWalk == Walk::kLogits ? ring[tile] : q;
    const auto right = kWalk == Walk::kLogits ? q : ring[tile];
    Mma::begin(scores);
#pragma unroll
    for (int column = 0; column < kWidth; column += kStep)
      Mma::template multiply<T, false, false>(scores, left.from(0, column), right.from(0, column),
                                              column > 0);
    Mma::commit();
    fetch<kWalk>(ring, tile + kStages - 1);
    Mma::template wait<0>(scores);
  }

  /// Unlike fmaxf, it passes a NaN on.
  __device__ static float relu(float x) {
    OPFERRY_SM80_ASM("max.NaN.f32 %0, %0, 0f00000000;" : "+f"(x));
    return x;
  }

  __device__ void add_logits(int first_head) const {
    Ring ring = start_walk<Walk::kLogits>(first_head);
    if constexpr (!kHasTable)
      slots().template enter_in<kGroupThreads>(wave_.rows, first_position(first_head),
                                               SlotRows::positions_for(wave_.inputs.slots),
                                               selection_.first_key);
    float2 weights[kSide / 8];
#pragma unroll
    for (int i = 0; i < kSide / 8; ++i) {
      const int head = first_head + i * 8 + quad_column();
      weights[i] = {weight(head), weight(head + 1)};
    }
    const int64_t row = query_ * head_blocks(wave_.inputs.heads) + first_head / kSide;
    uint16_t* gates = kept(wave_.table.gates + (row * wave_.table.columns + first_column()) * 4 +
                           thread_index() % 4);
    float* logits = kept(y());
#pragma unroll 1
    for (int tile = 0; tile < ring.tiles(); ++tile) {
      const int ids[] = {slots().id(tile * kSide + fragment_row(0)),
                         slots().id(tile * kSide + fragment_row(1))};
      Scores scores = {};
      score<Walk::kLogits>(scores, ring, tile);
      if constexpr (kHasTable) tabulate_gates(scores, gates, ids);
      float sums[2] = {};
#pragma unroll
      for (int i = 0; i < kSide / 2; ++i)
        sums[half_of(i)] += relu(scores[i]) * (i % 2 == 0 ? weights[i / 4].x : weights[i / 4].y);
      // Neighbours trade, so that each has one row's sum to finish.
      const int half = thread_index() % 2;
      float logit = (half == 0 ? sums[0] : sums[1]) +
                    __shfl_xor_sync(kWholeWarp, half == 0 ? sums[1] : sums[0], 1);
      logit += __shfl_xor_sync(kWholeWarp, logit, 2);
      const int slot = tile * kSide + fragment_row(half);
      if (thread_index() % 4 < 2 && slot < slots().length)
        logits[slot] = first_head == 0 ? logit : logits[slot] + logit;
    }
  }

  /// The column in the table of id 0.
  __device__ int first_column() const { return selection_.first_key % kTileKeys; }

  /// All ones for each of two scores that is positive.
  __device__ static uint32_t open_gates(const Scores& scores, int i) {
    return __hgt2_mask(__floats2bfloat162_rn(scores[i], scores[i + 1]), {});
  }

  /// Duplicates write the same bits.
  __device__ void tabulate_gates(const Scores& scores, uint16_t* entries,
                                 const int (&ids)[2]) const {
    uint32_t gates[2] = {};
#pragma unroll
    for (int i = 0; i < kSide / 2; i += 2)
      gates[half_of(i)] |= open_gates(scores, i) & 0x10001U << i / 4;
#pragma unroll
    for (int half = 0; half < 2; ++half)
      if (slots().is_key(ids[half]))
        entries[size_t{static_cast<unsigned>(ids[half])} * 4] = gates[half] | gates[half] >> 8;
  }

  __device__ void clear_table_row(int columns) const {
    for (int i = thread_index(); i < columns / 4; i += kGroupThreads)
      reinterpret_cast<float4*>(memory_.table_row)[i] = {};
  }

  /// Writes the row of dI. If slots have met in it, it is first made again with one thread for
  /// each key, to add them in order.
  __device__ void tabulate_logit_gradients(int columns, bool have_met, bool is_finite) const {
    if (__syncthreads_or(have_met)) {
      clear_table_row(columns);
      __syncthreads();
#pragma unroll 4
      for (int slot = 0; slot < slots().length; ++slot)
        if (const int id = slots().id(slot);
            slots().is_key(id) && id % kGroupThreads == thread_index())
          memory_.table_row[first_column() + id] += logit_gradients()[slot];
      __syncthreads();
    }
    float* row = wave_.table.logit_gradients + int64_t{query_} * wave_.table.columns;
    for (int i = thread_index(); i < columns / 4; i += kGroupThreads)
      reinterpret_cast<float4*>(row)[i] = reinterpret_cast<const float4*>(memory_.table_row)[i];
    const int first_key = selection_.first_key - first_column();
    if (thread_index() == 0)
      wave_.table.reaches[query_] = {first_key, first_key + columns, is_finite};
  }

  /// Calls `visit(slot, id, logit, p)` for this thread's slots below `end`. An invalid one has -1,
  /// -inf and 0. Reads go in batches, since each takes a trip to L2.
  template <typename Visit>
  __device__ void sweep(int end, Visit visit) const {
    constexpr int kBatch = 8;
#pragma unroll 1
    for (int first = thread_index(); first < end; first += kBatch * kGroupThreads) {
      int ids[kBatch];
      float2 values[kBatch];
#pragma unroll
      for (int i = 0; i < kBatch; ++i) {
        const int slot = first + i * kGroupThreads;
        ids[i] = slots().id(slot);
        values[i] = slot < slots().length ? float2{y()[slot], target()[slot]} : float2{};
      }
#pragma unroll
      for (int i = 0; i < kBatch; ++i) {
        const bool is_valid = slots().is_key(ids[i]);
        if (const int slot = first + i * kGroupThreads; slot < end)
          visit(slot, is_valid ? ids[i] : -1, is_valid ? values[i].x : -INFINITY,
                is_valid ? values[i].y : 0);
      }
    }
  }

  __device__ void take_softmax() {
    __syncthreads();
    float largest = -FLT_MAX;
    float sum = 0;
    float target_sum = 0;
    float target_size = 0;
    int last_id = -1;
    sweep(slots().length, [&](int, int id, float logit, float p) {
      last_id = max(last_id, id);
      const float ratio = __expf(-fabsf(logit - largest));
      sum = logit > largest ? fmaf(sum, ratio, 1) : sum + ratio;
      largest = fmaxf(largest, logit);
      target_sum += p;
      target_size += fabsf(p);
    });
    int columns = 0;
    if (kHasTable && slots().length > 0) {
      last_id = static_cast<int>(across_block(static_cast<float>(last_id), Larger()));
      columns = static_cast<int>(round_up(first_column() + last_id + 1, kTileKeys));
      clear_table_row(columns);
    }
    const float maximum = across_block(largest, Larger());
    const float normalizer = 1 / across_block(sum * __expf(largest - maximum), Plus());
    target_sum = across_block(target_sum, Plus());
    if constexpr (kIsHalf<T>) gradient_scale_ = into_range(across_block(target_size, Plus()));
    bool have_met = false;
    sweep(static_cast<int>(wave_.inputs.slots), [&](int slot, int id, float logit, float p) {
      const float share = logit == -INFINITY ? 0 : __expf(logit - maximum) * normalizer;
      const float gradient = (share * target_sum - p) * gradient_scale_;
      y()[slot] = share;
      logit_gradients()[slot] = gradient;
      if (kHasTable && id >= 0)
        have_met |= atomicExch(&memory_.table_row[first_column() + id], gradient) != 0;
    });
    if constexpr (kHasTable) tabulate_logit_gradients(columns, have_met, isfinite(normalizer));
  }

  /// The power of two that brings a bound near 2^13. A target that is averaged over tokens is far
  /// below what float16 holds.
  __device__ static float into_range(float bound) {
    const int exponent = max(static_cast<int>(__float_as_uint(bound) >> 23 & 0xff) - 127, -100);
    return __int_as_float((13 - exponent + 127) << 23);
  }

  /// With dI the logits' gradient and m = [q.k > 0], the products are (m dI) k for dq, which w
  /// scales, and (m w)^T q for the rows of dk, which dI scales.
  __device__ void differentiate(int first_head) const {
    Ring ring = start_walk<Walk::kGradients>(first_head);
    const float weights[2] = {weight(first_head + fragment_row(0)),
                              weight(first_head + fragment_row(1))};
    float weight_scale = 1;
    if constexpr (kIsHalf<T>)
      weight_scale =
          into_range(across_block(fmaxf(fabsf(weights[0]), fabsf(weights[1])), Larger()));
    const uint32_t weight_pairs[2] = {
        pack<T>(weights[0] * weight_scale, weights[0] * weight_scale),
        pack<T>(weights[1] * weight_scale, weights[1] * weight_scale)};
    const float unscale = 1 / gradient_scale_;
    uint4* rows = wave_.rows.chunks + int64_t{first_position(first_head)} * kRowChunks;

    float dq[kWidth / 2] = {};
    float dw[2] = {};
#pragma unroll 1
    for (int tile = 0; tile < ring.tiles(); ++tile) {
      const float* di = memory_.logit_gradients[tile % kStages];
      Scores scores = {};
      score<Walk::kGradients>(scores, ring, tile);
      uint4 gated[kSide / kStep];
      gate(scores, di, weight_pairs, gated, dw);
      if constexpr (!kHasTable) Mma::publish_tiles();
      Mma::begin(dq, gated, dw);  // Or dw is put off, and keeps the scores in their registers.
#pragma unroll
      for (int step = 0; step < kSide / kStep; ++step)
        Mma::template multiply<T, false, true>(dq, gated[step], ring[tile].from(step * kStep, 0),
                                               true);
      Mma::commit();
      if constexpr (!kHasTable) {
        __syncthreads();
        const auto factor = [&](int half) {
          return di[fragment_row(half)] * unscale * (1 / weight_scale);
        };
        write_key_rows(rows + ptrdiff_t{tile} * kSide * kRowChunks, slots().length - tile * kSide,
                       {factor(0), factor(1)});
      }
      Mma::template wait<0>(dq);
    }

    store_sum(static_cast<T*>(wave_.gradients.dq) + row_of(first_head) * kWidth, kWidth,
              heads_from(first_head), dq,
              {weight(first_head + fragment_row(0)) * unscale,
               weight(first_head + fragment_row(1)) * unscale});
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const float sum = quad_sum(dw[half]) * unscale;
      if (quad_column() == 0 && fragment_row(half) < heads_from(first_head))
        wave_.gradients.dw[row_of(first_head + fragment_row(half))] = sum;
    }
  }

  /// Puts m dI in `gated` and m w in shared memory, and adds to dw.
  __device__ void gate(const Scores& scores, const float* logit_gradients,
                       const uint32_t (&weight_pairs)[2], uint4 (&gated)[kSide / kStep],
                       float (&dw)[2]) const {
#pragma unroll
    for (int step = 0; step < kSide / kStep; ++step) {
      uint32_t gradients[4];
      uint32_t weights[4];
#pragma unroll
      for (int pair = 0; pair < 4; ++pair) {
        const int i = step * 8 + pair * 2;
        const int half = half_of(i);
        const float2 di =
            *reinterpret_cast<const float2*>(logit_gradients + column_of(i) + quad_column());
        dw[half] = fmaf(di.x, fmaxf(scores[i], 0), fmaf(di.y, fmaxf(scores[i + 1], 0), dw[half]));
        const uint32_t open = open_gates(scores, i);
        gradients[pair] = open & pack<T>(di.x, di.y);
        weights[pair] = open & weight_pairs[half];
      }
      gated[step] = {gradients[0], gradients[1], gradients[2], gradients[3]};
      if constexpr (!kHasTable)
        Mma::store(Tile<kSide>::in(memory_.gates).from(0, step * kStep),
                   {weights[0], weights[1], weights[2], weights[3]});
    }
  }

  __device__ void write_key_rows(uint4* rows, int count, const float (&factors)[2]) const {
    const auto gates = Tile<kSide>::in(memory_.gates);
    const auto q = Tile<kSide>::in(memory_.q);
#pragma unroll 1
    for (int column = 0; column < kWidth; column += kPanel) {
      float sum[kPanel / 2] = {};
      Mma::begin(sum);
#pragma unroll
      for (int head = 0; head < kSide; head += kStep)
        Mma::template multiply<T, true, true>(sum, gates.from(head, 0), q.from(head, column),
                                              head > 0);
      Mma::commit();
      Mma::template wait<0>(sum);
      write_slot_rows<T>(rows, kWidth, column, count, sum, factors);
    }
  }

  const Wave& wave_;
  Memory& memory_;
  int query_in_wave_;
  int query_;
  Selection selection_;
  float gradient_scale_ = 1;
};

/// Late queries go first, since under the causal mask they take longest.
template <typename Mma, typename T, bool kHasTable>
__global__ void __launch_bounds__(kGroupThreads, kResidentBlocks)
    indexer_gradient_kernel(Wave wave) {
  Query<Mma, T, kHasTable>(wave, shared_memory<Memory>(), wave.queries - 1 - block_index()).run();
}

template <typename Mma>
void launch(const Context& context, const Wave& wave) {
  const auto walk_queries = [&](void (*kernel)(Wave)) {
    launch_on_tensor_cores(kName, context, kernel, wave.queries, kGroupThreads, sizeof(Memory),
                           wave);
  };
  if (wave.table.columns == 0)
    return with_16_bit_type(wave.inputs.dtype, [&](auto element) {
      walk_queries(indexer_gradient_kernel<Mma, decltype(element), false>);
    });
  walk_queries(indexer_gradient_kernel<Mma, __nv_bfloat16, true>);
  launch_on_tensor_cores(kName, context, indexer_dk_kernel<Mma>,
                         ceil_div(wave.inputs.keys, kTileKeys) * wave.table.parts, kOwnerThreads,
                         sizeof(typename DkOwner<Mma>::Memory), wave.inputs, wave.table);
}

}  // namespace opferry::kernels::detail::indexer
