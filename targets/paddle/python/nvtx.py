"""`torch.cuda.nvtx`. Where Paddle has no NVTX, as on the CPU, the ranges are only counted."""

from __future__ import annotations

import contextlib
import functools
import threading
from collections.abc import Iterator

import paddle


class _Ranges(threading.local):
    depth = 0


_open = _Ranges()


@functools.cache
def _has_nvtx() -> bool:
    """Paddle opens libnvToolsExt.so at its first range, and NVIDIA's later wheels lack that."""
    if not paddle.is_compiled_with_cuda():
        return False
    try:
        paddle.cuda.nvtx.range_push("")
    except (OSError, RuntimeError):
        return False
    paddle.cuda.nvtx.range_pop()
    return True


def range_push(msg: str) -> int:
    """Returns the depth of the new range, from 0."""
    if not isinstance(msg, str):
        raise TypeError(f"the label of a range must be a string, not {type(msg).__name__}")
    if _has_nvtx():
        paddle.cuda.nvtx.range_push(msg)
    _open.depth += 1
    return _open.depth - 1


def range_pop() -> int:
    """Returns the depth of the range that ended, or a negative number if none was open."""
    if _has_nvtx():
        paddle.cuda.nvtx.range_pop()
    depth = _open.depth - 1
    _open.depth = max(depth, 0)
    return depth


def mark(msg: str) -> None:
    range_push(msg)
    range_pop()


@contextlib.contextmanager
def range(msg: str, *args: object, **kwargs: object) -> Iterator[None]:
    range_push(msg.format(*args, **kwargs))
    try:
        yield
    finally:
        range_pop()
