"""Whether there is a GPU, and which one is current."""

from __future__ import annotations

from typing import Any

import paddle
from paddle import Tensor

from . import devices
from .devices import cuda_index, gpu_name


def device_count() -> int:
    return int(paddle.device.cuda.device_count()) if paddle.is_compiled_with_cuda() else 0


def is_available() -> bool:
    return device_count() > 0


def require_gpu() -> None:
    if not is_available():
        raise RuntimeError("this needs a GPU, and Paddle sees none")


def current_device() -> int:
    require_gpu()
    return devices.current_index()


def is_negative(device: Any) -> bool:
    return isinstance(device, int) and device < 0


def enter_place(name: str) -> None:
    paddle.device.set_device(name)
    # Paddle tells CUDA at its next operator, too late for an extension that launches first.
    paddle.base.core.set_cuda_current_device_id(devices.current_index())


def set_device(device: Any) -> None:
    if not is_negative(device):
        enter_place(gpu_name(device))


class device:
    """Makes a GPU the current one within a `with`. None and a negative number change nothing."""

    def __init__(self, device: Any) -> None:
        self.idx = -1 if device is None or is_negative(device) else cuda_index(device)

    def __enter__(self) -> None:
        self._previous = paddle.device.get_device()
        set_device(self.idx)

    def __exit__(self, *exception: object) -> None:
        if self.idx >= 0:
            enter_place(self._previous)


def device_of(obj: Tensor) -> device:
    return device(obj.place if obj.place.is_gpu_place() else None)
