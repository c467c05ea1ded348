"""The windows of signal processing. They are constants, so NumPy works them out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from paddle import Tensor

from . import creation
from ._graph import traced
from ._operands import Operation, default_dtype


def _window(
    shape: Operation, length: int, is_symmetric: bool, dtype: Any, device: Any, requires_grad: bool
) -> Tensor:
    """`shape` is given each sample's distance from the middle, and the width between the ends."""
    if length < 0:
        raise ValueError(f"a window cannot have {length} samples")
    width = length - 1 if is_symmetric or length == 1 else length
    values = shape(np.arange(length) - width / 2, width or 1)
    dtype = default_dtype() if dtype is None else dtype
    return creation.tensor(values, dtype=dtype, device=device, requires_grad=requires_grad)


def _cosines(weights: Sequence[float]) -> Operation:
    return lambda x, width: sum(
        a * np.cos(2 * np.pi * k * x / width) for k, a in enumerate(weights)
    )


def _triangle(x: Any, width: float) -> Any:
    return 1 - np.abs(2 * x / width)


def _kaiser(beta: float) -> Operation:
    return lambda x, width: np.i0(beta * np.sqrt(1 - (2 * x / width) ** 2)) / np.i0(beta)


def _fixed(shape: Operation) -> Operation:
    def window(
        M: int,
        *,
        sym: bool = True,
        dtype: Any = None,
        device: Any = None,
        requires_grad: bool = False,
    ) -> Tensor:
        return _window(shape, M, sym, dtype, device, requires_grad)

    return traced(window)


def _periodic(shape: Operation) -> Operation:
    def window(
        window_length: int,
        periodic: bool = True,
        *,
        dtype: Any = None,
        device: Any = None,
        requires_grad: bool = False,
    ) -> Tensor:
        return _window(shape, window_length, not periodic, dtype, device, requires_grad)

    return traced(window)


_SHAPES = _cosines([0.5, 0.5]), _cosines([0.54, 0.46]), _cosines([0.42, 0.5, 0.08]), _triangle
hann, hamming, blackman, bartlett = map(_fixed, _SHAPES)
hann_window, hamming_window, blackman_window, bartlett_window = map(_periodic, _SHAPES)
nuttall = _fixed(_cosines([0.3635819, 0.4891775, 0.1365995, 0.0106411]))
cosine = _fixed(lambda x, width: np.cos(np.pi * x / (width + 1)))


@traced
def general_cosine(
    M: int,
    *,
    a: Sequence[float],
    sym: bool = True,
    dtype: Any = None,
    device: Any = None,
    requires_grad: bool = False,
) -> Tensor:
    return _window(_cosines(a if M > 1 else [1]), M, sym, dtype, device, requires_grad)


@traced
def general_hamming(
    M: int,
    *,
    alpha: float = 0.54,
    sym: bool = True,
    dtype: Any = None,
    device: Any = None,
    requires_grad: bool = False,
) -> Tensor:
    return _window(_cosines([alpha, 1 - alpha]), M, sym, dtype, device, requires_grad)


@traced
def gaussian(
    M: int,
    *,
    std: float = 1.0,
    sym: bool = True,
    dtype: Any = None,
    device: Any = None,
    requires_grad: bool = False,
) -> Tensor:
    return _window(lambda x, _: np.exp(-((x / std) ** 2) / 2), M, sym, dtype, device, requires_grad)


@traced
def exponential(
    M: int,
    *,
    center: float | None = None,
    tau: float = 1.0,
    sym: bool = True,
    dtype: Any = None,
    device: Any = None,
    requires_grad: bool = False,
) -> Tensor:
    def shape(x: Any, _: float) -> Any:
        return np.exp(-np.abs(x if center is None else np.arange(M) - center) / tau)

    return _window(shape, M, sym, dtype, device, requires_grad)


@traced
def kaiser(
    M: int,
    *,
    beta: float = 12.0,
    sym: bool = True,
    dtype: Any = None,
    device: Any = None,
    requires_grad: bool = False,
) -> Tensor:
    return _window(_kaiser(beta), M, sym, dtype, device, requires_grad)


@traced
def kaiser_window(
    window_length: int,
    periodic: bool = True,
    beta: float = 12.0,
    *,
    dtype: Any = None,
    device: Any = None,
    requires_grad: bool = False,
) -> Tensor:
    return _window(_kaiser(beta), window_length, not periodic, dtype, device, requires_grad)
