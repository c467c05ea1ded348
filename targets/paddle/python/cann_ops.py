"""CANN's gradient of the lightning indexer, on our kernels."""

from __future__ import annotations

from typing import Any

import paddle

from .indexer import sparse_lightning_indexer_kl_loss_grad

__all__ = [
    "sparse_lightning_indexer_kl_loss_grad",
    "sparse_lightning_indexer_kl_loss_grad_metadata",
]


def sparse_lightning_indexer_kl_loss_grad_metadata(
    num_heads_q: int, num_heads_k: int, head_dim: int, **layout: Any
) -> paddle.Tensor:
    """Zeros: CANN's schedule for an NPU's cores has no use on a GPU."""
    return paddle.zeros([64], "int32")
