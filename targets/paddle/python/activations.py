"""Activations with PyTorch's `inplace`, which Paddle's refuse and PaConvert keeps or drops."""

from __future__ import annotations

from typing import Any

import paddle
from paddle import Tensor
from paddle.nn import functional

from ._operands import Operation, elementwise
from ._writing import update


def _activate(kernel: Operation, input: Tensor, inplace: bool, *settings: float) -> Tensor:
    def compute(x: Tensor) -> Tensor:
        return elementwise(lambda wide: kernel(wide, *map(float, settings)), x)

    return update(input, compute) if inplace else compute(input)


def _without_settings(kernel: Operation) -> Operation:
    return lambda input, inplace=False: _activate(kernel, input, inplace)


def _with_alpha(kernel: Operation) -> Operation:
    return lambda input, alpha=1.0, inplace=False: _activate(kernel, input, inplace, alpha)


relu, relu6 = map(_without_settings, (functional.relu, functional.relu6))
selu, mish = map(_without_settings, (functional.selu, functional.mish))
hardsigmoid, hardswish = map(_without_settings, (functional.hardsigmoid, functional.hardswish))
elu, celu = map(_with_alpha, (functional.elu, functional.celu))


def leaky_relu(input: Tensor, negative_slope: float = 0.01, inplace: bool = False) -> Tensor:
    return _activate(functional.leaky_relu, input, inplace, negative_slope)


def hardtanh(
    input: Tensor, min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False
) -> Tensor:
    return _activate(functional.hardtanh, input, inplace, min_val, max_val)


class ReLU(paddle.nn.ReLU):  # type: ignore[misc]
    def __init__(self, inplace: bool = False) -> None:
        super().__init__()
        self.inplace = inplace

    def forward(self, input: Tensor) -> Any:
        return relu(input, self.inplace)


class LeakyReLU(paddle.nn.LeakyReLU):  # type: ignore[misc]
    def __init__(self, negative_slope: float = 0.01, inplace: bool = False) -> None:
        super().__init__(negative_slope)
        self.negative_slope, self.inplace = negative_slope, inplace

    def forward(self, input: Tensor) -> Any:
        return leaky_relu(input, self.negative_slope, self.inplace)
