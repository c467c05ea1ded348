"""Convolutions, and their transposes."""

from __future__ import annotations

import functools
import operator
from typing import Any

import paddle
from paddle import Tensor, _C_ops

from ..._operands import COMPLEXES, Operation, constant
from ._rearranging import pad
from ._shared import Sizes, as_batch, named, numeric, planar, shaped, sizes, split_shape


def margins(padding: Any, window: Sizes, dilation: Sizes) -> list[tuple[int, int]]:
    """What is added before and after each dimension."""
    if not isinstance(padding, str):
        return [(each, each) for each in sizes(padding, len(window), "padding")]
    if padding not in ("same", "valid"):
        raise RuntimeError(f"padding is 'same', 'valid' or a size, not {padding!r}")
    totals = [step * (size - 1) * (padding == "same") for size, step in zip(window, dilation)]
    return [(total // 2, total - total // 2) for total in totals]


def _check(shape: Sizes, weights: Sizes, channels: int, groups: int, steps: Sizes) -> None:
    if groups <= 0 or weights[0] % groups or weights[0] < groups:
        raise RuntimeError(f"a weight of shape {list(weights)} cannot form {groups} groups")
    if shape[1 - len(weights)] != channels:
        raise RuntimeError(f"expected {channels} channels, but the input's shape is {list(shape)}")
    if min(steps) <= 0:
        raise RuntimeError("strides and dilations must be positive")


@functools.lru_cache(maxsize=1024)
def _plan(
    shape: Sizes, weights: Sizes, stride: Sizes, padding: Any, dilation: Sizes, groups: int
) -> tuple[Sizes, Operation]:
    """The spatial sizes of the result, and the kernel with its settings."""
    window, spatial = weights[2:], shape[2 - len(weights) :]
    _check(shape, weights, weights[1] * groups, groups, stride + dilation)
    if padding == "same" and max(stride) > 1:
        raise RuntimeError("padding='same' needs a stride of 1")
    sides = margins(padding, window, dilation)
    result = tuple(
        (size + sum(both) - gap * (taps - 1) - 1) // step + 1
        for size, both, gap, taps, step in zip(spatial, sides, dilation, window, stride)
    )
    if min(result) <= 0 or min(map(min, sides)) < 0:
        raise RuntimeError(f"a kernel of {window} does not fit in {spatial} padded by {padding}")
    pads = [0, 0] * (len(window) == 1) + [side for both in sides for side in both]
    given = list(planar(stride, 1)), pads, "EXPLICIT"
    gaps = list(planar(dilation, 1))
    if len(window) == 3:
        return result, lambda x, w: _C_ops.conv3d(x, w, *given, groups, gaps, "NCDHW")
    if groups > 1 and weights[1] == 1:
        return result, lambda x, w: _depthwise(x, w, given, gaps, groups)
    return result, lambda x, w: _C_ops.conv2d(x, w, *given, gaps, groups, "NCHW")


def _depthwise(x: Tensor, w: Tensor, given: Any, gaps: list[int], groups: int) -> Tensor:
    """On the CPU the special kernel is no faster, and has no second derivative."""
    if isinstance(x, Tensor) and x.place.is_gpu_place():
        return _C_ops.depthwise_conv2d(x, w, *given, groups, gaps, "NCHW")
    return _C_ops.conv2d(x, w, *given, gaps, groups, "NCHW")


@functools.lru_cache(maxsize=1024)
def _plan_transposed(
    shape: Sizes,
    weights: Sizes,
    stride: Sizes,
    padding: Sizes,
    dilation: Sizes,
    extra: Sizes,
    groups: int,
) -> tuple[Sizes, Operation]:
    window, spatial = weights[2:], shape[2 - len(weights) :]
    _check(shape, weights, weights[0], groups, stride + dilation)
    if any(not 0 <= more < max(step, gap) for more, step, gap in zip(extra, stride, dilation)):
        raise RuntimeError(f"output_padding {extra} must be less than the stride or the dilation")
    result = tuple(
        (size - 1) * step - 2 * cut + gap * (taps - 1) + more + 1
        for size, step, cut, gap, taps, more in zip(
            spatial, stride, padding, dilation, window, extra
        )
    )
    if min(result) <= 0 or min(padding) < 0:
        raise RuntimeError(f"a padding of {padding} leaves no result of an input of {spatial}")
    if any(map(operator.ge, extra, stride)):  # Paddle's backward pass fails on these.
        none = (0,) * len(window)
        whole = _plan_transposed(shape, weights, stride, none, dilation, none, groups)[1]
        sides = [
            side for cut, more in zip(padding[::-1], extra[::-1]) for side in (-cut, more - cut)
        ]
        return result, lambda x, w: pad(whole(x, w), sides)
    given = [list(each) for each in (planar(stride, 1), planar(padding, 0), planar(extra, 0))]
    given += [[], "EXPLICIT", groups, list(planar(dilation, 1)), "NCHW"]  # type: ignore[list-item]
    kernel = _C_ops.conv3d_transpose if len(window) == 3 else _C_ops.conv2d_transpose
    return result, lambda x, w: kernel(x, w, *given)


def _complex(kernel: Operation, x: Tensor, w: Tensor) -> Tensor:
    (a, b), (c, d) = ((paddle.real(each), paddle.imag(each)) for each in (x, w))
    return paddle.complex(kernel(a, c) - kernel(b, d), kernel(a, d) + kernel(b, c))


def _convolve(
    rank: int,
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Any,
    padding: Any,
    dilation: Any,
    groups: int,
    output_padding: Any = None,
) -> Tensor:
    leading, spatial = split_shape(input, rank)
    weights = tuple(weight.shape)
    if len(weights) != rank + 2:
        raise RuntimeError(f"the weight needs {rank + 2} dimensions, not the shape {list(weights)}")
    padding = padding if isinstance(padding, str) else sizes(padding, rank, "padding")
    given = sizes(stride, rank, "stride"), padding, sizes(dilation, rank, "dilation")
    if output_padding is None:
        channels = weights[0]
        extent, kernel = _plan(leading + spatial, weights, *given, groups)
    else:
        channels, extra = weights[1] * groups, sizes(output_padding, rank, "output_padding")
        extent, kernel = _plan_transposed(leading + spatial, weights, *given, extra, groups)
    shape = [*leading[:-1], channels, *extent]
    if 0 in leading:
        result = constant(shape, 0, input.dtype, input, weight)
    else:
        x, w = as_batch(input, leading, spatial), as_batch(weight, weights[:2], weights[2:])
        result = _complex(kernel, x, w) if x.dtype in COMPLEXES else kernel(x, w)
        result = shaped(result, shape)
    if bias is None:
        return result
    if bias.shape != [channels]:
        raise RuntimeError(f"a bias of shape {list(bias.shape)} does not fit {channels} channels")
    if bias.dtype != result.dtype and not paddle.is_autocast_enabled():
        raise RuntimeError(f"the input is of {result.dtype} and the bias of {bias.dtype}")
    return _C_ops.add(result, _C_ops.reshape(bias, [channels] + [1] * rank))


def _convolution(rank: int) -> Operation:
    def convolution(
        input: Tensor,
        weight: Tensor,
        bias: Tensor | None = None,
        stride: Any = 1,
        padding: Any = 0,
        dilation: Any = 1,
        groups: int = 1,
    ) -> Tensor:
        return _convolve(rank, input, weight, bias, stride, padding, dilation, groups)

    return numeric(named(convolution, f"conv{rank}d"))


def _transposed(rank: int) -> Operation:
    def transposed(
        input: Tensor,
        weight: Tensor,
        bias: Tensor | None = None,
        stride: Any = 1,
        padding: Any = 0,
        output_padding: Any = 0,
        groups: int = 1,
        dilation: Any = 1,
    ) -> Tensor:
        given = stride, padding, dilation, groups, output_padding
        return _convolve(rank, input, weight, bias, *given)

    return numeric(named(transposed, f"conv_transpose{rank}d"))


conv1d, conv2d, conv3d = map(_convolution, (1, 2, 3))
conv_transpose1d, conv_transpose2d, conv_transpose3d = map(_transposed, (1, 2, 3))
