"""`torch.cuda` on Paddle: devices, streams, events, graphs and memory."""

from __future__ import annotations

import contextlib
import itertools
import weakref
from collections import defaultdict, deque
from collections.abc import Iterator
from typing import Any

import paddle
from paddle import Tensor
from paddle.device.cuda import graphs

from . import devices
from ._gpu_properties import GpuProperties
from ._operands import method
from .devices import cuda_index, gpu_name

# Devices


def device_count() -> int:
    return int(paddle.device.cuda.device_count()) if paddle.is_compiled_with_cuda() else 0


def is_available() -> bool:
    return device_count() > 0


def _require_gpu() -> None:
    if not is_available():
        raise RuntimeError("this needs a GPU, and Paddle sees none")


def current_device() -> int:
    _require_gpu()
    return devices.current_index()


def _is_negative(device: Any) -> bool:
    return isinstance(device, int) and device < 0


def _enter_place(name: str) -> None:
    paddle.device.set_device(name)
    # Paddle tells CUDA at its next operator, too late for an extension that launches first.
    paddle.base.core.set_cuda_current_device_id(devices.current_index())


def set_device(device: Any) -> None:
    if not _is_negative(device):
        _enter_place(gpu_name(device))


class device:
    """Makes a GPU the current one within a `with`. None and a negative number change nothing."""

    def __init__(self, device: Any) -> None:
        self.idx = -1 if device is None or _is_negative(device) else cuda_index(device)

    def __enter__(self) -> None:
        self._previous = paddle.device.get_device()
        set_device(self.idx)

    def __exit__(self, *exception: object) -> None:
        if self.idx >= 0:
            _enter_place(self._previous)


def device_of(obj: Tensor) -> device:
    return device(obj.place if obj.place.is_gpu_place() else None)


def synchronize(device: Any = None) -> None:
    paddle.device.synchronize(gpu_name(device))
    _release_finished()


def get_device_properties(device: Any = None) -> Any:
    _require_gpu()
    index = cuda_index(device)
    return GpuProperties(paddle.device.cuda.get_device_properties(index), index)


def get_device_name(device: Any = None) -> str:
    return str(get_device_properties(device).name)


def get_device_capability(device: Any = None) -> tuple[int, int]:
    properties = get_device_properties(device)
    return properties.major, properties.minor


def is_bf16_supported(including_emulation: bool = True) -> bool:
    """Paddle's answers for the CPU when there is no GPU, and does not emulate the type."""
    return is_available() and get_device_capability()[0] >= 8


def manual_seed(seed: int) -> None:
    if is_available():
        paddle.base.core.default_cuda_generator(current_device()).manual_seed(int(seed))


def manual_seed_all(seed: int) -> None:
    """Paddle's would seed the CPU too."""
    for index in range(device_count()):
        paddle.base.core.default_cuda_generator(index).manual_seed(int(seed))


def get_rng_state(device: Any = "cuda") -> Tensor:
    from .random_numbers import state_of

    return state_of(paddle.base.core.default_cuda_generator(cuda_index(device)))


def set_rng_state(new_state: Tensor, device: Any = "cuda") -> None:
    from .random_numbers import restore

    restore(paddle.base.core.default_cuda_generator(cuda_index(device)), new_state)


def get_rng_state_all() -> list[Tensor]:
    return list(map(get_rng_state, range(device_count())))


def set_rng_state_all(new_states: list[Tensor]) -> None:
    for index, state in enumerate(new_states):
        set_rng_state(state, index)


OutOfMemoryError = MemoryError  # What Paddle raises.

# Streams and events

_HIGH_PRIORITY, _NORMAL_PRIORITY = 1, 2  # Paddle's. PyTorch's are negative, and 0.
_POOL_SIZE = 32
_stream_pools: defaultdict[tuple[int, int], deque[Any]] = defaultdict(deque)
_default_streams: dict[int, Stream] = {}
_current_streams: dict[int, Stream] = {}  # Paddle does not keep its current stream alive.


def _pooled_stream(index: int, level: int) -> Any:
    """As in PyTorch, streams take turns and never end: Paddle's handles may be bound to one."""
    pool = _stream_pools[index, level]
    if len(pool) < _POOL_SIZE:
        pool.append(paddle.device.Stream(device=gpu_name(index), priority=level))
    else:
        pool.rotate(-1)
    return pool[-1]


class Stream(paddle.device.Stream):  # type: ignore[misc]
    def __init__(self, device: Any = None, priority: int = 0) -> None:
        index = cuda_index(None if _is_negative(device) else device)
        level = _HIGH_PRIORITY if priority < 0 else _NORMAL_PRIORITY
        self._adopt(_pooled_stream(index, level), index)
        self.priority = -1 if priority < 0 else 0

    def _adopt(self, stream: Any, index: int) -> None:
        self.stream_base, self.priority = stream.stream_base, 0
        self.device, self.device_index = devices.device("cuda", index), index

    @property
    def cuda_stream(self) -> int:
        return _handle(self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stream) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[int, int]:
        return self.device_index, self.cuda_stream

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
    return known if known is not None and known == found else found


