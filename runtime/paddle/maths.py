"""PyTorch's functions, where Paddle's of the same name refuse an operand or give another result."""

from __future__ import annotations

import builtins
import math
from typing import Any, NamedTuple

import paddle
from paddle import Tensor

from ._operands import (
    Operation,
    alias,
    cast,
    category,
    count,
    elementwise,
    floating_type,
    is_differentiable,
    method,
    result_type,
    working_type,
    wrap_dim,
)


class ValuesAndIndices(NamedTuple):
    values: Tensor
    indices: Tensor


def _binary(name: str, kernel: Operation) -> Operation:
    return method(lambda input, other: elementwise(kernel, input, other), name)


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
            x = _select(x < limits[0], limits[0], x)
        return x if max is None else _select(x > limits[-1], limits[-1], x)

    return elementwise(kernel, input, *bounds)


clip = alias(clamp, "clip")
clamp_min = method(lambda input, min: clamp(input, min, None), "clamp_min")
clamp_max = method(lambda input, max: clamp(input, None, max), "clamp_max")


def _select(condition: Tensor, a: Tensor, b: Tensor) -> Tensor:
    """paddle.where broadcasts by adding zeros, which it cannot do for every dtype and value."""
    shape = paddle.broadcast_shape(paddle.broadcast_shape(a.shape, b.shape), condition.shape)
    return paddle.where(*(x if x.shape == shape else x.expand(shape) for x in (condition, a, b)))


def where(condition: Tensor, input: Any = None, other: Any = None) -> Any:
    if input is None and other is None:
        return paddle.nonzero(condition, as_tuple=True)
    mask = cast(condition, paddle.bool)
    return elementwise(lambda a, b: _select(mask, a, b), input, other, like=condition)


where_method = method(lambda input, condition, other: where(condition, input, other), "where")


@method
def masked_fill(input: Tensor, mask: Tensor, value: Any) -> Tensor:
    return elementwise(lambda x, fill: _select(mask, fill, x), input, value, dtype=input.dtype)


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


def _widened(tensor: Tensor) -> Tensor:
    return cast(tensor, working_type(tensor.dtype, tensor))


def _extreme(name: str, of_two: Operation, reduce: Operation, locate: Operation) -> Operation:
    def extreme(input: Tensor, dim: Any = None, keepdim: bool = False, *, other: Any = None) -> Any:
        if other is not None or isinstance(dim, Tensor):
            return of_two(input, dim if other is None else other)
        if (count(input) if dim is None or not input.ndim else input.shape[dim]) == 0:
            raise RuntimeError(f"{name}() needs at least one element to reduce")
        x = _widened(input)
        is_real = category(x.dtype) == 2
        if dim is None:
            # Paddle's reductions pass over NaN.
            best = _select(x.isnan().any(), x.sum(), reduce(x)) if is_real else reduce(x)
            return cast(best, input.dtype)
        axis = wrap_dim(dim, input)
        if input.ndim == 0:
            return ValuesAndIndices(input.clone(), paddle.zeros_like(input, paddle.int64))
        index = locate(x.detach(), axis, keepdim=True)
        if is_real:
            is_nan = x.isnan()
            first_nan = paddle.argmax(cast(is_nan, paddle.int32), axis, keepdim=True)
            index = paddle.where(is_nan.any(axis, keepdim=True), first_nan, index)
        found = cast(paddle.take_along_axis(x, index, axis), input.dtype), index
        return ValuesAndIndices(*(each if keepdim else each.squeeze(axis) for each in found))

    return method(extreme, name)


max = _extreme("max", maximum, paddle.amax, paddle.argmax)
min = _extreme("min", minimum, paddle.amin, paddle.argmin)


@method
def sort(
    input: Tensor, dim: int = -1, descending: bool = False, *, stable: bool | None = None
) -> ValuesAndIndices:
    """Always stable, as PyTorch's is on the CPU."""
    axis, x = wrap_dim(dim, input), _widened(input)
    if input.ndim == 0 or count(input) == 0:
        return ValuesAndIndices(input.clone(), paddle.zeros_like(input, paddle.int64))
    order = paddle.argsort(x.detach(), axis, bool(descending), stable=True)
    return ValuesAndIndices(cast(paddle.take_along_axis(x, order, axis), input.dtype), order)


@method
def argsort(
    input: Tensor, dim: int = -1, descending: bool = False, *, stable: bool | None = None
) -> Tensor:
    return sort(input.detach(), dim, descending).indices


def _cumulative(name: str, kernel: Operation) -> Operation:
    def cumulative(input: Tensor, dim: int, *, dtype: Any = None) -> Tensor:
        if dtype is None:
            dtype = input.dtype if is_differentiable(input.dtype) else paddle.int64
        x, axis = cast(input, dtype), wrap_dim(dim, input)
        if x.ndim == 0 or count(x) == 0:
            return x.clone()
        return cast(kernel(_widened(x), axis), dtype)

    return method(cumulative, name)


cumsum, cumprod = _cumulative("cumsum", paddle.cumsum), _cumulative("cumprod", paddle.cumprod)


def _cropped(tensor: Tensor, shape: list[int], but: int | None = None) -> Tensor:
    """The leading corner of a tensor: an index may be smaller than what it indexes."""
    sizes = [
        have if axis == but else want for axis, (have, want) in enumerate(zip(tensor.shape, shape))
    ]
    if tensor.ndim != len(shape) or builtins.any(map(int.__lt__, tensor.shape, sizes)):
        raise RuntimeError(f"an index of shape {list(shape)} does not fit {list(tensor.shape)}")
    return tensor if tensor.shape == sizes else tensor[tuple(map(slice, sizes))]


def _at_least_1d(tensor: Tensor) -> Tensor:
    return tensor if tensor.ndim else tensor.reshape([1])


def _check_index(index: Tensor, size: int) -> None:
    """Paddle counts a negative index from the end. On a GPU, checking would mean waiting."""
    if index.place.is_cpu_place() and not 0 <= int(index.min()) <= int(index.max()) < size:
        raise RuntimeError(f"an index is out of bounds for a dimension of size {size}")


@method
def gather(input: Tensor, dim: int, index: Tensor, *, sparse_grad: bool = False) -> Tensor:
    axis, picks = wrap_dim(dim, input), _at_least_1d(index)
    if count(index) == 0:
        return input.reshape([-1])[:0].reshape([0]).sum().expand(index.shape).astype(input.dtype)
    x = _cropped(_at_least_1d(_widened(input)), picks.shape, but=axis)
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
    axis, picks, x = wrap_dim(dim, input), _at_least_1d(index), _at_least_1d(_widened(input))
    source = value if src is None else src
    if count(index) == 0:
        return input.clone()
    if not isinstance(source, Tensor):
        source = paddle.full(picks.shape, source, input.dtype, device=input.place)
    if source.dtype != input.dtype:
        raise RuntimeError(f"scatter(): expected {input.dtype} for src, not {source.dtype}")
    _cropped(x, picks.shape, but=axis)
    _check_index(picks, x.shape[axis])
    values = _cropped(_at_least_1d(_widened(source)), picks.shape)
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
