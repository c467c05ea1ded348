"""PyTorch's gathers, scatters and rearrangements, with its gradients."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import paddle
from paddle import Tensor

from ._operands import (
    cast,
    count,
    method,
    needs_gradient,
    widened,
    wrap_dim,
)
from .maths import mul


def _cropped(tensor: Tensor, shape: list[int], but: int | None = None) -> Tensor:
    """The leading corner of a tensor: an index may be smaller than what it indexes."""
    sizes = [
        have if axis == but else want for axis, (have, want) in enumerate(zip(tensor.shape, shape))
    ]
    if tensor.ndim != len(shape) or any(map(int.__lt__, tensor.shape, sizes)):
        raise RuntimeError(f"an index of shape {list(shape)} does not fit {list(tensor.shape)}")
    return tensor if tensor.shape == sizes else tensor[tuple(map(slice, sizes))]


def _at_least_1d(tensor: Tensor) -> Tensor:
    return tensor if tensor.ndim else tensor.reshape([1])


def _nothing_of(tensor: Tensor) -> Tensor:
    """A zero that keeps a result in the tensor's graph."""
    return widened(tensor).reshape([count(tensor)])[:0].sum()


def _check_index(index: Tensor, size: int) -> None:
    """Paddle counts a negative index from the end. On a GPU, checking would mean waiting."""
    if index.place.is_cpu_place() and not 0 <= int(index.min()) <= int(index.max()) < size:
        raise RuntimeError(f"an index is out of bounds for a dimension of size {size}")


@method
def gather(input: Tensor, dim: int, index: Tensor, *, sparse_grad: bool = False) -> Tensor:
    axis, picks = wrap_dim(dim, input), _at_least_1d(index)
    if count(index) == 0:
        return cast(_nothing_of(input).expand(index.shape), input.dtype)
    x = _cropped(_at_least_1d(widened(input)), picks.shape, but=axis)
    _check_index(picks, x.shape[axis])
    result = cast(paddle.take_along_axis(x, picks, axis, broadcast=False), input.dtype)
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
            cast(widened(input) + _nothing_of(source), input.dtype)
            if needs_gradient(source)
            else input.clone()
        )
    if not isinstance(source, Tensor):
        source = paddle.full(picks.shape, source, input.dtype, device=input.place)
    if source.dtype != input.dtype:
        raise RuntimeError(f"scatter(): expected {input.dtype} for src, not {source.dtype}")
    _cropped(x, picks.shape, but=axis)
    _check_index(picks, x.shape[axis])
    values = _cropped(_at_least_1d(widened(source)), picks.shape)
    how = {None: "assign", "add": "add", "multiply": "multiply"}[reduce]
    result = paddle.put_along_axis(x, picks, values, axis, how, broadcast=False)
    return cast(result if input.ndim else result.reshape([]), input.dtype)


@method
def scatter_add(input: Tensor, dim: int, index: Tensor, src: Tensor) -> Tensor:
    return scatter(input, dim, index, src, reduce="add")


def _along(index: Tensor, input: Tensor, dim: int) -> Tensor:
    """A 1-d index, repeated over the other dimensions."""
    x, axis = _at_least_1d(input), wrap_dim(dim, input)
    shape = [count(index) if each == axis else size for each, size in enumerate(x.shape)]
    line = index.reshape([size if each == axis else 1 for each, size in enumerate(shape)])
    return line if count(index) == 0 else line.expand(shape)


@method
def index_add(input: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: Any = 1) -> Tensor:
    scaled = source if alpha == 1 else cast(mul(source, alpha), source.dtype)
    return scatter_add(input, dim, _along(index, input, dim), scaled)


@method
def index_copy(input: Tensor, dim: int, index: Tensor, source: Tensor) -> Tensor:
    return scatter(input, dim, _along(index, input, dim), source)


@method
def index_fill(input: Tensor, dim: int, index: Tensor, value: Any) -> Tensor:
    size = _at_least_1d(input).shape[dim]
    picks = _along(paddle.where(index < 0, index + size, index), input, dim)
    source = cast(value, input.dtype).expand(picks.shape) if isinstance(value, Tensor) else value
    return scatter(input, dim, picks, source)


@method
def flip(input: Tensor, *given: Any, dims: Any = None) -> Tensor:
    dims = dims if dims is not None else given[0] if isinstance(given[0], Sequence) else given
    if input.ndim == 0 or dims in ((), []):
        return input.clone()
    return cast(paddle.flip(widened(input), dims), input.dtype)


@method
def unfold(input: Tensor, dimension: int, size: int, step: int) -> Tensor:
    """Paddle's gradient counts an element once, however many windows it is in."""
    if step >= size or not needs_gradient(input):
        return paddle.unfold(input, dimension, size, step)
    axis = wrap_dim(dimension, input)
    starts = paddle.arange(0, input.shape[axis] - size + 1, step, device=input.place)
    picks = starts.unsqueeze(1) + paddle.arange(size, device=input.place)
    shape = [*input.shape[:axis], *picks.shape, *input.shape[axis + 1 :]]
    windows = paddle.index_select(input, picks.reshape([-1]), axis).reshape(shape)
    return paddle.moveaxis(windows, axis + 1, -1)


@method
def diag_embed(input: Tensor, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Tensor:
    """Paddle's has no gradient."""
    plain = paddle.diag_embed(input.detach(), offset, dim1, dim2)
    if not needs_gradient(input):
        return plain
    numbers = paddle.arange(1, count(input) + 1, device=input.place).reshape(input.shape)
    picks = paddle.diag_embed(numbers, offset, dim1, dim2).reshape([-1])
    padded = paddle.concat([input.new_zeros([1]), input.reshape([-1])])
    return paddle.index_select(padded, picks).reshape(plain.shape)


def broadcast_tensors(*tensors: Tensor) -> tuple[Tensor, ...]:
    shape: list[int] = []
    for each in tensors:
        shape = paddle.broadcast_shape(shape, each.shape)
    return tuple(each if each.shape == shape else each.expand(shape) for each in tensors)


def meshgrid(*tensors: Any, indexing: str | None = None) -> tuple[Tensor, ...]:
    """Paddle's backward pass crashes unless every result is used."""
    lines = tensors[0] if isinstance(tensors[0], Sequence) else tensors
    axes = list(range(len(lines)))
    if indexing == "xy":
        axes[:2] = axes[1::-1]
    elif indexing not in (None, "ij"):
        raise RuntimeError(f"indexing must be 'ij' or 'xy', not {indexing!r}")
    shapes = ([-1 if axis == own else 1 for axis in range(len(lines))] for own in axes)
    return broadcast_tensors(*(line.reshape(shape) for line, shape in zip(lines, shapes)))


def one_hot(tensor: Tensor, num_classes: int = -1) -> Tensor:
    """Paddle's gives floats."""
    classes = int(tensor.max()) + 1 if num_classes == -1 else num_classes
    return cast(paddle.nn.functional.one_hot(tensor, classes), paddle.int64)
