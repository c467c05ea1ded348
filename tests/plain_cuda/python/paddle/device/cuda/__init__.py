"""`paddle.device.cuda`, with no more of a GPU's properties than Paddle 3.3 has."""

import ctypes
from types import SimpleNamespace

from ..._native import cuda, double, result_of

_ATTRIBUTES = {"multi_processor_count": 16, "major": 75, "minor": 76}


def device_count():
    return double("device_count")


def get_device_name(gpu):
    return "the double's GPU"


def get_device_properties(gpu):
    total = ctypes.c_size_t()
    cuda("MemGetInfo", ctypes.byref(ctypes.c_size_t()), ctypes.byref(total))
    found = {k: result_of("DeviceGetAttribute", ctypes.c_int, n, 0) for k, n in _ATTRIBUTES.items()}
    return SimpleNamespace(name=get_device_name(gpu), total_memory=total.value, **found)


def get_device_capability(gpu):
    properties = get_device_properties(gpu)
    return properties.major, properties.minor


def memory_allocated(gpu):
    return double("memory_usage", gpu, False, False)


def max_memory_allocated(gpu):
    return double("memory_usage", gpu, False, True)


def reset_max_memory_allocated(gpu):
    double("reset_peaks", gpu)


reset_max_memory_reserved = reset_max_memory_allocated


def empty_cache():
    double("empty_cache", 0)
