"""FlashMLA's sparse forward pass, on our kernels."""

from __future__ import annotations

from typing import Any

from . import sparse_attention


def flash_mla_sparse_fwd(
    q: Any,
    kv: Any,
    indices: Any,
    sm_scale: float,
    d_v: int = 512,
    attn_sink: Any = None,
    topk_length: Any = None,
) -> tuple[Any, Any, Any]:
    """out, max_logits and lse."""
    if d_v != 512:
        raise ValueError(f"flash_mla_sparse_fwd: d_v is {d_v}, but must be 512")
    out, lse, max_logits = sparse_attention.forward(
        q, kv, indices, sm_scale, attn_sink, topk_length
    )
    return out, max_logits, lse
