"""Where earlier ports find their layers, and `zero_grad` for Paddle's own optimizers."""

from __future__ import annotations

from typing import Any

import paddle

from .nn import Conv1d, Conv2d, Conv3d, MaxPool1d, MaxPool2d, MaxPool3d
from .nn.functional import batch_norm, conv1d, conv2d, conv3d
from .nn.modules.utils import _ntuple, _pair, _quadruple, _single, _triple

__all__ = [
    "Conv1d",
    "Conv2d",
    "Conv3d",
    "MaxPool1d",
    "MaxPool2d",
    "MaxPool3d",
    "_ntuple",
    "_pair",
    "_quadruple",
    "_single",
    "_triple",
    "batch_norm",
    "conv1d",
    "conv2d",
    "conv3d",
    "zero_grad",
]


def zero_grad(receiver: Any, /, *args: Any, **kwargs: Any) -> Any:
    if isinstance(receiver, paddle.optimizer.Optimizer) and not hasattr(receiver, "zero_grad"):
        return _clear(receiver, *args, **kwargs)
    return receiver.zero_grad(*args, **kwargs)


def _clear(optimizer: Any, set_to_none: bool = True) -> None:
    optimizer.clear_grad(set_to_zero=not set_to_none)
