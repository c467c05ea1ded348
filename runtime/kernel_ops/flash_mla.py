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
    indexer_topk: int = 0,
) -> tuple[Any, ...]:
    """out, max_logits and lse; with `indexer_topk`, also the lse of that many first slots."""
    if d_v != 512:
        raise ValueError(f"flash_mla_sparse_fwd: d_v is {d_v}, but must be 512")
    if indexer_topk < 0:
        raise ValueError(
            f"flash_mla_sparse_fwd: indexer_topk is {indexer_topk}, but must not be negative"
        )
    out, lse, max_logits = sparse_attention.forward(
        q, kv, indices, sm_scale, attn_sink, topk_length
    )
    if indexer_topk == 0:
        return out, max_logits, lse
    first = indices[..., :indexer_topk]
    _, lse_of_first, _ = sparse_attention.forward(q, kv, first, sm_scale, None, topk_length)
    return out, max_logits, lse, lse_of_first
