"""Pooling layers."""

from __future__ import annotations

from typing import Any

from paddle import Tensor

from .. import functional as F
from ._configured import Configured
from .utils import _ntuple, _single


class _MaxPoolNd(
    Configured,
    passes="kernel_size stride padding dilation ceil_mode return_indices",
    shows="kernel_size stride padding dilation ceil_mode",
):
    def __init__(
        self,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        dilation: Any = 1,
        return_indices: bool = False,
        ceil_mode: bool = False,
    ) -> None:
        stride = kernel_size if stride is None else stride
        self._configure(kernel_size, stride, padding, dilation, ceil_mode, return_indices)


class MaxPool1d(_MaxPoolNd, function=F.max_pool1d): ...


class MaxPool2d(_MaxPoolNd, function=F.max_pool2d): ...


class MaxPool3d(_MaxPoolNd, function=F.max_pool3d): ...


class _MaxUnpoolNd(Configured, passes="kernel_size stride padding"):
    _rank: int

    def __init__(self, kernel_size: Any, stride: Any = None, padding: Any = 0) -> None:
        stride = kernel_size if stride is None else stride
        self._configure(*map(_ntuple(self._rank), (kernel_size, stride, padding)))

    def forward(self, input: Tensor, indices: Tensor, output_size: Any = None) -> Tensor:  # type: ignore[override]
        geometry = self.kernel_size, self.stride, self.padding
        return self._function(input, indices, *geometry, output_size)


class MaxUnpool1d(_MaxUnpoolNd, function=F.max_unpool1d):
    _rank = 1


class MaxUnpool2d(_MaxUnpoolNd, function=F.max_unpool2d):
    _rank = 2


class MaxUnpool3d(_MaxUnpoolNd, function=F.max_unpool3d):
    _rank = 3


class _AvgPoolNd(
    Configured,
    passes="kernel_size stride padding ceil_mode count_include_pad divisor_override",
    shows="kernel_size stride padding",
):
    def __init__(
        self,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> None:
        stride = kernel_size if stride is None else stride
        self._configure(
            kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override
        )


class AvgPool1d(
    _AvgPoolNd,
    function=F.avg_pool1d,
    passes="kernel_size stride padding ceil_mode count_include_pad",
):
    def __init__(
        self,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
    ) -> None:
        geometry = kernel_size, kernel_size if stride is None else stride, padding
        self._configure(*map(_single, geometry), ceil_mode, count_include_pad)


class AvgPool2d(_AvgPoolNd, function=F.avg_pool2d): ...


class AvgPool3d(_AvgPoolNd, function=F.avg_pool3d): ...


class _FractionalMaxPoolNd(
    Configured, passes="kernel_size output_size output_ratio return_indices", shows=""
):
    _rank: int

    def __init__(
        self,
        kernel_size: Any,
        output_size: Any = None,
        output_ratio: Any = None,
        return_indices: bool = False,
        _random_samples: Tensor | None = None,
    ) -> None:
        given = kernel_size, output_size, output_ratio
        window, extent, ratios = (
            None if each is None else _ntuple(self._rank)(each) for each in given
        )
        if (extent is None) == (ratios is None) or any(not 0 < each < 1 for each in ratios or ()):
            raise ValueError("give either output_size, or an output_ratio between 0 and 1")
        self._configure(window, extent, ratios, return_indices)
        self.register_buffer("_random_samples", _random_samples)

    def forward(self, input: Tensor) -> Any:
        geometry = self.kernel_size, self.output_size, self.output_ratio
        return self._function(input, *geometry, self.return_indices, self._random_samples)


class FractionalMaxPool2d(_FractionalMaxPoolNd, function=F.fractional_max_pool2d):
    _rank = 2


class FractionalMaxPool3d(_FractionalMaxPoolNd, function=F.fractional_max_pool3d):
    _rank = 3


class _LPPoolNd(Configured, passes="norm_type kernel_size stride ceil_mode"):
    def __init__(
        self, norm_type: float, kernel_size: Any, stride: Any = None, ceil_mode: bool = False
    ) -> None:
        self._configure(norm_type, kernel_size, stride, ceil_mode)


class LPPool1d(_LPPoolNd, function=F.lp_pool1d): ...


class LPPool2d(_LPPoolNd, function=F.lp_pool2d): ...


class LPPool3d(_LPPoolNd, function=F.lp_pool3d): ...


class _AdaptiveMaxPoolNd(Configured, passes="output_size return_indices", shows="output_size"):
    def __init__(self, output_size: Any, return_indices: bool = False) -> None:
        self._configure(output_size, return_indices)


class AdaptiveMaxPool1d(_AdaptiveMaxPoolNd, function=F.adaptive_max_pool1d): ...


class AdaptiveMaxPool2d(_AdaptiveMaxPoolNd, function=F.adaptive_max_pool2d): ...


class AdaptiveMaxPool3d(_AdaptiveMaxPoolNd, function=F.adaptive_max_pool3d): ...


class _AdaptiveAvgPoolNd(Configured, passes="output_size"):
    def __init__(self, output_size: Any) -> None:
        self._configure(output_size)


class AdaptiveAvgPool1d(_AdaptiveAvgPoolNd, function=F.adaptive_avg_pool1d): ...


class AdaptiveAvgPool2d(_AdaptiveAvgPoolNd, function=F.adaptive_avg_pool2d): ...


class AdaptiveAvgPool3d(_AdaptiveAvgPoolNd, function=F.adaptive_avg_pool3d): ...
