"""What `getattr(torch, name)` finds. Such a name is nearly always a dtype's or a device's."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any

import paddle

from . import cuda

_ABSENT_DEVICE = SimpleNamespace(is_available=lambda: False, device_count=lambda: 0)


class _Torch:
    cuda = cuda
    cpu = SimpleNamespace(
        is_available=lambda: True,
        device_count=lambda: 1,
        current_device=lambda: "cpu",
        set_device=lambda device: None,
        synchronize=lambda device=None: None,
    )
    mps = xpu = _ABSENT_DEVICE

    def __getattr__(self, name: str) -> Any:
        return getattr(paddle, name)


torch = _Torch()
