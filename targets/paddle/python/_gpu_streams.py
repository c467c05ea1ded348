"""`torch.cuda`'s streams and events.

Paddle 3.3 binds cuBLAS, cuDNN and Eigen to the stream on which each is first used, and never moves
them. So they are bound to its main stream before another one becomes current.
"""

from __future__ import annotations

import contextlib
import functools
import os
import weakref
from collections import defaultdict, deque
from collections.abc import Iterator
from typing import Any

import paddle
from paddle import Tensor, _C_ops

from . import devices
from ._current_gpu import device, enter_place, is_negative, set_device
from ._operands import method
from .devices import cuda_index, gpu_name

_HIGH_PRIORITY, _NORMAL_PRIORITY = 1, 2  # Paddle's. PyTorch's are negative, and 0.
_POOL_SIZE = 32
_stream_pools: defaultdict[tuple[int, int], deque[Any]] = defaultdict(deque)
_default_streams: dict[int, Stream] = {}
_current_streams: dict[int, Stream] = {}  # Paddle does not keep its current stream alive.
_stand_ins: dict[int, Any] = {}  # By the handle of the stream that each stands in for.


def _pooled_stream(index: int, level: int) -> Any:
    """As in PyTorch, streams take turns and never end: Paddle's handles may be bound to one."""
    if os.environ.get("OPFERRY_ONE_STREAM") == "1":
        return default_stream(index)
    pool = _stream_pools[index, level]
    if len(pool) < _POOL_SIZE:
        pool.append(paddle.device.Stream(device=gpu_name(index), priority=level))
    else:
        pool.rotate(-1)
    return pool[-1]


class Stream(paddle.device.Stream):  # type: ignore[misc]
    def __init__(self, device: Any = None, priority: int = 0) -> None:
        index = cuda_index(None if is_negative(device) else device)
        level = _HIGH_PRIORITY if priority < 0 else _NORMAL_PRIORITY
        self._adopt(_pooled_stream(index, level), index)
        self.priority = -1 if priority < 0 else 0

    def _adopt(self, stream: Any, index: int) -> None:
        self.stream_base, self.priority = stream.stream_base, 0
        self.device, self.device_index = devices.device("cuda", index), index

    @property
    def stream_base(self) -> Any:
        return _stand_ins.get(_handle(self._own), self._own) if _stand_ins else self._own

    @stream_base.setter
    def stream_base(self, base: Any) -> None:
        self._own = base

    @property
    def cuda_stream(self) -> int:
        return _handle(self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stream) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[int, int]:
        return self.device_index, _handle(self._own)

    def record_event(self, event: Event | None = None) -> Event:
        event = Event() if event is None else event
        event.record(self)
        return event

    def wait_event(self, event: Event) -> None:
        event.wait(self)


class ExternalStream(Stream):
    def __init__(self, stream_ptr: int, device: Any = None) -> None:
        index = cuda_index(device)
        self._adopt(paddle.device.get_stream_from_external(stream_ptr, gpu_name(index)), index)


def _handle(stream: Any) -> int:
    base = getattr(stream, "stream_base", stream)
    if not isinstance(base, paddle.base.core.CUDAStream):
        raise TypeError(f"cuda_stream needs a CUDA stream, and this is a {type(base).__name__}")
    return int(base.cuda_stream)


def cuda_stream(stream: Any) -> Any:
    """`stream.cuda_stream`, also of a stream that Paddle made."""
    core = paddle.base.core
    kinds = (paddle.device.Stream, core.CUDAStream, core.XPUStream, core.CustomDeviceStream)
    return _handle(stream) if isinstance(stream, kinds) else stream.cuda_stream


def current_stream(device: Any = None) -> Stream:
    index = cuda_index(device)
    found = Stream.__new__(Stream)
    found._adopt(paddle.device.current_stream(gpu_name(index)), index)
    known = _current_streams.get(index)
    return known if known is not None and known.cuda_stream == found.cuda_stream else found


def default_stream(device: Any = None) -> Stream:
    """Paddle's main stream. It cannot be asked for that, so it is noted before the first switch."""
    index = cuda_index(device)
    if index not in _default_streams:
        _default_streams[index] = current_stream(index)
    return _default_streams[index]


