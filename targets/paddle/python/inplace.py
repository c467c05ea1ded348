"""PyTorch's in-place methods and operators.

Paddle's own refuse numbers, drop gradients or replace the tensor's storage, and its `x += y` is
`x = x + y`. Each of these computes the result apart and then writes it.
"""

from __future__ import annotations

import functools
import numbers
import operator
from typing import Any

import numpy as np
import paddle
from paddle import Tensor, _C_ops

from . import bits, gradients, indexing, maths, promoting, reductions, tensors, unary
from ._graph import TENSORS, build, mode, opaque
from ._operands import (
    Operation,
    alias,
    broadcast_shapes,
    expanded,
    filled,
    float32,
    float64,
    function,
    method,
)
from ._writing import (
    bases,
    in_place,
    is_sole_owner,
    leave_old_values_to_graph,
    overlaps,
    update,
    write,
)
from .subscripts import items


def _directly(target: Tensor, other: Any, kernel: Operation, is_linear: bool) -> bool:
    """Has Paddle's in-place kernel do it, in the common case in which that is right."""
    dtype = target.dtype
    if (dtype is not float32 and dtype is not float64) or not target.is_contiguous():
        return False
    if type(other) is float or type(other) is int:
        if kernel is _C_ops.multiply_ and target.stop_gradient and dtype is float32:
            _C_ops.scale_(target, float(other), -0.0, True)
            return True
        other = _C_ops.full([], other, dtype, target.place)
    elif (
        not isinstance(other, Tensor)
        or other.dtype is not dtype
        or other.shape != target.shape
        or overlaps(other, target)
    ):
        return False
    if (not target.stop_gradient or not other.stop_gradient) and paddle.is_grad_enabled():
        if not is_linear or not is_sole_owner(target):
            return False
        leave_old_values_to_graph(target)
    kernel(target, other)
    return True


def _arithmetic(function: Operation, kernel: Operation, is_linear: bool = False) -> Operation:
    compute = function.__dict__["on_tensors"]

    @functools.wraps(compute)
    def change(input: Tensor, other: Any, **options: Any) -> Tensor:
        if not options and _directly(input, other, kernel, is_linear):
            return input
        return update(input, compute, other, **options)

    return method(change, f"{function.__name__}_")


def _operator(plain: Operation, change: Operation, promoted: Operation) -> Operation:
    on_tensors = change.__dict__["on_tensors"]

    def apply(target: Any, other: Any) -> Any:
        if mode._dygraph_tracer_ is None and promoting.is_for_graph(target, other):
            return build(apply if _is_writable(target) else promoted, (target, other), {})
        if isinstance(target, Tensor):
            is_array = isinstance(other, np.ndarray)
            return on_tensors(
                target, paddle.to_tensor(other, place=target.place) if is_array else other
            )
        is_number = isinstance(other, Tensor) and isinstance(target, numbers.Number)
        return promoted(target, other) if is_number else plain(target, other)

    return opaque(apply)


def _is_writable(target: Any) -> bool:
    """In a graph's branch or loop, `x += y` can only give the name another value."""
    from ._graph import views

    return not isinstance(target, paddle.pir.Value) or not views.is_only_a_name(target)


add_, sub_ = (
    _arithmetic(maths.add, _C_ops.add_, True),
    _arithmetic(maths.sub, _C_ops.subtract_, True),
)
mul_, div_ = _arithmetic(maths.mul, _C_ops.multiply_), _arithmetic(maths.div, _C_ops.divide_)
subtract_, multiply_, divide_ = (
    alias(sub_, "subtract_"),
    alias(mul_, "multiply_"),
    alias(div_, "divide_"),
)
true_divide_, floor_divide_ = in_place(maths.true_divide), in_place(maths.floor_divide)
remainder_, fmod_, lerp_, pow_ = map(in_place, (maths.remainder, maths.fmod, maths.lerp, maths.pow))
addcmul_, addcdiv_, nan_to_num_ = map(in_place, (maths.addcmul, maths.addcdiv, maths.nan_to_num))
clamp_, clip_, masked_fill_ = map(in_place, (maths.clamp, maths.clip, maths.masked_fill))
clamp_min_, clamp_max_ = in_place(maths.clamp_min), in_place(maths.clamp_max)
scatter_, scatter_add_ = in_place(indexing.scatter), in_place(indexing.scatter_add)
index_add_, index_copy_ = in_place(indexing.index_add), in_place(indexing.index_copy)
index_fill_, cumsum_ = in_place(indexing.index_fill), in_place(reductions.cumsum)
abs_, ceil_, erf_, exp_ = map(in_place, (unary.abs, unary.ceil, unary.erf, unary.exp))
floor_, log_, neg_, relu_ = map(in_place, (unary.floor, unary.log, unary.neg, unary.relu))
reciprocal_, rsqrt_, sigmoid_ = map(in_place, (unary.reciprocal, unary.rsqrt, unary.sigmoid))
sign_, sqrt_, square_, tanh_ = map(in_place, (unary.sign, unary.sqrt, unary.square, unary.tanh))

