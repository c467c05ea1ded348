"""Contiguous GPU tensors, with the few operators on float32 that the scenarios use."""

import ctypes
import enum
import math
import weakref

import numpy as np

from ._native import cuda, double

_CUBLAS, _CUDNN, _EIGEN = range(3)
_DEVICE_TO_HOST, _DEVICE_TO_DEVICE = 2, 3
_WIDTHS = {"int8": 1, "int32": 4, "float32": 4}


class dtype(enum.Enum):
    _ignore_ = ("name_",)
    for name_ in (
        *("bool", "uint8", "int8", "int16", "int32", "int64", "float8_e4m3fn", "float8_e5m2"),
        *("float16", "bfloat16", "float32", "float64", "complex64", "complex128"),
    ):
        vars()[name_] = name_

    def __str__(self):
        return f"paddle.{self.name}"


class _Block:
    def __init__(self, gpu, size):
        block = double("allocate", gpu, size)
        self.address = double("address", block)
        weakref.finalize(self, double, "free", block).atexit = False


def _stream_of(tensor, library=None):
    """Every operator makes its GPU the current one."""
    gpu = tensor.place.gpu
    double("set_device", gpu)
    return double("current_stream", gpu) if library is None else double("stream_of", gpu, library)


class Tensor:
    stop_gradient = is_leaf = True

    def __init__(self, shape, dtype, place, block=None):
        self.shape, self.dtype, self.place = list(shape), dtype, place
        self.ndim, self.size = len(shape), math.prod(shape)
        self.strides = [math.prod(shape[axis + 1 :]) for axis in range(self.ndim)]
        self._block = block or _Block(place.gpu, self.size * self.element_size())

    def element_size(self):
        return _WIDTHS[self.dtype.name]

    def is_floating_point(self):
        return self.dtype is dtype.float32

    def is_contiguous(self):
        return True

    def data_ptr(self):
        return self._block.address

    def _is_shared_buffer_with(self, other):
        return self._block is other._block

    def detach(self):
        return Tensor(self.shape, self.dtype, self.place, self._block)

    def clone(self):
        return Tensor(self.shape, self.dtype, self.place).copy_(self)

    def copy_(self, source):
        assert (source.shape, source.dtype) == (self.shape, self.dtype)
        size, stream = self.size * self.element_size(), _stream_of(self)
        cuda("MemcpyAsync", self.data_ptr(), source.data_ptr(), size, _DEVICE_TO_DEVICE, stream)
        return self

    def zero_(self):
        return fill_(self, 0)

    def numpy(self):
        host, stream = np.empty(self.shape, self.dtype.name), _stream_of(self)
        address = ctypes.c_void_p(host.ctypes.data)
        cuda("MemcpyAsync", address, self.data_ptr(), host.nbytes, _DEVICE_TO_HOST, stream)
        cuda("StreamSynchronize", stream)
        return host

    def item(self):
        return self.numpy().item()

    def tolist(self):
        return self.numpy().tolist()


def _filled(tensor, value, library):
    assert tensor.dtype is dtype.float32 or (value == 0 and tensor.element_size() == 4)
    double("fill", _stream_of(tensor, library), tensor.data_ptr(), tensor.size, float(value))
    return tensor


def full(shape, value, dtype, place):
    return _filled(Tensor(shape, dtype, place), value, None)


def fill_(tensor, value):
    return _filled(tensor, value, _EIGEN)


def assign_out_(source, destination):
    destination.copy_(source)


def add_(total, term):
    assert total.shape == term.shape
    addresses = total.data_ptr(), term.data_ptr()
    double("add", _stream_of(total), total.data_ptr(), total.size, *addresses)
    return total


def matmul(left, right, transpose_left, transpose_right):
    side = left.shape[0]
    assert left.shape == right.shape == [side, side]
    assert transpose_left is transpose_right is False
    product = Tensor(left.shape, left.dtype, left.place)
    addresses = left.data_ptr(), right.data_ptr()
    double("matmul", _stream_of(left, _CUBLAS), product.data_ptr(), side, *addresses)
    return product


def conv2d(image, *_):
    """It only binds cuDNN, and has no result."""
    _stream_of(image, _CUDNN)
