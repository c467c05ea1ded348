// The softmax over a query's slots, a tile at a time.
#pragma once

#include <cfloat>

#include "opferry/kernels/sparse_attention/query.cuh"

namespace opferry::kernels::detail::attention {

/// The running softmax of a thread's two rows, to base 2.
class OnlineSoftmax {
 public:
  /// Turns logits into weights. Returns what the earlier weights must be multiplied by.
  template <typename T>
  __device__ float2 absorb(const Scores& logits, TileWeights& weights) {
    // The reference point lags the maximum by up to this, so most tiles leave it as it is. The
    // weights count on that, and do not wait for the maximum.
    constexpr float kSlack = 8;
    float sums[2];
    const auto weigh = [&] {
      Scores powers;
#pragma unroll
      for (int i = 0; i < kTileSlots / 2; ++i) {
        powers[i] = exp2_approximate(logits[i] - reference_[half_of(i)]);
        sums[half_of(i)] = (i < 4 && i % 2 == 0 ? sum_[half_of(i)] : sums[half_of(i)]) + powers[i];
      }
      round_to_weights<T>(weights, powers);
    };
    weigh();
#pragma unroll
    for (int i = 0; i < kTileSlots / 2; ++i)
      maximum_[half_of(i)] = fmaxf(maximum_[half_of(i)], logits[i]);
    const bool outgrown =
        maximum_[0] > reference_[0] + kSlack || maximum_[1] > reference_[1] + kSlack;
    float2 factors = {1, 1};
    if (__any_sync(kWholeWarp, outgrown)) {
      factors = {move_reference(0), move_reference(1)};
      weigh();
    }
    sum_[0] = sums[0];
    sum_[1] = sums[1];
    return factors;
  }

  /// Writes a row's statistics, and returns what its sum must be multiplied by.
  __device__ float finish(int half, float sink, const Assignment& work,
                          const SparseAttentionOutputs& outputs) const {
    const float sum = quad_sum(sum_[half]);
    const float max_logit = quad_max(maximum_[half]) * kLn2;
    if (const int head = fragment_row(half); quad_column() == 0 && head < work.heads) {
      outputs.lse[work.first_row + head] =
          sum == 0 ? INFINITY : (reference_[half] + log2f(sum)) * kLn2;
      if (outputs.max_logits != nullptr) outputs.max_logits[work.first_row + head] = max_logit;
    }
    return sum == 0 ? 0 : 1 / (sum + exp2f(sink * kLog2E - reference_[half]));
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

/// The finished softmax of a thread's two rows, for the backward pass.
class SavedSoftmax {
 public:
  /// Only starts the reads.
  __device__ SavedSoftmax(const SparseAttention& inputs, const Wave& wave, const Assignment& work) {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const int head = fragment_row(half);
      lse_[half] = head < work.heads ? wave.lse[work.first_row + head] : INFINITY;
      sinks_[half] = sink_of(inputs, work, head);
    }
  }

  __device__ void add_sinks() {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const float lse = lse_[half];
      const float sink = sinks_[half];
      const float ratio = __expf(-fabsf(lse - sink));
      const bool is_empty = isinf(lse);
      log2_denominators_[half] =
          is_empty ? INFINITY : fmaf(lse < sink ? sink : lse, kLog2E, __log2f(1 + ratio));
      sink_shares_[half] = is_empty ? 0 : __fdividef(lse < sink ? 1 : ratio, 1 + ratio);
    }
  }

  /// The rows' terms of dsink.
  __device__ void write_sink_terms(const Wave& wave, const Assignment& work, float2 deltas) const {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const int head = fragment_row(half);
      const float share = sink_shares_[half];
      if (wave.sink_terms != nullptr && head < work.heads && quad_column() == 0)
        wave.sink_terms[work.first_row + head] =
            share == 0 ? 0 : -(half == 0 ? deltas.x : deltas.y) * share;
    }
  }

  /// Turns the products of q and the keys into P, with its gain.
  template <typename T>
  __device__ void weigh(Scores& scores, float scale) const {
#pragma unroll
    for (int i = 0; i < kTileSlots / 2; ++i)
      scores[i] = exp2_approximate(
          fmaf(scores[i], scale * kLog2E, kGainBits<T> - log2_denominators_[half_of(i)]));
  }

 private:
  float lse_[2];
  float sinks_[2];
  float log2_denominators_[2];
  float sink_shares_[2];
};

}  // namespace opferry::kernels::detail::attention
