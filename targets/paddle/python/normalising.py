"""Softmax and the other functions that exponentiate along a dimension."""

from __future__ import annotations

from typing import Any

from paddle import Tensor, _C_ops

from ._operands import cast, constant, count, in_kind, is_differentiable, method, wrap_dim


def _prepared(input: Tensor, dtype: Any) -> Tensor:
    x = input if dtype is None else cast(input, dtype)
    if not is_differentiable(x.dtype):
        raise RuntimeError(f"a softmax cannot be taken of {x.dtype}")
    return x


def _shifted(x: Tensor, axis: int) -> Tensor:
    return x - _C_ops.max(x.detach(), [axis], True)


def _cpu_softmax(x: Tensor, axis: int) -> Tensor:
    """Paddle's kernel takes no logit for less than the largest minus 64, not even -inf."""
    powers = _C_ops.exp(_shifted(x, axis))
    return powers / _C_ops.sum(powers, [axis], None, True)


def _cpu_log_softmax(x: Tensor, axis: int) -> Tensor:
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
