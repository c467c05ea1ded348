"""Ways to call a function on tensors, such that work on the wrong stream gives a wrong result.

Each returns the function's result and its arguments afterwards, as PyTorch's tensors.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import cupy
import torch

Outcome = tuple[list[torch.Tensor], list[Any]]

_DELAY_CYCLES = 4_000_000


def _bytes(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.new_empty(0, dtype=torch.uint8).set_(tensor.untyped_storage())


class LateArguments:
    """Tensors that hold zeros until `arrive` has run on a stream."""

    def __init__(self, arguments: list[Any]) -> None:
        self._buffers = [_bytes(each) for each in arguments if isinstance(each, torch.Tensor)]
        self._values = [buffer.clone() for buffer in self._buffers]
        self.withdraw()

    def withdraw(self) -> None:
        torch.cuda.synchronize()
        for buffer in self._buffers:
            buffer.zero_()
        torch.cuda.synchronize()

    def arrive(self, stream: int) -> None:
        with torch.cuda.stream(torch.cuda.ExternalStream(stream)):
            torch.cuda._sleep(_DELAY_CYCLES)
            for buffer, values in zip(self._buffers, self._values, strict=True):
                buffer.copy_(values)


def _results(result: Any, kind: type) -> list[torch.Tensor]:
    torch.cuda.synchronize()
    arrays = [] if result is None else result if isinstance(result, list) else [result]
    assert all(type(array) is kind for array in arrays), [type(array) for array in arrays]
    return [array if kind is torch.Tensor else torch.from_dlpack(array) for array in arrays]


def for_cupy(arguments: list[Any]) -> list[Any]:
    return [cupy.from_dlpack(a) if isinstance(a, torch.Tensor) else a for a in arguments]


def torch_default(function: Callable[..., Any], arguments: list[Any]) -> Outcome:
    return _results(function(*arguments), torch.Tensor), arguments


def torch_stream(function: Callable[..., Any], arguments: list[Any]) -> Outcome:
    late, stream = LateArguments(arguments), torch.cuda.Stream()
    late.arrive(stream.cuda_stream)
    with torch.cuda.stream(stream):
        result = function(*arguments)
    return _results(result, torch.Tensor), arguments


def torch_graph(function: Callable[..., Any], arguments: list[Any]) -> Outcome:
    late, stream, graph = LateArguments(arguments), torch.cuda.Stream(), torch.cuda.CUDAGraph()
    with torch.cuda.stream(stream):
        graph.capture_begin()
        try:
            result = function(*arguments)
        finally:
            graph.capture_end()
        graph.replay()
        late.withdraw()
        late.arrive(stream.cuda_stream)
        graph.replay()
    return _results(result, torch.Tensor), arguments


def cupy_default(function: Callable[..., Any], arguments: list[Any]) -> Outcome:
    return _results(function(*for_cupy(arguments)), cupy.ndarray), arguments


def cupy_stream(function: Callable[..., Any], arguments: list[Any]) -> Outcome:
    arrays, late = for_cupy(arguments), LateArguments(arguments)
    with cupy.cuda.Stream(non_blocking=True) as stream:
        late.arrive(stream.ptr)
        result = function(*arrays)
    return _results(result, cupy.ndarray), arguments


@contextmanager
def cupy_capture(stream: cupy.cuda.Stream) -> Iterator[list[cupy.cuda.Graph]]:
    """The list has the graph afterwards."""
    captured: list[cupy.cuda.Graph] = []
    with stream:
        stream.begin_capture()
        try:
            yield captured
        finally:
            captured.append(stream.end_capture())


def cupy_graph(function: Callable[..., Any], arguments: list[Any]) -> Outcome:
    arrays, late = for_cupy(arguments), LateArguments(arguments)
    stream = cupy.cuda.Stream(non_blocking=True)
    with cupy_capture(stream) as captured:
        result = function(*arrays)
    captured[0].launch(stream)
    late.withdraw()
    late.arrive(stream.ptr)
    captured[0].launch(stream)
    return _results(result, cupy.ndarray), arguments


CALLERS = [torch_default, torch_stream, torch_graph, cupy_default, cupy_stream, cupy_graph]
