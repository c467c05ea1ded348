"""Tensors as the plain data that the examples' modules take and give."""

from collections.abc import Sequence
from typing import NotRequired

import numpy as np

from support.comparing import arrays, fixtures

FIXTURES = fixtures.FIXTURES
encode = arrays.encode


class Tensor(fixtures.Fixture):
    address: NotRequired[int]
    without: NotRequired[str]


def decode(storage: bytes, dtype: str) -> np.ndarray:
    """A bool stays a byte, so that a value other than 0 and 1 shows."""
    return arrays.decode(storage, "uint8" if dtype == "bool" else dtype)


def elements(tensor: Tensor) -> np.ndarray:
    positions = np.full(tensor["shape"], tensor["offset"])
    for axis, stride in zip(np.indices(tensor["shape"]), tensor["strides"], strict=True):
        positions += axis * stride
    return np.asarray(decode(tensor["storage"], tensor["dtype"])[positions])


def storage_length(shape: Sequence[int], strides: Sequence[int], offset: int) -> int:
    return 0 if 0 in shape else offset + arrays.reach(shape, strides)
