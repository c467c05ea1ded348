"""Run on a GPU once this folder is converted for TVM FFI: the Python operators, on PyTorch."""

import pytest
import torch
from opferry_runtime import cudnn_dsa, flash_mla, indexer, sparse_attention

from kernels.harness import attention
from kernels.harness import indexer as indexing
from kernels.harness.checks import assert_capturable, relative_error, same_bits, shifted


def assert_close(actual, expected):
    for position, pair in enumerate(zip(actual, expected, strict=True)):
        assert relative_error(*pair) < 1e-2, position


def test_attention_in_the_vendors_forms():
    x = attention.random_inputs(9, 200, 64, 576, 70)
    x = x._replace(topk_length=torch.arange(30, 39, dtype=torch.int32, device="cuda"))
    out, max_logits, lse = flash_mla.flash_mla_sparse_fwd(
        x.q, x.kv[:, None], x.indices[:, None], 0.135, attn_sink=x.sink, topk_length=x.topk_length
    )
    dq = torch.empty_like(x.q)
    gradients = cudnn_dsa.sparse_attention_backward_wrapper(
        x.q, x.kv, out, x.dout, lse, x.sink, x.indices, 0.135, x.topk_length, dq=dq
    )
    assert gradients["dq"] is gradients[0] is dq
    assert_close((out, lse, max_logits, *gradients), attention.reference(x, 0.135))


def test_the_lse_of_the_indexers_slots():
    x = attention.random_inputs(9, 200, 64, 576, 70)
    *_, lse = flash_mla.flash_mla_sparse_fwd(x.q, x.kv, x.indices, 0.135, indexer_topk=32)
    expected = attention.reference(x._replace(indices=x.indices[:, :32]), 0.135)[1]
    torch.testing.assert_close(lse.double(), expected.double(), atol=1e-3, rtol=1e-3)


def test_attention_on_strided_and_misaligned_tensors_with_the_defaults():
    x = attention.random_inputs(9, 200, 16, 512, 70, sink=False, dtype=torch.float16)
    inputs = x.q.mT.contiguous().mT, shifted(x.kv, 1), x.indices
    out, lse = sparse_attention.sparse_attention(*inputs)
    dq, dkv, dsink = sparse_attention.backward(*inputs, out=out, lse=lse, dout=x.dout)
    assert dsink is None
    expected = attention.reference(x)
    assert_close((out, lse, dq, dkv), (*expected[:2], *expected[3:]))


def test_attention_refuses_what_the_kernels_do():
    with pytest.raises(ValueError, match="must have 512 or 576"):
        sparse_attention.forward(*attention.random_inputs(2, 9, 8, 128, 4)[:3])


def test_attention_can_be_captured():
    def both_passes(q, kv, indices, sink, _, dout):
        out, lse = sparse_attention.sparse_attention(q, kv, indices, sink=sink)
        return sparse_attention.backward(q, kv, indices, sink=sink, out=out, lse=lse, dout=dout)

    assert_capturable(both_passes, *(attention.random_inputs(9, 200, 64, 512, 70) for _ in "ab"))


def test_indexer_in_both_layouts():
    layout = indexing.Layout([8, 8], [90, 90], 4, True, True, [5, 7], [70, 90], [1, 3])
    x = indexing.random_inputs(layout, 32, 80)
    _, starts_q, starts_k, used_q, used_k, _, ratio, residuals = layout.arguments("cuda")
    mask = {"seqused_q": used_q, "seqused_k": used_k, "cmp_residual_k": residuals}
    tensors = x.q, x.k[:, None], x.w, x.indices[:, None], x.target[:, None]
    gradient = indexer.sparse_lightning_indexer_kl_loss_grad
    packed = gradient(
        *tensors, cu_seqlens_q=starts_q, cu_seqlens_k=starts_k, cmp_ratio=ratio, **mask
    )
    assert_close([result.squeeze(1) for result in packed], indexing.reference(x, layout))
    batches = [tensor.unflatten(0, (2, -1)) for tensor in tensors]
    batched = gradient(*batches, layout_q="BSND", layout_k="BSND", cmp_ratio=ratio, **mask)
    for one, other in zip(packed, batched, strict=True):
        assert same_bits(one.unflatten(0, (2, -1)), other)
