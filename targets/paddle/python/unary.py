"""PyTorch's elementwise functions of one tensor, for every dtype that it takes."""

from __future__ import annotations

import builtins
import math
import operator
from typing import NamedTuple

import paddle
from paddle import Tensor, _C_ops

from ._graph import traced
from ._operands import (
    COMPLEXES,
    Operation,
    alias,
    broadcast,
    cast,
    constant,
    dense,
    elementwise,
    filled,
    float32,
    float64,
    floating_type,
    function,
    in_kind,
    int64,
    is_differentiable,
    method,
    needs_gradient,
    widened,
    working_type,
)
from ._writing import in_place
from .maths import select


def floating(name: str, kernel: Operation) -> Operation:
    """Of integers, the result is a float."""

    def function(input: Tensor) -> Tensor:
        dtype = input.dtype
        if dtype is float32 or dtype is float64:
            return kernel(input)
        return elementwise(kernel, input, dtype=floating_type(input))

    return method(function, name)


def _rounding(name: str, kernel: Operation) -> Operation:
    def function(input: Tensor) -> Tensor:
        return in_kind(kernel, input) if is_differentiable(input.dtype) else input.clone()

    return method(function, name)


def _test(name: str, kernel: Operation, of_integers: bool = False) -> Operation:
    def function(input: Tensor) -> Tensor:
        if is_differentiable(input.dtype):
            return kernel(widened(input.detach()))
        return filled(input.shape, of_integers, paddle.bool, input.place)

    return method(function, name)


def _sinc(x: Tensor) -> Tensor:
    is_zero = x == 0
    turn = select(is_zero, paddle.ones_like(x), x) * math.pi
    return select(is_zero, paddle.ones_like(x), paddle.sin(turn) / turn)


def _angle(x: Tensor) -> Tensor:
    if x.dtype in COMPLEXES:
        return paddle.angle(x)
    return select(paddle.isnan(x), x, cast(x < 0, x.dtype) * math.pi)


def _relu(x: Tensor) -> Tensor:
    """Paddle's makes 0 of NaN."""
    zeros = paddle.zeros_like(x)
    return _C_ops.where(x <= zeros, zeros, x)


acos, acosh = floating("acos", _C_ops.acos), floating("acosh", _C_ops.acosh)
asin, asinh = floating("asin", _C_ops.asin), floating("asinh", _C_ops.asinh)
atan, atanh = floating("atan", _C_ops.atan), floating("atanh", _C_ops.atanh)
cos, cosh = floating("cos", _C_ops.cos), floating("cosh", _C_ops.cosh)
sin, sinh = floating("sin", _C_ops.sin), floating("sinh", _C_ops.sinh)
tan, tanh = floating("tan", _C_ops.tan), floating("tanh", _C_ops.tanh)
exp, expm1 = floating("exp", _C_ops.exp), floating("expm1", _C_ops.expm1)
exp2 = floating("exp2", lambda x: paddle.exp(x * math.log(2)) if x.dtype in COMPLEXES else 2.0**x)
log, log1p = floating("log", _C_ops.log), floating("log1p", _C_ops.log1p)
log2, log10 = floating("log2", _C_ops.log2), floating("log10", _C_ops.log10)
sqrt = floating("sqrt", _C_ops.sqrt)
rsqrt = floating("rsqrt", lambda x: 1 / paddle.sqrt(x) if x.dtype in COMPLEXES else _C_ops.rsqrt(x))
reciprocal, sigmoid = floating("reciprocal", lambda x: 1 / x), floating("sigmoid", _C_ops.sigmoid)
erf, erfinv = floating("erf", _C_ops.erf), floating("erfinv", _C_ops.erfinv)
sinc, angle = floating("sinc", _sinc), floating("angle", _angle)
deg2rad = floating("deg2rad", lambda x: x * (math.pi / 180))
rad2deg = floating("rad2deg", lambda x: x * (180 / math.pi))
arccos, arccosh = alias(acos, "arccos"), alias(acosh, "arccosh")
arcsin, arcsinh = alias(asin, "arcsin"), alias(asinh, "arcsinh")
arctan, arctanh = alias(atan, "arctan"), alias(atanh, "arctanh")

ceil, floor = _rounding("ceil", _C_ops.ceil), _rounding("floor", _C_ops.floor)
trunc, frac = _rounding("trunc", _C_ops.trunc), _rounding("frac", lambda x: x - _C_ops.trunc(x))
fix = alias(trunc, "fix")
relu = method(lambda input: in_kind(_relu, input), "relu")

isnan, isinf = _test("isnan", _C_ops.isnan), _test("isinf", _C_ops.isinf)
isfinite = _test("isfinite", _C_ops.isfinite, of_integers=True)
isposinf = _test("isposinf", lambda x: x == paddle.full_like(x, math.inf))
isneginf = _test("isneginf", lambda x: x == paddle.full_like(x, -math.inf))


