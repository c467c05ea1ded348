"""Recording the gradient of sparse attention."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .autograd import Function, once_differentiable


class _SparseAttention(Function):
    @staticmethod
    def forward(ctx: Any, forward: Any, backward: Any, *inputs: Any) -> Any:
        q, kv, indices, ctx.scale, sink, topk_length = inputs
        out, lse, _ = forward(*inputs)
        ctx.backward = backward
        ctx.save_for_backward(q, kv, indices, sink, topk_length, out, lse)
        ctx.mark_non_differentiable(lse)
        return out, lse

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, dout: Any, _: Any) -> Any:
        q, kv, indices, sink, topk_length, out, lse = ctx.saved_tensors
        inputs = q, kv, indices, ctx.scale, sink, topk_length
        dq, dkv, dsink = ctx.backward(*inputs, out=out, lse=lse, dout=dout)
        return None, None, dq, dkv, None, None, dsink, None


def apply(
    forward: Callable[..., Any], backward: Callable[..., Any], *inputs: Any
) -> tuple[Any, Any]:
    out, lse = _SparseAttention.apply(forward, backward, *inputs)
    return out, lse
