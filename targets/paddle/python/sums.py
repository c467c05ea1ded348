"""Reductions over any number of dimensions."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import paddle
from paddle import Tensor, _C_ops

from ._operands import (
    Operation,
    broadcast_shapes,
    cast,
    constant,
    elementwise,
    filled,
    in_kind,
    int64,
    is_differentiable,
    is_readable,
    is_usual,
    method,
    reshaped,
    sizes_of,
    widened,
    wrap_dims,
)
from .maths import select


def reduced_shape(tensor: Tensor, axes: Sequence[int], keepdim: bool) -> list[int]:
    sizes = enumerate(tensor.shape)
    return [1 if axis in axes else size for axis, size in sizes if keepdim or axis not in axes]


def reduced_count(tensor: Tensor, axes: Sequence[int]) -> int:
    return math.prod(tensor.shape[axis] for axis in axes)


def accumulated(input: Tensor, dtype: Any) -> Tensor:
    """Integers are added up as 64-bit ones."""
    if dtype is None:
        return input if is_differentiable(input.dtype) else cast(input, int64)
    return cast(input, dtype)


@method
def sum(input: Tensor, dim: Any = None, keepdim: bool = False, *, dtype: Any = None) -> Tensor:
    if dtype is None and is_usual(input, dim):
        return _C_ops.sum(input, dim, None, keepdim)
    x, axes = accumulated(input, dtype), wrap_dims(dim, input)
    if 0 in x.shape:
        return constant(reduced_shape(x, axes, keepdim), 0, x.dtype, x)
    return in_kind(_C_ops.sum, x, axes, None, keepdim)


@method
def mean(input: Tensor, dim: Any = None, keepdim: bool = False, *, dtype: Any = None) -> Tensor:
    if dtype is None and is_usual(input, dim):
        return _C_ops.mean(input, [] if dim is None else [dim], keepdim)
    x, axes = input if dtype is None else cast(input, dtype), wrap_dims(dim, input)
    if not is_differentiable(x.dtype):
        raise RuntimeError(f"a mean is taken of floats, not of {x.dtype}; pass a dtype")
    if 0 in x.shape:
        return constant(reduced_shape(x, axes, keepdim), math.nan, x.dtype, x)
    return in_kind(_C_ops.mean, x, axes, keepdim)


def _without_nan(x: Tensor) -> Tensor:
    if not is_differentiable(x.dtype):
        return x
    return in_kind(lambda wide: select(wide != wide, paddle.zeros_like(wide), wide), x)


@method
def nansum(input: Tensor, dim: Any = None, keepdim: bool = False, *, dtype: Any = None) -> Tensor:
    return sum(_without_nan(input), dim, keepdim, dtype=dtype)


@method
def nanmean(input: Tensor, dim: Any = None, keepdim: bool = False, *, dtype: Any = None) -> Tensor:
    total, x = nansum(input, dim, keepdim, dtype=dtype), widened(input)
    return elementwise(paddle.divide, total, sum(x == x, dim, keepdim), dtype=total.dtype)


def _quantifier(name: str, kernel: Operation, of_nothing: bool) -> Operation:
    def quantifier(input: Tensor, dim: Any = None, keepdim: bool = False) -> Tensor:
        truths, axes = cast(input, paddle.bool), wrap_dims(dim, input)
        if isinstance(dim, (tuple, list)) and not dim:
            found = truths.clone()
        elif 0 in input.shape:
            found = filled(
                reduced_shape(input, axes, keepdim), of_nothing, paddle.bool, input.place
            )
        else:
            found = kernel(truths, axes, keepdim)
        return cast(found, paddle.uint8) if input.dtype is paddle.uint8 else found

    return method(quantifier, name)


all, any = _quantifier("all", _C_ops.all, True), _quantifier("any", _C_ops.any, False)


def _require_elements(name: str, tensor: Tensor, axes: Sequence[int]) -> None:
    if reduced_count(tensor, axes) == 0:
        raise IndexError(f"{name}() needs at least one element to reduce")


def is_a_number(single: Tensor) -> bool:
    """False on a GPU, where looking would mean waiting."""
    return is_readable(single) and not math.isnan(single.numpy())


def _bound(name: str, kernel: Operation) -> Operation:
    def reduce(x: Tensor, axes: list[int], keepdim: bool) -> Tensor:
        best = kernel(x, axes, keepdim)
        if not is_differentiable(x.dtype) or is_a_number(_C_ops.sum(x.detach())):
            return best
        has_nan = _C_ops.any(_C_ops.isnan(x), axes, keepdim)  # Paddle's kernels pass over NaN.
        return _C_ops.where(has_nan, paddle.full_like(best, math.nan), best)

    def bound(input: Tensor, dim: Any = (), keepdim: bool = False) -> Tensor:
        axes = wrap_dims(dim, input)
        _require_elements(name, input, axes)
        if 0 in input.shape:
            return constant(reduced_shape(input, axes, keepdim), 0, input.dtype, input)
        return in_kind(reduce, input, axes, keepdim) if axes else input.clone()

    return method(bound, name)


amax, amin = _bound("amax", _C_ops.amax), _bound("amin", _C_ops.amin)


class Bounds(NamedTuple):
    min: Tensor
    max: Tensor


@method
def aminmax(input: Tensor, *, dim: int | None = None, keepdim: bool = False) -> Bounds:
    return Bounds(amin(input, dim, keepdim), amax(input, dim, keepdim))


def _position(name: str, kernel: Operation) -> Operation:
    def position(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
        if dim is not None and is_usual(input, dim) and is_a_number(_C_ops.sum(input.detach())):
            return kernel(input, axis=dim, keepdim=keepdim)
        axes = wrap_dims(dim, input)
        _require_elements(name, input, axes)
        shape = reduced_shape(input, axes, keepdim)
        if 0 in input.shape or not axes:
            return filled(shape, 0, int64, input.place)
        x = widened(input.detach())
        x, axis = (reshaped(x, [-1]), 0) if dim is None else (x, axes[0])
        found = kernel(x, axis=axis)
        if is_differentiable(x.dtype):  # The first NaN comes before all else.
            is_nan = _C_ops.isnan(x)
            first = paddle.argmax(cast(is_nan, paddle.int32), axis)
            found = _C_ops.where(_C_ops.any(is_nan, [axis], False), first, found)
        return reshaped(found, shape)

    return method(position, name)


argmax, argmin = _position("argmax", paddle.argmax), _position("argmin", paddle.argmin)


@method
def sum_to_size(input: Tensor, *sizes: Any, size: Any = None) -> Tensor:
    shape = sizes_of(sizes, size)
    if broadcast_shapes(shape, input.shape) != input.shape:
        raise RuntimeError(f"{shape} cannot be expanded to {list(input.shape)}")
    padded = [1] * (input.ndim - len(shape)) + shape
    axes = [axis for axis, size in enumerate(padded) if size != input.shape[axis]]
    return reshaped(sum(input, axes, True) if axes or not shape else input, shape)
