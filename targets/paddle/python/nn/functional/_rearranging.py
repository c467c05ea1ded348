"""Padding, sliding blocks and shuffles: functions that only move elements."""

from __future__ import annotations

import math
import operator
from typing import Any

import paddle
from paddle import Tensor, _C_ops

from ..._operands import constant, in_kind, number_of
from ._shared import floating, shaped, sizes, split_shape


def _cropped(x: Tensor, sides: list[int]) -> Tensor:
    """`sides` has two numbers for each of the last dimensions, and the negative ones count."""
    if min(sides) >= 0:
        return x
    axes = list(range(x.ndim - len(sides) // 2, x.ndim))
    starts = [max(-each, 0) for each in sides[::2]]
    ends = [x.shape[axis] + min(each, 0) for axis, each in zip(axes, sides[1::2])]
    if any(map(operator.gt, starts, ends)):
        raise RuntimeError(f"a negative padding takes more than the shape {list(x.shape)} has")
    return paddle.slice(x, axes, starts, ends).clone()


def _padded_with(x: Tensor, sides: list[int], value: Any) -> Tensor:
    x = _cropped(x, sides)
    margins = [0] * (2 * x.ndim - len(sides)) + [max(each, 0) for each in sides]
    shape = [size + sum(margins[2 * axis : 2 * axis + 2]) for axis, size in enumerate(x.shape)]
    if 0 in x.shape:
        return constant(shape, value, x.dtype, x)
    # The kernel takes six dimensions at most, so those that stay as they are become one.
    kept = max(x.ndim - len(sides) // 2, 1) if x.ndim > 6 else 1
    x = shaped(x, [math.prod(x.shape[:kept]), *x.shape[kept:]])
    return shaped(_C_ops.pad(x, margins[2 * kept - 2 :], value), shape)


def _padded_from_itself(x: Tensor, sides: list[int], mode: str) -> Tensor:
    rank = len(sides) // 2
    if rank > 3 or x.ndim - rank not in (1, 2):
        raise NotImplementedError(f"{mode} cannot pad {rank} of a tensor's {x.ndim} dimensions")
    x = _cropped(x, sides) if mode == "circular" else x
    (leading, spatial), margins = split_shape(x, rank), [max(each, 0) for each in sides]
    pairs = list(zip(margins[::2], margins[1::2]))
    spare = {"reflect": 1, "circular": 0, "replicate": -math.inf}[mode]
    if any(size == 0 or max(pair) + spare > size for size, pair in zip(spatial, pairs)):
        raise RuntimeError(f"an input of {spatial} is too small to {mode} by {pairs}")
    shape = [*leading, *(size + sum(pair) for size, pair in zip(spatial, pairs))]
    if 0 in leading:
        x = constant(shape, 0, x.dtype, x)
    else:
        volume = _C_ops.reshape(x, [1, math.prod(leading), *[1] * (3 - rank), *spatial])
        backwards = [each for pair in reversed(pairs) for each in pair] + [0, 0] * (3 - rank)
        x = _C_ops.reshape(_C_ops.pad3d(volume, backwards, mode, 0.0, "NCDHW"), shape)
    return x if mode == "circular" else _cropped(x, sides)


def pad(input: Tensor, pad: Any, mode: str = "constant", value: Any = None) -> Tensor:
    given = [operator.index(number_of(each)) for each in pad]
    if len(given) % 2 or len(given) > 2 * input.ndim:
        raise RuntimeError(f"{given} are not pairs for the dimensions of {list(input.shape)}")
    sides = [side for start in range(len(given) - 2, -1, -2) for side in given[start : start + 2]]
    if mode == "constant":
        value = number_of(value) if value is not None else 0
        value = bool(value) if input.dtype is paddle.bool else value
        return in_kind(_padded_with, input, sides, value) if sides else input.clone()
    if mode not in ("reflect", "replicate", "circular"):
        raise NotImplementedError(f"there is no padding mode {mode!r}")
    if value:
        raise RuntimeError(f"the padding mode {mode!r} takes no value")
    return in_kind(_padded_from_itself, input, sides, mode)


def _blocks(spatial: Any, kernel_size: Any, dilation: Any, padding: Any, stride: Any) -> Any:
    """The size of a block, their number, and the settings of Paddle's kernels."""
    window, gaps, pads, steps = (
        list(sizes(each, 2, "a block's geometry"))
        for each in (kernel_size, dilation, padding, stride)
    )
    if min(window + gaps + steps) <= 0 or min(pads) < 0:
        raise RuntimeError(
            "kernel sizes, dilations and strides are positive, paddings not negative"
        )
    counts = [
        (size + 2 * pad - gap * (taps - 1) - 1) // step + 1
        for size, taps, gap, pad, step in zip(spatial, window, gaps, pads, steps)
    ]
    if min(counts) <= 0:
        raise RuntimeError(f"a block of {window} does not fit in {list(spatial)}")
    return math.prod(window), math.prod(counts), (window, steps, pads * 2, gaps)


@floating
def unfold(
    input: Tensor, kernel_size: Any, dilation: Any = 1, padding: Any = 0, stride: Any = 1
) -> Tensor:
    (*batch, channels), spatial = split_shape(input, 2)
    area, blocks, settings = _blocks(spatial, kernel_size, dilation, padding, stride)
    shape = [*batch, channels * area, blocks]
    if 0 in shape:
        return constant(shape, 0, input.dtype, input)
    return shaped(_C_ops.unfold(input if batch else input.unsqueeze(0), *settings), shape)


@floating
def fold(
    input: Tensor,
    output_size: Any,
    kernel_size: Any,
    dilation: Any = 1,
    padding: Any = 0,
    stride: Any = 1,
) -> Tensor:
    (*batch, rows), (columns,) = split_shape(input, 1)
    spatial = list(sizes(output_size, 2, "output_size"))
    area, blocks, settings = _blocks(spatial, kernel_size, dilation, padding, stride)
    if rows % area or columns != blocks:
        raise RuntimeError(f"the shape {list(input.shape)} is not {blocks} blocks of {area}")
    shape = [*batch, rows // area, *spatial]
    if 0 in shape:
        return constant(shape, 0, input.dtype, input)
    return shaped(_C_ops.fold(input if batch else input.unsqueeze(0), spatial, *settings), shape)


def _permuted(x: Tensor, parts: list[int], order: list[int], shape: list[int]) -> Tensor:
    if math.prod(parts) != math.prod(x.shape) or math.prod(shape) != math.prod(x.shape):
        raise RuntimeError(f"the factor does not divide the sizes of {list(x.shape)}")
    if 0 in shape:
        return constant(shape, 0, x.dtype, x)
    return x.reshape(parts).transpose(order).clone().reshape(shape)


def _image_sizes(input: Tensor, factor: int) -> Any:
    if input.ndim < 3 or factor <= 0:
        raise RuntimeError("a shuffle takes at least 3 dimensions, and a positive factor")
    return input.shape


def pixel_shuffle(input: Tensor, upscale_factor: int) -> Tensor:
    n = upscale_factor
    *batch, channels, height, width = _image_sizes(input, n)
    parts = [math.prod(batch) * (channels // n**2), n, n, height, width]
    shape = [*batch, channels // n**2, height * n, width * n]
    return in_kind(_permuted, input, parts, [0, 3, 1, 4, 2], shape)


def pixel_unshuffle(input: Tensor, downscale_factor: int) -> Tensor:
    n = downscale_factor
    *batch, channels, height, width = _image_sizes(input, n)
    parts = [math.prod(batch) * channels, height // n, n, width // n, n]
    shape = [*batch, channels * n**2, height // n, width // n]
    return in_kind(_permuted, input, parts, [0, 2, 4, 1, 3], shape)


def channel_shuffle(input: Tensor, groups: int) -> Tensor:
    batch, channels, *spatial = _image_sizes(input, groups)
    parts = [batch, groups, channels // groups, math.prod(spatial)]
    return in_kind(_permuted, input, parts, [0, 2, 1, 3], list(input.shape))
