#include "opferry/kernels/sparse_attention.h"

#include "opferry/kernels/detail/sparse_launch.cuh"
#include "opferry/kernels/sparse_attention/passes.h"

namespace opferry::kernels {
namespace {

using namespace detail;
using namespace detail::attention;

constexpr int kSinkThreads = 512;

/// A block adds up one head's terms, in a fixed tree.
__global__ void __launch_bounds__(kSinkThreads)
    sparse_attention_dsink_kernel(const float* terms, int64_t queries, float* dsink) {
  __shared__ float sums[kSinkThreads];
  float sum = 0;
  for (int64_t query = threadIdx.x; query < queries; query += kSinkThreads)
    sum += terms[query * gridDim.x + blockIdx.x];
  sums[threadIdx.x] = sum;
  for (int half = kSinkThreads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0) dsink[blockIdx.x] = sums[0];
}

void require_served(const SparseAttention& inputs) {
  require_dtype("sparse_attention: q", inputs.dtype, {Dtype::kBFloat16, Dtype::kFloat16});
  require(inputs.width == kValueWidth || inputs.width == kValueWidth + kRotaryWidth,
          "sparse_attention: a key has ", inputs.width, " channels, but must have 512 or 576");
  require_sparse_shape("sparse_attention", inputs.queries, inputs.heads, inputs.keys, inputs.slots);
  require(are_aligned(16, inputs.q, inputs.kv),
          "sparse_attention: q and kv must be aligned to 16 bytes");
}

Passes passes_for(const SparseAttention& inputs) {
  return is_hopper() && !inputs.portable ? passes_sm90() : passes_sm80();
}

}  // namespace

void sparse_attention_forward(const Context& context, const SparseAttention& inputs,
                              const SparseAttentionOutputs& outputs) {
  require_served(inputs);
  require(are_aligned(16, outputs.out), "sparse_attention: out must be aligned to 16 bytes");
  if (inputs.queries > 0) passes_for(inputs).forward(context, inputs, outputs);
}

void sparse_attention_backward(const Context& context, const SparseAttention& inputs,
                               const void* out, const float* lse, const void* dout,
                               const SparseAttentionGradients& gradients) {
  require_served(inputs);
  require(are_aligned(16, out, dout, gradients.dq, gradients.dkv),
          "sparse_attention: out, dout, dq and dkv must be aligned to 16 bytes");
  Weights weights = Weights::shaped_for(inputs);
  SlotSums sums(context, {inputs.queries, inputs.slots, inputs.keys, inputs.width, inputs.dtype},
                weights.per_query() * int64_t{sizeof(uint4)} + int64_t{sizeof(int)},
                inputs.scratch_bytes);
  Scratch scratch(context);
  weights.operands = scratch.take<uint4>(sums.wave_queries() * weights.per_query());
  int* used_slots = scratch.take<int>(sums.wave_queries());
  float* sink_terms =
      gradients.dsink != nullptr ? scratch.take<float>(inputs.queries * inputs.heads) : nullptr;

  for (int64_t first = 0; first < inputs.queries; first += sums.wave_queries()) {
    const int64_t queries = std::min(sums.wave_queries(), inputs.queries - first);
    passes_for(inputs).backward(context, inputs,
                                {static_cast<int>(first), static_cast<int>(queries), out, lse, dout,
                                 gradients.dq, sink_terms, used_slots, weights, sums.rows()});
    sums.add_wave(queries);
  }
  sums.write(gradients.dkv, gradients.dkv_is_float32 ? Dtype::kFloat32 : inputs.dtype);
  if (gradients.dsink != nullptr) {
    sparse_attention_dsink_kernel<<<inputs.heads, kSinkThreads, 0, context.stream>>>(
        sink_terms, inputs.queries, gradients.dsink);
    check_launch("sparse_attention");
  }
}

}  // namespace opferry::kernels
