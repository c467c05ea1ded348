"""Average pooling, and what is made of it."""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np
from paddle import Tensor, _C_ops

from ..._operands import Operation, constant
from ..._vector_norm import root_of
from ._shared import (
    Sizes,
    as_batch,
    floating,
    named,
    numeric,
    planar,
    shaped,
    sizes,
    split_shape,
    table,
)
from ._windows import Axis, adaptive_extent, pooled, sliding


def _corrections(counts_padding: bool, divisor: int | None, *axes: Axis) -> Any:
    """What turns the mean over each whole window into the mean that is asked for."""
    counts = [axis.is_inside(axis.padding * counts_padding).sum(1) for axis in axes]
    divisors = functools.reduce(np.multiply.outer, counts) if divisor is None else divisor
    return np.asarray(math.prod(axis.taps for axis in axes) / divisors)


def _unbatched(means: Tensor, shape: Sizes) -> Tensor:
    """The backward pass needs the kernel's result, so a view of that could not be written to."""
    result = shaped(means, shape)
    return result if result is means or result.stop_gradient else result.clone()


def _average(
    rank: int,
    input: Tensor,
    kernel_size: Any,
    stride: Any,
    padding: Any,
    ceil_mode: bool,
    counts_padding: bool,
    divisor: int | None,
) -> Tensor:
    if divisor == 0:
        raise RuntimeError("divisor_override must not be zero")
    leading, spatial = split_shape(input, rank)
    axes, extent, settings = sliding(spatial, kernel_size, stride, padding, 1, ceil_mode)
    if 0 in leading:
        return constant(leading + extent, 0, input.dtype, input)
    if settings is not None and divisor is None:
        batch = as_batch(input, leading, spatial)
        return _unbatched(pooled(batch, "avg", settings, counts_padding), leading + extent)
    sides = [side for axis in axes for side in (axis.padding, axis.padding + axis.overhang)]
    padded = _C_ops.pad(input, [0, 0] * len(leading) + sides, 0.0)
    means = _average(rank, padded, kernel_size, stride, 0, False, True, None)
    return means * table(input, _corrections, bool(counts_padding), divisor, *axes)


@numeric
def avg_pool1d(
    input: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
) -> Tensor:
    return _average(1, input, kernel_size, stride, padding, ceil_mode, count_include_pad, None)


def _avg_pool(rank: int) -> Operation:
    def avg_pool(
        input: Tensor,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> Tensor:
        given = kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override
        return _average(rank, input, *given)

    return numeric(named(avg_pool, f"avg_pool{rank}d"))


def _adaptive_avg_pool(rank: int) -> Operation:
    def adaptive_avg_pool(input: Tensor, output_size: Any) -> Tensor:
        leading, spatial = split_shape(input, rank)
        extent = adaptive_extent(spatial, output_size)
        if 0 in leading + extent:
            return constant(leading + extent, 0, input.dtype, input)
        if max(extent) == 1:
            return _C_ops.mean(input, list(range(-rank, 0)), True)
        wanted = list(planar(extent, 1))
        settings = wanted, [1] * len(wanted), [0] * len(wanted)
        batch = as_batch(input, leading, spatial)
        return _unbatched(pooled(batch, "avg", settings, adaptive=True), leading + extent)

    return floating(named(adaptive_avg_pool, f"adaptive_avg_pool{rank}d"))


def _lp_pool(rank: int) -> Operation:
    def lp_pool(
        input: Tensor,
        norm_type: float,
        kernel_size: Any,
        stride: Any = None,
        ceil_mode: bool = False,
    ) -> Tensor:
        means = _average(
            rank, input ** float(norm_type), kernel_size, stride, 0, ceil_mode, True, None
        )
        sums = means * float(math.prod(sizes(kernel_size, rank, "kernel_size")))
        return root_of(sums, norm_type)

    return floating(named(lp_pool, f"lp_pool{rank}d"))


avg_pool2d, avg_pool3d = map(_avg_pool, (2, 3))
adaptive_avg_pool1d, adaptive_avg_pool2d, adaptive_avg_pool3d = map(_adaptive_avg_pool, (1, 2, 3))
lp_pool1d, lp_pool2d, lp_pool3d = map(_lp_pool, (1, 2, 3))