iadd, isub = (
    _operator(operator.iadd, add_, promoting.add),
    _operator(operator.isub, sub_, promoting.sub),
)
imul = _operator(operator.imul, mul_, promoting.mul)
itruediv = _operator(operator.itruediv, div_, promoting.truediv)
ifloordiv = _operator(operator.ifloordiv, floor_divide_, promoting.floordiv)
imod = _operator(operator.imod, remainder_, promoting.mod)
ipow = _operator(operator.ipow, pow_, promoting.pow)
iand = _operator(operator.iand, bits.bitwise_and_, promoting.and_)
ior = _operator(operator.ior, bits.bitwise_or_, promoting.or_)
ixor = _operator(operator.ixor, bits.bitwise_xor_, promoting.xor)
ilshift = _operator(operator.ilshift, bits.bitwise_left_shift_, promoting.lshift)
irshift = _operator(operator.irshift, bits.bitwise_right_shift_, promoting.rshift)


@method
def copy_(input: Tensor, src: Any, non_blocking: bool = False) -> Tensor:
    if not isinstance(src, Tensor):
        return fill_(input, src)
    is_alike = src.dtype is input.dtype and src.shape == input.shape and 0 not in src.shape
    if is_alike and src.place._equals(input.place):
        return write(input, src)
    value = tensors.to(src, input, non_blocking)
    if value.shape != input.shape:
        if broadcast_shapes(value.shape, input.shape) != input.shape:
            raise RuntimeError(f"{list(value.shape)} cannot be copied into {list(input.shape)}")
        value = expanded(value, input.shape)
    return write(input, value)


@method
def fill_(input: Tensor, value: Any) -> Tensor:
    if isinstance(value, Tensor):
        return copy_(input, value)
    return write(
        input,
        filled(
            input.shape, value.item() if hasattr(value, "item") else value, input.dtype, input.place
        ),
    )


@function
def fill(input: Tensor, value: Any) -> Tensor:
    return fill_(input.clone(), value)


@method
def zero_(input: Tensor) -> Tensor:
    return fill_(input, 0)


@opaque
def base(value: Any) -> Any:
    """Notes a tensor of which a view is about to be taken and written to."""
    if isinstance(value, Tensor) and paddle.is_grad_enabled():
        bases[id(value)] = value
    return value


class _Updated:
    """The left side of an augmented assignment, with PyTorch's operators."""

    def __init__(self, value: Any) -> None:
        self._value = value

    (
        __iadd__,
        __isub__,
        __imul__,
        __itruediv__,
        __ifloordiv__,
        __imod__,
        __ipow__,
        __iand__,
        __ior__,
        __ixor__,
        __ilshift__,
        __irshift__,
    ) = (
        (lambda self, other, apply=each: apply(self._value, other))
        for each in (
            iadd,
            isub,
            imul,
            itruediv,
            ifloordiv,
            imod,
            ipow,
            iand,
            ior,
            ixor,
            ilshift,
            irshift,
        )
    )


class _Updating:
    def __init__(self, owner: Any) -> None:
        object.__setattr__(self, "owner", owner)

    def __getattribute__(self, name: str) -> _Updated:
        read = {"grad": gradients.grad, "data": gradients.data}.get(name, operator.attrgetter(name))
        return _Updated(read(_owner_of(self)))

    def __setattr__(self, name: str, value: Any) -> None:
        if not isinstance(_owner_of(self), TENSORS) or name not in ("grad", "data"):
            setattr(_owner_of(self), name, value)  # Those two have been changed in place.

    def __getitem__(self, index: Any) -> _Updated:
        owner = _owner_of(self)
        return _Updated(items(owner)[index].clone() if isinstance(owner, TENSORS) else owner[index])

    def __setitem__(self, index: Any, value: Any) -> None:
        items(_owner_of(self))[index] = value


def _owner_of(updating: _Updating) -> Any:
    return object.__getattribute__(updating, "owner")


@opaque
def updating(owner: Any) -> Any:
    """For `updating(x)[index] += y` and `updating(x).name += y`, whatever x is."""
    return _Updating(owner)
