"""PyTorch's gathers, scatters and rearrangements, with its gradients."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
import paddle
from paddle import Tensor, _C_ops

from ._graph import traced
from ._operands import (
    COMPLEXES,
    broadcast,
    broadcast_shapes,
    cast,
    category,
    constant,
    count,
    expanded,
    filled,
    in_kind,
    is_differentiable,
    is_readable,
    method,
    needs_gradient,
    reshaped,
    sizes_of,
    widened,
    wrap_dim,
    wrap_dims,
)
from ._writing import in_place
from .maths import add, div, masked_fill, mul, where

_PARTS = paddle.real, paddle.imag  # Paddle gathers and scatters no complex numbers.


def _cropped(tensor: Tensor, shape: list[int], but: int | None = None) -> Tensor:
    """The leading corner of a tensor: an index may be smaller than what it indexes."""
    sizes = [
        have if axis == but else want for axis, (have, want) in enumerate(zip(tensor.shape, shape))
    ]
    if tensor.ndim != len(shape) or any(map(operator.lt, tensor.shape, sizes)):
        raise RuntimeError(f"an index of shape {list(shape)} does not fit {list(tensor.shape)}")
    return tensor if tensor.shape == sizes else tensor[tuple(map(slice, sizes))]


def _at_least_1d(tensor: Tensor) -> Tensor:
    return tensor if tensor.ndim else tensor.reshape([1])


def _check_index(index: Tensor, size: int, error: type[Exception] = RuntimeError) -> None:
    """Paddle counts a negative index from the end. On a GPU, checking would mean waiting."""
    if category(index.dtype) != 1:
        raise RuntimeError(f"an index holds integers, not {index.dtype}")
    if is_readable(index) and not 0 <= (held := index.numpy()).min() <= held.max() < size:
        raise error(f"an index is out of bounds for a dimension of size {size}")


@method
def gather(input: Tensor, dim: int, index: Tensor, *, sparse_grad: bool = False) -> Tensor:
    axis, picks = wrap_dim(dim, input), _at_least_1d(index)
    if input.dtype in COMPLEXES:
        return paddle.complex(*(gather(part(input), dim, index) for part in _PARTS))
    if count(index) == 0:
        return constant(index.shape, 0, input.dtype, input)
    x = _cropped(_at_least_1d(widened(input)), picks.shape, but=axis)
    _check_index(picks, x.shape[axis])
    result = cast(_C_ops.take_along_axis(x, picks, axis), input.dtype)
    return result if index.ndim else result.reshape([])


@method
def scatter(
    input: Tensor,
    dim: int,
    index: Tensor,
    src: Any = None,
    *,
    value: Any = None,
    reduce: str | None = None,
) -> Tensor:
    axis, picks, x = wrap_dim(dim, input), _at_least_1d(index), _at_least_1d(widened(input))
    source = value if src is None else src
    if count(index) == 0:
        return (
            add(input, constant((), 0, input.dtype, source))
            if needs_gradient(source)
            else input.clone()
        )
    if not isinstance(source, Tensor):
        source = filled(picks.shape, source, input.dtype, input.place)
    if source.dtype != input.dtype:
        raise RuntimeError(f"scatter(): expected {input.dtype} for src, not {source.dtype}")
    if input.dtype in COMPLEXES and reduce != "multiply":
        parts = (scatter(part(input), dim, index, part(source), reduce=reduce) for part in _PARTS)
        return paddle.complex(*parts)
    _cropped(x, picks.shape, but=axis)
    _check_index(picks, x.shape[axis])
    values = _cropped(_at_least_1d(widened(source)), picks.shape)
    how = {None: "assign", "add": "add", "multiply": "multiply"}[reduce]
    result = _C_ops.put_along_axis(x, picks, values, axis, how, True)
    return cast(result if input.ndim else result.reshape([]), input.dtype)


@method
def scatter_add(input: Tensor, dim: int, index: Tensor, src: Tensor) -> Tensor:
    return scatter(input, dim, index, src, reduce="add")


def _along(index: Tensor, input: Tensor, dim: int) -> Tensor:
    """A 1-d index, repeated over the other dimensions."""
    x, axis = _at_least_1d(input), wrap_dim(dim, input)
    shape = [count(index) if each == axis else size for each, size in enumerate(x.shape)]
    line = index.reshape([size if each == axis else 1 for each, size in enumerate(shape)])
    return expanded(line, shape)


@method
def index_add(input: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: Any = 1) -> Tensor:
    scaled = source if alpha == 1 else cast(mul(source, alpha), source.dtype)
    is_plain = source.dtype is input.dtype and index.ndim == 1 and source.ndim == input.ndim > 0
    if is_plain and count(source) and input.dtype not in COMPLEXES:
        _check_index(index, input.shape[dim])
        return in_kind(_C_ops.index_add, input, index, widened(scaled), wrap_dim(dim, input))
    return scatter_add(input, dim, _along(index, input, dim), scaled)


@method
def index_copy(input: Tensor, dim: int, index: Tensor, source: Tensor) -> Tensor:
    return scatter(input, dim, _along(index, input, dim), source)


@method
def index_fill(input: Tensor, dim: int, index: Tensor, value: Any) -> Tensor:
    size = _at_least_1d(input).shape[dim]
    picks = _along(paddle.where(index < 0, index + size, index), input, dim)
    source = expanded(cast(value, input.dtype), picks.shape) if isinstance(value, Tensor) else value
    return scatter(input, dim, picks, source)


@method
def flip(input: Tensor, *given: Any, dims: Any = None) -> Tensor:
    listed = sizes_of(given, dims)
    axes = wrap_dims(listed, input) if listed else []
    return in_kind(_C_ops.flip, input, axes) if axes and count(input) else input.clone()


@method
def index_select(input: Tensor, dim: int, index: Tensor) -> Tensor:
    axis, x = wrap_dim(dim, input), _at_least_1d(input)
    if index.ndim > 1:
        raise IndexError(f"the index must be a vector, and has {index.ndim} dimensions")
    shape = [count(index) if each == axis else size for each, size in enumerate(x.shape)]
    if 0 in shape:
        return constant(shape, 0, input.dtype, input)
    _check_index(index, x.shape[axis], IndexError)
    found = in_kind(_C_ops.index_select, x, _at_least_1d(index), axis)
    return found if input.ndim else reshaped(found, [])


@method
def take_along_dim(input: Tensor, indices: Tensor, dim: int | None = None) -> Tensor:
    if dim is None:
        return gather(reshaped(input, [count(input)]), 0, reshaped(indices, [count(indices)]))
    axis = wrap_dim(dim, input)
    shape = broadcast_shapes(
        *([1 if each == axis else n for each, n in enumerate(x.shape)] for x in (input, indices))
    )
    x, picks = (
        expanded(each, [*shape[:axis], each.shape[axis], *shape[axis + 1 :]])
        for each in (input, indices)
    )
    return gather(x, axis, paddle.where(picks < 0, picks + input.shape[axis], picks))


def _extremes(x: Tensor, axis: int, index: Tensor, src: Tensor, how: str) -> Tensor:
    """All that equal the result share its gradient."""
    best = _C_ops.put_along_axis(x.detach(), index, src.detach(), axis, how, True)
    if not needs_gradient(x, src):
        return best
    own, theirs = cast(x == best, x.dtype), cast(src == gather(best, axis, index), x.dtype)
    nothing = paddle.zeros_like(x)
    moved = scatter_add(
        where(own > 0, x - x.detach(), nothing).nan_to_num(),
        axis,
        index,
        where(theirs > 0, src - src.detach(), 0),
    )
    return best + moved / scatter_add(own, axis, index, theirs)


@method
def scatter_reduce(
    input: Tensor, dim: int, index: Tensor, src: Tensor, reduce: str, *, include_self: bool = True
) -> Tensor:
    if reduce not in ("sum", "prod", "mean", "amax", "amin"):
        raise RuntimeError(f"there is no reduction named {reduce!r}")
    if count(index) == 0:
        return scatter(input, dim, index, src)
    axis, x, picks = wrap_dim(dim, input), _at_least_1d(widened(input)), _at_least_1d(index)
    values = _cropped(_at_least_1d(widened(src)), picks.shape)
    hits = scatter_add(paddle.zeros_like(x), axis, picks, paddle.ones_like(values))
    if not include_self:
        limits = (paddle.finfo if is_differentiable(x.dtype) else paddle.iinfo)(x.dtype)
        neutral = {"prod": 1, "amax": limits.min, "amin": limits.max}.get(reduce, 0)
        x = masked_fill(x, hits > 0, neutral)
    if reduce in ("amax", "amin"):
        result = _extremes(x, axis, picks, values, reduce)
    elif reduce == "prod":
        result = _products(x, axis, picks, values)
    else:
        result = scatter_add(x, axis, picks, values)
    if reduce == "mean":
        shares = hits + 1 if include_self else paddle.clip(hits, 1)
        result = div(result, shares, rounding_mode=None if is_differentiable(x.dtype) else "floor")
    return reshaped(cast(result, input.dtype), input.shape)


def _products(x: Tensor, axis: int, index: Tensor, src: Tensor) -> Tensor:
    """Paddle divides the product by each factor, and so has no gradient for a factor of zero."""
    if not needs_gradient(x, src):
        return _C_ops.put_along_axis(x, index, src, axis, "multiply", True)
    own, theirs = x == 0, src == 0
    rest = _C_ops.put_along_axis(
        where(own, 1, x), index, where(theirs, 1, src), axis, "multiply", True
    )
    zeros = scatter_add(cast(own, x.dtype), axis, index, cast(theirs, x.dtype))
    lone = scatter_add(where(own, x, 0), axis, index, where(theirs, src, 0))
    return rest * where(zeros == 1, lone, cast(zeros == 0, x.dtype))


@method
def index_reduce(
    input: Tensor,
    dim: int,
    index: Tensor,
    source: Tensor,
    reduce: str,
    *,
    include_self: bool = True,
) -> Tensor:
    return scatter_reduce(
        input, dim, _along(index, input, dim), source, reduce, include_self=include_self
    )


scatter_reduce_, index_reduce_ = in_place(scatter_reduce), in_place(index_reduce)


@method
def unfold(input: Tensor, dimension: int, size: int, step: int) -> Tensor:
    """Paddle's gradient counts an element once, however many windows it is in."""
    axis = wrap_dim(dimension, input)
    if step <= 0 or not 0 <= size <= _at_least_1d(input).shape[axis]:
        raise RuntimeError(f"{list(input.shape)} has no windows of size {size} and step {step}")
    if not input.ndim:
        return reshaped(input, [1])[:size]
    if size == 0 or count(input) == 0:
        windows = (input.shape[axis] - size) // step + 1
        return constant(
            [*input.shape[:axis], windows, *input.shape[axis + 1 :], size], 0, input.dtype, input
        )
    if not needs_gradient(input):
        return paddle.unfold(input, axis, size, step)
    starts = paddle.arange(0, input.shape[axis] - size + 1, step, device=input.place)
    picks = starts.unsqueeze(1) + paddle.arange(size, device=input.place)
    shape = [*input.shape[:axis], *picks.shape, *input.shape[axis + 1 :]]
    windows = index_select(input, axis, picks.reshape([-1])).reshape(shape)
    return paddle.moveaxis(windows, axis + 1, -1)


