"""The gradient of the lightning indexer's KL loss, on a GPU, with the same bits on every run."""

from __future__ import annotations

from typing import Any

from . import _bindings

_NAME = "sparse_lightning_indexer_kl_loss_grad"
_NO_MASK, _CAUSAL = 0, 3


def _starts(side: str, layout: str, cu_seqlens: Any) -> Any:
    if layout not in ("TND", "BSND"):
        raise ValueError(f'{_NAME}: layout_{side} is {layout!r}, but must be "TND" or "BSND"')
    if (layout == "TND") != (cu_seqlens is not None):
        raise ValueError(f'{_NAME}: cu_seqlens_{side} goes with the layout "TND", and only with it')
    return cu_seqlens


def sparse_lightning_indexer_kl_loss_grad(
    q: Any,
    k: Any,
    w: Any,
    sparse_indices: Any,
    attn_softmax_l1_norm: Any,
    *,
    cu_seqlens_q: Any = None,
    cu_seqlens_k: Any = None,
    seqused_q: Any = None,
    seqused_k: Any = None,
    cmp_residual_k: Any = None,
    metadata: Any = None,
    layout_q: str = "TND",
    layout_k: str = "TND",
    mask_mode: int = _CAUSAL,
    cmp_ratio: int = 1,
) -> tuple[Any, ...]:
    """dq, dk, dw and softmax_out. The arguments are CANN's, whose `metadata` is not needed.

    In the layout "TND", `q` is [T, N, 128] and `k` [S, 1, 128], in float16 or bfloat16; `w` is
    [T, N] in float32; the indices (int32) and the target (float32) are [T, 1, K]. "BSND" has a
    batch axis in place of `cu_seqlens`.
    """
    if mask_mode not in (_NO_MASK, _CAUSAL):
        raise ValueError(f"{_NAME}: mask_mode is {mask_mode!r}, but must be 0 (none) or 3 (causal)")
    tensors = q, k, w, sparse_indices, attn_softmax_l1_norm
    starts = _starts("q", layout_q, cu_seqlens_q), _starts("k", layout_k, cu_seqlens_k)
    mask = seqused_q, seqused_k, cmp_residual_k, mask_mode == _CAUSAL, cmp_ratio
    module = _bindings.module("opferry/bindings/indexer.cpp")
    return tuple(module.gradient(*tensors, *starts, *mask))
