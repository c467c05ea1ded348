"""Softmax and the other functions that exponentiate along a dimension."""

from __future__ import annotations

import math
from typing import Any

import paddle
from paddle import Tensor, _C_ops

from . import sums
from ._operands import (
    cast,
    constant,
    count,
    elementwise,
    floating_type,
    in_kind,
    is_differentiable,
    method,
    real_type,
    reshaped,
    wrap_dim,
    wrap_dims,
)


def _prepared(input: Tensor, dtype: Any) -> Tensor:
    x = input if dtype is None else cast(input, dtype)
    if not is_differentiable(x.dtype):
        raise RuntimeError(f"a softmax cannot be taken of {x.dtype}")
    return x


def _shifted(x: Tensor, axis: int) -> Tensor:
    return x - _C_ops.max(x.detach(), [axis], True)


def _cpu_log_softmax(x: Tensor, axis: int) -> Tensor:
    """Paddle's kernel gives nothing less than -64, not even for -inf."""
    shifted = _shifted(x, axis)
    return shifted - _C_ops.log(_C_ops.sum(_C_ops.exp(shifted), [axis], None, True))


@method
def softmax(input: Tensor, dim: int, dtype: Any = None) -> Tensor:
    x, axis = _prepared(input, dtype), wrap_dim(dim, input)
    if not x.shape or count(x) == 0:
        return constant(x.shape, 1, x.dtype, x)
    return in_kind(_C_ops.softmax, x, axis)


@method
def log_softmax(input: Tensor, dim: int, dtype: Any = None) -> Tensor:
    x, axis = _prepared(input, dtype), wrap_dim(dim, input)
    if not x.shape or count(x) == 0:
        return constant(x.shape, 0, x.dtype, x)
    return in_kind(_cpu_log_softmax if x.place.is_cpu_place() else _C_ops.log_softmax, x, axis)


@method
def logsumexp(input: Tensor, dim: Any, keepdim: bool = False) -> Tensor:
    def kernel(x: Tensor) -> Tensor:
        if count(x) == 0:
            return constant(
                sums.reduced_shape(x, wrap_dims(dim, x), keepdim), -math.inf, x.dtype, x
            )
        largest = sums.amax(cast(x.detach(), real_type(x.dtype)), dim, True)
        shift = cast(
            paddle.where(paddle.isinf(largest), paddle.zeros_like(largest), largest), x.dtype
        )
        total = sums.sum(paddle.exp(x - shift), dim, keepdim)
        # Paddle's exp(-inf) is not quite 0.
        lowest = paddle.where(largest == -math.inf, largest, cast(shift, largest.dtype))
        return paddle.log(total) + reshaped(cast(lowest, x.dtype), total.shape)

    return elementwise(kernel, input, dtype=floating_type(input))


@method
def logcumsumexp(input: Tensor, dim: int) -> Tensor:
    x, axis = _prepared(input, None), wrap_dim(dim, input)
    return in_kind(paddle.logcumsumexp, x, axis) if x.ndim and count(x) else x.clone()
