"""What follows from the order of elements: the largest few, quantiles, places in a sorted list."""

from __future__ import annotations

from typing import Any

import paddle
from paddle import Tensor

from . import sums
from ._operands import (
    Operation,
    as_operand,
    cast,
    count,
    elementwise,
    filled,
    float32,
    float64,
    function,
    int64,
    method,
    number_of,
    reshaped,
    result_type,
    widened,
    working_type,
    wrap_dim,
    wrap_dims,
)
from .indexing import gather
from .maths import select
from .reductions import ValuesAndIndices, at_positions, sort
from .shapes import movedim, sliced


@method
def topk(
    input: Tensor, k: int, dim: int = -1, largest: bool = True, sorted: bool = True
) -> ValuesAndIndices:
    axis, k = wrap_dim(dim, input), number_of(k)
    if not 0 <= k <= (input.shape[axis] if input.ndim else 1):
        raise RuntimeError(
            f"there are not {k} elements along dimension {dim} of {list(input.shape)}"
        )
    if not input.ndim:
        return ValuesAndIndices(*sort(input))
    if k == 0 or count(input) == 0:
        return ValuesAndIndices(*(sliced(each, axis, 0, k) for each in sort(input, axis)))
    values, indices = paddle.topk(widened(input), k, axis, bool(largest))
    return ValuesAndIndices(cast(values, input.dtype), indices.detach())


msort = method(lambda input: sort(input, 0).values, "msort")


@method
def kthvalue(input: Tensor, k: int, dim: int = -1, keepdim: bool = False) -> ValuesAndIndices:
    axis = wrap_dim(dim, input)
    if not 1 <= k <= (input.shape[axis] if input.ndim else 1):
        raise RuntimeError(f"there is no element number {k} along dimension {dim}")
    order = sort(input.detach(), axis).indices
    return at_positions(
        input, axis, sliced(order, axis, k - 1, k) if input.ndim else order, keepdim
    )


@method
def mode(input: Tensor, dim: int = -1, keepdim: bool = False) -> ValuesAndIndices:
    """The least of the commonest values, at its last place."""
    axis = wrap_dim(dim, input)
    if not input.ndim:
        return ValuesAndIndices(*sort(input))
    values, order = (
        movedim(each, axis, -1).clone() for each in sort(widened(input.detach()), axis)
    )
    ends = searchsorted(values, values, right=True)
    best = sums.argmax(ends - searchsorted(values, values), -1, True)
    return at_positions(
        input, axis, movedim(gather(order, -1, gather(ends, -1, best) - 1), -1, axis), keepdim
    )


def _running(name: str, kernel: Operation) -> Operation:
    def running(input: Tensor, dim: int) -> ValuesAndIndices:
        axis = wrap_dim(dim, input)
        if not input.ndim or count(input) == 0:
            return ValuesAndIndices(*sort(input))
        return at_positions(input, axis, kernel(widened(input.detach()), axis)[1], True)

    return method(running, name)


cummax, cummin = _running("cummax", paddle.cummax), _running("cummin", paddle.cummin)
_ROUNDINGS = {"lower": paddle.floor, "higher": paddle.ceil, "nearest": paddle.round}


def _quantile(name: str, skips_nan: bool) -> Operation:
    def quantile(
        input: Tensor,
        q: Any,
        dim: int | None = None,
        keepdim: bool = False,
        *,
        interpolation: str = "linear",
    ) -> Tensor:
        if input.dtype not in (float32, float64) or count(input) == 0:
            raise RuntimeError(f"{name} takes a float or double tensor that has elements")
        if not isinstance(q, Tensor) and not 0 <= q <= 1:
            raise RuntimeError(f"q must lie between 0 and 1, and is {q}")
        shares, axes = as_operand(q, input.dtype, input), wrap_dims(dim, input)
        x = reshaped(input, [-1]) if dim is None or not axes else movedim(input, axes[0], -1)
        ordered, last = sort(x).values, x.shape[-1] - 1
        missing = cast(sums.sum(paddle.isnan(x), -1, True), x.dtype)
        ranks = reshaped(shares, [-1]) * (
            paddle.clip(last - missing, 0) if skips_nan else missing * 0 + last
        )
        if not skips_nan:  # NaN comes last.
            ranks = select(missing > 0, paddle.full_like(ranks, last), ranks)

        def at(rounding: Operation) -> Tensor:
            return gather(ordered, -1, cast(rounding(ranks), int64))

        if interpolation in _ROUNDINGS:
            found = at(_ROUNDINGS[interpolation])
        elif interpolation in ("linear", "midpoint"):
            weight = ranks - paddle.floor(ranks.detach()) if interpolation == "linear" else 0.5
            found = at(paddle.floor) + (at(paddle.ceil) - at(paddle.floor)) * weight
        else:
            raise RuntimeError(f"there is no interpolation named {interpolation!r}")
        return reshaped(
            movedim(found, -1, 0), [*shares.shape, *sums.reduced_shape(input, axes, keepdim)]
        )

    return method(quantile, name)


quantile, nanquantile = _quantile("quantile", False), _quantile("nanquantile", True)


@function
def searchsorted(
    sorted_sequence: Tensor,
    input: Any,
    *,
    out_int32: bool = False,
    right: bool = False,
    side: str | None = None,
    sorter: Tensor | None = None,
) -> Tensor:
    if side not in (None, "left", "right") or (right and side == "left"):
        raise RuntimeError(f"side must be 'left' or 'right', and agree with right; it is {side!r}")
    sequence = sorted_sequence if sorter is None else gather(sorted_sequence, -1, sorter)
    dtype = working_type(result_type(sequence, input), sequence)
    sequence, values = cast(sequence.detach(), dtype), as_operand(input, dtype, sequence).detach()
    if not sequence.ndim or (sequence.ndim > 1 and sequence.shape[:-1] != values.shape[:-1]):
        raise RuntimeError(f"{list(values.shape)} cannot be sought in {list(sequence.shape)}")
    if count(sequence) == 0 or count(values) == 0:
        found = filled(values.shape, 0, int64, values.place)
    else:
        sought = reshaped(values, [-1]) if sequence.ndim == 1 else values
        found = paddle.searchsorted(sequence, sought, right=right or side == "right")
    return cast(reshaped(found, values.shape), paddle.int32 if out_int32 else int64)


@function
def bucketize(
    input: Any, boundaries: Tensor, *, out_int32: bool = False, right: bool = False
) -> Tensor:
    if boundaries.ndim != 1:
        raise RuntimeError(f"the boundaries must have one dimension, not {boundaries.ndim}")
    return searchsorted(boundaries, input, out_int32=out_int32, right=right)


@function
def isin(
    elements: Any, test_elements: Any, *, assume_unique: bool = False, invert: bool = False
) -> Tensor:
    def kernel(values: Tensor, known: Tensor) -> Tensor:
        if count(known) == 0 or count(values) == 0:
            return filled(values.shape, invert, paddle.bool, values.place)
        ordered = sort(reshaped(known.detach(), [-1])).values
        nearest = paddle.clip(searchsorted(ordered, values), max=count(known) - 1)
        is_in = reshaped(gather(ordered, 0, reshaped(nearest, [-1])), values.shape) == values
        return ~is_in if invert else is_in

    return elementwise(kernel, elements, test_elements)
