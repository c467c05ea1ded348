"""What needs no GPU of sparse attention and the indexer: their refusals, and the references."""

import pytest
import torch

from kernels.harness import attention, indexer
from kernels.harness.checks import shifted


@pytest.mark.parametrize(
    ("heads", "width", "dtype", "message"),
    [
        (8, 512, torch.float32, "q is float32, but must be one of bfloat16, float16"),
        (8, 128, torch.bfloat16, "128 channels, but must have 512 or 576"),
        (129, 576, torch.float16, "heads is 129, but must be from 1 to 128"),
        (0, 512, torch.float16, "heads is 0"),
    ],
)
def test_attention_refuses_both_passes_before_any_launch(heads, width, dtype, message):
    x = attention.random_inputs(2, 5, heads, width, 4, dtype=dtype, device="cpu")
    with pytest.raises(ValueError, match=message):
        attention.forward(x)
    with pytest.raises(ValueError, match=message):
        attention.backward(x, None, None)


def test_misaligned_arrays_are_refused():
    x = attention.random_inputs(2, 5, 8, 512, 4, device="cpu")
    with pytest.raises(ValueError, match="kv must be aligned to 16 bytes"):
        attention.forward(x._replace(kv=shifted(x.kv, 1)))
    with pytest.raises(ValueError, match="dkv must be aligned to 16 bytes"):
        attention.backward(x, shifted(x.dout, 4), None)


@pytest.mark.parametrize(
    ("layout", "heads", "dtype", "message"),
    [
        (indexer.Layout([2], [5]), 8, torch.float32, "must be one of bfloat16, float16"),
        (indexer.Layout([2], [5]), 200, torch.float16, "must be from 1 to 128"),
        (indexer.Layout([2], [5], ratio=129), 8, torch.float16, "cmp_ratio is 129"),
        (indexer.Layout([2, 1], [5, 5], packed=False), 8, torch.float16, "3 queries do not make 2"),
    ],
)
def test_the_indexer_refuses_before_any_launch(layout, heads, dtype, message):
    x = indexer.random_inputs(layout, heads, 4, dtype, "cpu")
    with pytest.raises(ValueError, match=message):
        indexer.gradient(x, layout.arguments("cpu"))


def test_the_attention_reference_follows_the_formulas():
    x = attention.random_inputs(3, 6, 2, 576, 5, dtype=torch.float64, device="cpu")
    x.indices.copy_(torch.tensor([[4, -1, 4, 6, 1], [-1, 9, -1, -1, -1], [0, 2, 3, 5, 5]]))
    x = x._replace(topk_length=torch.tensor([5, 5, 2]))
    out, lse, max_logits, dq, dkv, dsink = attention.reference(x, scale=0.1, chunk=2)
    for t, ids in [(0, [4, 4, 1]), (2, [0, 2])]:
        keys = x.kv[ids]
        logits = 0.1 * x.q[t] @ keys.T
        total = logits.exp().sum(1) + x.sink.double().exp()
        p = logits.exp() / total[:, None]
        delta = (out[t] * x.dout[t]).sum(1)
        ds = 0.1 * p * (x.dout[t] @ keys[:, :512].T - delta[:, None])
        expected = p @ keys[:, :512], logits.logsumexp(1), logits.amax(1), ds @ keys
        torch.testing.assert_close((out[t], lse[t], max_logits[t], dq[t]), expected)
        rows = ds.T @ x.q[t] + torch.nn.functional.pad(p.T @ x.dout[t], (0, 64))
        dkv.index_add_(0, torch.tensor(ids), -rows)
        dsink += delta * x.sink.double().exp() / total
    assert all(rest.abs().max() < 1e-12 for rest in (dkv, dsink, out[1], dq[1]))
    assert lse[1].isposinf().all()


def test_the_indexer_reference_follows_the_formulas():
    layout = indexer.Layout([5, 2], [1, 4], ratio=4, residuals=[1, 0])
    assert layout.rows("cpu")[2].flatten().tolist() == [0, 0, 0, 1, 1, 3, 4]
    x = indexer.random_inputs(layout, 3, 4, torch.float64, "cpu")
    x.indices[5:] = torch.tensor([[2, 0, 2, 1], [3, -1, 4, 1]])
    dq, dk, dw, y = indexer.reference(x, layout, chunk=3)
    for t, slots in [(5, [0, 1, 2]), (6, [0, 3])]:
        ids = x.indices[t, slots].long() + 1
        scores, w, p = x.q[t] @ x.k[ids].T, x.w[t].double(), x.target[t, slots].double()
        softmax = (w @ scores.relu()).softmax(0)
        di = softmax * p.sum() - p
        ds = di * w[:, None] * (scores > 0)
        expected = ds @ x.k[ids], scores.relu() @ di, softmax
        torch.testing.assert_close((dq[t], dw[t], y[t, slots]), expected)
        dk.index_add_(0, ids, -ds.T @ x.q[t])
    assert all(rest.abs().max() < 1e-12 for rest in (dk, dq[:5], dw[:5], y[:3]))
