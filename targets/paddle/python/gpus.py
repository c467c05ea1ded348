"""Whether there is a GPU. Many packages ask only that, and need none of the rest of `cuda`."""

import paddle

from . import _installed  # noqa: F401 - it checks Paddle's version.


def device_count() -> int:
    return int(paddle.device.cuda.device_count()) if paddle.is_compiled_with_cuda() else 0


def is_available() -> bool:
    return device_count() > 0