@method
def diag_embed(input: Tensor, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Tensor:
    """Paddle's has no gradient."""
    first, second = wrap_dim(dim1, input, 1), wrap_dim(dim2, input, 1)
    if first == second or not input.ndim:
        raise RuntimeError("a diagonal takes two different dimensions")
    *batch, length = input.shape
    side = length + abs(offset)
    sources = np.zeros((side, side), np.int64) + np.diag(np.arange(1, length + 1), offset)
    padded = in_kind(
        lambda x: _C_ops.concat([filled([*batch, 1], 0, x.dtype, x.place), x], len(batch)), input
    )
    picked = index_select(padded, -1, paddle.to_tensor(sources.reshape(-1), place=input.place))
    return paddle.moveaxis(reshaped(picked, [*batch, side, side]), [-2, -1], [first, second])


@traced
def broadcast_tensors(*tensors: Tensor) -> tuple[Tensor, ...]:
    return tuple(broadcast(*tensors))


@traced
def meshgrid(*tensors: Any, indexing: str | None = None) -> tuple[Tensor, ...]:
    """Paddle's backward pass crashes unless every result is used."""
    lines = tensors[0] if isinstance(tensors[0], Sequence) else tensors
    axes = list(range(len(lines)))
    if indexing == "xy":
        axes[:2] = axes[1::-1]
    elif indexing not in (None, "ij"):
        raise RuntimeError(f"indexing must be 'ij' or 'xy', not {indexing!r}")
    shapes = (
        [count(line) if axis == own else 1 for axis in range(len(lines))]
        for line, own in zip(lines, axes)
    )
    return broadcast_tensors(*(line.reshape(shape) for line, shape in zip(lines, shapes)))


@traced
def one_hot(tensor: Tensor, num_classes: int = -1) -> Tensor:
    """Paddle's gives floats."""
    classes = int(tensor.max()) + 1 if num_classes == -1 else num_classes
    return cast(paddle.nn.functional.one_hot(tensor, classes), paddle.int64)
