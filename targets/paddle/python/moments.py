"""Covariances, and integrals and derivatives of samples."""

from __future__ import annotations

from typing import Any

import paddle
from paddle import Tensor

from . import maths, sums
from ._graph import traced
from ._matmul import matmul
from ._operands import (
    COMPLEXES,
    Operation,
    cast,
    filled,
    floating_type,
    function,
    in_kind,
    method,
    real_type,
    reshaped,
    widened,
    wrap_dim,
)
from .attributes import mH
from .diagonals import diagonal
from .joining import diff
from .reductions import cumsum, std, var
from .shapes import atleast_2d, sliced, squeeze


def _with_mean(spread: Operation) -> Operation:
    def both(
        input: Tensor,
        dim: Any = None,
        unbiased: bool = True,
        keepdim: bool = False,
        *,
        correction: float | None = None,
    ) -> tuple[Tensor, Tensor]:
        found = spread(input, dim, unbiased, keepdim, correction=correction)
        return found, sums.mean(input, None if isinstance(dim, bool) else dim, keepdim)

    return function(both)


var_mean, std_mean = _with_mean(var), _with_mean(std)


@method
def cov(
    input: Tensor,
    *,
    correction: int = 1,
    fweights: Tensor | None = None,
    aweights: Tensor | None = None,
) -> Tensor:
    if input.ndim > 2:
        raise RuntimeError(f"cov takes at most two dimensions, not {input.ndim}")
    dtype = floating_type(input, *[aweights] * (aweights is not None))
    x = atleast_2d(widened(cast(input, dtype)))
    often, trusted = (
        filled([x.shape[1]], 1, x.dtype, x.place) if each is None else cast(each, x.dtype)
        for each in (fweights, aweights)
    )
    weights = often * trusted
    total = sums.sum(weights)
    centred = x - sums.sum(x * weights, 1, True) / total
    freedom = (
        cast(total - correction * sums.sum(weights * trusted) / total, real_type(x.dtype))
        if x.shape[1]
        else 0
    )
    return cast(
        squeeze(maths.div(matmul(centred * weights, mH(centred)), maths.maximum(freedom, 0))), dtype
    )


@method
def corrcoef(input: Tensor) -> Tensor:
    spread = cov(input)
    if not spread.ndim:
        return maths.div(spread, spread)
    deviations = in_kind(paddle.sqrt, diagonal(spread))
    found = maths.div(maths.div(spread, deviations.unsqueeze(0)), deviations.unsqueeze(1))
    return found if found.dtype in COMPLEXES else maths.clamp(found, -1, 1)


def _trapezoids(y: Tensor, x: Tensor | None, dx: float, axis: int) -> Tensor:
    size = y.shape[axis]
    heights = maths.add(sliced(y, axis, 1, size), sliced(y, axis, 0, size - 1))
    if x is None:
        return maths.mul(heights, dx / 2)
    ones = [1] * (y.ndim - x.ndim)
    shape = [*ones[:axis], *x.shape, *ones[axis:]] if x.ndim == 1 else [*ones, *x.shape]
    return maths.div(maths.mul(heights, diff(reshaped(x, shape), dim=axis)), 2)


@traced
def trapezoid(y: Tensor, x: Tensor | None = None, *, dx: float = 1, dim: int = -1) -> Tensor:
    return sums.sum(_trapezoids(y, x, dx, wrap_dim(dim, y)), dim)


@traced
def cumulative_trapezoid(
    y: Tensor, x: Tensor | None = None, *, dx: float = 1, dim: int = -1
) -> Tensor:
    return cumsum(_trapezoids(y, x, dx, wrap_dim(dim, y)), dim)


trapz = trapezoid
