"""Dropout layers."""

from __future__ import annotations

from paddle import Tensor

from .. import functional as F
from ._configured import Configured


class _DropoutNd(Configured, passes="p inplace"):
    def __init__(self, p: float = 0.5, inplace: bool = False) -> None:
        if not 0 <= p <= 1:
            raise ValueError(f"a probability lies between 0 and 1, and {p} does not")
        self._configure(p, inplace)

    def forward(self, input: Tensor) -> Tensor:
        return self._function(input, self.p, self.training, self.inplace)

    def extra_repr(self) -> str:
        return f"p={self.p}, inplace={self.inplace}"


class Dropout(_DropoutNd, function=F.dropout): ...


class Dropout1d(_DropoutNd, function=F.dropout1d): ...


class Dropout2d(_DropoutNd, function=F.dropout2d): ...


class Dropout3d(_DropoutNd, function=F.dropout3d): ...


class _AlphaDropout(_DropoutNd):
    def forward(self, input: Tensor) -> Tensor:
        return self._function(input, self.p, self.training)  # PyTorch's ignores `inplace` too.


class AlphaDropout(_AlphaDropout, function=F.alpha_dropout): ...


class FeatureAlphaDropout(_AlphaDropout, function=F.feature_alpha_dropout): ...
