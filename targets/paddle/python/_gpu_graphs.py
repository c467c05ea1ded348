"""`torch.cuda`'s graphs."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator
from typing import Any

import paddle
from paddle.device.cuda import graphs

from . import devices
from ._current_gpu import is_available
from ._gpu_streams import Stream, StreamContext, current_stream, on_main_stream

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
        self._capture = contextlib.ExitStack()

    def capture_begin(self, pool: int | None = None, capture_error_mode: str = "global") -> None:
        self._pool = graph_pool_handle() if pool is None else pool
        place = devices.place_of("cuda")
        self._graph = graphs.CUDAGraph(place=place, mode=capture_error_mode, pool_id=self._pool)
        with contextlib.ExitStack() as capture:
            self._stream = capture.enter_context(on_main_stream(current_stream()))
            self._graph.capture_begin()
            self._capture = capture.pop_all()

    def _captured(self) -> Any:
        if self._graph is None:
            raise RuntimeError("this graph has not been captured")
        return self._graph

    def capture_end(self) -> None:
        with self._capture:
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
    paddle.device.synchronize(devices.gpu_name(None))
    with StreamContext(stream):
        cuda_graph.capture_begin(pool, capture_error_mode)
        try:
            yield
        finally:
            cuda_graph.capture_end()
