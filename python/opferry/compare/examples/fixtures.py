"""The seeded tensors that docs/testing.md promises to every example of a rule."""

from __future__ import annotations

import math
import zlib
from typing import Any, TypedDict

import numpy as np

from ..arrays import Array, dense_strides, encode, reach


class Fixture(TypedDict):
    dtype: str
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int  # In elements.
    storage: bytes


def literal(values: Any, dtype: str) -> Fixture:
    array = np.array(values)
    return Fixture(
        dtype=dtype,
        shape=array.shape,
        strides=dense_strides(array.shape),
        offset=0,
        storage=encode(array, dtype),
    )


def _seeded(
    name: str,
    dtype: str = "float32",
    shape: tuple[int, ...] = (3, 4),
    strides: tuple[int, ...] | None = None,
    offset: int = 0,
) -> Fixture:
    random = np.random.RandomState(zlib.crc32(name.encode()))
    strides = dense_strides(shape) if strides is None else strides
    count = offset + reach(shape, strides)
    signs = random.permutation(np.resize([1, -1], count))
    values: Array
    if dtype == "uint8":
        values = random.randint(1, 256, count)
    elif dtype.startswith("int"):
        values = signs * random.randint(1, 10, count)
    else:
        # One value in each of `count` bands, so that there is no tie even in bfloat16.
        spread = (random.permutation(count) + random.uniform(0.2, 0.8, count)) / max(count, 1)
        values = 0.5 + 2 * spread if name == "pos" else signs * (0.1 + 2.9 * spread)
    storage = encode(values, dtype)
    return Fixture(dtype=dtype, shape=shape, strides=strides, offset=offset, storage=storage)


_NAN, _INF = math.nan, math.inf

FIXTURES: dict[str, Fixture | None] = {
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

# Those that require a gradient, which only Python's examples have.
LEAVES = {"a": _seeded("a"), "b": _seeded("b"), "ad": _seeded("ad", "float64")}
