"""Tensors that are made of others, side by side or over and over."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import paddle
from paddle import Tensor, _C_ops

from ._graph import traced
from ._operands import (
    Operation,
    cast,
    constant,
    count,
    default_dtype,
    elementwise,
    filled,
    float32,
    function,
    in_kind,
    int64,
    is_usual,
    method,
    number_of,
    promote_types,
    reshaped,
    sizes_of,
    working_type,
    wrap_dim,
    wrap_dims,
)
from .creation import counting
from .indexing import flip, index_select, meshgrid
from .shapes import atleast_1d, atleast_2d, atleast_3d, sliced, transpose


def _joined(kernel: Operation, tensors: list[Tensor], axis: int) -> Tensor:
    dtype = tensors[0].dtype
    if (dtype is float32 or dtype is int64) and all(each.dtype is dtype for each in tensors):
        return kernel(tensors, axis)
    dtype = functools.reduce(promote_types, (each.dtype for each in tensors))
    working = working_type(dtype, tensors[0])
    return cast(kernel([cast(cast(each, dtype), working) for each in tensors], axis), dtype)


@function
def cat(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    given = list(tensors)
    if not given:
        raise ValueError("cat needs at least one tensor")
    for each in given:
        if not is_usual(each, dim):
            break
    else:
        return _C_ops.concat(given, dim)
    if all(each.shape and 0 not in each.shape for each in given):
        return _joined(_C_ops.concat, given, wrap_dim(dim, given[0]))
    dtype = functools.reduce(promote_types, (each.dtype for each in given))
    shaped = [each for each in given if each.shape != [0]] or given  # That shape fits all.
    axis = 0 if shaped[0].shape == [0] else wrap_dim(dim, shaped[0])
    others = {(each.ndim, *each.shape[:axis], *each.shape[axis + 1 :]) for each in shaped}
    if len(others) > 1 or not shaped[0].ndim:
        raise RuntimeError(f"{[list(each.shape) for each in given]} cannot be joined along {dim}")
    if filled_ones := [cast(each, dtype) for each in shaped if count(each)]:
        return _joined(_C_ops.concat, filled_ones, axis)
    shape = list(shaped[0].shape)
    shape[axis] = sum(each.shape[axis] for each in shaped)
    return constant(shape, 0, dtype, *given)


concat = concatenate = cat


@function
def stack(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    given = list(tensors)
    if not given or any(each.shape != given[0].shape for each in given):
        raise RuntimeError("stack needs at least one tensor, and all must have the same shape")
    axis = wrap_dim(dim, given[0], 1)
    if 0 in given[0].shape:
        return cat([each.unsqueeze(axis) for each in given], axis)
    return _joined(_C_ops.stack, given, axis)


@function
def hstack(tensors: Sequence[Tensor]) -> Tensor:
    lines = [atleast_1d(each) for each in tensors]
    return cat(lines, int(bool(lines) and lines[0].ndim > 1))


@function
def vstack(tensors: Sequence[Tensor]) -> Tensor:
    return cat([atleast_2d(each) for each in tensors])


@function
def dstack(tensors: Sequence[Tensor]) -> Tensor:
    return cat([atleast_3d(each) for each in tensors], 2)


@function
def column_stack(tensors: Sequence[Tensor]) -> Tensor:
    return cat([each if each.ndim > 1 else reshaped(each, [count(each), 1]) for each in tensors], 1)


row_stack = vstack


@traced
def block_diag(*tensors: Tensor) -> Tensor:
    blocks = [atleast_2d(each) for each in tensors]
    if not blocks:
        return filled([1, 0], 0, default_dtype(), paddle.CPUPlace())
    starts = [0, *itertools.accumulate(each.shape[1] for each in blocks)]

    def row(block: Tensor, start: int, end: int) -> Tensor:
        sides = (
            filled([block.shape[0], n], 0, block.dtype, block.place)
            for n in (start, starts[-1] - end)
        )
        return cat([next(sides), block, next(sides)], 1)

    return cat(list(map(row, blocks, starts, starts[1:])))


@method
def repeat(input: Tensor, *sizes: Any, repeats: Any = None) -> Tensor:
    times = sizes_of(sizes, repeats)
    if len(times) < input.ndim or min(times, default=0) < 0:
        raise RuntimeError(f"{list(input.shape)} cannot be repeated by {times}")
    own = [1] * (len(times) - input.ndim) + list(input.shape)
    shape = [size * n for size, n in zip(own, times)]
    if 0 in shape:
        return constant(shape, 0, input.dtype, input)
    return in_kind(_C_ops.tile, input, times) if times else input.clone()


@method
def tile(input: Tensor, *sizes: Any, dims: Any = None) -> Tensor:
    times = sizes_of(sizes, dims)
    return repeat(input, [1] * (input.ndim - len(times)) + times)


@method
def repeat_interleave(
    input: Tensor, repeats: Any = None, dim: int | None = None, *, output_size: int | None = None
) -> Tensor:
    if repeats is None:
        input, repeats = cast(counting(count(input), input.place), input.dtype), input
    x, axis = (reshaped(input, [count(input)]), 0) if dim is None else (input, wrap_dim(dim, input))
    size = x.shape[axis]
    if not isinstance(repeats, Tensor) or (count(repeats) == 1 and size != 1):
        times = number_of(repeats)
        return index_select(x, axis, counting(size * times, x.place) // max(times, 1))
    if count(repeats) != size:
        raise RuntimeError(f"there are {count(repeats)} counts for a dimension of size {size}")
    ends = paddle.cumsum(reshaped(cast(repeats, int64), [size]), 0)
    total = output_size if output_size is not None else number_of(ends[-1]) if size else 0
    places = counting(total, x.place)
    return index_select(x, axis, paddle.searchsorted(ends, places, right=True) if total else places)


@method
def roll(input: Tensor, shifts: Any, dims: Any = None) -> Tensor:
    steps = sizes_of((shifts,))
    axes = [] if dims is None else [wrap_dim(each, input) for each in sizes_of((dims,))]
    if len(steps) != (len(axes) or 1):
        raise RuntimeError(f"there are {len(steps)} shifts for {len(axes)} dimensions")
    if not axes:
        return reshaped(roll(reshaped(input, [count(input)]), steps, 0), input.shape)
    return in_kind(_C_ops.roll, input, steps, axes) if count(input) else input.clone()


@method
def rot90(input: Tensor, k: int = 1, dims: Sequence[int] = (0, 1)) -> Tensor:
    first, second = wrap_dims(dims, input)
    turned = flip(input, [[], [second], [first, second], [first]][k % 4])
    return transpose(turned, first, second) if k % 2 else turned


fliplr = method(lambda input: flip(input, [1]), "fliplr")
flipud = method(lambda input: flip(input, [0]), "flipud")


@traced
def cartesian_prod(*tensors: Tensor) -> Tensor:
    if len(tensors) == 1:
        return tensors[0]
    return stack([reshaped(each, [count(each)]) for each in meshgrid(*tensors)], 1)


@traced
def combinations(input: Tensor, r: int = 2, with_replacement: bool = False) -> Tensor:
    choose = itertools.combinations_with_replacement if with_replacement else itertools.combinations
    picks = np.array(list(choose(range(count(input)), r)), np.int64)
    chosen = index_select(input, 0, paddle.to_tensor(picks.reshape(-1), place=input.place))
    return reshaped(chosen, [len(picks), r] if r else [0])


@method
def diff(
    input: Tensor,
    n: int = 1,
    dim: int = -1,
    prepend: Tensor | None = None,
    append: Tensor | None = None,
) -> Tensor:
    if n < 0 or not input.ndim:
        raise RuntimeError("diff takes a tensor with dimensions, and no negative order")
    axis = wrap_dim(dim, input)
    x = cat([each for each in (prepend, input, append) if each is not None], axis) if n else input
    for _ in range(n):
        size = x.shape[axis]
        ends = sliced(x, axis, 1, size), sliced(x, axis, 0, size - 1)
        x = elementwise(paddle.not_equal if x.dtype is paddle.bool else paddle.subtract, *ends)
    return x
