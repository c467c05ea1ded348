"""Max pooling of every kind, and its inverse.

Where a gradient is needed, the maxima are located and then gathered: unlike Paddle's pooling, that
can be differentiated twice.
"""

from __future__ import annotations

import functools
import inspect
import math
from typing import Any

import numpy as np
import paddle
from paddle import Tensor, _C_ops

from ..._operands import Operation, cast, constant, count, needs_gradient
from ._shared import (
    Sizes,
    as_batch,
    at_least,
    checked,
    choose,
    floating,
    gradient_only,
    named,
    numeric,
    shaped,
    sizes,
    split_shape,
    table,
)
from ._windows import Axis, adaptive_extent, flat_positions, pooled, sliding

_NEARLY_LOWEST = -3e38


def _sliding_candidates(*axes: Axis) -> Any:
    """A tap in the padding is replaced by the nearest one inside, which changes no maximum."""
    rows = []
    for axis in axes:
        positions, is_inside = axis.positions(), axis.is_inside()
        first = np.where(is_inside, positions, axis.size - 1).min(1, keepdims=True)
        last = np.where(is_inside, positions, 0).max(1, keepdims=True)
        rows.append(positions.clip(first, last))
    return flat_positions(tuple(axis.size for axis in axes), rows)


def _has_taps(*axes: Axis) -> Any:
    rows = [~axis.is_inside().any(1, keepdims=True) * 1 for axis in axes]
    return flat_positions((1,) * len(axes), rows)[:, 0] == 0


def _adaptive_candidates(spatial: Sizes, extent: Sizes) -> Any:
    rows = []
    for size, windows in zip(spatial, extent):
        edges = np.arange(windows + 1)[:, None] * size
        starts, ends = edges[:-1] // windows, -(-edges[1:] // windows)
        rows.append(np.minimum(starts + np.arange((ends - starts).max()), ends - 1))
    return flat_positions(spatial, rows)


def _planes(input: Tensor, rank: int) -> Tensor:
    shape = input.shape
    return _C_ops.reshape(input, [math.prod(shape[:-rank]), math.prod(shape[-rank:])])


def _best(planes: Tensor, candidates: Tensor) -> Tensor:
    """Of each window's candidates, the position of the first maximum. NaN is the greatest."""
    x = planes.detach()
    x = choose(paddle.isnan(x), math.inf, x)
    candidates = candidates.expand([x.shape[0], *candidates.shape[-2:]])
    values = _C_ops.take_along_axis(x, candidates.reshape([x.shape[0], -1]), 1)
    choice = values.reshape(candidates.shape).argmax(2, keepdim=True)
    return _C_ops.take_along_axis(candidates, choice, 2).squeeze(2)


def _best_by_kernel(batch: Tensor, settings: list[list[int]]) -> Tensor:
    locate = _C_ops.max_pool2d_with_index if batch.ndim == 4 else _C_ops.max_pool3d_with_index
    # The kernel finds nothing in a window whose values are all as low as its starting value.
    floor = -65000.0 if batch.dtype is paddle.float16 else _NEARLY_LOWEST
    found = locate(at_least(batch.detach(), floor), *settings, False, False, False)[1]
    return cast(_planes(found, batch.ndim - 2), paddle.int64)


def _may_have_lost_infinity(maxima: Tensor) -> bool:
    """The CPU's kernel gives the lowest finite number for a window of -inf."""
    if maxima._place_str != "Place(cpu)":
        return False
    return bool(_C_ops.min(maxima, [], False).item() < _NEARLY_LOWEST)


def _maxima(input: Tensor, extent: Sizes, locate: Operation, return_indices: bool) -> Any:
    shape = [*input.shape[: -len(extent)], *extent]
    if 0 in shape:
        values, indices = (constant(shape, 0, each, input) for each in (input.dtype, paddle.int64))
    else:
        planes = _planes(input, len(extent))
        indices = locate(planes)
        values = shaped(_C_ops.take_along_axis(planes, indices, 1), shape)
    return (values, shaped(indices, shape)) if return_indices else values


def _max_pool(rank: int) -> Operation:
    def max_pool(
        input: Tensor,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        dilation: Any = 1,
        ceil_mode: bool = False,
        return_indices: bool = False,
    ) -> Any:
        leading, spatial = split_shape(input, rank)
        axes, extent, settings = sliding(spatial, kernel_size, stride, padding, dilation, ceil_mode)
        if settings is None or 0 in leading:
            return _irregular_maxima(input, axes, extent, return_indices)
        batch = as_batch(input, leading, spatial)
        if not return_indices and not needs_gradient(input):
            maxima = pooled(batch, "max", settings)
            if not _may_have_lost_infinity(maxima):
                return shaped(maxima, leading + extent)
        return _maxima(input, extent, lambda _: _best_by_kernel(batch, settings), return_indices)

    return numeric(named(max_pool, f"max_pool{rank}d"))


def _irregular_maxima(input: Tensor, axes: Any, extent: Sizes, return_indices: bool) -> Any:
    candidates = table(input, _sliding_candidates, *axes)
    values, indices = _maxima(input, extent, lambda planes: _best(planes, candidates), True)
    if any(axis.dilation > axis.size for axis in axes) and count(values):
        values = choose(table(input, _has_taps, *axes).reshape(extent), values, -math.inf)
    return (values, indices) if return_indices else values


