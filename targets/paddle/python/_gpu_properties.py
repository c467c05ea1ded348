"""A GPU's properties under PyTorch's names. Paddle has a few, and CUDA's driver the rest."""

from __future__ import annotations

import ctypes
import functools
from typing import Any

# The numbers of CUdevice_attribute.
DRIVER_ATTRIBUTES = {
    "max_threads_per_block": 1,
    "shared_memory_per_block": 8,
    "warp_size": 10,
    "clock_rate": 13,
    "is_integrated": 18,
    "pci_bus_id": 33,
    "pci_device_id": 34,
    "memory_clock_rate": 36,
    "memory_bus_width": 37,
    "L2_cache_size": 38,
    "max_threads_per_multi_processor": 39,
    "pci_domain_id": 50,
    "shared_memory_per_multiprocessor": 81,
    "regs_per_multiprocessor": 82,
    "is_multi_gpu_board": 84,
    "shared_memory_per_block_optin": 97,
}


@functools.cache
def _ask_driver(name: str, index: int) -> int:
    driver, device, value = ctypes.CDLL("libcuda.so.1"), ctypes.c_int(), ctypes.c_int()
    status = (
        driver.cuInit(0)
        or driver.cuDeviceGet(ctypes.byref(device), index)
        or driver.cuDeviceGetAttribute(ctypes.byref(value), DRIVER_ATTRIBUTES[name], device)
    )
    if status:
        raise RuntimeError(f"CUDA's driver gave error {status} for the {name} of GPU {index}")
    return value.value


class GpuProperties:
    def __init__(self, paddles: Any, index: int) -> None:
        self._paddles, self._index = paddles, index

    def __getattr__(self, name: str) -> Any:
        if name in DRIVER_ATTRIBUTES:
            return _ask_driver(name, self._index)
        return getattr(self._paddles, "name" if name == "gcnArchName" else name)

    def __repr__(self) -> str:
        return repr(self._paddles)
