"""Calls three vendors' operators, and imports them in the ways that models do."""

import cann_ops_transformer  # noqa: F401
import torch
from cudnn import DSA

try:
    from flash_mla import flash_mla_sparse_fwd
except ImportError:
    flash_mla_sparse_fwd = None


def attend(q, kv, indices, sink, lengths):
    return flash_mla_sparse_fwd(q, kv, indices, 0.1, attn_sink=sink, topk_length=lengths)


def attend_backward(q, kv, out, lse, sink, indices, **options):
    return DSA.sparse_attention_backward_wrapper(q, kv, out, out, lse, sink, indices, **options)


def train_indexer(q, k, w, indices, target, **options):
    operators = torch.ops.cann_ops_transformer
    metadata = operators.sparse_lightning_indexer_kl_loss_grad_metadata(8, 1, 128, **options)
    return torch.ops.cann_ops_transformer.sparse_lightning_indexer_kl_loss_grad(
        q, k, w, indices, target, metadata=metadata, **options
    )
