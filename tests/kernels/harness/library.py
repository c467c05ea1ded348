"""Calls the entry points of entries/*.cpp, on PyTorch's current stream and with its allocator."""

import builtins
import contextlib
import ctypes
import functools
import os
from collections.abc import Iterator

import torch

from support.paths import BUILD, package_root

# In the order of kernels::Dtype.
_DTYPES = [
    *(torch.bool, torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64),
    *(torch.float16, torch.bfloat16, torch.float32, torch.float64),
]
_Allocate = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_uint64, ctypes.POINTER(ctypes.c_void_p))
_Release = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p)


class _Argument(ctypes.Structure):
    _fields_ = (("integer", ctypes.c_int64), ("real", ctypes.c_double))


class _Call(ctypes.Structure):
    _fields_ = (
        ("stream", ctypes.c_void_p),
        ("allocate", _Allocate),
        ("release", _Release),
        ("arguments", ctypes.POINTER(_Argument)),
        ("argument_count", ctypes.c_size_t),
    )


class _Scratch:
    """What the kernels have taken from the allocator."""

    def __init__(self):
        self.blocks = {}
        self.poison = None
        self.peak_bytes = 0

    def allocate(self, size, address):
        block = torch.empty(size, dtype=torch.uint8, device="cuda")
        if self.poison is not None:
            block.fill_(self.poison)
        self.blocks[block.data_ptr()] = block
        self.peak_bytes = max(self.peak_bytes, sum(map(len, self.blocks.values())))
        address[0] = block.data_ptr()
        return 0

    def release(self, address):
        self.blocks.pop(address, None)
        return 0


scratch = _Scratch()
_allocator = [_Allocate(scratch.allocate), _Release(scratch.release)]


@contextlib.contextmanager
def native_allocator() -> Iterator[None]:
    """Kernels call PyTorch's allocator with no Python between, unseen by `scratch`."""
    pytorch = ctypes.CDLL(str(package_root("torch") / "lib/libtorch_cuda.so"))
    before = list(_allocator)
    _allocator[:] = (
        _Allocate(("aoti_torch_cuda_caching_allocator_raw_alloc", pytorch)),
        _Release(("aoti_torch_cuda_caching_allocator_raw_delete", pytorch)),
    )
    try:
        yield
    finally:
        _allocator[:] = before


@contextlib.contextmanager
def poisoned_scratch(byte: int) -> Iterator[None]:
    """Every byte of scratch memory starts out as `byte`."""
    before, scratch.poison = scratch.poison, byte
    try:
        yield
    finally:
        scratch.poison = before


@functools.cache
def _entry(name: str):
    folder = os.environ.get("OPFERRY_TEST_KERNELS_BUILD", BUILD)
    entry = getattr(ctypes.CDLL(f"{folder}/lib/libopferry_kernel_entries.so"), f"{name}_entry")
    entry.restype = ctypes.c_char_p
    return entry


def _argument(value) -> tuple[int, float]:
    if isinstance(value, torch.Tensor):
        return value.data_ptr(), 0
    if isinstance(value, torch.dtype):
        return _DTYPES.index(value), 0
    return (0, value) if isinstance(value, float) else (value or 0, value or 0)


def call(name: str, *arguments) -> None:
    """Passes a tensor as its address, None as null, and a dtype as a kernels::Dtype."""
    stream = torch.cuda.current_stream().cuda_stream if torch.cuda.is_initialized() else None
    packed = (_Argument * len(arguments))(*map(_argument, arguments))
    failure = _entry(name)(ctypes.byref(_Call(stream, *_allocator, packed, len(arguments))))
    if failure:
        kind, _, message = failure.decode().partition(" ")
        raise getattr(builtins, kind)(message)
