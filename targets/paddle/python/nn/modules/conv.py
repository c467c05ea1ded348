"""Convolution layers."""

from __future__ import annotations

import math
from typing import Any

from paddle import Tensor

from ..._operands import Operation
from .. import functional as F
from ..functional._convolutions import margins
from ..module import Module
from ..parameter import new_parameter
from .utils import _ntuple, listed, settings, spread_by_fan


class _ConvNd(Module):
    _rank: int
    _convolve: Operation

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: tuple[int, ...],
        stride: tuple[int, ...],
        padding: Any,
        dilation: tuple[int, ...],
        transposed: bool,
        output_padding: tuple[int, ...],
        groups: int,
        bias: bool,
        padding_mode: str,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        if groups <= 0 or in_channels % groups or out_channels % groups:
            raise ValueError(
                f"{in_channels} and {out_channels} channels cannot form {groups} groups"
            )
        if (
            isinstance(padding, str)
            and padding != "valid"
            and (padding != "same" or max(stride) > 1)
        ):
            raise ValueError(
                f"padding={padding!r} is neither 'valid', nor 'same' with a stride of 1"
            )
        modes = ("zeros",) if transposed else ("zeros", "reflect", "replicate", "circular")
        if padding_mode not in modes:
            raise ValueError(f"the padding mode is one of {modes}, not {padding_mode!r}")
        self.in_channels, self.out_channels, self.groups = in_channels, out_channels, groups
        self.kernel_size, self.stride, self.dilation = kernel_size, stride, dilation
        self.padding, self.output_padding, self.padding_mode = padding, output_padding, padding_mode
        self.transposed = transposed
        first, second = (in_channels, out_channels) if transposed else (out_channels, in_channels)
        self.weight = new_parameter((first, second // groups, *kernel_size), device, dtype)
        self.register_parameter(
            "bias", new_parameter([out_channels], device, dtype) if bias else None
        )
        self.reset_parameters()

    @property
    def _reversed_padding_repeated_twice(self) -> list[int]:
        sides = margins(self.padding, self.kernel_size, self.dilation)
        return vars(self).get("_margins") or [each for both in reversed(sides) for each in both]

    @_reversed_padding_repeated_twice.setter
    def _reversed_padding_repeated_twice(self, sides: list[int]) -> None:
        self._margins = sides

    def reset_parameters(self) -> None:
        spread_by_fan(math.prod(self.weight.shape[1:]), self.weight, self.bias)

    def extra_repr(self) -> str:
        zeros, ones = (0,) * len(self.kernel_size), (1,) * len(self.kernel_size)
        usual = {"padding": zeros, "dilation": ones, "output_padding": zeros, "groups": 1}
        return listed(
            self.in_channels,
            self.out_channels,
            *settings(self, "kernel_size", "stride", **usual),
            *["bias=False"] * (self.bias is None),
            *settings(self, padding_mode="zeros"),
        )


class _Convolution(_ConvNd):
    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        dilation: Any = 1,
        groups: int = 1,
        bias: bool = True,
        padding_mode: str = "zeros",
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        each = _ntuple(self._rank)
        padding = padding if isinstance(padding, str) else each(padding)
        geometry = each(kernel_size), each(stride), padding, each(dilation), False, each(0)
        rest = groups, bias, padding_mode, device, dtype
        super().__init__(in_channels, out_channels, *geometry, *rest)

    def _conv_forward(self, input: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        padding = self.padding
        if self.padding_mode != "zeros":
            input = F.pad(input, self._reversed_padding_repeated_twice, self.padding_mode)
            padding = 0
        return self._convolve(input, weight, bias, self.stride, padding, self.dilation, self.groups)

    def forward(self, input: Tensor) -> Tensor:
        return self._conv_forward(input, self.weight, self.bias)


class Conv1d(_Convolution):
    _rank, _convolve = 1, staticmethod(F.conv1d)


class Conv2d(_Convolution):
    _rank, _convolve = 2, staticmethod(F.conv2d)


class Conv3d(_Convolution):
    _rank, _convolve = 3, staticmethod(F.conv3d)


class _ConvTransposeNd(_ConvNd):
    def _output_padding(
        self,
        input: Tensor,
        output_size: Any,
        stride: Any,
        padding: Any,
        kernel_size: Any,
        num_spatial_dims: int,
        dilation: Any = None,
    ) -> Any:
        if output_size is None:
            return self.output_padding
        rank = num_spatial_dims
        if len(output_size) not in (rank, input.ndim):
            raise ValueError(
                f"output_size has {len(output_size)} values, not {rank} or {input.ndim}"
            )
        axes = zip(input.shape[-rank:], stride, padding, kernel_size, dilation or [1] * rank)
        least = [
            (n - 1) * step - 2 * pad + gap * (taps - 1) + 1 for n, step, pad, taps, gap in axes
        ]
        extra = [wanted - low for wanted, low in zip(output_size[-rank:], least)]
        if any(not 0 <= more < step for more, step in zip(extra, stride)):
            raise ValueError(
                f"output_size {list(output_size)} is not within a stride above {least}"
            )
        return extra


class _Transposed(_ConvTransposeNd):
    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        output_padding: Any = 0,
        groups: int = 1,
        bias: bool = True,
        dilation: Any = 1,
        padding_mode: str = "zeros",
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        each = _ntuple(self._rank)
        geometry = each(kernel_size), each(stride), each(padding), each(dilation), True
        rest: Any = each(output_padding), groups, bias, padding_mode, device, dtype
        super().__init__(in_channels, out_channels, *geometry, *rest)

    def forward(self, input: Tensor, output_size: Any = None) -> Tensor:
        steps, gaps = (self.stride, self.padding), self.dilation
        extra = self._output_padding(input, output_size, *steps, self.kernel_size, self._rank, gaps)
        return self._convolve(input, self.weight, self.bias, *steps, extra, self.groups, gaps)


class ConvTranspose1d(_Transposed):
    _rank, _convolve = 1, staticmethod(F.conv_transpose1d)


class ConvTranspose2d(_Transposed):
    _rank, _convolve = 2, staticmethod(F.conv_transpose2d)


class ConvTranspose3d(_Transposed):
    _rank, _convolve = 3, staticmethod(F.conv_transpose3d)
