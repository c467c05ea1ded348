"""Attention over selected keys that all heads share, on a GPU, with the same bits on every run.

`q` is [T, H, D] and `kv` [S, D], in float16 or bfloat16, with H up to 128 and D 512 or 576. A key's
value is its first 512 channels. `indices` is [T, K] in int32, and an id outside [0, S) is padding,
as is every slot from `topk_length` ([T], int32) on. `sink` ([H], float32) is a logit with no value.
`scale` defaults to D ** -0.5.
"""

from __future__ import annotations

from typing import Any

from . import _attention_gradient, _bindings


def _module() -> Any:
    return _bindings.module("opferry/bindings/sparse_attention.cpp")


def sparse_attention(
    q: Any,
    kv: Any,
    indices: Any,
    scale: float | None = None,
    sink: Any = None,
    topk_length: Any = None,
) -> tuple[Any, Any]:
    """out and lse. On Paddle, out has gradients for `q`, `kv` and `sink`; lse has none."""
    inputs = q, kv, indices, scale, sink, topk_length
    return _attention_gradient.apply(forward, backward, *inputs)


def forward(
    q: Any,
    kv: Any,
    indices: Any,
    scale: float | None = None,
    sink: Any = None,
    topk_length: Any = None,
) -> tuple[Any, ...]:
    """out, lse (to base e, without the sink) and the largest logits. No gradient is recorded."""
    return tuple(_module().forward(q, kv, indices, scale, sink, topk_length))


def backward(
    q: Any,
    kv: Any,
    indices: Any,
    scale: float | None = None,
    sink: Any = None,
    topk_length: Any = None,
    *,
    out: Any,
    lse: Any,
    dout: Any,
) -> tuple[Any, ...]:
    """dq, dkv and dsink, which is None if there is no sink."""
    return tuple(_module().backward(q, kv, indices, scale, sink, topk_length, out, lse, dout))
