"""Losses that want one score or distance to beat another by a margin."""

from __future__ import annotations

import functools
from typing import Any

import paddle
from paddle import Tensor

from ..._operands import Operation, broadcast, cast
from ._distances import as_floats, pairwise_distance
from ._losses import chosen_reduction, reduced
from ._shared import at_least, choose, precise


def _check_ranks(*tensors: Tensor) -> None:
    if len({each.ndim for each in tensors}) > 1:
        raise RuntimeError(f"the shapes {[list(each.shape) for each in tensors]} differ in rank")


@precise
def margin_ranking_loss(
    input1: Tensor,
    input2: Tensor,
    target: Tensor,
    margin: float = 0,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    _check_ranks(input1, input2, target)
    first, second, signs = as_floats(input1, input2, target)
    losses = at_least(signs * (second - first) + float(margin), 0)
    return reduced(losses, chosen_reduction(size_average, reduce, reduction))


@precise
def hinge_embedding_loss(
    input: Tensor,
    target: Tensor,
    margin: float = 1.0,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    x, signs = broadcast(input, cast(target.detach(), input.dtype))
    losses = choose(signs == 1, 0, at_least(float(margin) - x, 0)) + choose(signs == -1, 0, x)
    return reduced(losses, chosen_reduction(size_average, reduce, reduction))


@precise
def cosine_embedding_loss(
    input1: Tensor,
    input2: Tensor,
    target: Tensor,
    margin: float = 0,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    if target.ndim > 1 or {input1.ndim, input2.ndim} != {target.ndim + 1}:
        raise RuntimeError("expected two matrices and a vector, or two vectors and a 0-d target")
    first, second = as_floats(input1, input2)
    lengths = (first.square().sum(-1) + 1e-12) * (second.square().sum(-1) + 1e-12)
    cosines = (first * second).sum(-1) / lengths.sqrt()
    cosines, signs = broadcast(cosines, cast(target.detach(), cosines.dtype))
    apart = choose(signs == -1, at_least(cosines - float(margin), 0), 0)
    losses = choose(signs == 1, 1 - cosines, apart)
    return reduced(losses, chosen_reduction(size_average, reduce, reduction))


@precise
def _triplet(near: Tensor, far: Tensor, other: Any, margin: float, reduction: str) -> Tensor:
    far = far if other is None else paddle.minimum(far, other)
    return reduced(at_least(near - far + float(margin), 0), reduction)


def triplet_margin_with_distance_loss(
    anchor: Tensor,
    positive: Tensor,
    negative: Tensor,
    *,
    distance_function: Operation | None = None,
    margin: float = 1.0,
    swap: bool = False,
    reduction: str = "mean",
) -> Tensor:
    if margin <= 0:
        raise ValueError(f"the margin must be positive, not {margin}")
    _check_ranks(anchor, positive, negative)
    distance = pairwise_distance if distance_function is None else distance_function
    near, far = distance(anchor, positive), distance(anchor, negative)
    return _triplet(near, far, distance(positive, negative) if swap else None, margin, reduction)


def triplet_margin_loss(
    anchor: Tensor,
    positive: Tensor,
    negative: Tensor,
    margin: float = 1.0,
    p: float = 2,
    eps: float = 1e-6,
    swap: bool = False,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    return triplet_margin_with_distance_loss(
        anchor,
        positive,
        negative,
        distance_function=functools.partial(pairwise_distance, p=p, eps=eps),
        margin=margin,
        swap=swap,
        reduction=chosen_reduction(size_average, reduce, reduction),
    )
