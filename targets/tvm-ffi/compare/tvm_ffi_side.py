"""How `opferry compare` makes and reads TVM FFI's tensors, which own no memory of their own.

Host memory is NumPy's. That of a GPU comes from the CUDA driver, so no other library is needed.
"""

from __future__ import annotations

import ctypes
import functools
import importlib.util
import re
import weakref
from collections.abc import Sequence
from ctypes import POINTER, byref, c_int32, c_int64, c_size_t, c_uint8, c_uint16, c_uint64, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
import tvm_ffi

from opferry.compare import arrays
from opferry.compare.errors import IncomparableError
from opferry.compare.side import NO_GPU, Layout, Side

_CPU, _CUDA = 1, 2
_ALIGNMENT = 256
# DLPack's code for each kind of dtype.
_CODES = {"int": 0, "uint": 1, "float": 2, "bfloat": 4, "complex": 5, "bool": 6}
_CODES |= {"float8_e4m3fn": 10, "float8_e5m2": 12}
_CAPSULE = b"dltensor"


class _DLManagedTensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
        ("manager", c_void_p),
        ("deleter", c_void_p),
    )


_new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p, ctypes.c_char_p, c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)
_open_capsule = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
# What each lent tensor refers to, by the address of its description, until it is given back.
_lent: dict[int, object] = {}
_give_back = ctypes.CFUNCTYPE(None, c_void_p)(lambda address: _lent.pop(address, None) and None)


@functools.cache
def _driver() -> ctypes.CDLL:
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError as error:
        raise IncomparableError(NO_GPU) from error
    if driver.cuInit(0) != 0:
        raise IncomparableError(NO_GPU)
    return driver


def _cuda(function: str, *arguments: object) -> None:
    if status := getattr(_driver(), function)(*arguments):
        name = ctypes.c_char_p()
        _driver().cuGetErrorName(status, byref(name))
        raise RuntimeError(f"{function} failed: {(name.value or b'').decode()}")


class _Storage:
    def __init__(self, address: int, device: str, owner: object = None) -> None:
        self.address, self.device, self._owner = address, device, owner


class TvmFfi(Side):
    def __init__(self) -> None:
        self._contexts: dict[int, c_void_p] = {}

    def is_tensor(self, value: object) -> bool:
        # A function that is given no tensor returns NumPy's arrays.
        return isinstance(value, (tvm_ffi.Tensor, np.ndarray))

    def layout(self, tensor: Any) -> Layout:
        capsule = tensor.__dlpack__()
        seen = _DLManagedTensor.from_address(_open_capsule(capsule, _CAPSULE))
        shape = tuple(seen.shape[: seen.ndim])
        strides = tuple(seen.strides[: seen.ndim]) if seen.strides else arrays.dense_strides(shape)
        device = f"cuda:{seen.device_id}" if seen.device_type == _CUDA else "cpu"
        return Layout(
            str(tensor.dtype), shape, strides, (seen.data or 0) + seen.byte_offset, device
        )

    def read(self, tensor: Any) -> bytes:
        layout = self.layout(tensor)
        size = arrays.reach(layout.shape, layout.strides) * arrays.carrier(layout.dtype).itemsize
        span = ctypes.create_string_buffer(size)
        if layout.device == "cpu":
            ctypes.memmove(span, layout.address, size)
        elif size:
            self._enter(layout.device)
            _cuda("cuMemcpyDtoH_v2", span, c_uint64(layout.address), c_size_t(size))
        return arrays.strided(span.raw, layout.dtype, layout.shape, layout.strides, 0).tobytes()

    def allocate(self, data: bytes, device: str) -> tuple[Any, int]:
        if device == "cpu":
            block = np.empty(len(data) + _ALIGNMENT, np.uint8)
            address = block.ctypes.data + -block.ctypes.data % _ALIGNMENT
            ctypes.memmove(address, data, len(data))
            return _Storage(address, device, block), address
        self._enter(device)
        pointer = c_uint64()
        _cuda("cuMemAlloc_v2", byref(pointer), c_size_t(len(data) + 1))
        storage = _Storage(pointer.value, device)
        weakref.finalize(storage, _driver().cuMemFree_v2, pointer)
        _cuda("cuMemcpyHtoD_v2", pointer, data, c_size_t(len(data)))
        _cuda("cuCtxSynchronize")
        return storage, pointer.value

    def _enter(self, device: str) -> None:
        """Makes current the context that CUDA's runtime uses too."""
        index = int(device.partition(":")[2] or 0)
        if index not in self._contexts:
            context = c_void_p()
            if _driver().cuDevicePrimaryCtxRetain(byref(context), index) != 0:
                raise IncomparableError(NO_GPU)
            self._contexts[index] = context
        _cuda("cuCtxSetCurrent", self._contexts[index])

    def view(
        self, storage: Any, dtype: str, shape: Sequence[int], strides: Sequence[int], offset: int
    ) -> Any:
        kind, _, index = storage.device.partition(":")
        sizes, steps = ((c_int64 * len(shape))(*each) for each in (shape, strides))
        described = _DLManagedTensor(
            data=storage.address + offset,
            device_type=_CPU if kind == "cpu" else _CUDA,
            device_id=int(index or 0),
            ndim=len(shape),
            code=_CODES[dtype if dtype in _CODES else re.sub(r"\d+$", "", dtype)],
            bits=8 * arrays.carrier(dtype).itemsize,
            lanes=1,
            shape=sizes,
            strides=steps,
            deleter=ctypes.cast(_give_back, c_void_p),
        )
        address = ctypes.addressof(described)
        _lent[address] = described, storage
        return tvm_ffi.from_dlpack(_new_capsule(address, _CAPSULE, None))

    def dtype(self, name: str) -> Any:
        return tvm_ffi.dtype(name)

    def device(self, name: str) -> Any:
        return tvm_ffi.device(name)

    def name_of(self, value: object) -> str | None:
        if isinstance(value, tvm_ffi.Device):
            return str(value).partition(":")[0]
        if isinstance(value, type) and issubclass(value, np.generic):
            return value.__name__
        return str(value) if isinstance(value, tvm_ffi.dtype) else None

    def synchronize(self) -> None:
        for context in self._contexts.values():
            _cuda("cuCtxSetCurrent", context)
            _cuda("cuCtxSynchronize")

    def load_module(self, name: str, path: str) -> Any:
        """One that was made by hand may be TVM FFI's kind of module, and not Python's."""
        if f"PyInit_{name.rpartition('.')[2]}".encode() not in Path(path).read_bytes():
            return tvm_ffi.load_module(path)
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec is not None
        assert spec.loader is not None
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module


SIDE = TvmFfi()