def _adaptive_max_pool(rank: int) -> Operation:
    def adaptive_max_pool(input: Tensor, output_size: Any, return_indices: bool = False) -> Any:
        spatial = split_shape(input, rank)[1]
        extent = adaptive_extent(spatial, output_size)

        def locate(planes: Tensor) -> Tensor:
            return _best(planes, table(planes, _adaptive_candidates, spatial, extent))

        return _maxima(input, extent, locate, return_indices)

    return floating(named(adaptive_max_pool, f"adaptive_max_pool{rank}d"))


def _fractional_rows(draws: Tensor, size: int, taps: int, windows: int) -> Tensor:
    if not 0 < windows <= size - taps + 1:
        raise RuntimeError(f"{windows} windows of {taps} do not fit in {size} elements")
    spacing = table(draws, np.float64, (size - taps) / max(windows - 1, 1))
    steps = table(draws, np.arange, windows)
    starts = cast((cast(steps, draws.dtype) + draws) * spacing, paddle.int64)
    starts = choose(steps == windows - 1, size - taps, starts - cast(draws * spacing, paddle.int64))
    return starts.unsqueeze(2) + table(draws, np.arange, taps)


def _fractional_max_pool(rank: int) -> Operation:
    def fractional_max_pool(
        input: Tensor,
        kernel_size: Any,
        output_size: Any = None,
        output_ratio: Any = None,
        return_indices: bool = False,
        _random_samples: Tensor | None = None,
    ) -> Any:
        leading, spatial = split_shape(input, rank)
        if output_size is None:
            if output_ratio is None:
                raise ValueError("give either output_size or output_ratio")
            ratios = np.broadcast_to(output_ratio, rank)
            output_size = [int(size * ratio) for size, ratio in zip(spatial, ratios)]
        extent, window = sizes(output_size, rank, "output_size"), sizes(kernel_size, rank, "kernel")

        def locate(planes: Tensor) -> Tensor:
            shape = [planes.shape[0], rank]
            if _random_samples is None:
                draws = _C_ops.uniform(shape, input.dtype, 0.0, 1.0, 0, input.place)
            else:
                draws = _random_samples.detach()[: math.prod(leading[:-1])].reshape(shape)
            columns = paddle.split(draws, rank, 1)[:: -1 if rank == 2 else 1]  # The width is first.
            rows = list(map(_fractional_rows, columns, spatial, window, extent))
            return _best(planes, flat_positions(spatial, rows))

        return _maxima(input, extent, locate, return_indices)

    return floating(named(fractional_max_pool, f"fractional_max_pool{rank}d"))


def _with_indices(pool: Operation) -> Operation:
    place = list(inspect.signature(pool).parameters).index("return_indices")

    @functools.wraps(pool)
    def with_indices(*args: Any, **kwargs: Any) -> Any:
        if len(args) > place:
            return pool(*args[:place], True, *args[place + 1 :], **kwargs)
        return pool(*args, **{**kwargs, "return_indices": True})

    return named(with_indices, f"{pool.__name__}_with_indices")


def scattered(onto: Tensor, values: Tensor, indices: Tensor, rank: int, reduce: str) -> Tensor:
    """Puts each plane's values at its flat indices."""
    if count(values) == 0:
        return onto
    planes = [_planes(each, rank) for each in (onto, checked(indices), values)]
    return _C_ops.put_along_axis(*planes, 1, reduce, True).reshape(onto.shape)


def _max_unpool(rank: int) -> Operation:
    def max_unpool(
        input: Tensor,
        indices: Tensor,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        output_size: Any = None,
    ) -> Tensor:
        leading, spatial = split_shape(input, rank)
        if indices.shape != input.shape:
            raise RuntimeError(f"indices of {list(indices.shape)} for {list(input.shape)} values")
        given = kernel_size, kernel_size if stride is None else stride, padding
        window, steps, pads = (np.array(sizes(each, rank, "a size")) for each in given)
        usual = (np.array(spatial) - 1) * steps + window - 2 * pads
        extent = usual.tolist() if output_size is None else list(output_size)
        extent = extent[2:] if len(extent) == rank + 2 else extent
        if len(extent) != rank or (abs(usual - extent) >= steps).any():
            raise ValueError(f"output_size {extent} is not within a stride of {usual.tolist()}")
        zeros = constant([*leading, *extent], 0, input.dtype, input)
        result = scattered(zeros, input.detach(), indices, rank, "assign")
        if not needs_gradient(input):
            return result
        # Where windows overlap an index repeats, and PyTorch gives each copy the whole gradient.
        return scattered(result, gradient_only(input), indices, rank, "add")

    return floating(named(max_unpool, f"max_unpool{rank}d"))


max_pool1d, max_pool2d, max_pool3d = map(_max_pool, (1, 2, 3))
max_unpool1d, max_unpool2d, max_unpool3d = map(_max_unpool, (1, 2, 3))
adaptive_max_pool1d, adaptive_max_pool2d, adaptive_max_pool3d = map(_adaptive_max_pool, (1, 2, 3))
fractional_max_pool2d, fractional_max_pool3d = map(_fractional_max_pool, (2, 3))
max_pool1d_with_indices = _with_indices(max_pool1d)
max_pool2d_with_indices = _with_indices(max_pool2d)
max_pool3d_with_indices = _with_indices(max_pool3d)
adaptive_max_pool1d_with_indices = _with_indices(adaptive_max_pool1d)
adaptive_max_pool2d_with_indices = _with_indices(adaptive_max_pool2d)
adaptive_max_pool3d_with_indices = _with_indices(adaptive_max_pool3d)
fractional_max_pool2d_with_indices = _with_indices(fractional_max_pool2d)
fractional_max_pool3d_with_indices = _with_indices(fractional_max_pool3d)
