"""Sparse attention: inputs, the kernels, and the same in float64 by autograd."""

from typing import NamedTuple

import torch

from kernels.harness.library import call

VALUE_WIDTH = 512
# Heads, channels, slots, and whether there is a sink.
MODELS = {
    "V4-Flash": (64, 512, 640, True),
    "V3.2": (128, 576, 2048, False),
    "V4-Pro": (128, 512, 1152, True),
    "GLM-5.3": (64, 576, 2048, False),
}


class Inputs(NamedTuple):
    q: torch.Tensor
    kv: torch.Tensor
    indices: torch.Tensor
    sink: torch.Tensor | None
    topk_length: torch.Tensor | None
    dout: torch.Tensor


def random_inputs(
    queries, keys, heads, width, slots, sink=True, dtype=torch.bfloat16, device="cuda"
) -> Inputs:
    """A row's keys are distinct if there are enough."""
    if keys >= slots:
        indices = torch.rand(queries, keys, device=device).argsort()[:, :slots]
    else:
        indices = torch.randint(max(keys, 1), (queries, slots), device=device)
    return Inputs(
        torch.randn(queries, heads, width, dtype=dtype, device=device),
        torch.randn(keys, width, dtype=dtype, device=device),
        indices.int().contiguous(),
        torch.randn(heads, device=device) + 2 if sink else None,
        None,
        torch.randn(queries, heads, VALUE_WIDTH, dtype=dtype, device=device),
    )


def _run(is_forward, x: Inputs, results, scale=None, scratch_bytes=0, portable=False):
    scale = x.q.shape[-1] ** -0.5 if scale is None else scale
    sizes = (*x.q.shape, len(x.kv), x.indices.shape[1])
    options = (scratch_bytes, portable)
    call("sparse_attention", is_forward, x.q.dtype, *sizes, scale, *x[:5], *options, *results)


def forward(x: Inputs, new=torch.empty_like, **options):
    """out, lse and max_logits, in tensors that `new` makes."""
    row = x.q[..., 0]
    results = new(x.dout), new(row, dtype=torch.float32), new(row, dtype=torch.float32)
    _run(True, x, (*results, None, None, None, None, False), **options)
    return results


def backward(x: Inputs, out, lse, sums=False, new=torch.empty_like, **options):
    """dq, dkv (as float32 `sums`, if asked) and dsink, if there is a sink."""
    dq, dkv = new(x.q), new(x.kv, dtype=torch.float32 if sums else None)
    dsink = None if x.sink is None else new(x.sink)
    _run(False, x, (out, lse, None, x.dout, dq, dkv, dsink, sums), **options)
    return (dq, dkv) if dsink is None else (dq, dkv, dsink)


def reference(x: Inputs, scale=None, chunk=128):
    """The results of `forward`, then those of `backward`."""
    scale = x.q.shape[-1] ** -0.5 if scale is None else scale
    heads, slots, keys = x.q.shape[1], x.indices.shape[1], len(x.kv)
    valid = (x.indices >= 0) & (x.indices < keys)
    if x.topk_length is not None:
        valid &= torch.arange(slots, device=x.q.device) < x.topk_length[:, None]
    kv = x.kv.double().requires_grad_()
    no_sink = torch.full((heads,), -torch.inf, device=x.q.device)
    sink = (no_sink if x.sink is None else x.sink).double().clamp(-1e9, 1e9).requires_grad_()
    parts = []
    for first in range(0, len(x.q), chunk):
        rows = slice(first, first + chunk)
        q = x.q[rows].double().requires_grad_()
        ids = x.indices[rows].long().where(valid[rows], 0)[:, None].expand(-1, heads, -1)
        dense = q @ kv.T * scale
        logits = dense.gather(2, ids).where(valid[rows, None], -torch.inf)
        weights = torch.cat([logits, sink.expand(len(q), -1)[..., None]], 2).softmax(2)[..., :-1]
        out = torch.zeros_like(dense).scatter_add(2, ids, weights) @ kv[:, :VALUE_WIDTH]
        out.backward(x.dout[rows].double())
        lse = logits.logsumexp(2).nan_to_num(neginf=torch.inf)
        parts.append([part.detach() for part in (out, lse, logits.amax(2), q.grad)])
    results = (*map(torch.cat, zip(*parts, strict=True)), kv.grad)
    return results if x.sink is None else (*results, sink.grad)


def nans_like(tensor: torch.Tensor, dtype=None) -> torch.Tensor:
    """An output that shows what was not written."""
    return torch.full(tensor.shape, torch.nan, dtype=dtype or tensor.dtype, device=tensor.device)
