// The first kernel of the backward pass: dq, and the weights P and dS that dkv is made from.
//
// The leader computes P from q, and the follower scale * (dout.v - delta) from dout. dS is their
// product.
#pragma once

#include "opferry/kernels/sparse_attention/walk.cuh"

namespace opferry::kernels::detail::attention {

/// Of q and of dout, in registers. wgmma can use no more beside dq and a tile's scores.
constexpr int kHeldColumns = 256;

template <typename Mma, int kWidth>
struct DqMemory {
  struct Rest {
    char q[Tile<kBlockHeads>::bytes(kWidth - kHeldColumns)];
    char dout[Tile<kBlockHeads>::bytes(kValueWidth - kHeldColumns)];
    Exchange exchange;
    float deltas[kBlockHeads];
  };

  KeyBuffers<Mma, kWidth, sizeof(Rest)> keys;
  Rest rest;
};

/// log2(exp(lse) + exp(sink)), and the sink's part of that sum.
struct Denominator {
  float log2;
  float sink_share;

  __device__ static Denominator of(float lse, float sink) {
    if (isinf(lse)) return {INFINITY, 0};  // An empty row.
    const float larger = lse < sink ? sink : lse;
    return {(larger + log1pf(expf(-fabsf(lse - sink)))) * kLog2E, 1 / (1 + expf(lse - sink))};
  }
};

template <typename Mma, typename T, int kWidth>
struct Dq {
  const SparseAttention& inputs;
  const Wave& wave;
  DqMemory<Mma, kWidth>& memory;
  Assignment work;

  __device__ void lead() const {
    Exchange& exchange = memory.rest.exchange;
    Scorer<Mma, T, 0, kWidth, kHeldColumns> q(work.rows_in<T, kWidth>(inputs.q), kWidth, work.heads,
                                              memory.rest.q);
    const float2 logits[] = {lse_and_sink(fragment_row(0)), lse_and_sink(fragment_row(1))};
    const Slots slots = slots_of(inputs, work.query);
    const int tiles = tiles_of(slots);
    Keys<Mma, T, decltype(memory.keys), false> keys(memory.keys, inputs.kv, slots);
    exchange.open();
    compute_deltas();
    q.finish_reading();
    const Denominator denominators[] = {Denominator::of(logits[0].x, logits[0].y),
                                        Denominator::of(logits[1].x, logits[1].y)};
    keys.start();
    write_sink_term(fragment_row(0), denominators[0]);
    write_sink_term(fragment_row(1), denominators[1]);
    if (thread_index() == 0 && work.first_head == 0)
      wave.used_slots[work.query - wave.first_query] = slots.length;

    ResultHalf<Mma, T, kWidth, kLeader> dq;
    const float scale = inputs.scale * kLog2E;
    const auto compute_p = [&](Scores& p, int tile) {
      const TileMask mask(slots, tile);
      q.score(p, keys[tile]);
#pragma unroll
      for (int i = 0; i < kTileSlots / 2; ++i)
        p[i] = exp2_approximate(fmaf(p[i], scale, kGainBits<T> - denominators[half_of(i)].log2));
      mask.fill_invalid(slots, p, 0);
      TileWeights weights;
      round_to_weights<T>(weights, p);
      keep_for_dkv(tile, false, weights);
    };
    if (tiles > 0) {
      Scores p;
      compute_p(p, 0);
      exchange.pass_on(p);
    }
#pragma unroll 1
    for (int tile = 0; tile < tiles; ++tile) {
      keys.advance_to(tile);
      Scores p = {};
      if (tile + 1 < tiles) compute_p(p, tile + 1);
      exchange.wait_for_weights(tile);
      exchange.pass_on(p);
      TileWeights weights;
      exchange.take(weights);
      dq.apply(weights, keys[tile], [&] {
        if (tile == max(tiles - 4, 0) && thread_index() == 0) prefetch_for_successor();
      });
    }
    dq.store(wave.dq, work, {kUndoGain<T>, kUndoGain<T>});
  }

