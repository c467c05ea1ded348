"""PyTorch's elementwise functions, where Paddle's refuse an operand or give another result."""

from __future__ import annotations

import math
from typing import Any

import paddle
from paddle import Tensor

from ._operands import (
    Operation,
    alias,
    cast,
    count,
    elementwise,
    floating_type,
    is_differentiable,
    method,
    result_type,
)


def _binary(name: str, kernel: Operation) -> Operation:
    return method(lambda input, other: elementwise(kernel, input, other), name)


def _floating(name: str, kernel: Operation) -> Operation:
    def function(input: Any, other: Any) -> Tensor:
        return elementwise(kernel, input, other, dtype=floating_type(input, other))

    return method(function, name)


def _scaled(kernel: Operation, alpha: Any) -> Operation:
    return kernel if alpha == 1 else lambda a, b: kernel(a, b * alpha)


@method
def add(input: Any, other: Any, *, alpha: Any = 1) -> Tensor:
    return elementwise(_scaled(paddle.add, alpha), input, other)


@method
def sub(input: Any, other: Any, *, alpha: Any = 1) -> Tensor:
    return elementwise(_scaled(paddle.subtract, alpha), input, other)


@method
def div(input: Any, other: Any, *, rounding_mode: str | None = None) -> Tensor:
    if rounding_mode is None:
        return elementwise(paddle.divide, input, other, dtype=floating_type(input, other))
    if rounding_mode not in ("floor", "trunc"):
        raise RuntimeError(f"rounding_mode must be None, 'floor' or 'trunc', not {rounding_mode!r}")
    return elementwise(_floor_divide if rounding_mode == "floor" else _trunc_divide, input, other)


def _floor_divide(a: Tensor, b: Tensor) -> Tensor:
    if not is_differentiable(a.dtype):
        return paddle.floor_divide(a, b)
    # The second term is 0, and gives the result the zero gradient that PyTorch's has.
    return paddle.floor_divide(a.detach(), b.detach()) + _zero_from(a) + _zero_from(b)


def _zero_from(tensor: Tensor) -> Tensor:
    return paddle.where(paddle.zeros_like(tensor, paddle.bool), tensor, paddle.zeros_like(tensor))


def _trunc_divide(a: Tensor, b: Tensor) -> Tensor:
    if is_differentiable(a.dtype):
        return paddle.trunc(a / b)
    return paddle.floor_divide(a.abs(), b.abs()) * a.sign() * b.sign()


@method
def pow(input: Any, exponent: Any) -> Tensor:
    dtype = result_type(input, exponent)
    if isinstance(exponent, (int, float)) and is_differentiable(dtype):
        return elementwise(lambda base: paddle.pow(base, exponent), input, dtype=dtype)
    return elementwise(paddle.pow, input, exponent)


mul = _binary("mul", paddle.multiply)
floor_divide = _binary("floor_divide", _floor_divide)
remainder = _binary("remainder", paddle.remainder)
fmod = _binary("fmod", lambda a, b: paddle.remainder(a.abs(), b.abs()) * a.detach().sign())
atan2 = _floating("atan2", paddle.atan2)
copysign = _floating("copysign", paddle.copysign)
true_divide = method(lambda input, other: div(input, other), "true_divide")
subtract, multiply, divide = alias(sub, "subtract"), alias(mul, "multiply"), alias(div, "divide")

eq, ne = _binary("eq", paddle.equal), _binary("ne", paddle.not_equal)
lt, le = _binary("lt", paddle.less_than), _binary("le", paddle.less_equal)
gt, ge = _binary("gt", paddle.greater_than), _binary("ge", paddle.greater_equal)


def _tie_sharing(kernel: Operation) -> Operation:
    """Equal operands get half of the gradient each. Paddle gives all of it to one."""

    def extreme(a: Tensor, b: Tensor) -> Tensor:
        if a.stop_gradient and b.stop_gradient:
            return kernel(a, b)
        is_tie = paddle.logical_and(a == b, paddle.isfinite(a))
        return paddle.where(is_tie, a + (b - a) / 2, kernel(a, b))

    return extreme


