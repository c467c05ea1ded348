// The forward kernel. Each warpgroup keeps about half of q's columns in registers, and the follower
// adds the two parts of the logits.
#pragma once

#include <cfloat>

#include "opferry/kernels/sparse_attention/walk.cuh"

namespace opferry::kernels::detail::attention {

/// The running softmax of a thread's two rows, to base 2.
class OnlineSoftmax {
 public:
  /// Turns logits into weights. Returns what the earlier weights must be multiplied by.
  __device__ float2 absorb(Scores& scores) {
    // The reference point lags the maximum by up to this, so most tiles rescale nothing.
    constexpr float kSlack = 8;
#pragma unroll
    for (int i = 0; i < kTileSlots / 2; ++i)
      maximum_[half_of(i)] = fmaxf(maximum_[half_of(i)], scores[i]);
    const bool outgrown =
        maximum_[0] > reference_[0] + kSlack || maximum_[1] > reference_[1] + kSlack;
    float2 factors = {1, 1};
    if (__any_sync(kWholeWarp, outgrown)) factors = {move_reference(0), move_reference(1)};
#pragma unroll
    for (int i = 0; i < kTileSlots / 2; ++i) {
      scores[i] = exp2_approximate(scores[i] - reference_[half_of(i)]);
      sum_[half_of(i)] += scores[i];
    }
    return factors;
  }

  struct Row {
    float lse;
    float max_logit;
    float normalizer;
  };

  __device__ Row finish(int half, float sink) const {
    const float sum = quad_sum(sum_[half]);
    const float max_logit = quad_max(maximum_[half]) * kLn2;
    if (sum == 0) return {INFINITY, max_logit, 0};
    return {(reference_[half] + log2f(sum)) * kLn2, max_logit,
            1 / (sum + exp2f(sink * kLog2E - reference_[half]))};
  }

 private:
  __device__ float move_reference(int half) {
    const float reference = fmaxf(reference_[half], quad_max(maximum_[half]));
    const float factor = exp2_approximate(reference_[half] - reference);
    reference_[half] = reference;
    sum_[half] *= factor;
    return factor;
  }

  float reference_[2] = {-FLT_MAX, -FLT_MAX};
  float maximum_[2] = {-INFINITY, -INFINITY};  // Of this thread's columns, as is the sum.
  float sum_[2] = {};
};

template <typename Mma, int kWidth>
struct ForwardMemory {
  struct Messages {
    Exchange exchange;
    float2 factors[kGroupThreads];
    float2 normalizers[kGroupThreads];
  };

  KeyBuffers<Mma, kWidth, sizeof(Messages)> keys;
  Messages messages;
};

template <typename Mma, typename T, int kWidth>
struct Forward {
  static constexpr int kFollowerColumns = kValueWidth / 2;

  const SparseAttention& inputs;
  const SparseAttentionOutputs& outputs;
  ForwardMemory<Mma, kWidth>& memory;
  Assignment work;

  __device__ void lead() const {
    auto& [exchange, factors, normalizers] = memory.messages;
    Scorer<Mma, T, kFollowerColumns, kWidth - kFollowerColumns> q(work.rows_in<T, kWidth>(inputs.q),
                                                                  kWidth, work.heads);
    const Slots slots = slots_of(inputs, work.query);
    const int tiles = tiles_of(slots);
    Keys<Mma, T, decltype(memory.keys), true> keys(memory.keys, inputs.kv, slots);
    exchange.open();
    q.finish_reading();
    keys.start();

    ResultHalf<Mma, T, kValueWidth, kLeader> out;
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
    Scorer<Mma, T, 0, kFollowerColumns> q(work.rows_in<T, kWidth>(inputs.q), kWidth, work.heads);
    const Slots slots = slots_of(inputs, work.query);
    Keys<Mma, T, decltype(memory.keys), false> keys(memory.keys, inputs.kv, slots);
    q.finish_reading();
    keys.start();

    ResultHalf<Mma, T, kValueWidth, kFollower> out;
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
      const float2 rescaling = softmax.absorb(scores);
      TileWeights weights;
      round_to_weights<T>(weights, scores);
      factors[thread_in_group()] = rescaling;
      exchange.hand_back(weights);
      out.rescale(rescaling);
      out.apply(weights, keys[tile], [] {});
    }
    const float2 normalizing = {finish_row(softmax, 0), finish_row(softmax, 1)};
    normalizers[thread_in_group()] = normalizing;
    meet();
    out.store(outputs.out, work, normalizing);
  }

  /// Writes a row's statistics, and returns its normalizer.
  __device__ float finish_row(const OnlineSoftmax& softmax, int half) const {
    const int head = fragment_row(half);
    const auto row = softmax.finish(half, sink_of(inputs, work, head));
    if (quad_column() == 0 && head < work.heads) {
      outputs.lse[work.first_row + head] = row.lse;
      if (outputs.max_logits != nullptr) outputs.max_logits[work.first_row + head] = row.max_logit;
    }
    return row.normalizer;
  }
};

template <typename Mma, typename T, int kWidth>
__global__ void __launch_bounds__(kThreads, 1)
    sparse_attention_forward_kernel(SparseAttention inputs, SparseAttentionOutputs outputs) {
  const Forward<Mma, T, kWidth> block = {inputs, outputs,
                                         shared_memory<ForwardMemory<Mma, kWidth>>(),
                                         Assignment(inputs, static_cast<int>(inputs.queries))};
  group_index() == kLeader ? block.lead() : block.follow();
}

}  // namespace opferry::kernels::detail::attention