def default_stream(device: Any = None) -> Stream:
    """Paddle's main stream. It cannot be asked for that, so it is noted before the first switch."""
    index = cuda_index(device)
    if index not in _default_streams:
        _default_streams[index] = current_stream(index)
    return _default_streams[index]


def _index_of(stream: Any) -> int:
    return cuda_index(stream.device)


def set_stream(stream: Stream | None) -> None:
    """As in PyTorch, the stream's device becomes the current one."""
    if stream is not None:
        index = _index_of(stream)
        default_stream(index)
        set_device(index)
        paddle.device.set_stream(stream)
        _current_streams[index] = stream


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
            _enter_place(place)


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
    _release_finished()
    weakref.finalize(input, _hold, input.detach(), stream).atexit = False


def _hold(memory: Tensor, stream: Stream) -> None:
    event = Event()
    event.record(stream)
    _in_use.append((event, memory))


def _release_finished() -> None:
    for _ in range(len(_in_use)):
        if not (held := _in_use.pop(0))[0].query():
            _in_use.append(held)


# Graphs

# Paddle numbers the pools of graphs that have their own from the bottom.
_pools = itertools.count(1 << 32)


def graph_pool_handle() -> int:
    return next(_pools)


def is_current_stream_capturing() -> bool:
    return is_available() and bool(paddle.device.is_current_stream_capturing())


class CUDAGraph:
    _stream: Stream  # That of the capture.

    def __init__(self) -> None:
        self._graph: Any = None
        self._pool: int | None = None

    def capture_begin(self, pool: int | None = None, capture_error_mode: str = "global") -> None:
        self._pool = graph_pool_handle() if pool is None else pool
        place = devices.place_of("cuda")
        self._graph = graphs.CUDAGraph(place=place, mode=capture_error_mode, pool_id=self._pool)
        self._stream = current_stream()
        self._graph.capture_begin()

    def _captured(self) -> Any:
        if self._graph is None:
            raise RuntimeError("this graph has not been captured")
        return self._graph

    def capture_end(self) -> None:
        self._captured().capture_end()
        # A change of stream during the capture left Paddle allocating from the graph's pool.
        paddle.device.set_stream(current_stream(self._stream.device))

    def replay(self) -> None:
        """Paddle replays on the stream of the capture, and PyTorch on the current one."""
        graph = self._captured()
        caller = current_stream(self._stream.device)
        if caller != self._stream:
            self._stream.wait_stream(caller)
        graph.replay()
        if caller != self._stream:
            caller.wait_stream(self._stream)

    def reset(self) -> None:
        if self._graph is not None:
            self._stream.synchronize()  # A replay may still be using the graph's pool.
            self._graph.reset()
            self._graph = None

    def pool(self) -> int | None:
        self._captured()
        return self._pool


@contextlib.contextmanager
def graph(
    cuda_graph: CUDAGraph,
    pool: int | None = None,
    stream: Stream | None = None,
    capture_error_mode: str = "global",
) -> Iterator[None]:
    """Paddle's main stream can be captured, so no side stream is made."""
    synchronize()
    with StreamContext(stream):
        cuda_graph.capture_begin(pool, capture_error_mode)
        try:
            yield
        finally:
            cuda_graph.capture_end()


# Memory


def _bytes(statistic: str, device: Any) -> int:
    return int(getattr(paddle.device.cuda, statistic)(cuda_index(device))) if is_available() else 0


def memory_allocated(device: Any = None) -> int:
    return _bytes("memory_allocated", device)


def max_memory_allocated(device: Any = None) -> int:
    return _bytes("max_memory_allocated", device)


def memory_reserved(device: Any = None) -> int:
    return _bytes("memory_reserved", device)


def max_memory_reserved(device: Any = None) -> int:
    return _bytes("max_memory_reserved", device)


def memory_stats(device: Any = None) -> dict[str, int]:
    statistics = {
        "allocated_bytes.all.current": memory_allocated,
        "allocated_bytes.all.peak": max_memory_allocated,
        "reserved_bytes.all.current": memory_reserved,
        "reserved_bytes.all.peak": max_memory_reserved,
    }
    return {name: read(device) for name, read in statistics.items() if is_available()}


def reset_peak_memory_stats(device: Any = None) -> None:
    """Paddle's ignores the device, and the peak of reserved memory."""
    _require_gpu()
    paddle.device.cuda.reset_max_memory_allocated(cuda_index(device))
    paddle.device.cuda.reset_max_memory_reserved(cuda_index(device))


def mem_get_info(device: Any = None) -> tuple[int, int]:
    _require_gpu()
    free, total = paddle.cuda.mem_get_info(cuda_index(device))
    return free, total


def empty_cache() -> None:
    if is_available():
        _release_finished()
        paddle.device.cuda.empty_cache()
