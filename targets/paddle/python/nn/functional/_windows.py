"""Where the windows of a pooling lie, and the call of Paddle's kernel on them."""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

import numpy as np
from paddle import Tensor, _C_ops

from ._shared import Sizes, sizes


class Axis(NamedTuple):
    """Windows that slide along one dimension."""

    size: int
    taps: int
    stride: int
    padding: int
    dilation: int
    windows: int

    @property
    def overhang(self) -> int:
        """How far `ceil_mode` takes the last window past the padding."""
        reach = (self.windows - 1) * self.stride + self.dilation * (self.taps - 1) + 1
        return max(reach - self.size - 2 * self.padding, 0)

    def positions(self) -> Any:
        """A row for each window. Some may lie in the padding."""
        starts = np.arange(self.windows)[:, None] * self.stride - self.padding
        return starts + np.arange(self.taps) * self.dilation

    def is_inside(self, margin: int = 0) -> Any:
        return (self.positions() >= -margin) & (self.positions() < self.size + margin)


class Sliding(NamedTuple):
    axes: tuple[Axis, ...]
    extent: Sizes
    # The sizes, strides and paddings of the windows, if Paddle's kernels can lay them out.
    settings: list[list[int]] | None


def sliding(
    spatial: Sizes, kernel_size: Any, stride: Any, padding: Any, dilation: Any, ceil_mode: bool
) -> Sliding:
    rank = len(spatial)
    taps = sizes(kernel_size, rank, "kernel_size")
    is_default = stride is None or (isinstance(stride, (tuple, list)) and not stride)
    steps = taps if is_default else sizes(stride, rank, "stride")
    more = sizes(padding, rank, "padding"), sizes(dilation, rank, "dilation")
    return _sliding(spatial, taps, steps, *more, bool(ceil_mode))


@functools.lru_cache(maxsize=1024)
def _sliding(
    spatial: Sizes, window: Sizes, stride: Sizes, padding: Sizes, dilation: Sizes, ceil_mode: bool
) -> Sliding:
    if min(window + stride + dilation) <= 0:
        raise RuntimeError("kernel sizes, strides and dilations must be positive")
    axes = []
    for size, taps, step, pad, gap in zip(spatial, window, stride, padding, dilation):
        if not 0 <= pad <= taps // 2:
            raise RuntimeError(f"a padding of {pad} is not within half of the kernel size, {taps}")
        windows = (size + 2 * pad - gap * (taps - 1) - 1 + (step - 1) * ceil_mode) // step + 1
        windows -= ceil_mode and (windows - 1) * step >= size + pad
        if min(windows, size) <= 0:
            raise RuntimeError(f"a kernel of {window} does not fit in an input of {spatial}")
        axes.append(Axis(size, taps, step, pad, gap, windows))
    is_plain = not any(axis.overhang or axis.dilation > 1 for axis in axes)
    lifted = [Axis(1, 1, 1, 0, 1, 1)] * (len(axes) == 1) + axes
    settings = [list(each) for each in zip(*lifted)][1:4] if is_plain else None
    return Sliding(tuple(axes), tuple(axis.windows for axis in axes), settings)


def adaptive_extent(spatial: Sizes, output_size: Any) -> Sizes:
    if isinstance(output_size, (tuple, list)):
        if len(output_size) != len(spatial):
            raise RuntimeError(f"output_size must have {len(spatial)} sizes, not {output_size}")
        output_size = [own if new is None else new for own, new in zip(spatial, output_size)]
    extent = sizes(output_size, len(spatial), "output_size")
    if min(extent) < 0 or 0 in spatial:
        raise RuntimeError(f"an input of {spatial} cannot be pooled to {extent}")
    return extent


def flat_positions(spatial: Sizes, rows: list[Any]) -> Any:
    """From each dimension's `[..., windows, taps]`, the same for the flattened dimensions."""
    flat = rows[0]
    for size, row in zip(spatial[1:], rows[1:]):
        both = flat[..., :, None, :, None] * size + row[..., None, :, None, :]
        *planes, outer, inner, _, _ = both.shape
        flat = both.reshape([*planes, outer * inner, -1])
    return flat


def pooled(
    batch: Tensor, kind: str, settings: Any, counts_padding: bool = False, adaptive: bool = False
) -> Tensor:
    kernel, layout = (_C_ops.pool2d, "NCHW") if len(settings[0]) == 2 else (_C_ops.pool3d, "NCDHW")
    return kernel(
        batch, *settings, False, not counts_padding, layout, kind, False, adaptive, "EXPLICIT"
    )
