"""Finding and counting: nonzero elements, distinct ones, and histograms."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import paddle
from paddle import Tensor

from . import creation, sums
from ._nonzero import nonzero as nonzero
from ._operands import (
    cast,
    category,
    count,
    dense,
    filled,
    float32,
    float64,
    floating_type,
    int64,
    method,
    number_of,
    reshaped,
    widened,
)
from .indexing import index_add, index_select, scatter
from .joining import cat, diff
from .ranking import searchsorted
from .reductions import sort
from .shapes import movedim, ravel, sliced, unbind

argwhere = method(lambda input: nonzero(input), "argwhere")


@method
def nonzero_static(input: Tensor, *, size: int, fill_value: int = -1) -> Tensor:
    found = nonzero(input)
    padding = filled([max(size - found.shape[0], 0), input.ndim], fill_value, int64, input.place)
    return cat([sliced(found, 0, 0, min(size, found.shape[0])), padding])


def _runs(rows: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Of the runs of equal rows: one row of each, the run of each row, and their lengths."""
    total, place = rows.shape[0], rows.place
    if count(rows) == 0:
        if total:
            raise RuntimeError("a dimension other than the chosen one has a size of 0")
        return rows.clone(), filled([0], 0, int64, place), filled([0], 0, int64, place)
    flat = reshaped(widened(rows), [total, -1])
    differs = sums.any(sliced(flat, 0, 1, total) != sliced(flat, 0, 0, total - 1), 1)
    is_first = cat([filled([1], True, paddle.bool, place), differs])
    starts = ravel(nonzero(is_first))
    lengths = diff(starts, append=filled([1], total, int64, place))
    return index_select(rows, 0, starts), paddle.cumsum(cast(is_first, int64), 0) - 1, lengths


def _order_of_rows(rows: Tensor) -> Tensor:
    order = creation.counting(rows.shape[0], rows.place)
    for column in reversed(unbind(reshaped(rows, [rows.shape[0], -1]), 1) if count(rows) else ()):
        order = index_select(order, 0, sort(index_select(column, 0, order)).indices)
    return order


def _distinct(input: Tensor, dim: int | None, is_sorted: bool, wanted: tuple[bool, bool]) -> Any:
    rows = ravel(input.detach()) if dim is None else movedim(input.detach(), dim, 0)
    if not rows.ndim:
        raise IndexError("a 0-d tensor has no dimension to choose")
    order = _order_of_rows(rows) if is_sorted else None
    values, inverse, lengths = _runs(rows if order is None else index_select(rows, 0, order))
    if order is not None:
        inverse = scatter(inverse, 0, order, inverse)
    if dim is None:
        inverse = reshaped(inverse, input.shape)
    else:
        values = dense(movedim(values, 0, dim))
    extras = [each for each, is_wanted in zip((inverse, lengths), wanted) if is_wanted]
    return (values, *extras) if extras else values


@method
def unique(
    input: Tensor,
    sorted: bool = True,
    return_inverse: bool = False,
    return_counts: bool = False,
    dim: int | None = None,
) -> Any:
    return _distinct(input, dim, True, (return_inverse, return_counts))


@method
def unique_consecutive(
    input: Tensor, return_inverse: bool = False, return_counts: bool = False, dim: int | None = None
) -> Any:
    return _distinct(input, dim, False, (return_inverse, return_counts))


@method
def bincount(input: Tensor, weights: Tensor | None = None, minlength: int = 0) -> Tensor:
    if (
        input.ndim != 1
        or category(input.dtype) != 1
        or (count(input) and sums.amin(input).item() < 0)
    ):
        raise RuntimeError("bincount takes a vector of integers that are not negative")
    bins = max(sums.amax(input).item() + 1 if count(input) else 0, minlength)
    dtype = int64 if weights is None else float32 if weights.dtype is float32 else float64
    added = filled(input.shape, 1, dtype, input.place) if weights is None else cast(weights, dtype)
    return index_add(filled([bins], 0, dtype, input.place), 0, cast(input, int64), added)


def _range_of(values: Tensor, given: Sequence[float] | None, margin: float) -> tuple[float, float]:
    low, high = given or ((0, 1) if count(values) == 0 else map(number_of, sums.aminmax(values)))
    if not (math.isfinite(low) and math.isfinite(high) and low <= high):
        raise RuntimeError(f"[{low}, {high}] is no range for a histogram")
    return (low - margin, high + margin) if low == high else (low, high)


def _binned(
    values: Tensor, places: Tensor, edges: tuple[Any, Any], bins: int, weights: Tensor
) -> Tensor:
    """The last bin holds its upper edge too."""
    is_inside = (values >= edges[0]) & (values <= edges[1])
    added = paddle.where(is_inside, weights, paddle.zeros_like(weights))
    return index_add(
        filled([bins], 0, weights.dtype, values.place), 0, paddle.clip(places, 0, bins - 1), added
    )


@method
def histc(input: Tensor, bins: int = 100, min: float = 0, max: float = 0) -> Tensor:
    values = ravel(cast(input.detach(), floating_type(widened(input))))
    low, high = _range_of(values, None if min == max else (min, max), 1)
    places = cast(paddle.nan_to_num((values - low) * bins / (high - low)).clip(0, bins), int64)
    return cast(_binned(values, places, (low, high), bins, paddle.ones_like(values)), input.dtype)


class Histogram(NamedTuple):
    hist: Tensor
    bin_edges: Tensor


@method
def histogram(
    input: Tensor,
    bins: Any = 100,
    *,
    range: Sequence[float] | None = None,
    weight: Tensor | None = None,
    density: bool = False,
) -> Histogram:
    values = ravel(input.detach())
    if isinstance(bins, Tensor):
        edges = bins.detach().clone()
    else:
        edges = creation.linspace(
            *_range_of(values, range, 0.5), bins + 1, dtype=input.dtype, device=input.place
        )
    weights = paddle.ones_like(values) if weight is None else ravel(weight.detach())
    places = searchsorted(edges, values, right=True) - 1
    found = _binned(values, places, (edges[0], edges[-1]), count(edges) - 1, weights)
    return Histogram(found / sums.sum(found) / diff(edges) if density else found, edges)
