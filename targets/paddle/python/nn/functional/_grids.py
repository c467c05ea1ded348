"""Sampling an image at the points of a grid, and making such a grid."""

from __future__ import annotations

import itertools
import math
from typing import Any

import numpy as np
import paddle
from paddle import Tensor, _C_ops

from ..._operands import cast, constant, needs_gradient
from ._resizing import cubic_weights
from ._shared import Sizes, choose, floating, precise, table

MODES, PADDING_MODES = ("bilinear", "nearest", "bicubic"), ("zeros", "border", "reflection")


def _places(points: Tensor, size: int, aligns: bool) -> Tensor:
    return (points + 1) * ((size - 1) / 2) if aligns else ((points + 1) * float(size) - 1) / 2


def _folded(places: Tensor, size: int, padding_mode: str, aligns: bool) -> Tensor:
    """Brings places from outside the image back into it."""
    if padding_mode == "reflection" and size > 1:
        low, span = (0.0, size - 1.0) if aligns else (-0.5, float(size))
        places = span + low - ((places - low).abs() % (2 * span) - span).abs()
    return places if padding_mode == "zeros" else places.clip(0.0, size - 1.0)


def _still_at_edges(grid: Tensor, spatial: Any, padding_mode: str, aligns: bool) -> Tensor:
    """PyTorch gives no gradient to a point on the edge, where an identity grid has many."""
    is_inner = []
    for points, size in zip(grid.detach().unbind(-1), reversed(spatial)):
        places = _folded(_places(points, size, aligns), size, padding_mode, aligns)
        is_inner.append((places > 0) & (places < size - 1))
    return choose(paddle.stack(is_inner, -1), grid, grid.detach())


def _axis_taps(points: Tensor, size: int, mode: str, padding_mode: str, aligns: bool) -> Any:
    """The places to read along one dimension, each with its weight."""
    places = _places(points, size, aligns)
    if mode == "nearest":
        # Adding this leaves no bit for a fraction, so halves are rounded to even as in PyTorch.
        shift = 1.5 * 2 ** (52 if points.dtype is paddle.float64 else 23)
        return [((_folded(places.detach(), size, padding_mode, aligns) + shift) - shift, 1.0)]
    first = places.detach().floor()
    t = places - first
    distances = {-1: (t + 1, 1), 0: (t, 0), 1: (1 - t, 0), 2: (2 - t, 1)}
    return [
        (_folded(first + offset, size, padding_mode, aligns), cubic_weights(distance, -0.75)[far])
        for offset, (distance, far) in distances.items()
    ]


def _sampled(input: Tensor, grid: Tensor, mode: str, padding_mode: str, aligns: bool) -> Tensor:
    """Paddle has no bicubic mode, and its nearest one rounds halves away from zero."""
    batch, channels, *spatial = input.shape
    planes = input.reshape([batch, channels, -1])
    coordinates = grid.reshape([batch, 1, -1, len(spatial)]).unbind(3)[::-1]
    axes = [_axis_taps(*each, mode, padding_mode, aligns) for each in zip(coordinates, spatial)]
    total = constant([], 0, input.dtype, grid)
    for taps in itertools.product(*axes):
        flat, is_inside = 0, None
        for (places, _), size in zip(taps, spatial):
            is_within = (places >= 0) & (places < size)
            flat = flat * size + cast(choose(is_within, places, 0), paddle.int64)
            is_inside = is_within if is_inside is None else is_within & is_inside
        values = paddle.take_along_axis(planes, flat, 2)
        total = total + choose(is_inside, values, 0) * math.prod(weight for _, weight in taps)
    return total.reshape([batch, channels, *grid.shape[1:-1]])


@precise
def grid_sample(
    input: Tensor,
    grid: Tensor,
    mode: str = "bilinear",
    padding_mode: str = "zeros",
    align_corners: bool | None = None,
) -> Tensor:
    if mode not in MODES or padding_mode not in PADDING_MODES:
        raise ValueError(f"there is no mode {mode!r} with the padding {padding_mode!r}")
    shape, points = input.shape, grid.shape
    ranks = (4,) if mode == "bicubic" else (4, 5)
    if len(shape) not in ranks or len(points) != len(shape) or 0 in shape[2:]:
        raise RuntimeError(f"{mode} cannot sample {list(shape)} with a grid of {list(points)}")
    if points[0] != shape[0] or points[-1] != len(shape) - 2:
        raise RuntimeError(f"a grid of {list(points)} does not fit an input of {list(shape)}")
    if 0 in shape or 0 in points:
        return constant([*shape[:2], *points[1:-1]], 0, input.dtype, input, grid)
    if mode == "bilinear" and padding_mode != "zeros" and needs_gradient(grid):
        grid = _still_at_edges(grid, shape[2:], padding_mode, bool(align_corners))
    sample = _C_ops.grid_sample if mode == "bilinear" else _sampled
    return sample(input, grid, mode, padding_mode, bool(align_corners))


def _base_grid(spatial: Sizes, aligns: bool) -> Any:
    """A row for each point: its coordinates, the last dimension first, and a 1."""
    lines = [
        np.linspace(-1, 1, size) * ((size > 1) if aligns else (size - 1) / size) for size in spatial
    ]
    columns = [*np.meshgrid(*lines, indexing="ij")[::-1], np.ones(spatial)]
    return np.stack(columns, -1).reshape(-1, len(columns))


@floating
def affine_grid(theta: Tensor, size: Any, align_corners: bool | None = None) -> Tensor:
    batch, _, *spatial = map(int, size)
    rank = len(spatial)
    if rank not in (2, 3):
        raise NotImplementedError(f"size must have 4 or 5 values, not {len(size)}")
    if theta.shape != [batch, rank, rank + 1] or min(batch, *spatial) <= 0:
        raise ValueError(f"matrices of shape {list(theta.shape)} do not fit the size {list(size)}")
    base = table(theta, _base_grid, tuple(spatial), bool(align_corners))
    return _C_ops.matmul(base, theta, False, True).reshape([batch, *spatial, rank])
