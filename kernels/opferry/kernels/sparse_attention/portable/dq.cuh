// The first kernel of the backward pass for sm_80: dq, and the weights P and dS that dkv is made
// from.
//
// The leader computes P from q, and the follower scale * (dout.v - delta) from dout. dS is their
// product.
#pragma once

#include "opferry/kernels/sparse_attention/portable/walk.cuh"

namespace opferry::kernels::detail::attention::portable {

/// Of q and of dout, in registers.
constexpr int kHeldColumns = 256;

template <int kWidth>
struct DqMemory {
  struct Rest {
    char q[Tile<kBlockHeads>::bytes(kWidth - kHeldColumns)];
    char dout[Tile<kBlockHeads>::bytes(kValueWidth - kHeldColumns)];
    Exchange exchange;
    float deltas[kBlockHeads];
  };

  KeyBuffers<kWidth, sizeof(Rest)> keys;
  Rest rest;
};

template <typename T, int kWidth>
struct Dq {
  const SparseAttention& inputs;
  const Wave& wave;
  DqMemory<kWidth>& memory;
  Assignment work;

  __device__ void lead() const {
    Exchange& exchange = memory.rest.exchange;
    Scorer<T, 0, kWidth, kHeldColumns> q(work.rows_in<T, kWidth>(inputs.q), kWidth, work.heads,
                                         memory.rest.q);
    SavedSoftmax softmax(inputs, wave, work);
    const Slots slots = listed_slots(inputs, wave, work.query);
    const int tiles = tiles_of(slots);
    Keys<T, decltype(memory.keys), false> keys(memory.keys, inputs.kv, slots);
    exchange.open();
    compute_deltas();
    q.finish_reading();
    keys.start();
    softmax.add_sinks();
    softmax.write_sink_terms(
        wave, work, {memory.rest.deltas[fragment_row(0)], memory.rest.deltas[fragment_row(1)]});

    ResultHalf<Mma, T, kWidth> dq(kLeader);
    const auto compute_p = [&](Scores& p, int tile) {
      const TileMask mask(slots, tile);
      q.score(p, keys[tile]);
      softmax.weigh<T>(p, inputs.scale);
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
      dq.apply(weights, keys[tile], [] {});
    }
    dq.store(wave.dq, work, {kUndoGain<T>, kUndoGain<T>});
  }

  __device__ void follow() const {
    Exchange& exchange = memory.rest.exchange;
    Scorer<T, 0, kValueWidth, kHeldColumns> dout(work.rows_in<T, kValueWidth>(wave.dout),
                                                 kValueWidth, work.heads, memory.rest.dout);
    const Slots slots = listed_slots(inputs, wave, work.query);
    Keys<T, decltype(memory.keys), true> keys(memory.keys, inputs.kv, slots);
    compute_deltas();
    dout.finish_reading();
    keys.start();
    const float deltas[] = {memory.rest.deltas[fragment_row(0)],
                            memory.rest.deltas[fragment_row(1)]};

    ResultHalf<Mma, T, kWidth> dq(kFollower);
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

  /// delta = out.dout, by a quad for each head.
  __device__ void compute_deltas() const {
    const int head = thread_index() / 4;
    const auto chunks_in = [&](const void* array) {
      const T* row = work.rows_in<T, kValueWidth>(array) + min(head, work.heads - 1) * kValueWidth;
      return reinterpret_cast<const uint4*>(row) + thread_index() % 4;
    };
    float sum = 0;
#pragma unroll
    for (int i = 0; i < kValueWidth / kChunk; i += 4)
      sum = add_products<T>(sum, __ldg(chunks_in(wave.out) + i), __ldg(chunks_in(wave.dout) + i));
    sum = quad_sum(sum);
    if (thread_index() % 4 == 0) memory.rest.deltas[head] = sum;
  }

  __device__ void keep_for_dkv(int tile, bool is_ds, const TileWeights& weights) const {
    uint4* operands = wave.weights.at(work.query - wave.first_query, tile * kTileSteps, is_ds,
                                      work.first_head / kStep);
#pragma unroll
    for (int step = 0; step < kTileSteps; ++step)
      operands[step * wave.weights.per_slot_step() + thread_in_group()] = transposed(weights[step]);
  }
};

template <typename T, int kWidth>
__global__ void __launch_bounds__(kThreads, 1)
    sparse_attention_dq_kernel(SparseAttention inputs, Wave wave) {
  const Dq<T, kWidth> block = {inputs, wave, shared_memory<DqMemory<kWidth>>(),
                               Assignment(inputs, wave.first_query + wave.queries)};
  group_index() == kLeader ? block.lead() : block.follow();
}

}  // namespace opferry::kernels::detail::attention::portable
