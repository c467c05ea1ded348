"""`paddle.device`. Like Paddle's, set_device() tells CUDA nothing: the next operator does."""

import ctypes

from .._core import CUDAEvent, CUDAStream, Place
from .._native import cuda as _cuda
from .._native import double, result_of
from . import cuda as cuda

_expected = ["gpu:0"]


class Device(str):
    type = property(lambda self: self._dev_type)
    index = property(lambda self: self._index)


def device_to_place(name):
    return Place(int(name.removeprefix("gpu:")))


def get_device():
    return _expected[0]


def set_device(name):
    _expected[0] = name


def synchronize(name):
    _cuda("DeviceSynchronize")


def is_current_stream_capturing():
    return bool(double("is_capturing"))


class Stream:
    def __init__(self, device=None, priority=2, stream_base=None):
        self.stream_base = stream_base or CUDAStream.owned(device_to_place(device).gpu, priority)

    def wait_stream(self, stream):
        self.stream_base.wait_stream(stream.stream_base)

    def query(self):
        return self.stream_base.query()

    def synchronize(self):
        self.stream_base.synchronize()


def get_stream_from_external(handle, name):
    return Stream(stream_base=CUDAStream(device_to_place(name).gpu, handle))


def current_stream(name):
    return get_stream_from_external(double("current_stream", device_to_place(name).gpu), name)


def set_stream(stream):
    double("set_stream", stream.stream_base.place.gpu, stream.stream_base.cuda_stream)


class Event:
    def __init__(self, enable_timing, blocking, interprocess):
        self.event_base = CUDAEvent(enable_timing)

    def record(self, stream):
        self.event_base.record(stream.stream_base)

    def query(self):
        return _cuda("EventQuery", self.event_base.handle)

    def synchronize(self):
        _cuda("EventSynchronize", self.event_base.handle)

    def elapsed_time(self, end):
        handles = self.event_base.handle, end.event_base.handle
        return result_of("EventElapsedTime", ctypes.c_float, *handles)
