"""Writing into a tensor as PyTorch does: through views, and into the graph."""

from __future__ import annotations

import warnings
import weakref
from typing import Any

import numpy as np
import paddle
from paddle import Tensor

from ._operands import Operation, cast, category, count, dense, needs_gradient, requires_grad

# The tensors that converted code took a view of in order to write to it.
bases: weakref.WeakValueDictionary[int, Tensor] = weakref.WeakValueDictionary()


def update(target: Tensor, compute: Operation, *args: Any, **kwargs: Any) -> Tensor:
    """Makes an in-place operation of an ordinary one."""
    operands = (target, *args)
    if needs_gradient(*operands, *kwargs.values()):
        # The backward pass may need what is about to be overwritten.
        operands = tuple(each.clone() if _overlaps(each, target) else each for each in operands)
    result = compute(*operands, **kwargs)
    if result.shape != target.shape:
        raise RuntimeError(
            f"a result of shape {list(result.shape)} does not fit in {list(target.shape)}"
        )
    if category(result.dtype) > category(target.dtype):
        raise RuntimeError(f"a result of type {result.dtype} cannot be cast to {target.dtype}")
    return write(target, result)


def write(target: Tensor, value: Tensor) -> Tensor:
    """`value` has the target's shape and device."""
    value = cast(value, target.dtype)
    if count(target) == 0:
        return target
    # PyTorch refuses to record a write to a leaf, so what looks like one is some tensor's `grad`.
    is_recorded = needs_gradient(target, value) and not (requires_grad(target) and target.is_leaf)
    value = value.clone() if _overlaps(value, target) else dense(value)
    if not is_recorded:
        with paddle.no_grad():
            _store(target.detach(), value.detach())
        return target
    if target.ndim == 0 and not requires_grad(value):
        value = paddle.where(paddle.full([], True, device=target.place), value, target.clone())
    viewed = [base for base in bases.values() if base is not target and _overlaps(base, target)]
    for base in viewed:
        _record(base, _with_view_replaced(base, target, value))
    if not viewed and _is_part_of_storage(target):
        warnings.warn(
            "this writes to a view whose base is not known, so the base's gradient ignores it",
            RuntimeWarning,
            stacklevel=2,
        )
    _record(target, value)
    return target


def _overlaps(value: object, target: Tensor) -> bool:
    return isinstance(value, Tensor) and (value is target or value._is_shared_buffer_with(target))


def _is_part_of_storage(tensor: Tensor) -> bool:
    padding = 0 if tensor.place.is_cpu_place() else 255  # A GPU's blocks are rounded up.
    is_shorter = count(tensor) * tensor.element_size() + padding < tensor._holder_size()
    return bool(is_shorter or tensor.offset or not tensor.is_contiguous())


def _store(target: Tensor, value: Tensor) -> None:
    if target.is_contiguous():
        paddle.assign(value, target)
    else:
        target[...] = value


def _record(target: Tensor, value: Tensor) -> None:
    if target.ndim == 0:
        paddle.assign(value, target)
    else:
        target[...] = value


def _positions(tensor: Tensor) -> Any:
    """Where each element lies in the storage."""
    positions = np.asarray(tensor.offset // tensor.element_size())
    for size, stride in zip(tensor.shape, tensor.strides):
        positions = positions[..., None] + np.arange(size) * stride
    return positions.reshape(-1)


def _with_view_replaced(base: Tensor, view: Tensor, value: Tensor) -> Tensor:
    held, written = _positions(base), _positions(view)
    # For each position, which of the base's elements and then the value's belongs there.
    source = np.zeros(max(held.max(), written.max()) + 1, np.int64)
    source[held] = np.arange(len(held))
    source[written] = len(held) + np.arange(len(written))
    both = paddle.concat([base.clone().reshape([-1]), value.reshape([-1])])
    picks = paddle.to_tensor(source[held], place=base.place)
    return paddle.index_select(both, picks).reshape(base.shape)
