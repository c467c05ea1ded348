// Attention over selected keys that all heads share, as in DeepSeek's DSA and CSA.
//
// Slot j of query t is valid if 0 <= indices[t, j] < keys and j < topk_length[t]. Over the valid
// slots, with k_j = kv[indices[t, j]], and for each head:
//
//   s_j = scale * q.k_j      lse = ln sum_j exp(s_j)
//   out = sum_j exp(s_j) * k_j[:512] / (exp(lse) + exp(sink))
//
// A key listed twice counts twice. A row with no valid slot has out = 0, lse = +inf and
// max_logits = -inf, as in FlashMLA. Every result has the same bits on every run.
#pragma once

#include <cstdint>

#include "opferry/kernels/context.h"

namespace opferry::kernels {

/// The inputs. Arrays of `dtype`, here and among the results, are aligned to 16 bytes.
struct SparseAttention {
  static constexpr int kValueWidth = 512;

  Dtype dtype = Dtype::kBFloat16;  ///< Or float16.
  int64_t queries = 0;
  int64_t heads = 0;  ///< At most 128.
  int64_t width = 0;  ///< 512 or 576.
  int64_t keys = 0;
  int64_t slots = 0;
  float scale = 1;

  const void* q = nullptr;               ///< [queries, heads, width]
  const void* kv = nullptr;              ///< [keys, width]
  const int32_t* indices = nullptr;      ///< [queries, slots]
  const float* sink = nullptr;           ///< [heads], or null
  const int32_t* topk_length = nullptr;  ///< [queries], or null

  /// What the backward pass may take, beside 4 * (keys * width + queries * heads) bytes. It decides
  /// the order of dkv's sums, and so their last bits.
  int64_t scratch_bytes = int64_t{13} << 27;
  /// Whether Hopper too runs the code for sm_80.
  bool portable = false;
};

struct SparseAttentionOutputs {
  void* out = nullptr;          ///< [queries, heads, 512]
  float* lse = nullptr;         ///< [queries, heads]: to base e, without the sink
  float* max_logits = nullptr;  ///< [queries, heads], or null
};

struct SparseAttentionGradients {
  void* dq = nullptr;      ///< As q.
  void* dkv = nullptr;     ///< As kv.
  float* dsink = nullptr;  ///< [heads], or null
  /// Whether dkv takes the float32 sums, unrounded.
  bool dkv_is_float32 = false;
};

void sparse_attention_forward(const Context& context, const SparseAttention& inputs,
                              const SparseAttentionOutputs& outputs);

/// `out` and `lse` are the forward pass's, and `dout` is the gradient of `out`.
void sparse_attention_backward(const Context& context, const SparseAttention& inputs,
                               const void* out, const float* lse, const void* dout,
                               const SparseAttentionGradients& gradients);

}  // namespace opferry::kernels
