#include "opferry/kernels/indexer.h"

#include "entry.h"

using namespace opferry::kernels;

// Zero `scratch_bytes` keep the default.
KERNEL_ENTRY(indexer, Dtype dtype, int64_t queries, int64_t heads, int64_t keys, int64_t slots,
             const void* q, const void* k, const float* w, const int32_t* indices,
             const float* target, int64_t sequences, const int32_t* cu_seqlens_q,
             const int32_t* cu_seqlens_k, const int32_t* seqused_q, const int32_t* seqused_k,
             bool causal, int64_t cmp_ratio, const int32_t* cmp_residual_k, int64_t scratch_bytes,
             bool portable, void* dq, void* dk, float* dw, float* softmax_out, bool dk_is_float32) {
  IndexerLoss inputs = {
      dtype,     queries,       heads,     keys,         slots,        q,         k,         w,
      indices,   target,        sequences, cu_seqlens_q, cu_seqlens_k, seqused_q, seqused_k, causal,
      cmp_ratio, cmp_residual_k};
  if (scratch_bytes > 0) inputs.scratch_bytes = scratch_bytes;
  inputs.portable = portable;
  sparse_lightning_indexer_kl_loss_grad(context, inputs, {dq, dk, dw, softmax_out, dk_is_float32});
}
