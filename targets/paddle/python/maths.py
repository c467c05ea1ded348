"""PyTorch's elementwise functions, where Paddle's refuse an operand or give another result."""

from __future__ import annotations

import math
import operator
from typing import Any

import paddle
from paddle import Tensor, _C_ops

from ._nonzero import nonzero
from ._operands import (
    COMPLEXES,
    HALVES,
    Operation,
    alias,
    as_operand,
    broadcast,
    cast,
    category,
    count,
    elementwise,
    filled,
    float32,
    float64,
    floating_type,
    function,
    int64,
    is_differentiable,
    method,
    needs_gradient,
    promote_types,
    real_type,
    result_type,
)
from ._writing import in_place


def _are_alike(a: Any, b: Any) -> bool:
    """Whether Paddle's kernels take these as they are: the common case, which must be quick."""
    if not (isinstance(a, Tensor) and isinstance(b, Tensor)):
        return False
    dtype = a.dtype
    return dtype is b.dtype and (dtype is float32 or dtype is int64 or dtype is float64)


def _takes_number(a: Any, b: Any) -> bool:
    return (type(b) is float or type(b) is int) and isinstance(a, Tensor) and a.dtype is float32


def _binary(name: str, kernel: Operation, with_number: Operation | None = None) -> Operation:
    def binary(input: Any, other: Any) -> Tensor:
        if _are_alike(input, other):
            return kernel(input, other)
        if with_number and _takes_number(input, other):
            return with_number(input, other)
        return elementwise(kernel, input, other)

    return method(binary, name)


def _floating(name: str, kernel: Operation) -> Operation:
    def function(input: Any, other: Any) -> Tensor:
        return elementwise(
            lambda a, b: kernel(*broadcast(a, b)), input, other, dtype=floating_type(input, other)
        )

    return method(function, name)


def _scaled(
    kernel: Operation, with_number: Operation, input: Any, other: Any, alpha: Any
) -> Tensor:
    if alpha != 1:
        if isinstance(alpha, float) and not is_differentiable(result_type(input, other)):
            raise RuntimeError("for integers, alpha must be an integer too")
        return elementwise(lambda a, b: kernel(a, b * as_operand(alpha, b.dtype, b)), input, other)
    if _are_alike(input, other):
        return kernel(input, other)
    return (
        with_number(input, other)
        if _takes_number(input, other)
        else elementwise(kernel, input, other)
    )


@method
def add(input: Any, other: Any, *, alpha: Any = 1) -> Tensor:
    return _scaled(_C_ops.add, operator.add, input, other, alpha)


@method
def sub(input: Any, other: Any, *, alpha: Any = 1) -> Tensor:
    if any(getattr(each, "dtype", None) is paddle.bool for each in (input, other)):
        raise RuntimeError("a mask cannot be subtracted; use ^ or ~")
    return _scaled(_C_ops.subtract, operator.sub, input, other, alpha)


@function
def rsub(input: Any, other: Any, *, alpha: Any = 1) -> Tensor:
    return sub.__dict__["on_tensors"](other, input, alpha=alpha)


@method
def div(input: Any, other: Any, *, rounding_mode: str | None = None) -> Tensor:
    if rounding_mode is None:
        if _are_alike(input, other) and input.dtype is not int64:
            return _C_ops.divide(input, other)
        if _takes_number(input, other):
            return input / other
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


def _power(a: Tensor, b: Tensor) -> Tensor:
    a, b = broadcast(a, b)
    if a.dtype in COMPLEXES and needs_gradient(a, b):  # Paddle's gradient lacks a conjugate.
        return paddle.exp(b * paddle.log(a))
    if is_differentiable(a.dtype):
        return paddle.pow(a, b)
    result = paddle.ones_like(a)  # Paddle's goes through floats.
    for bit in range(8 * a.element_size() - 1 if count(a) else 0):
        rest = paddle.floor_divide(b.abs(), as_operand(2**bit, b.dtype, b))
        if not rest.any():
            break
        result, a = paddle.where(rest % 2 == 1, result * a, result), a * a
    return paddle.where((b < 0) & (result.abs() != 1), paddle.zeros_like(result), result)


@method
def pow(input: Any, exponent: Any) -> Tensor:
    if _takes_number(input, exponent):
        return _C_ops.pow(input, exponent)
    dtype = result_type(input, exponent)
    if isinstance(exponent, (int, float)):
        if category(dtype) == 2:
            return elementwise(lambda base: paddle.pow(base, exponent), input, dtype=dtype)
        if exponent < 0 and category(dtype) < 2:
            raise RuntimeError("an integer cannot be raised to a negative power")
    return elementwise(_power, input, exponent)


@method
def float_power(input: Any, exponent: Any) -> Tensor:
    return elementwise(
        _power, input, exponent, dtype=promote_types(result_type(input, exponent), float64)
    )


