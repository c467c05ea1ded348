"""Places, streams and events, as Paddle's compiled module gives them to Python."""

import ctypes
import weakref
from dataclasses import dataclass

from ._native import cuda, double, result_of

_NON_BLOCKING, _DISABLE_TIMING = 1, 2


@dataclass(frozen=True)
class Place:
    gpu: int | None = None

    def is_gpu_place(self):
        return self.gpu is not None

    def is_cpu_place(self):
        return self.gpu is None

    def is_cuda_pinned_place(self):
        return False


class CUDAStream:
    def __init__(self, gpu, handle):
        self.place, self.cuda_stream = Place(gpu), handle

    @classmethod
    def owned(cls, gpu, priority):
        """It is destroyed with this object, whatever is still bound to it."""
        handle = result_of("StreamCreateWithPriority", ctypes.c_int64, _NON_BLOCKING, priority - 2)
        stream = cls(gpu, handle)
        weakref.finalize(stream, cuda, "StreamDestroy", handle).atexit = False
        return stream

    def query(self):
        return cuda("StreamQuery", self.cuda_stream)

    def synchronize(self):
        cuda("StreamSynchronize", self.cuda_stream)

    def wait_event(self, event):
        cuda("StreamWaitEvent", self.cuda_stream, event.handle, 0)

    def wait_stream(self, other):
        event = CUDAEvent(enable_timing=False)
        event.record(other)
        self.wait_event(event)


class CUDAEvent:
    def __init__(self, enable_timing):
        flags = 0 if enable_timing else _DISABLE_TIMING
        self.handle = result_of("EventCreateWithFlags", ctypes.c_int64, flags)
        weakref.finalize(self, cuda, "EventDestroy", self.handle).atexit = False

    def record(self, stream):
        cuda("EventRecord", self.handle, stream.cuda_stream)


def set_cuda_current_device_id(gpu):
    double("set_device", gpu)
