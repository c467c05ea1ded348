"""Writing into a tensor as PyTorch does: through views, and into the graph."""

from __future__ import annotations

import functools
import warnings
import weakref
from typing import Any

import numpy as np
import paddle
from paddle import Tensor, _C_ops

from ._operands import (
    Operation,
    cast,
    category,
    count,
    dense,
    elementwise,
    filled,
    float32,
    float64,
    method,
    needs_gradient,
    requires_grad,
)

# The tensors that converted code took a view of in order to write to it.
bases: weakref.WeakValueDictionary[int, Tensor] = weakref.WeakValueDictionary()
# How the names of the nodes begin whose result may be a view of a whole tensor.
_VIEWS = (
    "AsStrided",
    "Flatten",
    "Reshape",
    "Slice",
    "Squeeze",
    "Strided",
    "Transpose",
    "Unsqueeze",
    "View",
)


def update(target: Tensor, compute: Operation, *args: Any, **kwargs: Any) -> Tensor:
    """Makes an in-place operation of an ordinary one."""
    operands = (target, *args)
    if needs_gradient(*operands, *kwargs.values()) and not is_sole_owner(target):
        # The backward pass may need what is about to be overwritten.
        operands = tuple(each.clone() if overlaps(each, target) else each for each in operands)
    result = compute(*operands, **kwargs)
    if result.shape != target.shape:
        raise RuntimeError(
            f"a result of shape {list(result.shape)} does not fit in {list(target.shape)}"
        )
    if category(result.dtype) > category(target.dtype):
        raise RuntimeError(f"a result of type {result.dtype} cannot be cast to {target.dtype}")
    return write(target, result)


def in_place(function: Operation) -> Operation:
    """Makes the method `f_` of the method `f`."""
    compute = function.__dict__["on_tensors"]

    @functools.wraps(compute)
    def change(input: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        return update(input, compute, *args, **kwargs)

    return method(change, f"{function.__name__}_")


def is_sole_owner(tensor: Tensor) -> bool:
    """Whether it is a result in the graph, and a view of no other."""
    if tensor.is_leaf or not _owns_storage(tensor):
        return False
    return not bases or not any(
        base is not tensor and overlaps(base, tensor) for base in bases.values()
    )


def write(target: Tensor, value: Tensor) -> Tensor:
    """`value` has the target's shape and device."""
    value = cast(value, target.dtype)
    is_constant = (target.stop_gradient and value.stop_gradient) or not paddle.is_grad_enabled()
    is_dense = target.is_contiguous() and value.is_contiguous() and 0 not in target.shape
    if is_constant and is_dense and not value._is_shared_buffer_with(target):
        _C_ops.assign_out_(value, target.detach())
        return target
    # PyTorch refuses to record a write to a leaf, so what looks like one is some tensor's `grad`.
    is_recorded = needs_gradient(target, value) and not (requires_grad(target) and target.is_leaf)
    if count(target) == 0:
        return paddle.assign(value, target) if needs_gradient(value) and is_recorded else target
    value = value.clone() if overlaps(value, target) else dense(value)
    if not is_recorded:
        _store(target.detach(), value.detach())
        return target
    if requires_grad(value) and is_sole_owner(target):
        leave_old_values_to_graph(target)
        # Of Paddle's ways to overwrite a tensor, this one has a second derivative.
        if target.dtype is float32 or target.dtype is float64:
            _C_ops.where_(filled(target.shape, False, paddle.bool, target.place), target, value)
        else:
            _C_ops.assign_out_(value, target)
        return target
    if target.ndim == 0 and not requires_grad(value):
        always = paddle.full([], True, device=target.place)
        value = elementwise(lambda new, old: paddle.where(always, new, old), value, target.clone())
    viewed = [base for base in bases.values() if base is not target and overlaps(base, target)]
    updates = [(base, _with_view_replaced(base, target, value)) for base in viewed]
    updates.append((target, value))
    if any(_owns_storage(tensor) for tensor, _ in updates):
        for tensor, _ in updates:
            leave_old_values_to_graph(tensor)
    elif not viewed and _is_part_of_storage(target):
        warnings.warn(
            "this writes to a view whose base is not known, so the base's gradient ignores it",
            RuntimeWarning,
            stacklevel=2,
        )
    for tensor, new in updates:
        _record(tensor, new)
    return target


def same_memory(tensor: Tensor) -> Tensor:
    """Unlike with detach(), all else is its own, even the count of writes."""
    alias = _C_ops.empty([0], float32, tensor.place)
    alias.get_tensor()._share_data_with(tensor.get_tensor())
    return alias


def _owns_storage(tensor: Tensor) -> bool:
    is_view = not tensor.is_leaf and tensor.grad_fn.name().startswith(_VIEWS)
    return not is_view and not _is_part_of_storage(tensor)


def leave_old_values_to_graph(tensor: Tensor) -> None:
    """Moves the nodes that saved a tensor to a copy of it.

    Paddle saves what PyTorch does not, such as a quotient, and fails once that is written to.
    """
    if not tensor.is_leaf:
        old, fresh = tensor.detach(), same_memory(tensor)
        copy = old.clone()  # Named, since get_tensor() does not keep it alive.
        old.get_tensor()._share_data_with(copy.get_tensor())
        fresh._share_underline_tensor_to(tensor)


def overlaps(value: object, target: Tensor) -> bool:
    return isinstance(value, Tensor) and (value is target or value._is_shared_buffer_with(target))


def _is_part_of_storage(tensor: Tensor) -> bool:
    if tensor.offset or not tensor.is_contiguous():
        return True
    spare = tensor._holder_size() - count(tensor) * tensor.element_size()
    return bool(
        spare > 255 or (spare and tensor.place.is_cpu_place())
    )  # A GPU's blocks are rounded up.


def _store(target: Tensor, value: Tensor) -> None:
    if target.is_contiguous():
        _C_ops.assign_out_(value, target)
    else:
        target[...] = value


def _record(target: Tensor, value: Tensor) -> None:
    if target.ndim == 0:
        paddle.assign(value, target)
    else:
        target[...] = value


def positions(tensor: Tensor) -> Any:
    """Where each element lies in the storage."""
    positions = np.asarray(tensor.offset // tensor.element_size())
    for size, stride in zip(tensor.shape, tensor.strides):
        positions = positions[..., None] + np.arange(size) * stride
    return positions.reshape(-1)


def _with_view_replaced(base: Tensor, view: Tensor, value: Tensor) -> Tensor:
    held, written = positions(base), positions(view)
    # For each position, which of the base's elements and then the value's belongs there.
    source = np.zeros(max(held.max(), written.max()) + 1, np.int64)
    source[held] = np.arange(len(held))
    source[written] = len(held) + np.arange(len(written))
    both = paddle.concat([base.clone().reshape([-1]), value.reshape([-1])])
    picks = paddle.to_tensor(source[held], place=base.place)
    return paddle.index_select(both, picks).reshape(base.shape)