def _log_add(a: Tensor, b: Tensor) -> Tensor:
    first, second = a.detach(), b.detach()
    larger = select(
        cast(first, real_type(a.dtype)) > cast(second, real_type(a.dtype)), first, second
    )
    shift = select(paddle.isfinite(larger), larger, paddle.zeros_like(larger))
    return paddle.log(paddle.exp(a - shift) + paddle.exp(b - shift)) + shift


def _number_first(prefers_first: Operation) -> Operation:
    return lambda a, b: select(prefers_first(a, b) | (b != b), a, b)


def _step(x: Tensor, at_zero: Tensor) -> Tensor:
    return select(x == 0, at_zero, cast(x > 0, x.dtype))


mul = _binary("mul", _C_ops.multiply, operator.mul)
floor_divide = _binary("floor_divide", _floor_divide)
remainder = _binary("remainder", paddle.remainder)
fmod = _binary("fmod", lambda a, b: paddle.remainder(a.abs(), b.abs()) * a.detach().sign())
fmax, fmin = (
    _binary("fmax", _number_first(operator.ge)),
    _binary("fmin", _number_first(operator.le)),
)
heaviside = method(lambda input, values: elementwise(_step, input, values), "heaviside")
atan2, copysign = _floating("atan2", paddle.atan2), _floating("copysign", paddle.copysign)
hypot = _floating(
    "hypot", lambda a, b: cast(paddle.sqrt(cast(a, float64) ** 2 + cast(b, float64) ** 2), a.dtype)
)
ldexp = _floating("ldexp", lambda a, b: a * _power(paddle.full_like(b, 2), b))
logaddexp = _floating("logaddexp", _log_add)
logaddexp2 = _floating(
    "logaddexp2", lambda a, b: _log_add(a * math.log(2), b * math.log(2)) / math.log(2)
)
true_divide = method(lambda input, other: div(input, other), "true_divide")
subtract, multiply, divide = alias(sub, "subtract"), alias(mul, "multiply"), alias(div, "divide")
arctan2 = alias(atan2, "arctan2")


@method
def nextafter(input: Tensor, other: Tensor) -> Tensor:
    if result_type(input, other) in HALVES:
        raise NotImplementedError("Paddle has no nextafter in half precision")
    return elementwise(lambda a, b: paddle.nextafter(*broadcast(a, b)), input, other)


eq, ne = _binary("eq", _C_ops.equal), _binary("ne", _C_ops.not_equal)
lt, le = _binary("lt", _C_ops.less_than), _binary("le", _C_ops.less_equal)
gt, ge = _binary("gt", _C_ops.greater_than), _binary("ge", _C_ops.greater_equal)
less, less_equal, not_equal = alias(lt, "less"), alias(le, "less_equal"), alias(ne, "not_equal")
greater, greater_equal = alias(gt, "greater"), alias(ge, "greater_equal")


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

    if (
        input.dtype is float32
        and not needs_gradient(input)
        and all(type(each) in (int, float) for each in bounds)
    ):
        low, high = -math.inf if min is None else min, math.inf if max is None else max
        if low <= high:
            return _C_ops.clip(input, low, high)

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
    if not condition.shape == a.shape == b.shape:
        condition, a, b = broadcast(condition, a, b)
    return _C_ops.where(condition, a, b)


@function
def where(condition: Tensor, input: Any = None, other: Any = None) -> Any:
    if input is None and other is None:
        return nonzero(condition, as_tuple=True)
    mask = cast(condition, paddle.bool)
    return elementwise(lambda a, b: select(mask, a, b), input, other, like=condition)


where_method = method(lambda input, condition, other: where(condition, input, other), "where")


@method
def masked_fill(input: Tensor, mask: Tensor, value: Any) -> Tensor:
    if mask.dtype is not paddle.bool:
        raise RuntimeError(f"a mask holds booleans, not {mask.dtype}")
    if _takes_number(input, value) and mask.shape and 0 not in input.shape:
        return _C_ops.masked_fill(input, mask, filled([1], value, float32, input.place))
    return elementwise(lambda x, fill: select(mask, fill, x), input, value, dtype=input.dtype)


@method
def nan_to_num(
    input: Tensor, nan: float | None = 0.0, posinf: float | None = None, neginf: float | None = None
) -> Tensor:
    if not is_differentiable(input.dtype):
        return input.clone()
    if input.dtype in COMPLEXES:
        return paddle.complex(
            *(nan_to_num(part(input), nan, posinf, neginf) for part in (paddle.real, paddle.imag))
        )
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


eq_, ne_, lt_, le_, gt_, ge_ = map(in_place, (eq, ne, lt, le, gt, ge))
less_, less_equal_, not_equal_ = map(in_place, (less, less_equal, not_equal))
greater_, greater_equal_, heaviside_ = map(in_place, (greater, greater_equal, heaviside))
atan2_, arctan2_, copysign_, hypot_ = map(in_place, (atan2, arctan2, copysign, hypot))
ldexp_, nextafter_, float_power_ = map(in_place, (ldexp, nextafter, float_power))
