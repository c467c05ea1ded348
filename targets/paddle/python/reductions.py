"""PyTorch's reductions and orderings, with its results for ties, NaN and zeros."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import paddle
from paddle import Tensor

from ._operands import (
    Operation,
    cast,
    category,
    count,
    is_differentiable,
    method,
    needs_gradient,
    widened,
    wrap_dim,
)
from .maths import maximum, minimum, select


class ValuesAndIndices(NamedTuple):
    values: Tensor
    indices: Tensor


def _extreme(name: str, of_two: Operation, reduce: Operation, locate: Operation) -> Operation:
    def extreme(input: Tensor, dim: Any = None, keepdim: bool = False, *, other: Any = None) -> Any:
        if other is not None or isinstance(dim, Tensor):
            return of_two(input, dim if other is None else other)
        if (count(input) if dim is None or not input.ndim else input.shape[dim]) == 0:
            raise RuntimeError(f"{name}() needs at least one element to reduce")
        x = widened(input)
        is_real = category(x.dtype) == 2
        if dim is None:
            # Paddle's reductions pass over NaN.
            best = select(x.isnan().any(), x.sum(), reduce(x)) if is_real else reduce(x)
            return cast(best, input.dtype)
        axis = wrap_dim(dim, input)
        if input.ndim == 0:
            return ValuesAndIndices(input.clone(), paddle.zeros_like(input, paddle.int64))
        index = locate(x.detach(), axis, keepdim=True)
        if is_real:
            is_nan = x.isnan()
            first_nan = paddle.argmax(cast(is_nan, paddle.int32), axis, keepdim=True)
            index = paddle.where(is_nan.any(axis, keepdim=True), first_nan, index)
        found = cast(paddle.take_along_axis(x, index, axis), input.dtype), index
        return ValuesAndIndices(*(each if keepdim else each.squeeze(axis) for each in found))

    return method(extreme, name)


max = _extreme("max", maximum, paddle.amax, paddle.argmax)
min = _extreme("min", minimum, paddle.amin, paddle.argmin)


@method
def sort(
    input: Tensor, dim: int = -1, descending: bool = False, *, stable: bool | None = None
) -> ValuesAndIndices:
    """Always stable, as PyTorch's is on the CPU."""
    axis, x = wrap_dim(dim, input), widened(input)
    if input.ndim == 0 or count(input) == 0:
        return ValuesAndIndices(input.clone(), paddle.zeros_like(input, paddle.int64))
    order = paddle.argsort(x.detach(), axis, bool(descending), stable=True)
    return ValuesAndIndices(cast(paddle.take_along_axis(x, order, axis), input.dtype), order)


@method
def argsort(
    input: Tensor, dim: int = -1, descending: bool = False, *, stable: bool | None = None
) -> Tensor:
    return sort(input.detach(), dim, descending).indices


def _cumulative(name: str, kernel: Operation) -> Operation:
    def cumulative(input: Tensor, dim: int, *, dtype: Any = None) -> Tensor:
        if dtype is None:
            dtype = input.dtype if is_differentiable(input.dtype) else paddle.int64
        x, axis = cast(input, dtype), wrap_dim(dim, input)
        if x.ndim == 0 or count(x) == 0:
            return x.clone()
        return cast(kernel(widened(x), axis), dtype)

    return method(cumulative, name)


cumsum, cumprod = _cumulative("cumsum", paddle.cumsum), _cumulative("cumprod", paddle.cumprod)


@method
def prod(
    input: Tensor, dim: int | None = None, keepdim: bool = False, *, dtype: Any = None
) -> Tensor:
    if dtype is None:
        dtype = input.dtype if is_differentiable(input.dtype) else paddle.int64
    x = widened(cast(input, dtype))
    axis = None if dim is None or x.ndim == 0 else dim
    if not needs_gradient(x):
        return cast(paddle.prod(x, axis, keepdim), dtype)
    # Paddle divides the product by each factor, and so has no gradient for a factor of zero.
    is_zero, one, zero = x == 0, paddle.ones_like(x), paddle.zeros_like(x)
    others = paddle.prod(paddle.where(is_zero, one, x), axis, keepdim)
    zeros = is_zero.sum(axis, keepdim=keepdim)
    lone = paddle.where(is_zero, x, zero).sum(axis, keepdim=keepdim)
    return cast(others * paddle.where(zeros == 1, lone, cast(zeros == 0, x.dtype)), dtype)


@method
def var(
    input: Tensor,
    dim: Any = None,
    unbiased: bool = True,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> Tensor:
    if isinstance(dim, bool):
        dim, unbiased = None, dim
    x = widened(input)
    axes = None if x.ndim == 0 or dim in ((), []) else dim
    deviations = (x - x.mean(axes, keepdim=True)).abs()
    total = (deviations * deviations).sum(axes, keepdim=keepdim)
    freedom = count(x) // (count(total) or 1) - (unbiased if correction is None else correction)
    result = total * (1 / freedom if freedom > 0 else math.inf)
    return result if category(input.dtype) == 3 else cast(result, input.dtype)


@method
def std(input: Tensor, *args: Any, **kwargs: Any) -> Tensor:
    variance = var(widened(input), *args, **kwargs)
    is_zero = variance == 0  # There the root has no derivative, and PyTorch takes it to be 0.
    root = paddle.where(is_zero, paddle.ones_like(variance), variance).sqrt()
    result = paddle.where(is_zero, paddle.zeros_like(root), root)
    return result if category(input.dtype) == 3 else cast(result, input.dtype)


@method
def count_nonzero(input: Tensor, dim: int | Sequence[int] | None = None) -> Tensor:
    return cast(input, paddle.bool).sum(dim if input.ndim else None)


@method
def median(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Any:
    """The lower of the two in the middle, where PaConvert's method gives their mean."""
    return paddle.compat.median(input, dim, keepdim)


@method
def nanmedian(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Any:
    return paddle.compat.nanmedian(input, dim, keepdim)
