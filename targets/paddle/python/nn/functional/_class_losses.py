"""Losses whose target names classes."""

from __future__ import annotations

import numpy as np
import paddle
from paddle import Tensor, _C_ops

from ... import normalising
from ..._operands import cast, category, constant, count, is_readable, needs_gradient
from ._distances import as_floats
from ._losses import chosen_reduction, reduced, weighted
from ._shared import checked, choose, per_channel, precise, raise_bad_index, shaped, table


def _class_weights(input: Tensor, weight: Tensor | None) -> Tensor | None:
    classes = input.shape[min(input.ndim - 1, 1)]
    if weight is not None and weight.shape != [classes]:
        raise RuntimeError(f"the weight's shape is {list(weight.shape)}, not [{classes}]")
    return None if weight is None else cast(weight, input.dtype)


def _over_classes(values: Tensor, weight: Tensor | None) -> Tensor:
    weight = None if weight is None else per_channel(weight, values.ndim)
    return _C_ops.sum(weighted(values, weight), [min(values.ndim - 1, 1)], None, False)


def _picked(scores: Tensor, classes: Tensor) -> Tensor:
    try:
        return _C_ops.take_along_axis(scores, classes, 1)
    except (ValueError, IndexError) as error:
        raise_bad_index(error, "a target", scores.shape[1])


def _ignores_none(target: Tensor, ignore_index: int) -> bool:
    """False on a GPU, where looking would mean waiting."""
    return ignore_index < 0 and is_readable(target) and target.numpy().min() >= 0


def _negative_likelihood(
    logs: Tensor,
    target: Tensor,
    weight: Tensor | None,
    ignore_index: int,
    reduction: str,
    smoothing: float = 0.0,
) -> Tensor:
    shape, weight = logs.shape, _class_weights(logs, weight)
    if len(shape) == 1 and count(target) == 1:
        given = logs.unsqueeze(0), target.reshape([1]), weight, ignore_index, reduction, smoothing
        return _negative_likelihood(*given).reshape([])
    if target.shape != [shape[0], *shape[2:]] or len(shape) == 1:
        kind = RuntimeError if target.shape[:1] == shape[:1] else ValueError
        raise kind(f"a target of {list(target.shape)} does not fit an input of {list(shape)}")
    if category(target.dtype) != 1:
        raise RuntimeError(f"classes must be integers, not {target.dtype}")
    if 0 in shape:
        return reduced(constant(target.shape, 0, logs.dtype, logs), reduction)
    target = cast(target, paddle.int64)
    if (
        reduction == "mean"
        and weight is None
        and not smoothing
        and _ignores_none(target, ignore_index)
    ):
        return -_C_ops.mean(_picked(logs, _C_ops.unsqueeze(target, [1])), [], False)
    is_kept = _C_ops.not_equal(target, table(target, np.int64, ignore_index))
    shares = _C_ops.cast(is_kept, logs.dtype)
    if len(shape) == 2 and weight is None and not smoothing and not needs_gradient(logs):
        losses = _by_kernel(logs, target, ignore_index)
    else:
        classes = checked(_C_ops.multiply(target, _C_ops.cast(is_kept, paddle.int64)))
        gains = _C_ops.squeeze(_picked(logs, _C_ops.unsqueeze(classes, [1])), [1])
        if weight is not None:
            shares = shares * shaped(paddle.gather(weight, classes.flatten()), classes.shape)
            gains = gains * shares
        if smoothing:
            gains = gains * (1 - smoothing) + _over_classes(logs, weight) * (smoothing / shape[1])
        losses = choose(is_kept, -gains, 0)
    if reduction == "mean":
        return _C_ops.divide(reduced(losses, "sum"), reduced(shares, "sum"))
    return reduced(losses, reduction)


def _by_kernel(logs: Tensor, target: Tensor, ignore_index: int) -> Tensor:
    """It has no second derivative. If it reduces, it writes past its result for an ignored row."""
    try:
        return _C_ops.nll_loss(logs, target, None, ignore_index, "none")[0]
    except ValueError as error:
        raise_bad_index(error, "a target", logs.shape[1])


@precise
def nll_loss(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    ignore_index: int = -100,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    reduction = chosen_reduction(size_average, reduce, reduction)
    return _negative_likelihood(input, target, weight, ignore_index, reduction)


@precise
def cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    ignore_index: int = -100,
    reduce: bool | None = None,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    """Paddle's fused kernel stops at a loss of 64 on the CPU, and its backward pass runs once."""
    if not 0 <= label_smoothing <= 1:
        raise RuntimeError(f"label_smoothing lies between 0 and 1, and {label_smoothing} does not")
    reduction, axis = chosen_reduction(size_average, reduce, reduction), int(input.ndim != 1)
    logs = normalising.log_softmax(input, axis)
    if target.shape != input.shape or (category(target.dtype) == 1 and input.shape == [1]):
        return _negative_likelihood(logs, target, weight, ignore_index, reduction, label_smoothing)
    if not target.is_floating_point() or ignore_index >= 0:
        raise RuntimeError(
            "a target of the input's shape holds probabilities, and ignores no class"
        )
    logs, chances = as_floats(logs, target)
    if label_smoothing:
        chances = chances * (1 - label_smoothing) + label_smoothing / input.shape[axis]
    return reduced(-_over_classes(logs * chances, _class_weights(logs, weight)), reduction)


def _as_rows(input: Tensor) -> Tensor:
    if input.ndim > 2 or 0 in input.shape[-1:]:
        raise RuntimeError(f"expected a vector or a matrix of scores, not {list(input.shape)}")
    return input if input.ndim == 2 else input.reshape([1, -1])


@precise
def multi_margin_loss(
    input: Tensor,
    target: Tensor,
    p: int = 1,
    margin: float = 1.0,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    if p not in (1, 2):
        raise ValueError(f"p is 1 or 2, not {p}")
    x = _as_rows(input)
    if target.ndim > 1 or count(target) != len(x):
        raise RuntimeError(f"a target of {list(target.shape)} does not fit {list(input.shape)}")
    classes = checked(target).reshape([len(x), 1])
    shortfalls = _C_ops.relu(x - _picked(x, classes) + float(margin)) ** p
    losses = choose(classes == table(x, np.arange, x.shape[1]), 0, shortfalls).mean(1)
    if weight is not None:
        losses = losses * paddle.gather(_class_weights(x, weight), classes.flatten())
    return reduced(losses.reshape(target.shape), chosen_reduction(size_average, reduce, reduction))


@precise
def multilabel_margin_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    x, labels = _as_rows(input), _as_rows(target)
    if labels.shape != x.shape:
        raise RuntimeError(f"a target of {list(target.shape)} does not fit {list(input.shape)}")
    is_listed = cast(labels < 0, paddle.int64).cumsum(1) == 0  # A negative label ends the list.
    is_target = (choose(is_listed, labels, -1).unsqueeze(2) == table(x, np.arange, x.shape[1])).any(
        1
    )
    shortfalls = x.unsqueeze(1) - _picked(x, choose(is_listed, labels, 0)).unsqueeze(2) + 1
    counted = choose(is_listed.unsqueeze(2) & ~is_target.unsqueeze(1), _C_ops.relu(shortfalls), 0)
    losses = (counted.sum([1, 2]) / float(x.shape[1])).reshape(input.shape[:-1])
    return reduced(losses, chosen_reduction(size_average, reduce, reduction))
