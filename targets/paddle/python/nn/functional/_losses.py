"""Losses that compare an input with a target element by element."""

from __future__ import annotations

import math
import warnings
from typing import Any

import paddle
from paddle import Tensor, _C_ops

from ..._operands import broadcast, cast, count, needs_gradient
from ._activations import logsigmoid
from ._distances import as_floats
from ._shared import at_least, choose, gradient_only, precise


def chosen_reduction(size_average: bool | None, reduce: bool | None, reduction: str) -> str:
    """The two flags are the old way to say it, and they win."""
    if size_average is None and reduce is None:
        return reduction
    if reduce is not None and not reduce:
        return "none"
    return "mean" if size_average is None or size_average else "sum"


def reduced(losses: Tensor, reduction: str) -> Tensor:
    if reduction == "none":
        return losses
    if reduction == "sum":
        return _C_ops.sum(losses, [], None, False)
    if reduction not in ("mean", "elementwise_mean"):
        raise ValueError(f"the reduction is 'none', 'mean' or 'sum', not {reduction!r}")
    return losses.sum() * math.nan if 0 in losses.shape else _C_ops.mean(losses, [], False)


def weighted(losses: Tensor, weight: Tensor | None) -> Tensor:
    return losses if weight is None else losses * cast(weight, losses.dtype)


def _errors(input: Tensor, target: Tensor, weight: Tensor | None = None) -> Tensor:
    if weight is not None and weight.shape != input.shape:
        raise ValueError("the weight must have the shape of the input")
    if target.shape != input.shape:
        shapes = list(target.shape), list(input.shape)
        warnings.warn(
            "a target of {} is broadcast with an input of {}".format(*shapes), stacklevel=4
        )
    return _C_ops.subtract(*as_floats(input, target))


def _averaged_by_weight(losses: Tensor, weight: Tensor | None, reduction: str) -> Tensor:
    if weight is None or reduction != "mean":
        return reduced(weighted(losses, weight), reduction)
    return weighted(losses, weight).sum() / cast(weight, losses.dtype).sum()


@precise
def mse_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    weight: Tensor | None = None,
) -> Tensor:
    losses = _C_ops.square(_errors(input, target, weight))
    return _averaged_by_weight(losses, weight, chosen_reduction(size_average, reduce, reduction))


@precise
def l1_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    weight: Tensor | None = None,
) -> Tensor:
    losses = _C_ops.abs(_errors(input, target, weight))
    return _averaged_by_weight(losses, weight, chosen_reduction(size_average, reduce, reduction))


def _huber(errors: Tensor, delta: float) -> Tensor:
    near = _C_ops.clip(errors, -float(delta), float(delta))
    return near * (errors - near * 0.5)


@precise
def huber_loss(
    input: Tensor,
    target: Tensor,
    reduction: str = "mean",
    delta: float = 1.0,
    weight: Tensor | None = None,
) -> Tensor:
    if delta <= 0:
        raise RuntimeError(f"delta must be positive, not {delta}")
    return reduced(weighted(_huber(_errors(input, target, weight), delta), weight), reduction)


@precise
def smooth_l1_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    beta: float = 1.0,
) -> Tensor:
    if beta < 0:
        raise RuntimeError(f"beta must not be negative, as {beta} is")
    errors = _errors(input, target)
    losses = _huber(errors, beta) / float(beta) if beta else errors.abs()
    return reduced(losses, chosen_reduction(size_average, reduce, reduction))


def _alike(input: Tensor, target: Tensor) -> Tensor:
    if target.shape != input.shape:
        raise ValueError(f"the target's shape is {list(target.shape)}, not {list(input.shape)}")
    return cast(target, input.dtype)


@precise
def binary_cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    target = _alike(input, target)
    losses = _C_ops.bce_loss(input, target.detach()) if count(input) else input * 0.0
    if needs_gradient(target):  # The kernel gives it none.
        x = input.detach()
        losses = losses + gradient_only(target) * ((1 - x).log() - x.log()).clip(-100, 100)
    return reduced(weighted(losses, weight), chosen_reduction(size_average, reduce, reduction))


def logistic(input: Tensor, target: Tensor, pos_weight: Tensor | None = None) -> Tensor:
    surprise = logsigmoid(input)
    if pos_weight is not None:
        surprise = surprise * ((cast(pos_weight, input.dtype) - 1) * target + 1)
    return (1 - target) * input - surprise


@precise
def binary_cross_entropy_with_logits(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    pos_weight: Tensor | None = None,
) -> Tensor:
    losses = weighted(logistic(input, _alike(input, target), pos_weight), weight)
    return reduced(losses, chosen_reduction(size_average, reduce, reduction))


@precise
def multilabel_soft_margin_loss(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    losses = weighted(logistic(*as_floats(input, target)), weight).mean(-1)
    return reduced(losses, chosen_reduction(size_average, reduce, reduction))


@precise
def soft_margin_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    losses = -logsigmoid(input * cast(target, input.dtype))
    return reduced(losses, chosen_reduction(size_average, reduce, reduction))


@precise
def kl_div(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    log_target: bool = False,
) -> Tensor:
    x, t = as_floats(input, target)
    losses = t.exp() * (t - x) if log_target else t * (choose(t == 0, 1, t).log() - x)
    reduction = chosen_reduction(size_average, reduce, reduction)
    if reduction == "batchmean":
        return losses.sum() / float(input.shape[0] if input.ndim else 1)
    return reduced(losses, reduction)


@precise
def poisson_nll_loss(
    input: Tensor,
    target: Tensor,
    log_input: bool = True,
    full: bool = False,
    size_average: bool | None = None,
    eps: float = 1e-8,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    x, t = as_floats(input, target)
    losses = x.exp() - t * x if log_input else x - t * (x + float(eps)).log()
    if full:
        stirling = t * (t.log() - 1) + (t * math.tau).log() * 0.5
        losses = losses + choose(t <= 1, 0, stirling)
    return reduced(losses, chosen_reduction(size_average, reduce, reduction))


@precise
def gaussian_nll_loss(
    input: Tensor,
    target: Tensor,
    var: Any,
    full: bool = False,
    eps: float = 1e-6,
    reduction: str = "mean",
) -> Tensor:
    var = paddle.full_like(input.detach(), var) if isinstance(var, float) else var
    var = var.unsqueeze(-1) if input.ndim and var.shape == input.shape[:-1] else var
    differing = [own for own, wanted in zip(var.shape, input.shape) if own != wanted]
    if var.ndim != input.ndim or differing not in ([], [1]):
        raise ValueError(f"a var of {list(var.shape)} does not fit {list(input.shape)}")
    if isinstance(var, Tensor) and (var < 0).any():
        raise ValueError("a variance is negative")
    x, t, var = broadcast(*as_floats(input, target, var))
    var = at_least(var.detach(), eps) + gradient_only(var)
    losses = (var.log() + (x - t).square() / var + math.log(math.tau) * full) * 0.5
    return reduced(losses, reduction)
