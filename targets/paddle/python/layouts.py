"""Memory formats: the order in which a tensor's dimensions lie in memory."""

from __future__ import annotations

import enum
from collections.abc import Sequence

from paddle import Tensor, _C_ops

from ._operands import count, method


class MemoryFormat(enum.Enum):
    CONTIGUOUS = enum.auto()
    PRESERVE = enum.auto()
    CHANNELS_LAST = enum.auto()
    CHANNELS_LAST_3D = enum.auto()


contiguous_format, preserve_format, channels_last, channels_last_3d = MemoryFormat
_ORDERS = {channels_last: [0, 2, 3, 1], channels_last_3d: [0, 2, 3, 4, 1]}


class Layout(enum.Enum):
    STRIDED = "NCHW"  # What Paddle's tensors give as their `layout`.


strided = Layout.STRIDED


def _order_of(tensor: Tensor, memory_format: MemoryFormat | None) -> list[int]:
    """The outermost dimension first."""
    axes = list(range(tensor.ndim))
    if memory_format in _ORDERS:
        if len(_ORDERS[memory_format]) != len(axes):
            raise RuntimeError(f"{memory_format.name.lower()} does not suit {len(axes)} dimensions")
        return _ORDERS[memory_format]
    if memory_format is contiguous_format or tensor.is_contiguous():
        return axes
    # A dimension that is only repeated, or has one element, keeps its place.
    telling = [axis for axis in axes if tensor.strides[axis] and tensor.shape[axis] > 1]
    moved = dict(zip(telling, sorted(telling, key=lambda axis: -tensor.strides[axis])))
    return [moved.get(axis, axis) for axis in axes]


def _lies_in_order(tensor: Tensor, order: Sequence[int]) -> bool:
    step = 1
    for axis in reversed(order):
        if tensor.shape[axis] != 1 and tensor.strides[axis] != step:
            return count(tensor) == 0
        step *= tensor.shape[axis]
    return True


def in_order(tensor: Tensor, order: Sequence[int]) -> Tensor:
    """The tensor itself if it lies so already, and else a copy."""
    if _lies_in_order(tensor, order):
        return tensor
    if list(order) == sorted(order):
        return tensor.clone()
    back = sorted(range(len(order)), key=order.__getitem__)
    return _C_ops.transpose(_C_ops.transpose(tensor, list(order)).clone(), back)


def laid_out_like(tensor: Tensor, model: Tensor, memory_format: MemoryFormat | None) -> Tensor:
    """For a new, contiguous tensor of the model's shape."""
    if memory_format is None and model.is_contiguous():
        return tensor
    return in_order(tensor, _order_of(model, memory_format))


@method
def clone(input: Tensor, *, memory_format: MemoryFormat | None = None) -> Tensor:
    return laid_out_like(input.clone(), input, memory_format)


@method
def contiguous(input: Tensor, memory_format: MemoryFormat = contiguous_format) -> Tensor:
    # Paddle's test also minds the strides of dimensions that have one element.
    if memory_format is contiguous_format and input.is_contiguous():
        return input
    return in_order(input, _order_of(input, memory_format))


@method
def is_contiguous(input: Tensor, memory_format: MemoryFormat = contiguous_format) -> bool:
    order = _ORDERS.get(memory_format) or range(input.ndim)
    return len(order) == input.ndim and _lies_in_order(input, order)


@method
def stride(input: Tensor, dim: int | None = None) -> int | tuple[int, ...]:
    strides: tuple[int, ...] = tuple(input.strides)
    return strides if dim is None else strides[dim]


@method
def storage_offset(input: Tensor) -> int:
    return int(input.offset // input.element_size())
