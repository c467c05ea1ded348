"""Tensors as plain data, and the seeded ones that docs/testing.md promises to every example."""

import math
import zlib
from collections.abc import Sequence
from typing import Any, NotRequired, TypedDict

import numpy as np


class Tensor(TypedDict):
    dtype: str
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int
    storage: bytes
    address: NotRequired[int]
    without: NotRequired[str]


def encode(values: np.ndarray, dtype: str) -> bytes:
    if dtype == "bfloat16":
        return (values.astype(np.float32).view(np.uint32) >> 16).astype(np.uint16).tobytes()
    return values.astype(dtype).tobytes()


def decode(storage: bytes, dtype: str) -> np.ndarray:
    """The elements of a storage. NumPy has no float8, so those stay bit patterns."""
    if dtype == "bfloat16":
        return (decode(storage, "uint16").astype(np.uint32) << 16).view(np.float32)
    # A bool stays a byte, so that a value other than 0 and 1 shows.
    element = np.dtype("uint8" if dtype == "bool" or dtype.startswith("float8") else dtype)
    return np.frombuffer(storage, element, len(storage) // element.itemsize)


def elements(tensor: Tensor) -> np.ndarray:
    positions = np.full(tensor["shape"], tensor["offset"])
    for axis, stride in zip(np.indices(tensor["shape"]), tensor["strides"], strict=True):
        positions += axis * stride
    return np.asarray(decode(tensor["storage"], tensor["dtype"])[positions])


def contiguous_strides(shape: Sequence[int]) -> tuple[int, ...]:
    return tuple(math.prod(max(size, 1) for size in shape[d + 1 :]) for d in range(len(shape)))


def storage_length(shape: Sequence[int], strides: Sequence[int], offset: int) -> int:
    if 0 in shape:
        return 0
    return offset + 1 + sum((size - 1) * step for size, step in zip(shape, strides, strict=True))


def literal(values: Any, dtype: str) -> Tensor:
    array = np.array(values)
    return Tensor(
        dtype=dtype,
        shape=array.shape,
        strides=contiguous_strides(array.shape),
        offset=0,
        storage=encode(array, dtype),
    )


def _seeded(
    name: str,
    dtype: str = "float32",
    shape: tuple[int, ...] = (3, 4),
    strides: tuple[int, ...] | None = None,
    offset: int = 0,
) -> Tensor:
    random = np.random.RandomState(zlib.crc32(name.encode()))
    strides = contiguous_strides(shape) if strides is None else strides
    count = storage_length(shape, strides, offset)
    signs = random.permutation(np.resize([1, -1], count))
    if dtype == "uint8":
        values = random.randint(1, 256, count)
    elif dtype.startswith("int"):
        values = signs * random.randint(1, 10, count)
    else:
        # One value in each of `count` bands, so that there is no tie even in bfloat16.
        spread = (random.permutation(count) + random.uniform(0.2, 0.8, count)) / max(count, 1)
        values = 0.5 + 2 * spread if name == "pos" else signs * (0.1 + 2.9 * spread)
    storage = encode(values, dtype)
    return Tensor(dtype=dtype, shape=shape, strides=strides, offset=offset, storage=storage)


_NAN, _INF = math.nan, math.inf

FIXTURES: dict[str, Tensor | None] = {
    "x": _seeded("x"),
    "y": _seeded("y"),
    "xd": _seeded("xd", "float64"),
    "xh": _seeded("xh", "float16"),
    "xb": _seeded("xb", "bfloat16"),
    "xl": _seeded("xl", "int64"),
    "xi": _seeded("xi", "int32"),
    "xs": _seeded("xs", "int16"),
    "xc": _seeded("xc", "int8"),
    "xu": _seeded("xu", "uint8"),
    "mask": literal([[1, 0, 0, 1], [0, 0, 1, 0], [1, 1, 0, 1]], "bool"),
    "pos": _seeded("pos"),
    "ties": literal([[2, 0, 2, 0], [1, 1, 2, 0], [2, 0, 1, 1]], "float32"),
    "nans": literal([[1, _NAN, 3, _NAN], [_NAN, -_INF, 2, 0.5], [_INF, -0.0, -2, 0.5]], "float32"),
    "v": _seeded("v", shape=(4,)),
    "col": _seeded("col", shape=(3, 1)),
    "w": _seeded("w", shape=(4, 2)),
    "cube": _seeded("cube", shape=(2, 3, 4)),
    "image": _seeded("image", shape=(2, 3, 4, 5)),
    "xt": _seeded("xt", strides=(1, 3)),
    "strided": _seeded("strided", strides=(16, 2), offset=9),
    "expanded": _seeded("expanded", strides=(0, 1)),
    "permuted": _seeded("permuted", shape=(2, 3, 4), strides=(1, 8, 2)),
    "nhwc": _seeded("nhwc", shape=(2, 3, 4, 5), strides=(60, 1, 15, 3)),
    "f0": literal(1.5, "float32"),
    "d0": literal(-2.25, "float64"),
    "l0": literal(2, "int64"),
    "one": literal([2.5], "float32"),
    "hollow": _seeded("hollow", shape=(0, 4)),
    "idx": literal([2, 0, 2], "int64"),
    "picks": literal([[0, 1, 2, 0], [2, 2, 0, 1], [1, 0, 1, 2]], "int64"),
    "undefined": None,
}
