// The gradient of the lightning indexer's KL loss over selected keys, as CANN's operator of this
// name defines it. Over a query's valid slots, with k_j = k[indices[j]] and the target p:
//
//   I_j = sum_h w_h * max(q_h.k_j, 0)      y = softmax(I)      loss = sum_j p_j * ln(p_j / y_j)
//
// The loss is summed over queries, and p need not sum to 1. Ids count from the start of their
// sequence. A slot is valid if its id is in the sequence and its position is below the number of
// keys that the query sees. Every result has the same bits on every run.
#pragma once

#include <cstdint>

#include "opferry/kernels/context.h"

namespace opferry::kernels {

/// The inputs. Arrays of `dtype`, here and among the results, are aligned to 16 bytes.
struct IndexerLoss {
  static constexpr int kWidth = 128;

  Dtype dtype = Dtype::kBFloat16;  ///< Or float16.
  int64_t queries = 0;             ///< Of all sequences, as are the keys.
  int64_t heads = 0;               ///< At most 128.
  int64_t keys = 0;
  int64_t slots = 0;

  const void* q = nullptr;           ///< [queries, heads, 128]
  const void* k = nullptr;           ///< [keys, 128]
  const float* w = nullptr;          ///< [queries, heads]
  const int32_t* indices = nullptr;  ///< [queries, slots]
  const float* target = nullptr;     ///< [queries, slots]

  int64_t sequences = 1;
  /// [sequences + 1]: where each starts. Null for sequences of equal length.
  const int32_t* cu_seqlens_q = nullptr;
  const int32_t* cu_seqlens_k = nullptr;
  /// [sequences], or null: how much of each is in use. The rest gets zeros.
  const int32_t* seqused_q = nullptr;
  const int32_t* seqused_k = nullptr;

  /// If so, query i of T sees (S * cmp_ratio + cmp_residual_k - T + i + 1) / cmp_ratio of S keys.
  bool causal = true;
  int64_t cmp_ratio = 1;                    ///< The tokens in a key: at most 128.
  const int32_t* cmp_residual_k = nullptr;  ///< [sequences], or null

  /// What may be taken, beside 512 bytes for each key. It decides the order of dk's sums, and so
  /// their last bits.
  int64_t scratch_bytes = int64_t{3} << 29;
  /// Whether Hopper too runs the code for sm_80.
  bool portable = false;
};

struct IndexerGradients {
  void* dq = nullptr;            ///< As q.
  void* dk = nullptr;            ///< As k.
  float* dw = nullptr;           ///< As w.
  float* softmax_out = nullptr;  ///< As the target: y, and 0 at an invalid slot.
  /// Whether dk takes the float32 sums, unrounded.
  bool dk_is_float32 = false;
};

void sparse_lightning_indexer_kl_loss_grad(const Context& context, const IndexerLoss& inputs,
                                           const IndexerGradients& gradients);

}  // namespace opferry::kernels
