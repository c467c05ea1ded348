"""Dropout of elements and of whole channels."""

from __future__ import annotations

from paddle import Tensor, _C_ops

from ..._operands import Operation, cast, float32
from ._activations import applied
from ._shared import floating

_SELU_FLOOR = -1.7580993408473766


def _dropped(
    kernel: Operation, input: Tensor, p: float, training: bool, inplace: bool, *more: int
) -> Tensor:
    if not 0 <= p <= 1:
        raise ValueError(f"a probability lies between 0 and 1, and {p} does not")
    if not training or p == 0 or 0 in input.shape:
        return input
    return applied(kernel, input, inplace, float(p), *more)


@floating
def _of_elements(input: Tensor, p: float) -> Tensor:
    return _C_ops.dropout(input, None, p, False, "upscale_in_train", 0, False)


def _kept(input: Tensor, p: float, varying: int) -> Tensor:
    """Ones and zeros that differ only along the first `varying` dimensions."""
    if input.ndim < varying:
        raise RuntimeError(f"a tensor of shape {list(input.shape)} has no channels to drop")
    shape = [*input.shape[:varying], *[1] * (input.ndim - varying)]
    return cast(_C_ops.uniform(shape, float32, 0.0, 1.0, 0, input.place) >= p, input.dtype)


@floating
def _of_channels(input: Tensor, p: float, varying: int) -> Tensor:
    return input * (_kept(input, p, varying) * (1 / (1 - p) if p < 1 else 0.0))


@floating
def _keeping_moments(input: Tensor, p: float, varying: int) -> Tensor:
    if p == 1:
        return input * 0.0
    kept, scale = _kept(input, p, varying), ((1 - p) * (1 + p * _SELU_FLOOR**2)) ** -0.5
    return (input * kept + (1 - p - kept) * _SELU_FLOOR) * scale


def dropout(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    return _dropped(_of_elements, input, p, training, inplace)


def dropout1d(
    input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False
) -> Tensor:
    if input.ndim not in (2, 3):
        raise RuntimeError(f"dropout1d takes 2 or 3 dimensions, not {input.ndim}")
    return _dropped(_of_channels, input, p, training, inplace, input.ndim - 1)


def dropout2d(
    input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False
) -> Tensor:
    return _dropped(_of_channels, input, p, training, inplace, 2)


def dropout3d(
    input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False
) -> Tensor:
    return _dropped(_of_channels, input, p, training, inplace, 2 if input.ndim == 5 else 1)


def alpha_dropout(
    input: Tensor, p: float = 0.5, training: bool = False, inplace: bool = False
) -> Tensor:
    return _dropped(_keeping_moments, input, p, training, inplace, input.ndim)


def feature_alpha_dropout(
    input: Tensor, p: float = 0.5, training: bool = False, inplace: bool = False
) -> Tensor:
    return _dropped(_keeping_moments, input, p, training, inplace, 2)
