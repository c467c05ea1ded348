"""The names and numbers of PyTorch's checkpoints."""

from __future__ import annotations

from typing import Any

import paddle

# The first two pickles of the format that PyTorch wrote before its zip archives.
LEGACY_MAGIC, LEGACY_VERSION = 0x1950A86A20F9469CFC6C, 1001

# Newer dtypes have no class of storage. They lie in bytes, and the tensor names its dtype.
STORAGE_DTYPES = {
    "BoolStorage": "bool",
    "ByteStorage": "uint8",
    "CharStorage": "int8",
    "ShortStorage": "int16",
    "IntStorage": "int32",
    "LongStorage": "int64",
    "HalfStorage": "float16",
    "BFloat16Storage": "bfloat16",
    "FloatStorage": "float32",
    "DoubleStorage": "float64",
    "ComplexFloatStorage": "complex64",
    "ComplexDoubleStorage": "complex128",
}
_NEWER = ("float8_e4m3fn", "float8_e5m2", "uint16", "uint32", "uint64")
DTYPES = {name: getattr(paddle, name) for name in (*STORAGE_DTYPES.values(), *_NEWER)}


def size_of(dtype: Any) -> int:
    return int(paddle.base.core.size_of_dtype(dtype))


def extent(shape: Any, strides: Any) -> int:
    """How many elements lie from a tensor's first to its last."""
    return 0 if 0 in shape else 1 + sum((size - 1) * step for size, step in zip(shape, strides))