maximum = _binary("maximum", _tie_sharing(paddle.maximum))
minimum = _binary("minimum", _tie_sharing(paddle.minimum))


@method
def clamp(input: Tensor, min: Any = None, max: Any = None) -> Tensor:
    bounds = [bound for bound in (min, max) if bound is not None]
    if not bounds:
        raise RuntimeError("at least one of 'min' and 'max' must not be None")

    def kernel(x: Tensor, *limits: Tensor) -> Tensor:
        # Unlike paddle.clip, this keeps infinities, and the gradient at the bounds.
        if min is not None:
            x = select(x < limits[0], limits[0], x)
        return x if max is None else select(x > limits[-1], limits[-1], x)

    return elementwise(kernel, input, *bounds)


clip = alias(clamp, "clip")
clamp_min = method(lambda input, min: clamp(input, min, None), "clamp_min")
clamp_max = method(lambda input, max: clamp(input, None, max), "clamp_max")


def select(condition: Tensor, a: Tensor, b: Tensor) -> Tensor:
    """paddle.where broadcasts by adding zeros, which it cannot do for every dtype and value."""
    shape = paddle.broadcast_shape(paddle.broadcast_shape(a.shape, b.shape), condition.shape)
    return paddle.where(*(x if x.shape == shape else x.expand(shape) for x in (condition, a, b)))


def where(condition: Tensor, input: Any = None, other: Any = None) -> Any:
    if input is None and other is None:
        return paddle.nonzero(condition, as_tuple=True)
    mask = cast(condition, paddle.bool)
    return elementwise(lambda a, b: select(mask, a, b), input, other, like=condition)


where_method = method(lambda input, condition, other: where(condition, input, other), "where")


@method
def masked_fill(input: Tensor, mask: Tensor, value: Any) -> Tensor:
    return elementwise(lambda x, fill: select(mask, fill, x), input, value, dtype=input.dtype)


@method
def nan_to_num(
    input: Tensor, nan: float | None = 0.0, posinf: float | None = None, neginf: float | None = None
) -> Tensor:
    if not is_differentiable(input.dtype):
        return input.clone()
    limits = paddle.finfo(input.dtype)
    result = masked_fill(input, ne(input, input), nan or 0.0)
    result = masked_fill(result, eq(input, math.inf), limits.max if posinf is None else posinf)
    return masked_fill(result, eq(input, -math.inf), limits.min if neginf is None else neginf)


@method
def lerp(input: Tensor, end: Tensor, weight: Any) -> Tensor:
    def kernel(a: Tensor, b: Tensor, w: Tensor) -> Tensor:
        return select(w.abs() < 0.5, a + w * (b - a), b - (b - a) * (1 - w))

    return elementwise(kernel, input, end, weight)


@method
def addcmul(input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Any = 1) -> Tensor:
    return elementwise(lambda x, a, b: x + value * a * b, input, tensor1, tensor2)


@method
def addcdiv(input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Any = 1) -> Tensor:
    return elementwise(lambda x, a, b: x + value * a / b, input, tensor1, tensor2)


@method
def equal(input: Tensor, other: Tensor) -> bool:
    return bool(input.shape == other.shape and (count(input) == 0 or eq(input, other).all()))


@method
def isclose(
    input: Tensor, other: Tensor, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Tensor:
    if input.dtype != other.dtype:
        raise RuntimeError(f"{input.dtype} did not match {other.dtype}")

    def kernel(a: Tensor, b: Tensor) -> Tensor:
        error = (a - b).abs()
        close = (a == b) | (paddle.isfinite(error) & (error <= atol + rtol * b.abs()))
        return close | ((a != a) & (b != b)) if equal_nan else close

    return elementwise(kernel, input.detach(), other.detach(), dtype=floating_type(input))


@method
def allclose(
    input: Tensor, other: Tensor, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> bool:
    close = isclose(input, other, rtol, atol, equal_nan)
    return count(close) == 0 or bool(close.all())
