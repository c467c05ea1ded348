// The forward kernel for sm_80. Each warpgroup keeps about half of q's columns in registers, and
// the follower adds the two parts of the logits.
#pragma once

#include "opferry/kernels/sparse_attention/portable/walk.cuh"

namespace opferry::kernels::detail::attention::portable {

template <int kWidth>
struct ForwardMemory {
  struct Messages {
    Exchange exchange;
    float2 factors[kGroupThreads];
    float2 normalizers[kGroupThreads];
  };

  KeyBuffers<kWidth, sizeof(Messages)> keys;
  Messages messages;
};

template <typename T, int kWidth>
struct Forward {
  static constexpr int kFollowerColumns = kValueWidth / 2;

  const SparseAttention& inputs;
  const SparseAttentionOutputs& outputs;
  ForwardMemory<kWidth>& memory;
  Assignment work;

  __device__ void lead() const {
    auto& [exchange, factors, normalizers] = memory.messages;
    Scorer<T, kFollowerColumns, kWidth - kFollowerColumns> q(work.rows_in<T, kWidth>(inputs.q),
                                                             kWidth, work.heads);
    const Slots slots = slots_of(inputs, work.query);
    const int tiles = tiles_of(slots);
    Keys<T, decltype(memory.keys), true> keys(memory.keys, inputs.kv, slots);
    exchange.open();
    q.finish_reading();
    keys.start();

    ResultHalf<Mma, T, kValueWidth> out(kLeader);
    Scores scores;
    if (tiles > 0) {
      q.score(scores, keys[0]);
      exchange.pass_on(scores);
    }
#pragma unroll 1
    for (int tile = 0; tile < tiles; ++tile) {
      keys.advance_to(tile);
      q.score(scores, keys[min(tile + 1, tiles - 1)]);
      exchange.wait_for_weights(tile);
      exchange.pass_on(scores);
      TileWeights weights;
      exchange.take(weights);
      out.rescale(factors[thread_in_group()]);
      out.apply(weights, keys[tile], [&] { keys.refill(tile); });
    }
    meet();
    out.store(outputs.out, work, normalizers[thread_in_group()]);
  }

  __device__ void follow() const {
    auto& [exchange, factors, normalizers] = memory.messages;
    Scorer<T, 0, kFollowerColumns> q(work.rows_in<T, kWidth>(inputs.q), kWidth, work.heads);
    const Slots slots = slots_of(inputs, work.query);
    Keys<T, decltype(memory.keys), false> keys(memory.keys, inputs.kv, slots);
    q.finish_reading();
    keys.start();

    ResultHalf<Mma, T, kValueWidth> out(kFollower);
    OnlineSoftmax softmax;
    const float scale = inputs.scale * kLog2E;
#pragma unroll 1
    for (int tile = 0; tile < tiles_of(slots); ++tile) {
      const TileMask mask(slots, tile);
      Scores scores;
      q.score(scores, keys[tile]);
      keys.advance_to(tile);
      exchange.merge_into(scores, [&](float a, float b) { return (a + b) * scale; });
      mask.fill_invalid(slots, scores, -INFINITY);
      TileWeights weights;
      const float2 rescaling = softmax.absorb<T>(scores, weights);
      factors[thread_in_group()] = rescaling;
      exchange.hand_back(weights);
      out.rescale(rescaling);
      out.apply(weights, keys[tile], [] {});
    }
    const auto finish = [&](int half) {
      return softmax.finish(half, sink_of(inputs, work, fragment_row(half)), work, outputs);
    };
    const float2 normalizing = {finish(0), finish(1)};
    normalizers[thread_in_group()] = normalizing;
    meet();
    out.store(outputs.out, work, normalizing);
  }
};

template <typename T, int kWidth>
__global__ void __launch_bounds__(kThreads, 1)
    sparse_attention_forward_kernel(SparseAttention inputs, SparseAttentionOutputs outputs) {
  const Forward<T, kWidth> block = {inputs, outputs, shared_memory<ForwardMemory<kWidth>>(),
                                    Assignment(inputs, static_cast<int>(inputs.queries))};
  group_index() == kLeader ? block.lead() : block.follow();
}

}  // namespace opferry::kernels::detail::attention::portable