def _index_of(stream: Any) -> int:
    return cuda_index(stream.device)


@functools.cache
def _bind_libraries(index: int) -> None:
    """Runs one operator of each, unless they would become part of a graph."""
    default_stream(index)
    if paddle.device.is_current_stream_capturing():
        return
    place = devices.place_of(index)
    matrix, image = (_C_ops.full([2] * rank, 1, paddle.float32, place) for rank in (2, 4))
    _C_ops.fill_(matrix, 0)
    _C_ops.matmul(matrix, matrix, False, False)
    _C_ops.conv2d(image, image, [1, 1], [0, 0], "EXPLICIT", [1, 1], 1, "NCHW")


def set_stream(stream: Stream | None) -> None:
    """As in PyTorch, the stream's device becomes the current one."""
    if stream is not None:
        index = _index_of(stream)
        set_device(index)
        _bind_libraries(index)
        paddle.device.set_stream(stream)
        _current_streams[index] = stream


@contextlib.contextmanager
def on_main_stream(stream: Stream) -> Iterator[Stream]:
    """Sends the current stream's work to the main one, so that a capture has the libraries' too.

    Yields the stream that gets the work. An external one keeps it, as its owner launches there.
    """
    index = stream.device_index
    _bind_libraries(index)
    main = default_stream(index)
    if stream == main or isinstance(stream, ExternalStream):
        yield stream
        return
    handle = stream.cuda_stream
    _stand_ins[handle], _current_streams[index] = main.stream_base, stream
    paddle.device.set_stream(main)
    try:
        yield main
    finally:
        current = current_stream(index)
        del _stand_ins[handle]
        paddle.device.set_stream(current)


class StreamContext:
    def __init__(self, stream: Stream | None) -> None:
        self.stream = stream
        self._previous: list[tuple[str, Stream]] = []

    def __enter__(self) -> None:
        if self.stream is not None:
            place, displaced = paddle.device.get_device(), current_stream(_index_of(self.stream))
            set_stream(self.stream)
            self._previous.append((place, displaced))

    def __exit__(self, *exception: object) -> None:
        if self.stream is not None:
            place, displaced = self._previous.pop()
            set_stream(displaced)
            enter_place(place)


def stream(stream: Stream | None) -> StreamContext:
    return StreamContext(stream)


class Event:
    """As in PyTorch, it belongs to the device on which it is first recorded."""

    def __init__(
        self, enable_timing: bool = False, blocking: bool = False, interprocess: bool = False
    ) -> None:
        self._options = enable_timing, blocking, interprocess
        self._event: Any = None

    def record(self, stream: Stream | None = None) -> None:
        stream = current_stream() if stream is None else stream
        with device(_index_of(stream)):
            if self._event is None:
                self._event = paddle.device.Event(*self._options)
            self._event.record(stream)

    def wait(self, stream: Stream | None = None) -> None:
        if self._event is not None:
            waiting = current_stream() if stream is None else stream
            waiting.stream_base.wait_event(self._event.event_base)

    def query(self) -> bool:
        return self._event is None or bool(self._event.query())

    def synchronize(self) -> None:
        if self._event is not None:
            self._event.synchronize()

    def elapsed_time(self, end_event: Event) -> float:
        if self._event is None or end_event._event is None:
            raise RuntimeError("both events must be recorded before the time between is asked for")
        return float(self._event.elapsed_time(end_event._event))


_in_use: list[tuple[Event, Tensor]] = []


@method
def record_stream(input: Tensor, stream: Stream) -> None:
    """Once the tensor is dropped, its memory is held until the stream has got that far."""
    if not input.place.is_gpu_place():
        raise RuntimeError("record_stream needs a tensor on a GPU")
    release_finished()
    weakref.finalize(input, _hold, input.detach(), stream).atexit = False


def _hold(memory: Tensor, stream: Stream) -> None:
    event = Event()
    event.record(stream)
    _in_use.append((event, memory))


def release_finished() -> None:
    for _ in range(len(_in_use)):
        if not (held := _in_use.pop(0))[0].query():
            _in_use.append(held)
