"""`interpolate`, as a weighted gather along one dimension after another."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np
from paddle import Tensor, _C_ops

from ..._operands import constant, float64, in_kind, number_of
from . import _average_pooling
from ._shared import floating, table

_RANKS = {
    **dict.fromkeys(("nearest", "nearest-exact", "area"), (1, 2, 3)),
    "linear": (1,),
    "bilinear": (2,),
    "bicubic": (2,),
    "trilinear": (3,),
}


def cubic_weights(distance: Any, a: float) -> tuple[Any, Any]:
    """Keys's kernel, for a distance up to 1 and for one from 1 to 2."""
    near = (distance * (a + 2) - (a + 3)) * distance * distance + 1
    return near, (((distance - 5) * distance + 8) * distance - 4) * a


def _filter(distance: Any, mode: str, a: float) -> Any:
    if mode != "bicubic":
        return np.maximum(1 - distance, 0)
    return np.select([distance < 1, distance < 2], cubic_weights(distance, a))


def _nearest_sources(size: int, wanted: int, step: float, is_exact: bool) -> Any:
    """PyTorch rounds in single precision, and that decides which element is taken."""
    places = (np.arange(wanted, dtype=np.float32) + np.float32(is_exact / 2)) * np.float32(step)
    return np.minimum(places.astype(np.int64), size - 1)


def _taps(size: int, wanted: int, step: Any, mode: str, aligns: bool) -> Any:
    """The sources and the weights of each tap."""
    steps = np.arange(wanted, dtype=step.dtype)
    places = steps * step if aligns else (steps + 0.5) * step - 0.5
    places = places if mode == "bicubic" else np.maximum(places, 0)
    offsets = (-1, 0, 1, 2) if mode == "bicubic" else (0, 1)
    sources = np.floor(places) + np.array(offsets)[:, None]
    weights = _filter(abs(sources - places), mode, -0.75)
    return list(zip(sources.astype(np.int64).clip(0, size - 1), weights))


def _smoothing_taps(size: int, wanted: int, step: Any, mode: str, aligns: bool) -> Any:
    width = max(step, 1)
    reach, centres = width * (2 if mode == "bicubic" else 1), (np.arange(wanted) + 0.5) * step
    first = np.maximum((centres - reach + 0.5).astype(np.int64), 0)
    sources = first + np.arange(2 * math.ceil(reach) + 1)[:, None]
    weights = _filter(abs(sources + 0.5 - centres) / width, mode, -0.5) * (sources < size)
    return list(zip(sources.clip(0, size - 1), weights / weights.sum(0)))


def _nearest(x: Tensor, extent: list[int], steps: list[float], is_exact: bool) -> Tensor:
    # For a small image that stays the same or doubles, PyTorch does not look at the factor.
    is_rounded = not is_exact and len(extent) == 2 and sum(extent) <= 128
    for axis in reversed(range(len(extent))):
        size, new = x.shape[axis + 2], extent[axis]
        step = size / new if is_rounded and new in (size, 2 * size) else steps[axis]
        sources = table(x, _nearest_sources, size, new, step, is_exact)
        x = _C_ops.gather(x, sources, axis + 2)
    return x


@floating
def blended(
    x: Tensor, extent: list[int], steps: list[float], mode: str, aligns: bool, smooths: bool
) -> Tensor:
    spatial = x.shape[2:]
    if aligns:
        steps = [(size - 1) / (new - 1) if new > 1 else 0.0 for size, new in zip(spatial, extent)]
    enlarges = all(
        1 < size < new and (aligns or step == size / new)
        for size, new, step in zip(spatial, extent, steps)
    )
    if mode == "bilinear" and enlarges and not smooths and x.dtype is not float64:
        settings = "NCHW", -1, *extent, [], mode, aligns, 0
        return _C_ops.bilinear_interp(x, None, None, None, *settings)
    real = np.float64 if x.dtype is float64 else np.float32
    for axis in reversed(range(len(extent))):
        size, new = spatial[axis], extent[axis]
        step = real(1 if size == new and (smooths or mode != "bicubic") else steps[axis])
        taps = table(x, _smoothing_taps if smooths else _taps, size, new, step, mode, aligns)
        along = [new] + [1] * (len(extent) - 1 - axis)
        first, *rest = (_C_ops.gather(x, at, axis + 2) * by.reshape(along) for at, by in taps)
        x = sum(rest, first)
    return x


def _each(value: Any, rank: int, name: str) -> list[Any]:
    values = list(value) if isinstance(value, (tuple, list)) else [value] * rank
    if len(values) != rank:
        raise ValueError(f"{name} has {len(values)} values for {rank} spatial dimensions")
    return [number_of(each) for each in values]


def interpolate(
    input: Tensor,
    size: Any = None,
    scale_factor: Any = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
    recompute_scale_factor: bool | None = None,
    antialias: bool = False,
) -> Tensor:
    spatial, rank = input.shape[2:], input.ndim - 2
    if align_corners is not None and mode in ("nearest", "nearest-exact", "area"):
        raise ValueError(f"align_corners does not go with the mode {mode!r}")
    if (size is None) == (scale_factor is None) or (recompute_scale_factor and size is not None):
        raise ValueError("give either size, or scale_factor and perhaps recompute_scale_factor")
    if antialias and mode not in ("bilinear", "bicubic"):
        raise ValueError(f"antialias does not go with the mode {mode!r}")
    if size is None:
        factors = _each(scale_factor, rank, "scale_factor")
        extent = [int(each * factor) for each, factor in zip(spatial, factors)]
    else:
        extent = [operator.index(each) for each in _each(size, rank, "size")]
    if rank not in _RANKS.get(mode, ()):
        raise NotImplementedError(f"there is no mode {mode!r} for {input.ndim} dimensions")
    if mode == "area":
        return getattr(_average_pooling, f"adaptive_avg_pool{rank}d")(input, extent)
    if min(*spatial, *extent) <= 0:
        raise RuntimeError(f"sizes must be positive, not {list(spatial)} and {extent}")
    if input.shape[0] == 0:
        return constant([*input.shape[:2], *extent], 0, input.dtype, input)
    if size is None and not recompute_scale_factor:
        steps = [1 / factor for factor in factors]
    else:
        steps = list(map(operator.truediv, spatial, extent))
    if mode.startswith("nearest"):
        return in_kind(_nearest, input, extent, steps, mode == "nearest-exact")
    return blended(input, extent, steps, mode, bool(align_corners), antialias)


def upsample(
    input: Tensor,
    size: Any = None,
    scale_factor: Any = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
) -> Tensor:
    return interpolate(input, size, scale_factor, mode, align_corners)


def upsample_nearest(input: Tensor, size: Any = None, scale_factor: Any = None) -> Tensor:
    return interpolate(input, size, scale_factor)


def upsample_bilinear(input: Tensor, size: Any = None, scale_factor: Any = None) -> Tensor:
    return interpolate(input, size, scale_factor, "bilinear", True)
