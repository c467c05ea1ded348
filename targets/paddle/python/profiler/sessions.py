"""The profilers that scripts use, and the schedules that turn them on and off."""

from __future__ import annotations

import contextlib
import enum
import os
import socket
import time
from collections.abc import Callable, Iterable
from typing import Any

from .events import Average, EventList
from .recording import ProfilerActivity, Recording, record_function, supported_activities


class ProfilerAction(enum.Enum):
    NONE, WARMUP, RECORD, RECORD_AND_SAVE = range(4)


def schedule(
    *,
    wait: int,
    warmup: int,
    active: int,
    repeat: int = 0,
    skip_first: int = 0,
    skip_first_wait: int = 0,
) -> Callable[[int], ProfilerAction]:
    if min(wait, warmup, active - 1, repeat, skip_first) < 0:
        raise AssertionError("active must be positive, and no part of a schedule negative")

    def action_at(step: int) -> ProfilerAction:
        since_start = step - skip_first + (wait if skip_first_wait else 0)
        cycle, position = divmod(since_start, wait + warmup + active)
        if step < skip_first or 0 < repeat <= cycle or position < wait:
            return ProfilerAction.NONE
        if position < wait + warmup:
            return ProfilerAction.WARMUP
        is_last = position == wait + warmup + active - 1
        return ProfilerAction.RECORD_AND_SAVE if is_last else ProfilerAction.RECORD

    return action_at


def tensorboard_trace_handler(
    dir_name: str, worker_name: str | None = None, use_gzip: bool = False
) -> Callable[[profile], None]:
    def write(profiler: profile) -> None:
        os.makedirs(dir_name, exist_ok=True)
        worker = worker_name or f"{socket.gethostname()}_{os.getpid()}"
        name = f"{worker}.{time.time_ns()}.pt.trace.json{'.gz' if use_gzip else ''}"
        profiler.export_chrome_trace(os.path.join(dir_name, name))

    return write


class profile:
    def __init__(
        self,
        *,
        activities: Iterable[ProfilerActivity] | None = None,
        schedule: Callable[[int], ProfilerAction] | None = None,
        on_trace_ready: Callable[[profile], Any] | None = None,
        record_shapes: bool = False,
        profile_memory: bool = False,
        with_stack: bool = False,
        with_flops: bool = False,
        with_modules: bool = False,
        acc_events: bool = False,
        use_cuda: bool | None = None,
    ) -> None:
        self.activities = set(activities or supported_activities())
        self.schedule, self.on_trace_ready, self.acc_events = schedule, on_trace_ready, acc_events
        self.step_num = 0
        self._recording: Recording | None = None
        self._events: EventList | None = None
        self._step_range = contextlib.ExitStack()

    @property
    def current_action(self) -> ProfilerAction:
        return self.schedule(self.step_num) if self.schedule else ProfilerAction.RECORD

    def _should_record(self) -> bool:
        return self.current_action in (ProfilerAction.RECORD, ProfilerAction.RECORD_AND_SAVE)

    def start(self) -> None:
        if self._should_record():
            self._recording = self._recording or Recording(self.activities)
            if self.schedule:
                self._step_range.enter_context(record_function(f"ProfilerStep#{self.step_num}"))

    def stop(self) -> None:
        self._step_range.close()
        if self._recording:
            earlier: list[Any] = (self._events or []) if self.acc_events else []
            self._events, self._recording = EventList([*earlier, *self._recording.finish()]), None
            if self.on_trace_ready:
                self.on_trace_ready(self)

    def step(self) -> None:
        self._step_range.close()
        ends_cycle = self.current_action is ProfilerAction.RECORD_AND_SAVE
        self.step_num += 1
        if ends_cycle or not self._should_record():
            self.stop()
        self.start()

    def __enter__(self) -> Any:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def events(self) -> EventList:
        if self._events is None:
            raise AssertionError("the profiler has not finished a recording")
        return self._events

    def key_averages(
        self,
        group_by_input_shape: bool = False,
        group_by_stack_n: int = 0,
        group_by_overload_name: bool = False,
    ) -> EventList:
        return self.events().key_averages()

    def export_chrome_trace(self, path: Any) -> None:
        self.events().export_chrome_trace(path)


class autograd_profile(profile):
    """`torch.autograd.profiler.profile`, the older interface."""

    def __init__(
        self,
        enabled: bool = True,
        *,
        use_cuda: bool = False,
        use_device: str | None = None,
        record_shapes: bool = False,
        with_flops: bool = False,
        profile_memory: bool = False,
        with_stack: bool = False,
        with_modules: bool = False,
        use_kineto: bool = False,
        use_cpu: bool = True,
    ) -> None:
        super().__init__(activities=None if use_cuda or use_device else [ProfilerActivity.CPU])
        self.enabled = enabled

    def __enter__(self) -> Any:
        return super().__enter__() if self.enabled else None

    @property
    def function_events(self) -> EventList:
        return self.events()

    @property
    def self_cpu_time_total(self) -> float:
        return self.events().self_cpu_time_total

    def total_average(self) -> Average:
        return self.events().total_average()

    def table(self, *args: Any, **kwargs: Any) -> str:
        return self.events().table(*args, **kwargs)

    def __str__(self) -> str:
        return str(self._events or "")
