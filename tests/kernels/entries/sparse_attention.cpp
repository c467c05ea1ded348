#include "opferry/kernels/sparse_attention.h"

#include "entry.h"

using namespace opferry::kernels;

// Either pass. Zero `scratch_bytes` keep the default.
KERNEL_ENTRY(sparse_attention, bool forward, Dtype dtype, int64_t queries, int64_t heads,
             int64_t width, int64_t keys, int64_t slots, float scale, const void* q, const void* kv,
             const int32_t* indices, const float* sink, const int32_t* topk_length,
             int64_t scratch_bytes, bool portable, void* out, float* lse, float* max_logits,
             const void* dout, void* dq, void* dkv, float* dsink, bool dkv_is_float32) {
  SparseAttention inputs = {dtype, queries, heads, width,   keys, slots,
                            scale, q,       kv,    indices, sink, topk_length};
  if (scratch_bytes > 0) inputs.scratch_bytes = scratch_bytes;
  inputs.portable = portable;
  if (forward) return sparse_attention_forward(context, inputs, {out, lse, max_logits});
  sparse_attention_backward(context, inputs, out, lse, dout, {dq, dkv, dsink, dkv_is_float32});
}
