"""PyTorch's reductions and orderings, with its results for ties, NaN and zeros."""

from __future__ import annotations

import builtins
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import paddle
from paddle import Tensor, _C_ops

from . import sums
from ._operands import (
    COMPLEXES,
    Operation,
    cast,
    category,
    constant,
    count,
    in_kind,
    is_differentiable,
    is_usual,
    method,
    needs_gradient,
    reshaped,
    widened,
    wrap_dim,
    wrap_dims,
)
from ._writing import in_place
from .indexing import gather
from .maths import maximum, minimum, select


class ValuesAndIndices(NamedTuple):
    values: Tensor
    indices: Tensor


def at_positions(input: Tensor, axis: int, index: Tensor, keepdim: bool) -> ValuesAndIndices:
    found = gather(input, axis, index), index
    return ValuesAndIndices(
        *(each if keepdim or not input.ndim else each.squeeze(axis) for each in found)
    )


def _extreme(
    name: str, of_two: Operation, reduce: Operation, locate: Operation, *kernels: Operation
) -> Operation:
    def extreme(input: Tensor, dim: Any = None, keepdim: bool = False, *, other: Any = None) -> Any:
        if other is not None or isinstance(dim, Tensor):
            return of_two(input, dim if other is None else other)
        if dim is not None and is_usual(input, dim) and not needs_gradient(input):
            value_kernel, place_kernel = kernels
            if sums.is_a_number(_C_ops.sum(input)):
                values = value_kernel(input, [dim], keepdim)
                return ValuesAndIndices(values, place_kernel(input, axis=dim, keepdim=keepdim))
        if dim is not None:
            return at_positions(input, wrap_dim(dim, input), locate(input, dim, True), keepdim)
        if count(input) == 0:
            raise RuntimeError(f"{name}() needs at least one element to reduce")
        return reduce(input)

    return method(extreme, name)


max = _extreme("max", maximum, sums.amax, sums.argmax, _C_ops.max, _C_ops.argmax)
min = _extreme("min", minimum, sums.amin, sums.argmin, _C_ops.min, _C_ops.argmin)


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
        x, axis = sums.accumulated(input, dtype), wrap_dim(dim, input)
        return x.clone() if x.ndim == 0 or count(x) == 0 else in_kind(kernel, x, axis)

    return method(cumulative, name)


cumsum, cumprod = _cumulative("cumsum", paddle.cumsum), _cumulative("cumprod", paddle.cumprod)
cumprod_ = in_place(cumprod)


@method
def prod(
    input: Tensor, dim: int | None = None, keepdim: bool = False, *, dtype: Any = None
) -> Tensor:
    if dtype is None:
        dtype = input.dtype if is_differentiable(input.dtype) else paddle.int64
    x = widened(cast(input, dtype))
    axis = None if dim is None or x.ndim == 0 else wrap_dim(dim, x)
    if count(x) == 0:
        return constant(sums.reduced_shape(x, wrap_dims(dim, x), keepdim), 1, dtype, x)
    if not needs_gradient(x):
        return cast(paddle.prod(x, axis, keepdim), dtype)
    if dtype in COMPLEXES and x.ndim:  # Paddle's gradient lacks a conjugate.
        line, along = (reshaped(x, [-1]), 0) if axis is None else (x, axis)
        last = paddle.cumprod(line, along)[(slice(None),) * along + (-1,)]
        return reshaped(last, sums.reduced_shape(x, wrap_dims(dim, x), keepdim))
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
    if not is_differentiable(input.dtype):
        raise RuntimeError(f"a variance is taken of floats, not of {input.dtype}")
    x = widened(input)
    deviations = x - sums.mean(x, dim, True)
    deviations = deviations.abs() if x.dtype in COMPLEXES else deviations
    total = sums.sum(deviations * deviations, dim, keepdim)
    freedom = sums.reduced_count(x, wrap_dims(dim, x)) - (
        (unbiased is not False) if correction is None else correction
    )
    freedom = builtins.max(freedom, 0)
    result = total * (1 / freedom if freedom else math.inf)
    return result if category(input.dtype) == 3 else cast(result, input.dtype)


@method
def std(
    input: Tensor,
    dim: Any = None,
    unbiased: bool = True,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> Tensor:
    variance = var(widened(input), dim, unbiased, keepdim, correction=correction)
    is_zero = variance == 0  # There the root has no derivative, and PyTorch takes it to be 0.
    root = paddle.where(is_zero, paddle.ones_like(variance), variance).sqrt()
    result = paddle.where(is_zero, paddle.zeros_like(root), root)
    return result if category(input.dtype) == 3 else cast(result, input.dtype)


@method
def count_nonzero(input: Tensor, dim: int | Sequence[int] | None = None) -> Tensor:
    return sums.sum(cast(input, paddle.bool), dim)


def _middle(name: str, skips_nan: bool) -> Operation:
    def median(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Any:
        """The lower of the two in the middle."""
        if dim is None and count(input) == 0:
            return constant(
                (), math.nan if is_differentiable(input.dtype) else 0, input.dtype, input
            )
        x, axis = (reshaped(input, [-1]), 0) if dim is None else (input, wrap_dim(dim, input))
        if not x.ndim:
            return sort(x)
        if x.shape[axis] == 0:
            raise IndexError(f"{name}() needs at least one element to reduce")
        wide = widened(x.detach())
        numbers = sums.sum(wide == wide, axis, True)  # NaN comes after them.
        rank = paddle.clip(numbers - 1, 0) // 2
        rank = rank if skips_nan else paddle.where(numbers < x.shape[axis], numbers, rank)
        found = at_positions(
            x, axis, gather(sort(wide, axis).indices, axis, rank), keepdim and dim is not None
        )
        if dim is not None:
            return found
        if not needs_gradient(input):
            return found.values
        # All that equal it share the gradient.
        is_middle = (wide == widened(found.values)) | (
            (wide != wide) & paddle.isnan(widened(found.values))
        )
        spread = select(is_middle, widened(x) - wide, paddle.zeros_like(wide))
        return cast(
            widened(found.values.detach())
            + sums.sum(spread) / cast(sums.sum(is_middle), wide.dtype),
            x.dtype,
        )

    return method(median, name)


median, nanmedian = _middle("median", False), _middle("nanmedian", True)