  __device__ void follow() const {
    Exchange& exchange = memory.rest.exchange;
    Scorer<Mma, T, 0, kValueWidth, kHeldColumns> dout(work.rows_in<T, kValueWidth>(wave.dout),
                                                      kValueWidth, work.heads, memory.rest.dout);
    const Slots slots = slots_of(inputs, work.query);
    Keys<Mma, T, decltype(memory.keys), true> keys(memory.keys, inputs.kv, slots);
    compute_deltas();
    dout.finish_reading();
    keys.start();
    const float deltas[] = {memory.rest.deltas[fragment_row(0)],
                            memory.rest.deltas[fragment_row(1)]};

    ResultHalf<Mma, T, kWidth, kFollower> dq;
#pragma unroll 1
    for (int tile = 0; tile < tiles_of(slots); ++tile) {
      Scores scores;
      dout.score(scores, keys[tile]);
      keys.advance_to(tile);
#pragma unroll
      for (int i = 0; i < kTileSlots / 2; ++i)
        scores[i] = (scores[i] - deltas[half_of(i)]) * inputs.scale;
      exchange.merge_into(scores, [](float a, float p) { return a * p; });
      TileWeights weights;
      round_to_weights<T>(weights, scores);
      exchange.hand_back(weights);
      keep_for_dkv(tile, true, weights);
      dq.apply(weights, keys[tile], [&] { keys.refill(tile); });
    }
    dq.store(wave.dq, work, {kUndoGain<T>, kUndoGain<T>});
  }

  /// A multiprocessor holds one block, so nothing hides the start of the one that comes next.
  __device__ void prefetch_for_successor() const {
    int multiprocessors = 0;
    asm("mov.u32 %0, %%nsmid;" : "=r"(multiprocessors));
    if (block_index() + multiprocessors >= static_cast<int>(gridDim.x)) return;
    const Assignment next(inputs, wave.first_query + wave.queries, block_index() + multiprocessors);
    prefetch(next.rows_in<T, kWidth>(inputs.q), next.heads * kWidth);
    prefetch(next.rows_in<T, kValueWidth>(wave.dout), next.heads * kValueWidth);
    prefetch(next.rows_in<T, kValueWidth>(wave.out), next.heads * kValueWidth);
  }

  /// delta = out.dout, by a quad for each head.
  __device__ void compute_deltas() const {
    const int head = thread_index() / 4;
    const auto chunks_in = [&](const void* array) {
      const T* row = work.rows_in<T, kValueWidth>(array) + min(head, work.heads - 1) * kValueWidth;
      return reinterpret_cast<const uint4*>(row) + thread_index() % 4;
    };
    float sum = 0;
    const auto add = [&](uint32_t out, uint32_t dout) {
      const float2 a = unpack<T>(out);
      const float2 b = unpack<T>(dout);
      sum = fmaf(a.x, b.x, fmaf(a.y, b.y, sum));
    };
#pragma unroll
    for (int i = 0; i < kValueWidth / kChunk; i += 4) {
      const uint4 out = __ldg(chunks_in(wave.out) + i);
      const uint4 dout = __ldg(chunks_in(wave.dout) + i);
      add(out.x, dout.x);
      add(out.y, dout.y);
      add(out.z, dout.z);
      add(out.w, dout.w);
    }
    sum = quad_sum(sum);
    if (thread_index() % 4 == 0) memory.rest.deltas[head] = sum;
  }

  __device__ float2 lse_and_sink(int head) const {
    return {head < work.heads ? wave.lse[work.first_row + head] : INFINITY,
            sink_of(inputs, work, head)};
  }

  __device__ void write_sink_term(int head, Denominator denominator) const {
    if (wave.sink_terms != nullptr && head < work.heads && quad_column() == 0)
      wave.sink_terms[work.first_row + head] =
          denominator.sink_share == 0 ? 0 : -memory.rest.deltas[head] * denominator.sink_share;
  }

  __device__ void keep_for_dkv(int tile, bool is_ds, const TileWeights& weights) const {
    uint4* operands = wave.weights.at(work.query - wave.first_query, tile * kTileSteps, is_ds,
                                      work.first_head / kStep);
#pragma unroll
    for (int step = 0; step < kTileSteps; ++step)
      operands[step * wave.weights.per_slot_step() + thread_in_group()] = transposed(weights[step]);
  }
};

template <typename Mma, typename T, int kWidth>
__global__ void __launch_bounds__(kThreads, 1)
    sparse_attention_dq_kernel(SparseAttention inputs, Wave wave) {
  const Dq<Mma, T, kWidth> block = {inputs, wave, shared_memory<DqMemory<Mma, kWidth>>(),
                                    Assignment(inputs, wave.first_query + wave.queries)};
  group_index() == kLeader ? block.lead() : block.follow();
}

}  // namespace opferry::kernels::detail::attention