@method
def round(input: Tensor, *, decimals: int = 0) -> Tensor:
    if not is_differentiable(input.dtype):
        return input.clone()
    scale = filled(
        (), 10.0 ** builtins.abs(decimals), working_type(input.dtype, input), input.place
    )
    if decimals < 0:
        return in_kind(lambda x: paddle.round(x / scale) * scale, input)
    return in_kind(
        lambda x: paddle.round(x * scale) / scale if decimals else paddle.round(x), input
    )


@method
def abs(input: Tensor) -> Tensor:
    return _C_ops.abs(input) if input.dtype in COMPLEXES else in_kind(_C_ops.abs, input)


@method
def neg(input: Tensor) -> Tensor:
    if input.dtype is paddle.bool:
        raise RuntimeError("a mask cannot be negated; use ~ or logical_not()")
    return in_kind(operator.neg, input)


@method
def positive(input: Tensor) -> Tensor:
    return input


@method
def square(input: Tensor) -> Tensor:
    x = cast(input, int64) if input.dtype is paddle.bool else input
    return in_kind(lambda wide: wide * wide, x)


@method
def sign(input: Tensor) -> Tensor:
    """Of NaN it is 0."""

    def kernel(x: Tensor) -> Tensor:
        signs = cast(x > 0, x.dtype) - cast(x < 0, x.dtype)
        return signs + constant((), 0, x.dtype, x) if needs_gradient(x) else signs

    return in_kind(kernel, input)


@method
def sgn(input: Tensor) -> Tensor:
    if input.dtype not in COMPLEXES:
        return sign(input)
    size = abs(input)
    return input / cast(select(size == 0, paddle.ones_like(size), size), input.dtype)


@method
def signbit(input: Tensor) -> Tensor:
    x = widened(input.detach())
    return paddle.copysign(paddle.ones_like(x), x) < 0 if is_differentiable(x.dtype) else x < 0


@method
def isreal(input: Tensor) -> Tensor:
    is_complex = input.dtype in COMPLEXES
    return (
        paddle.imag(input) == 0
        if is_complex
        else filled(input.shape, True, paddle.bool, input.place)
    )


@method
def logit(input: Tensor, eps: float | None = None) -> Tensor:
    def kernel(x: Tensor) -> Tensor:
        if eps is not None:
            x = select(
                x < eps,
                paddle.full_like(x, eps),
                select(x > 1 - eps, paddle.full_like(x, 1 - eps), x),
            )
        return paddle.log(x / (1 - x))

    return elementwise(kernel, input, dtype=floating_type(input))


class MantissaAndExponent(NamedTuple):
    mantissa: Tensor
    exponent: Tensor


@method
def frexp(input: Tensor) -> MantissaAndExponent:
    x = cast(input, float64)
    size = paddle.abs(x.detach())
    is_plain = paddle.isfinite(size) & (size > 0)
    power = paddle.where(is_plain, paddle.floor(paddle.log2(size)) + 1, paddle.zeros_like(size))
    power = power - cast(is_plain & (size / 2.0**power < 0.5), float64)  # The logarithm rounded up.
    return MantissaAndExponent(cast(x / 2.0**power, input.dtype), cast(power, paddle.int32))


@method
def conj(input: Tensor) -> Tensor:
    return paddle.conj(input) if input.dtype in COMPLEXES else input


@traced
def view_as_real(input: Tensor) -> Tensor:
    return paddle.as_real(dense(input))


@traced
def view_as_complex(input: Tensor) -> Tensor:
    return paddle.as_complex(dense(input))


@function
def complex(real: Tensor, imag: Tensor) -> Tensor:
    if real.dtype != imag.dtype:
        raise RuntimeError(f"the parts have the dtypes {real.dtype} and {imag.dtype}")
    return paddle.complex(*broadcast(real, imag))


@function
def polar(abs: Tensor, angle: Tensor) -> Tensor:
    size, turn = broadcast(abs, angle)
    return complex(size * paddle.cos(turn), size * paddle.sin(turn))


absolute, negative = alias(abs, "absolute"), alias(neg, "negative")
conj_physical = alias(conj, "conj_physical")
resolve_conj, resolve_neg = alias(positive, "resolve_conj"), alias(positive, "resolve_neg")

acos_, acosh_, asin_, asinh_, atan_, atanh_ = map(in_place, (acos, acosh, asin, asinh, atan, atanh))
arccos_, arccosh_, arcsin_ = map(in_place, (arccos, arccosh, arcsin))
arcsinh_, arctan_, arctanh_ = map(in_place, (arcsinh, arctan, arctanh))
cos_, cosh_, sin_, sinh_, tan_, sinc_ = map(in_place, (cos, cosh, sin, sinh, tan, sinc))
exp2_, expm1_, log1p_, log2_, log10_ = map(in_place, (exp2, expm1, log1p, log2, log10))
erfinv_, logit_, deg2rad_, rad2deg_ = map(in_place, (erfinv, logit, deg2rad, rad2deg))
round_, trunc_, fix_, frac_, sgn_ = map(in_place, (round, trunc, fix, frac, sgn))
absolute_, negative_, conj_physical_ = map(in_place, (absolute, negative, conj_physical))
