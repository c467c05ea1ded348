"""What the distributions share, and the sums that must stay finite."""

from __future__ import annotations

import numbers
from typing import Any

import paddle
import paddle.nn.functional as F
from paddle import Tensor

from .. import creation
from .._operands import as_operand, broadcast, cast, default_dtype, floating_type


def broadcast_all(*values: Any) -> tuple[Tensor, ...]:
    """A number takes the dtype and the device of the first tensor."""
    if not all(isinstance(each, (Tensor, numbers.Number)) for each in values):
        raise ValueError("a distribution's parameters must be tensors or numbers")
    first = next((each for each in values if isinstance(each, Tensor)), None)
    first = creation.tensor(0, dtype=default_dtype()) if first is None else first
    given = (e if isinstance(e, Tensor) else as_operand(e, first.dtype, first) for e in values)
    return tuple(broadcast(*given))


def floating(*values: Any) -> tuple[Tensor, ...]:
    """Broadcast, and of one floating dtype, since Paddle's operators do not promote integers."""
    dtype = floating_type(*values)
    return broadcast_all(*(cast(e, dtype) if isinstance(e, Tensor) else e for e in values))


def clamp_probs(probs: Tensor) -> Tensor:
    eps = paddle.finfo(probs.dtype).eps
    return clamped(probs, eps, 1 - eps)


def clamped(value: Tensor, low: float, high: float) -> Tensor:
    """Unlike Paddle's clip, it passes a gradient at the bounds themselves."""
    return paddle.where((value >= low) & (value <= high), value, value.detach().clip(low, high))


def probs_to_logits(probs: Tensor, is_binary: bool = False) -> Tensor:
    inside = clamp_probs(probs)
    return inside.log() - (-inside).log1p() if is_binary else inside.log()


def logits_to_probs(logits: Tensor, is_binary: bool = False) -> Tensor:
    return F.sigmoid(logits) if is_binary else normalized(logits).exp()


def normalized(logits: Tensor) -> Tensor:
    """Paddle's log_softmax and softmax cut off at -64, which would give masked classes a chance."""
    shifted = logits - logits.detach().max(-1, keepdim=True)
    return shifted - shifted.exp().sum(-1, keepdim=True).log()


def log_sum_exp(value: Tensor) -> Tensor:
    peak = paddle.nan_to_num(value.detach().max(-1), 0.0, 0.0, 0.0)
    return (value - peak.unsqueeze(-1)).exp().sum(-1).log() + peak


def softplus(value: Tensor) -> Tensor:
    return -F.log_sigmoid(-value)


def weighted(weight: Tensor, logarithm: Tensor) -> Tensor:
    """Their product, in which a weight of 0 cancels an infinite logarithm."""
    weight, logarithm = broadcast(weight, logarithm)
    is_void = (weight == 0) & paddle.isinf(logarithm)
    return weight * paddle.where(is_void, paddle.zeros_like(logarithm), logarithm)


def times_log(weight: Tensor, value: Tensor) -> Tensor:
    weight, value = broadcast(weight, value)
    return weight * paddle.where((weight == 0) & (value == 0), paddle.ones_like(value), value).log()


def sum_last(value: Tensor, dims: int) -> Tensor:
    return value.sum(list(range(-dims, 0))) if dims else value


def constant_like(model: Tensor, value: float) -> Tensor:
    return paddle.full(model.shape, value, model.dtype, device=model.place)
