"""Scaled dot-product attention, alone and with many heads."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import paddle
from paddle import Tensor, _C_ops

from ... import normalising
from ..._operands import HALVES, broadcast_shapes, cast, constant, expanded
from ._dropout import dropout
from ._linear import linear
from ._rearranging import pad
from ._shared import choose, floating, real, table


def causal_bias(queries: int, keys: int) -> Any:
    return np.triu(np.full((queries, keys), -np.inf, np.float32), 1)


def _bias(mask: Tensor | None, like: Tensor, hides: bool) -> Tensor | None:
    """What a mask adds to the scores. `hides` is the value with which a boolean one hides a key."""
    if mask is None or mask.is_floating_point():
        return None if mask is None else cast(mask, like.dtype)
    if mask.dtype != paddle.bool:
        raise RuntimeError(f"a mask is boolean or floating, not {mask.dtype}")
    zeros = real(like, 0).expand(mask.shape)
    return choose(mask, -math.inf, zeros) if hides else choose(mask, zeros, -math.inf)


def _added(first: Tensor | None, second: Tensor | None) -> Tensor | None:
    return second if first is None else first if second is None else first + second


def _scores(query: Tensor, key: Tensor, bias: Tensor | None, scale: float) -> Tensor:
    scores = _C_ops.matmul(query * scale, key, False, True)
    return scores if bias is None else scores + bias


def _repeated_heads(tensor: Tensor, heads: int) -> Tensor:
    *batch, own, _, _ = tensor.shape
    if heads % own:
        raise RuntimeError(f"{own} heads of keys and values cannot serve {heads} of queries")
    return tensor if own == heads else paddle.repeat_interleave(tensor, heads // own, len(batch))


def _suits_flash(query: Tensor, key: Tensor, value: Tensor, is_causal: bool) -> bool:
    """Paddle aligns a causal mask with the last key, and PyTorch with the first."""
    if query.dtype not in HALVES or query.ndim != 4 or key.shape != value.shape:
        return False
    same = 4 if is_causal else 2
    return bool(query.shape[:same] == key.shape[:same] and query.place.is_gpu_place())


@floating
def scaled_dot_product_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Tensor:
    if enable_gqa:
        key, value = (_repeated_heads(each, query.shape[-3]) for each in (key, value))
    *_, queries, width = query.shape
    if 0 in query.shape or 0 in value.shape:
        batch = broadcast_shapes(query.shape[:-2], value.shape[:-2])
        return constant([*batch, queries, value.shape[-1]], 0, query.dtype, query, key, value)
    if not query.shape[:-2] == key.shape[:-2] == value.shape[:-2]:
        # Paddle's backward pass fails on some products that broadcast.
        batch = broadcast_shapes(query.shape[:-2], key.shape[:-2], value.shape[:-2])
        query, key, value = (expanded(x, [*batch, *x.shape[-2:]]) for x in (query, key, value))
    if attn_mask is None and _suits_flash(query, key, value, is_causal):
        query = query if scale is None else query * (scale * math.sqrt(width))
        given = (each.transpose([0, 2, 1, 3]) for each in (query, key, value))
        fused = paddle.nn.functional.scaled_dot_product_attention(
            *given, None, dropout_p, is_causal
        )
        return fused.transpose([0, 2, 1, 3])
    bias = table(query, causal_bias, queries, key.shape[-2]) if is_causal else None
    bias, is_blind = _added(bias, _bias(attn_mask, query, hides=False)), None
    if attn_mask is not None:  # A query that may see no key gets zeros, and not NaN.
        is_blind = (bias == real(bias, -math.inf)).all(-1, keepdim=True)
        bias = choose(is_blind, 0, bias)
    scores = _scores(query, key, bias, width**-0.5 if scale is None else float(scale))
    result = _C_ops.matmul(dropout(_C_ops.softmax(scores, -1), dropout_p), value, False, False)
    return result if is_blind is None else result * cast(~is_blind, result.dtype)


def _projected(inputs: Any, packed: Any, separate: Any, bias: Any) -> Any:
    query, key, value = inputs
    if packed is not None and query is key is value:
        return paddle.split(linear(query, packed, bias), 3, -1)
    weights = separate if packed is None else paddle.split(packed, 3)
    return list(map(linear, inputs, weights, [None] * 3 if bias is None else paddle.split(bias, 3)))


def _mask_bias(attn_mask: Any, key_padding_mask: Any, query: Tensor, keys: int) -> Tensor | None:
    """For scores of shape (batch, heads, queries, keys)."""
    batch, heads, queries, _ = query.shape
    if attn_mask is not None and attn_mask.shape != [queries, keys]:
        if attn_mask.shape != [batch * heads, queries, keys]:
            wanted = f"{(queries, keys)} or {(batch * heads, queries, keys)}"
            raise RuntimeError(f"attn_mask has the shape {tuple(attn_mask.shape)}, not {wanted}")
        attn_mask = attn_mask.reshape([batch, heads, queries, keys])
    if key_padding_mask is not None:
        if key_padding_mask.shape != [batch, keys]:
            given = tuple(key_padding_mask.shape)
            raise AssertionError(f"key_padding_mask has the shape {given}, not {(batch, keys)}")
        key_padding_mask = key_padding_mask.reshape([batch, 1, 1, keys])
    return _added(*(_bias(each, query, hides=True) for each in (attn_mask, key_padding_mask)))


def _with_row(heads: Tensor, row: Tensor) -> Tensor:
    batch, count, _, width = heads.shape
    row = cast(row, heads.dtype).reshape([1, count, 1, width]).expand([batch, count, 1, width])
    return paddle.concat([heads, row], 2)


@floating
def multi_head_attention_forward(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    embed_dim_to_check: int,
    num_heads: int,
    in_proj_weight: Tensor | None,
    in_proj_bias: Tensor | None,
    bias_k: Tensor | None,
    bias_v: Tensor | None,
    add_zero_attn: bool,
    dropout_p: float,
    out_proj_weight: Tensor,
    out_proj_bias: Tensor | None,
    training: bool = True,
    key_padding_mask: Tensor | None = None,
    need_weights: bool = True,
    attn_mask: Tensor | None = None,
    use_separate_proj_weight: bool = False,
    q_proj_weight: Tensor | None = None,
    k_proj_weight: Tensor | None = None,
    v_proj_weight: Tensor | None = None,
    static_k: Tensor | None = None,
    static_v: Tensor | None = None,
    average_attn_weights: bool = True,
    is_causal: bool = False,
    *,
    _batch_first: bool = False,
) -> tuple[Tensor, Tensor | None]:
    shape, width = query.shape, embed_dim_to_check // num_heads
    if len(shape) not in (2, 3) or key.ndim != len(shape) or key.shape[:-1] != value.shape[:-1]:
        shapes = [list(each.shape) for each in (query, key, value)]
        raise AssertionError(f"the query, the key and the value do not fit each other: {shapes}")
    if not shape[-1] == embed_dim_to_check == width * num_heads:
        raise AssertionError(f"expected {embed_dim_to_check} features in {num_heads} equal heads")
    if is_causal and attn_mask is None:
        raise RuntimeError("is_causal is only a hint about attn_mask, which is missing")
    is_batched = len(shape) == 3
    is_time_first = is_batched and not _batch_first

    def in_heads(x: Tensor) -> Tensor:
        parts = _C_ops.reshape(x, [*[1] * (not is_batched), *x.shape[:-1], num_heads, width])
        return _C_ops.transpose(parts, [1, 2, 0, 3] if is_time_first else [0, 2, 1, 3])

    packed = None if use_separate_proj_weight else in_proj_weight
    separate = q_proj_weight, k_proj_weight, v_proj_weight
    q, k, v = map(in_heads, _projected((query, key, value), packed, separate, in_proj_bias))
    k, v = (
        own if fixed is None else fixed.reshape([q.shape[0], num_heads, -1, width])
        for own, fixed in ((k, static_k), (v, static_v))
    )
    if k.shape[0] != q.shape[0]:
        raise RuntimeError(f"a batch of {q.shape[0]} queries has {k.shape[0]} keys")
    if key_padding_mask is not None and not is_batched:
        key_padding_mask = key_padding_mask.unsqueeze(0)
    is_causal = is_causal and key_padding_mask is None and not need_weights
    bias = None if is_causal else _mask_bias(attn_mask, key_padding_mask, q, k.shape[2])
    extra_rows = [(bias_k, bias_v)] * (bias_k is not None)
    if add_zero_attn:
        extra_rows.append((real(q, 0).expand([embed_dim_to_check]),) * 2)
    for row_of_keys, row_of_values in extra_rows:
        k, v = _with_row(k, row_of_keys), _with_row(v, row_of_values)
        bias = None if bias is None else pad(bias, (0, 1))

    dropout_p, weights = dropout_p * training, None
    if need_weights:
        weights = dropout(normalising.softmax(_scores(q, k, bias, width**-0.5), -1), dropout_p)
        mixed = _C_ops.matmul(weights, v, False, False)
        weights = weights.mean(1) if average_attn_weights else weights
        weights = weights if is_batched else weights.squeeze(0)
    else:
        mixed = scaled_dot_product_attention(q, k, v, bias, dropout_p, is_causal)
    mixed = _C_ops.transpose(mixed, [2, 0, 1, 3] if is_time_first else [0, 2, 1, 3])
    return linear(_C_ops.reshape(mixed, shape), out_proj_weight, out_proj_bias), weights
