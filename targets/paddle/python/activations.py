"""Where earlier ports find their activations."""

from .nn import LeakyReLU, ReLU
from .nn.functional import (
    celu,
    elu,
    hardsigmoid,
    hardswish,
    hardtanh,
    leaky_relu,
    mish,
    relu,
    relu6,
    selu,
)

__all__ = [
    "LeakyReLU",
    "ReLU",
    "celu",
    "elu",
    "hardsigmoid",
    "hardswish",
    "hardtanh",
    "leaky_relu",
    "mish",
    "relu",
    "relu6",
    "selu",
]
