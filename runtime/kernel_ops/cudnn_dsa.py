"""The attention's backward pass of cuDNN's `DSA` namespace, on our kernels."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from . import sparse_attention


class Gradients(dict[Any, Any]):
    """As cuDNN's results, it can also be unpacked and indexed like a tuple of its values."""

    def __iter__(self) -> Iterator[Any]:
        return iter(self.values())

    def __missing__(self, key: Any) -> Any:
        if not isinstance(key, int):
            raise KeyError(key)
        return list(self.values())[key]


def sparse_attention_backward_wrapper(
    q: Any,
    kv: Any,
    out: Any,
    dout: Any,
    lse: Any,
    attn_sink: Any,
    topk_idxs: Any,
    softmax_scale: float | None = None,
    topk_length: Any = None,
    dq: Any = None,
    dkv: Any = None,
    block_tile: int = 64,
    *,
    deterministic: bool = True,
    stream: Any = None,
    workspace: Any = None,
) -> Gradients:
    """dq, dkv and d_sink. `block_tile`, `deterministic` and `workspace` change nothing."""
    if stream is not None:
        raise NotImplementedError(
            "sparse_attention_backward_wrapper runs on the current stream: make that stream "
            "current, and leave `stream` out"
        )
    inputs = q, kv, topk_idxs, softmax_scale, attn_sink, topk_length
    new_dq, new_dkv, d_sink = sparse_attention.backward(*inputs, out=out, lse=lse, dout=dout)
    return Gradients(dq=_into(dq, new_dq), dkv=_into(dkv, new_dkv), d_sink=d_sink)


def _into(given: Any, result: Any) -> Any:
    if given is None:
        return result
    if (given.shape, given.dtype) != (result.shape, result.dtype):
        raise ValueError(
            f"sparse_attention_backward_wrapper: expected a result's buffer as {result.shape} of "
            f"{result.dtype}, but got {given.shape} of {given.dtype}"
        )
    given[...] = result
    return given
