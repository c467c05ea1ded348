"""The norm of a vector. It is apart from `norms`, which needs `linalg` for those of matrices."""

from __future__ import annotations

import math
from typing import Any

import paddle
from paddle import Tensor

from . import sums
from ._operands import (
    COMPLEXES,
    HALVES,
    cast,
    constant,
    float32,
    function,
    is_differentiable,
    needs_gradient,
    real_type,
    wrap_dims,
)
from .maths import select


def root_of(total: Tensor, degree: float) -> Tensor:
    """At 0 a root has no derivative, and PyTorch takes it to be 0."""

    def root(x: Tensor) -> Tensor:
        return paddle.sqrt(x) if degree == 2 else x ** (1 / degree)

    if not needs_gradient(total):
        return root(total)
    is_zero = total == 0
    return paddle.where(
        is_zero, root(total.detach()), root(paddle.where(is_zero, paddle.ones_like(total), total))
    )


def _norm_of(x: Tensor, order: float, axes: list[int], keepdim: bool) -> Tensor:
    if order == 2 and x.dtype not in COMPLEXES:
        return root_of(sums.sum(x * x, axes, keepdim), 2)
    sizes = paddle.abs(x)
    if math.isinf(order):
        return (sums.amax if order > 0 else sums.amin)(sizes, axes, keepdim)
    if order == 0:
        return sums.sum(cast(sizes != 0, sizes.dtype), axes, keepdim)
    if order == 1:
        return sums.sum(sizes, axes, keepdim)
    is_zero = sizes == 0
    powers = select(is_zero, paddle.ones_like(sizes), sizes) ** float(order)
    powers = select(is_zero, paddle.full_like(sizes, 0 if order > 0 else math.inf), powers)
    return root_of(sums.sum(powers, axes, keepdim), order)


@function
def vector_norm(
    x: Tensor, ord: float = 2, dim: Any = None, keepdim: bool = False, *, dtype: Any = None
) -> Tensor:
    x, axes = x if dtype is None else cast(x, dtype), wrap_dims(dim, x)
    if not is_differentiable(x.dtype):
        raise RuntimeError(f"a norm is taken of floats, not of {x.dtype}")
    if 0 in x.shape:
        if (ord < 0 or ord == math.inf) and sums.reduced_count(x, axes) == 0:
            raise RuntimeError(f"no elements have a norm of order {ord}")
        return constant(sums.reduced_shape(x, axes, keepdim), 0, real_type(x.dtype), x)
    wide = cast(x, float32) if x.dtype in HALVES else x
    return cast(_norm_of(wide, ord, axes, keepdim), real_type(x.dtype))
