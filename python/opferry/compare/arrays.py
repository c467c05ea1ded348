"""Between a tensor's bytes and NumPy, which lacks some of the dtypes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import IncomparableError

Array = NDArray[Any]

_INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
_NATIVE = ["bool", *_INTEGERS, "float16", "float32", "float64", "complex64", "complex128"]
# The dtype that holds each one's bits.
_CARRIERS = {
    **{name: np.dtype(name) for name in _NATIVE},
    "bfloat16": np.dtype("uint16"),
    "float8_e4m3fn": np.dtype("uint8"),
    "float8_e5m2": np.dtype("uint8"),
}


def carrier(dtype: str) -> np.dtype[Any]:
    if dtype not in _CARRIERS:
        raise IncomparableError(f"it has a tensor of the dtype {dtype}")
    return _CARRIERS[dtype]


def is_differentiable(dtype: str) -> bool:
    return "float" in dtype.replace("float8", "") or "complex" in dtype


def decode(data: bytes, dtype: str) -> Array:
    """The elements. Those of 8-bit floats stay bit patterns."""
    element = carrier(dtype)
    bits = np.frombuffer(data, element, len(data) // element.itemsize)
    return (bits.astype(np.uint32) << 16).view(np.float32) if dtype == "bfloat16" else bits


def encode(values: Array, dtype: str) -> bytes:
    if dtype == "bfloat16":
        return (values.astype(np.float32).view(np.uint32) >> 16).astype(np.uint16).tobytes()
    return values.astype(carrier(dtype)).tobytes()


def dense_strides(shape: Sequence[int]) -> tuple[int, ...]:
    return tuple(math.prod(max(size, 1) for size in shape[d + 1 :]) for d in range(len(shape)))


def reach(shape: Sequence[int], strides: Sequence[int]) -> int:
    """How many elements lie from a tensor's first to its last."""
    return 0 if 0 in shape else 1 + sum((size - 1) * step for size, step in zip(shape, strides))


def strided(
    data: bytes | bytearray, dtype: str, shape: Sequence[int], strides: Sequence[int], offset: int
) -> Array:
    """The bits of a view, whose offset is in bytes. Raises if it is not within `data`."""
    element = carrier(dtype)
    if 0 in shape:
        return np.empty(shape, element)
    return np.ndarray(shape, element, data, offset, [step * element.itemsize for step in strides])
