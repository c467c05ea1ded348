"""PyTorch's in-place methods and operators.

Paddle's own refuse numbers, drop gradients or replace the tensor's storage, and its `x += y` is
`x = x + y`. Each of these computes the result apart and then writes it.
"""

from __future__ import annotations

import operator
from typing import Any

import paddle
from paddle import Tensor

from . import indexing, maths, reductions, tensors
from ._operands import Operation, alias, cast, elementwise, method, needs_gradient
from ._writing import bases, update, write


def _of(compute: Operation, name: str) -> Operation:
    return method(lambda input, *args, **kwargs: update(input, compute, *args, **kwargs), name)


def _of_unary(kernel: Operation, name: str) -> Operation:
    return _of(lambda input: elementwise(kernel, input), name)


def _operator(plain: Operation, compute: Operation) -> Operation:
    def apply(target: Any, other: Any) -> Any:
        return (
            update(target, compute, other) if isinstance(target, Tensor) else plain(target, other)
        )

    return apply


add_ = _of(maths.add, "add_")
sub_ = _of(maths.sub, "sub_")
mul_ = _of(maths.mul, "mul_")
div_ = _of(maths.div, "div_")
subtract_ = alias(sub_, "subtract_")
multiply_ = alias(mul_, "multiply_")
divide_ = alias(div_, "divide_")
true_divide_ = _of(maths.true_divide, "true_divide_")
floor_divide_ = _of(maths.floor_divide, "floor_divide_")
remainder_ = _of(maths.remainder, "remainder_")
fmod_ = _of(maths.fmod, "fmod_")
lerp_ = _of(maths.lerp, "lerp_")
pow_ = _of(maths.pow, "pow_")
addcmul_ = _of(maths.addcmul, "addcmul_")
addcdiv_ = _of(maths.addcdiv, "addcdiv_")
clamp_ = _of(maths.clamp, "clamp_")
clip_ = alias(clamp_, "clip_")
clamp_min_ = _of(maths.clamp_min, "clamp_min_")
clamp_max_ = _of(maths.clamp_max, "clamp_max_")
masked_fill_ = _of(maths.masked_fill, "masked_fill_")
nan_to_num_ = _of(maths.nan_to_num, "nan_to_num_")
scatter_ = _of(indexing.scatter, "scatter_")
scatter_add_ = _of(indexing.scatter_add, "scatter_add_")
index_add_ = _of(indexing.index_add, "index_add_")
index_copy_ = _of(indexing.index_copy, "index_copy_")
index_fill_ = _of(indexing.index_fill, "index_fill_")
cumsum_ = _of(reductions.cumsum, "cumsum_")

abs_ = _of_unary(paddle.abs, "abs_")
ceil_ = _of_unary(paddle.ceil, "ceil_")
erf_ = _of_unary(paddle.erf, "erf_")
exp_ = _of_unary(paddle.exp, "exp_")
floor_ = _of_unary(paddle.floor, "floor_")
log_ = _of_unary(paddle.log, "log_")
neg_ = _of_unary(paddle.neg, "neg_")
reciprocal_ = _of_unary(paddle.reciprocal, "reciprocal_")
relu_ = _of_unary(paddle.nn.functional.relu, "relu_")
rsqrt_ = _of_unary(paddle.rsqrt, "rsqrt_")
sigmoid_ = _of_unary(paddle.nn.functional.sigmoid, "sigmoid_")
sign_ = _of_unary(paddle.sign, "sign_")
sqrt_ = _of_unary(paddle.sqrt, "sqrt_")
square_ = _of_unary(paddle.square, "square_")
tanh_ = _of_unary(paddle.tanh, "tanh_")

iadd = _operator(operator.iadd, maths.add)
isub = _operator(operator.isub, maths.sub)
imul = _operator(operator.imul, maths.mul)
itruediv = _operator(operator.itruediv, maths.div)
ifloordiv = _operator(operator.ifloordiv, maths.floor_divide)
imod = _operator(operator.imod, maths.remainder)
ipow = _operator(operator.ipow, maths.pow)
iand = _operator(operator.iand, operator.and_)
ior = _operator(operator.ior, operator.or_)
ixor = _operator(operator.ixor, operator.xor)


@method
def copy_(input: Tensor, src: Any, non_blocking: bool = False) -> Tensor:
    if not isinstance(src, Tensor):
        return fill_(input, src)
    value = tensors.to(src, input, non_blocking)
    if value.shape != input.shape:
        value = elementwise(lambda each: each.expand(input.shape), value)
    return write(input, value)


@method
def fill_(input: Tensor, value: Any) -> Tensor:
    if isinstance(value, Tensor):
        return copy_(input, value)
    return write(input, paddle.full(input.shape, value, input.dtype, device=input.place))


@method
def zero_(input: Tensor) -> Tensor:
    return fill_(input, 0)


def base(value: Any) -> Any:
    """Notes a tensor of which a view is about to be taken and written to."""
    if isinstance(value, Tensor) and paddle.is_grad_enabled():
        bases[id(value)] = value
    return value


class _Items:
    def __init__(self, view: Tensor) -> None:
        self._view = view

    def __getitem__(self, index: Any) -> Tensor:
        return self._view[index]

    def __setitem__(self, index: Any, value: Any) -> None:
        view = self._view
        if not needs_gradient(view, value):
            view[index] = value
            return
        changed = view.clone()
        changed[index] = cast(value, view.dtype) if isinstance(value, Tensor) else value
        write(view, changed)


def items(view: Any) -> Any:
    """`items(view)[index] = value` also reaches the gradient of the view's base."""
    return _Items(view) if isinstance(view, Tensor) else view
