"""`torch.masked` on plain tensors: where the mask is false, an element does not count."""

from __future__ import annotations

import math
from typing import Any

import paddle
from paddle import Tensor

from . import maths, normalising, norms, reductions, sums, unary
from ._graph import traced
from ._operands import (
    Operation,
    cast,
    expanded,
    filled,
    floating_type,
    int64,
    is_differentiable,
    widened,
    wrap_dims,
)


def _only(input: Tensor, mask: Tensor | None, otherwise: Any) -> Tensor:
    if mask is None:
        return input
    if otherwise in (math.inf, -math.inf) and not is_differentiable(input.dtype):
        limits = paddle.iinfo(paddle.uint8 if input.dtype is paddle.bool else input.dtype)
        otherwise = limits.max if otherwise > 0 else limits.min
    return maths.masked_fill(input, ~expanded(mask, input.shape), otherwise)


def _typed(input: Tensor, dtype: Any) -> Tensor:
    return input if dtype is None else cast(input, dtype)


def _reduction(reduce: Operation, neutral: float, is_sum: bool = False) -> Operation:
    def masked(
        input: Tensor,
        dim: Any = None,
        *,
        keepdim: bool = False,
        dtype: Any = None,
        mask: Tensor | None = None,
    ) -> Tensor:
        x = _only(input, mask, neutral)
        return (
            reduce(x, dim, bool(keepdim), dtype=dtype)
            if is_sum
            else reduce(_typed(x, dtype), dim, bool(keepdim))
        )

    return traced(masked)


def _product(x: Tensor, dim: Any, keepdim: bool, dtype: Any) -> Tensor:
    for axis in sorted(wrap_dims(dim, x), reverse=True) or [0]:
        x = reductions.prod(x, axis, keepdim, dtype=dtype)
    return x


sum, prod = _reduction(sums.sum, 0, is_sum=True), _reduction(_product, 1, is_sum=True)
amax, amin = _reduction(sums.amax, -math.inf), _reduction(sums.amin, math.inf)
argmax = _reduction(lambda x, *how: cast(sums.argmax(x, *how), x.dtype), -math.inf)
argmin = _reduction(lambda x, *how: cast(sums.argmin(x, *how), x.dtype), math.inf)
logsumexp = _reduction(lambda x, *how: cast(normalising.logsumexp(x, *how), x.dtype), -math.inf)


def _counted(input: Tensor, dim: Any, keepdim: bool, mask: Tensor | None) -> Tensor:
    return sum(filled(input.shape, 1, int64, input.place), dim, keepdim=keepdim, mask=mask)


@traced
def mean(
    input: Tensor,
    dim: Any = None,
    *,
    keepdim: bool = False,
    dtype: Any = None,
    mask: Tensor | None = None,
) -> Tensor:
    total = sum(input, dim, keepdim=keepdim, dtype=dtype, mask=mask)
    return maths.div(total, _counted(input, dim, keepdim, mask))


@traced
def var(
    input: Tensor,
    dim: Any = None,
    unbiased: bool | None = None,
    *,
    correction: float | None = None,
    keepdim: bool = False,
    dtype: Any = None,
    mask: Tensor | None = None,
) -> Tensor:
    dtype = floating_type(_typed(input, dtype))
    x = widened(cast(input, dtype))
    deviations = unary.abs(_only(maths.sub(x, mean(x, dim, keepdim=True, mask=mask)), mask, 0))
    lost = correction if correction is not None else 1 if unbiased is None else int(unbiased)
    freedom = maths.clamp(maths.sub(_counted(x, dim, keepdim, mask), lost), 0)
    return cast(maths.div(sums.sum(deviations * deviations, dim, bool(keepdim)), freedom), dtype)


@traced
def std(
    input: Tensor,
    dim: Any = None,
    unbiased: bool | None = None,
    *,
    correction: float | None = None,
    keepdim: bool = False,
    dtype: Any = None,
    mask: Tensor | None = None,
) -> Tensor:
    return unary.sqrt(
        var(input, dim, unbiased, correction=correction, keepdim=keepdim, dtype=dtype, mask=mask)
    )


@traced
def norm(
    input: Tensor,
    ord: float = 2.0,
    dim: Any = None,
    *,
    keepdim: bool = False,
    dtype: Any = None,
    mask: Tensor | None = None,
) -> Tensor:
    x = _only(input, mask, math.inf if ord == -math.inf else 0)
    return norms.vector_norm(x, ord, dim, bool(keepdim), dtype=dtype)


@traced
def normalize(
    input: Tensor,
    ord: float,
    dim: int,
    *,
    eps: float = 1e-12,
    dtype: Any = None,
    mask: Tensor | None = None,
) -> Tensor:
    size = norm(input, ord, dim, keepdim=True, dtype=dtype, mask=mask)
    return maths.div(_only(input, mask, 0), maths.maximum(size, eps))


def _along(compute: Operation, neutral: float) -> Operation:
    def masked(input: Tensor, dim: int, *, dtype: Any = None, mask: Tensor | None = None) -> Tensor:
        return compute(
            _only(input, mask, neutral), dim, dtype=input.dtype if dtype is None else dtype
        )

    return traced(masked)


cumsum, cumprod = _along(reductions.cumsum, 0), _along(reductions.cumprod, 1)
softmax, log_softmax = (
    _along(normalising.softmax, -math.inf),
    _along(normalising.log_softmax, -math.inf),
)
softmin = _along(lambda x, dim, dtype: normalising.softmax(unary.neg(x), dim, dtype), math.inf)
