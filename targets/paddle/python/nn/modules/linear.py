"""Linear layers."""

from __future__ import annotations

from typing import Any

from paddle import Tensor

from .. import functional as F
from ..module import Module
from ..parameter import new_parameter
from .utils import listed, settings, spread_by_fan


class Identity(Module):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__()

    def forward(self, input: Any) -> Any:
        return input


class Linear(Module):
    def __init__(
        self,
        in_features: int,
        out_features: int,
        bias: bool = True,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        self.in_features, self.out_features = in_features, out_features
        self.weight = new_parameter((out_features, in_features), device, dtype)
        self.register_parameter(
            "bias", new_parameter([out_features], device, dtype) if bias else None
        )
        self.reset_parameters()

    def reset_parameters(self) -> None:
        spread_by_fan(self.weight.shape[-1], self.weight, self.bias)

    def forward(self, input: Tensor) -> Tensor:
        return F.linear(input, self.weight, self.bias)

    def extra_repr(self) -> str:
        return listed(
            *settings(self, "in_features", "out_features"), f"bias={self.bias is not None}"
        )


class NonDynamicallyQuantizableLinear(Linear):
    """The class of MultiheadAttention's `out_proj`, which code that swaps layers looks for."""


class Bilinear(Module):
    def __init__(
        self,
        in1_features: int,
        in2_features: int,
        out_features: int,
        bias: bool = True,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        self.in1_features, self.in2_features = in1_features, in2_features
        self.out_features = out_features
        self.weight = new_parameter((out_features, in1_features, in2_features), device, dtype)
        self.register_parameter(
            "bias", new_parameter([out_features], device, dtype) if bias else None
        )
        self.reset_parameters()

    def reset_parameters(self) -> None:
        spread_by_fan(self.weight.shape[1], self.weight, self.bias)

    def forward(self, input1: Tensor, input2: Tensor) -> Tensor:
        return F.bilinear(input1, input2, self.weight, self.bias)

    def extra_repr(self) -> str:
        features = settings(self, "in1_features", "in2_features", "out_features")
        return listed(*features, f"bias={self.bias is not None}")
