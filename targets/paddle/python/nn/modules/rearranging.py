"""Layers that fold, unfold and shuffle."""

from __future__ import annotations

from typing import Any

from .. import functional as F
from ._configured import Configured


class Fold(Configured, function=F.fold, passes="output_size kernel_size dilation padding stride"):
    def __init__(
        self,
        output_size: Any,
        kernel_size: Any,
        dilation: Any = 1,
        padding: Any = 0,
        stride: Any = 1,
    ) -> None:
        self._configure(output_size, kernel_size, dilation, padding, stride)


class Unfold(Configured, function=F.unfold, passes="kernel_size dilation padding stride"):
    def __init__(
        self, kernel_size: Any, dilation: Any = 1, padding: Any = 0, stride: Any = 1
    ) -> None:
        self._configure(kernel_size, dilation, padding, stride)


class PixelShuffle(Configured, function=F.pixel_shuffle, passes="upscale_factor"):
    def __init__(self, upscale_factor: int) -> None:
        self._configure(upscale_factor)


class PixelUnshuffle(Configured, function=F.pixel_unshuffle, passes="downscale_factor"):
    def __init__(self, downscale_factor: int) -> None:
        self._configure(downscale_factor)


class ChannelShuffle(Configured, function=F.channel_shuffle, passes="groups"):
    def __init__(self, groups: int) -> None:
        self._configure(groups)
