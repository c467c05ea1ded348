"""Activation layers."""

from __future__ import annotations

from typing import Any

from paddle import Tensor

from .. import functional as F
from .. import init
from ..module import Module
from ..parameter import new_parameter
from ._configured import Configured
from ._multihead import MultiheadAttention as MultiheadAttention


class _InPlace(Configured, passes="inplace"):
    def __init__(self, inplace: bool = False) -> None:
        self._configure(inplace)


class ReLU(_InPlace):
    def forward(self, input: Tensor) -> Tensor:
        return F.relu(input, self.inplace)


class SiLU(_InPlace, function=F.silu): ...


class Mish(_InPlace, function=F.mish): ...


class SELU(_InPlace, function=F.selu): ...


class Hardsigmoid(_InPlace, function=F.hardsigmoid, shows=""): ...


class Hardswish(_InPlace, function=F.hardswish, shows=""): ...


class Sigmoid(Configured, function=F.sigmoid): ...


class Tanh(Configured, function=F.tanh): ...


class LogSigmoid(Configured, function=F.logsigmoid): ...


class Softsign(Configured, function=F.softsign): ...


class Tanhshrink(Configured, function=F.tanhshrink): ...


class Threshold(Configured, function=F.threshold, passes="threshold value inplace"):
    def __init__(self, threshold: float, value: float, inplace: bool = False) -> None:
        self._configure(threshold, value, inplace)


class LeakyReLU(Configured, function=F.leaky_relu, passes="negative_slope inplace"):
    def __init__(self, negative_slope: float = 0.01, inplace: bool = False) -> None:
        self._configure(negative_slope, inplace)


class RReLU(
    Configured, function=F.rrelu, passes="lower upper training inplace", shows="lower upper inplace"
):
    def __init__(self, lower: float = 1 / 8, upper: float = 1 / 3, inplace: bool = False) -> None:
        self._configure(lower, upper, True, inplace)


class Hardtanh(Configured, function=F.hardtanh, passes="min_val max_val inplace"):
    def __init__(
        self,
        min_val: float = -1.0,
        max_val: float = 1.0,
        inplace: bool = False,
        min_value: float | None = None,
        max_value: float | None = None,
    ) -> None:
        min_val = min_val if min_value is None else min_value
        max_val = max_val if max_value is None else max_value
        if max_val <= min_val:
            raise AssertionError(f"max_val, {max_val}, is not greater than min_val, {min_val}")
        self._configure(min_val, max_val, inplace)


class ReLU6(Hardtanh, shows="inplace"):
    def __init__(self, inplace: bool = False) -> None:
        super().__init__(0.0, 6.0, inplace)


class _Exponential(Configured, passes="alpha inplace"):
    def __init__(self, alpha: float = 1.0, inplace: bool = False) -> None:
        self._configure(alpha, inplace)


class ELU(_Exponential, function=F.elu): ...


class CELU(_Exponential, function=F.celu): ...


class GELU(Configured, function=F.gelu, passes="approximate"):
    def __init__(self, approximate: str = "none") -> None:
        self._configure(approximate)

    def extra_repr(self) -> str:
        return f"approximate={self.approximate!r}"


class GLU(Configured, function=F.glu, passes="dim"):
    def __init__(self, dim: int = -1) -> None:
        self._configure(dim)


class Softplus(Configured, function=F.softplus, passes="beta threshold"):
    def __init__(self, beta: float = 1.0, threshold: float = 20.0) -> None:
        self._configure(beta, threshold)


class _Shrinking(Configured, passes="lambd"):
    def __init__(self, lambd: float = 0.5) -> None:
        self._configure(lambd)

    def extra_repr(self) -> str:
        return str(self.lambd)


class Hardshrink(_Shrinking, function=F.hardshrink): ...


class Softshrink(_Shrinking, function=F.softshrink): ...


class _OverDimension(Configured, passes="dim"):
    def __init__(self, dim: int | None = None) -> None:
        self._configure(dim)


class Softmax(_OverDimension, function=F.softmax): ...


class Softmin(_OverDimension, function=F.softmin): ...


class LogSoftmax(_OverDimension, function=F.log_softmax): ...


class Softmax2d(Module):
    def forward(self, input: Tensor) -> Tensor:
        if input.ndim not in (3, 4):
            raise ValueError(f"expected 3 or 4 dimensions, not {input.ndim}")
        return F.softmax(input, -3)


class PReLU(Module):
    def __init__(
        self, num_parameters: int = 1, init: float = 0.25, device: Any = None, dtype: Any = None
    ) -> None:
        super().__init__()
        self.num_parameters, self.init = num_parameters, init
        self.weight = new_parameter([num_parameters], device, dtype)
        self.reset_parameters()

    def reset_parameters(self) -> None:
        init.constant_(self.weight, self.init)

    def forward(self, input: Tensor) -> Tensor:
        return F.prelu(input, self.weight)

    def extra_repr(self) -> str:
        return f"num_parameters={self.num_parameters}"
