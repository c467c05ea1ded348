"""Starting and stopping Paddle's tracer, and adding ranges to what it records."""

from __future__ import annotations

import contextlib
import enum
from collections.abc import Iterable
from typing import Any

import paddle
from paddle.base import core

from .events import Event, EventList


class ProfilerActivity(enum.Enum):
    CPU, XPU, MTIA, CUDA = range(4)


def supported_activities() -> set[ProfilerActivity]:
    has_gpu = paddle.is_compiled_with_cuda()
    return {ProfilerActivity.CPU, ProfilerActivity.CUDA} if has_gpu else {ProfilerActivity.CPU}


class record_function(contextlib.ContextDecorator):
    def __init__(self, name: str, args: str | None = None) -> None:
        self.name, self.args = name, args
        self._open: list[Any] = []

    def __enter__(self) -> record_function:
        self._open.append(core._RecordEvent(self.name, core.TracerEventType.PythonUserDefined))
        return self

    def __exit__(self, *exception: object) -> None:
        self._open.pop().end()


class Recording:
    _running: Recording | None = None

    def __init__(self, activities: Iterable[ProfilerActivity]) -> None:
        if Recording._running is not None:
            raise RuntimeError("another profiler is recording")
        with_gpu = ProfilerActivity.CUDA in supported_activities().intersection(activities)
        options = core.ProfilerOptions()
        options.trace_switch = 0b11 if with_gpu else 0b01  # Kernels hang from the host's events.
        self._tracer = core._Profiler.create(options, [])
        self._tracer.prepare()
        self._tracer.start()
        Recording._running = self

    def finish(self) -> EventList:
        events, result = EventList(), self._tracer.stop()  # The result owns the nodes.
        for thread, root in result.get_data().items():
            for node in root.children_node:
                _collect(node, thread, events)
        Recording._running = self._tracer = None
        return events


def _collect(node: Any, thread: int, events: EventList) -> Event:
    event = Event(node.name, thread, node.start_ns / 1e3, (node.end_ns - node.start_ns) / 1e3)
    events.append(event)
    event.cpu_children = [_collect(each, thread, events) for each in node.children_node]
    for kernel in (each for call in node.runtime_node for each in call.device_node):
        length = (kernel.end_ns - kernel.start_ns) / 1e3
        events.append(Event(kernel.name, kernel.stream_id, kernel.start_ns / 1e3, length, True))
        events[-1].sum_up()
        event.kernels.append(events[-1])
    event.sum_up()
    return event
