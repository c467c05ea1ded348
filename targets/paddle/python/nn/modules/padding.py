"""Padding layers."""

from __future__ import annotations

from typing import Any

from paddle import Tensor

from .. import functional as F
from ..module import Module
from .utils import _ntuple


class _Padding(Module):
    _rank: int
    _mode: str

    def __init__(self, padding: Any) -> None:
        super().__init__()
        self.padding = _ntuple(2 * self._rank)(padding)

    def forward(self, input: Tensor) -> Tensor:
        return F.pad(input, self.padding, self._mode)

    def extra_repr(self) -> str:
        return str(self.padding)


class _ConstantPadNd(_Padding):
    def __init__(self, padding: Any, value: float) -> None:
        super().__init__(padding)
        self.value = value

    def forward(self, input: Tensor) -> Tensor:
        return F.pad(input, self.padding, "constant", self.value)

    def extra_repr(self) -> str:
        return f"padding={self.padding}, value={self.value}"


class _ZeroPadNd(_ConstantPadNd):
    def __init__(self, padding: Any) -> None:
        super().__init__(padding, 0.0)

    extra_repr = _Padding.extra_repr


class ConstantPad1d(_ConstantPadNd):
    _rank = 1


class ConstantPad2d(_ConstantPadNd):
    _rank = 2


class ConstantPad3d(_ConstantPadNd):
    _rank = 3


class ZeroPad1d(_ZeroPadNd, ConstantPad1d): ...


class ZeroPad2d(_ZeroPadNd, ConstantPad2d): ...


class ZeroPad3d(_ZeroPadNd, ConstantPad3d): ...


class ReflectionPad1d(_Padding):
    _rank, _mode = 1, "reflect"


class ReflectionPad2d(_Padding):
    _rank, _mode = 2, "reflect"


class ReflectionPad3d(_Padding):
    _rank, _mode = 3, "reflect"


class ReplicationPad1d(_Padding):
    _rank, _mode = 1, "replicate"


class ReplicationPad2d(_Padding):
    _rank, _mode = 2, "replicate"


class ReplicationPad3d(_Padding):
    _rank, _mode = 3, "replicate"


class CircularPad1d(_Padding):
    _rank, _mode = 1, "circular"


class CircularPad2d(_Padding):
    _rank, _mode = 2, "circular"


class CircularPad3d(_Padding):
    _rank, _mode = 3, "circular"
