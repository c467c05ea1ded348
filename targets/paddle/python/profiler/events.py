"""What a profiler recorded: its sums, its table and its trace. Times are in microseconds."""

from __future__ import annotations

import dataclasses
import gzip
import json
import os
from typing import Any

_TIMES = ("self_cpu_time_total", "cpu_time_total", "self_device_time_total", "device_time_total")


class _Timed:
    key: str
    count: int
    self_cpu_time_total: float
    cpu_time_total: float
    self_device_time_total: float
    device_time_total: float
    # Paddle's events do not say these.
    cpu_memory_usage = self_cpu_memory_usage = device_memory_usage = self_device_memory_usage = 0
    flops = 0

    @property
    def cpu_time(self) -> float:
        return self.cpu_time_total / max(self.count, 1)

    @property
    def device_time(self) -> float:
        return self.device_time_total / max(self.count, 1)

    def __getattr__(self, name: str) -> Any:
        if "cuda" not in name:  # The older word for a device.
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return getattr(self, name.replace("cuda", "device"))


@dataclasses.dataclass(eq=False)
class Event(_Timed):
    name: str
    thread: int
    start: float
    duration: float
    is_kernel: bool = False
    cpu_children: list[Event] = dataclasses.field(default_factory=list, repr=False)
    kernels: list[Event] = dataclasses.field(default_factory=list, repr=False)

    def sum_up(self) -> None:
        """Its children have done so."""
        self.key = "ProfilerStep*" if self.name.startswith("ProfilerStep#") else self.name
        self.count = 1
        self.cpu_time_total = 0.0 if self.is_kernel else self.duration
        self.self_device_time_total = self.duration if self.is_kernel else 0.0
        inner = [*self.cpu_children, *self.kernels]
        self.self_cpu_time_total = self.cpu_time_total - sum(e.cpu_time_total for e in inner)
        self.device_time_total = sum(
            (e.device_time_total for e in inner), self.self_device_time_total
        )


class Average(_Timed):
    def __init__(self, key: str, events: list[Any]) -> None:
        self.key, self.count = key, sum(each.count for each in events)
        for name in _TIMES:
            setattr(self, name, sum(getattr(each, name) for each in events))


def _readable(microseconds: float, unit: str | None) -> str:
    unit = unit or ("s" if microseconds >= 1e6 else "ms" if microseconds >= 1e3 else "us")
    return f"{microseconds / {'us': 1, 'ms': 1e3, 's': 1e6}[unit]:.3f}{unit}"


class EventList(list[Any]):
    @property
    def self_cpu_time_total(self) -> float:
        return float(sum(each.self_cpu_time_total for each in self))

    def total_average(self) -> Average:
        return Average("Total", self)

    def key_averages(self) -> EventList:
        by_key: dict[str, list[Any]] = {}
        for event in self:
            by_key.setdefault(event.key, []).append(event)
        return EventList(Average(key, events) for key, events in by_key.items())

    def table(
        self,
        sort_by: str | None = None,
        row_limit: int = 100,
        max_src_column_width: int = 75,
        max_name_column_width: int | None = 55,
        max_shapes_column_width: int = 80,
        header: str | None = None,
        top_level_events_only: bool = False,
        time_unit: str | None = None,
    ) -> str:
        if not self:
            return ""
        shown = sorted(self, key=lambda e: getattr(e, sort_by), reverse=True) if sort_by else self
        total = self.total_average()
        columns = {"Self CPU": _TIMES[0], "CPU total": _TIMES[1], "CPU time avg": "cpu_time"}
        if total.self_device_time_total:
            columns |= {
                "Self CUDA": _TIMES[2],
                "CUDA total": _TIMES[3],
                "CUDA time avg": "device_time",
            }
        rows = [["Name", *columns, "# of Calls"]]
        for each in shown[:row_limit] if row_limit >= 0 else shown:
            times = (_readable(getattr(each, name), time_unit) for name in columns.values())
            rows.append([each.key[:max_name_column_width], *times, str(each.count)])
        widths = [max(map(len, column)) for column in zip(*rows)]
        rule = ["-" * width for width in widths]
        lines = [
            "  ".join(map(str.rjust, row, widths)) for row in (rule, rows[0], rule, *rows[1:], rule)
        ]
        sums = [
            f"{title} time total: {_readable(getattr(total, name), time_unit)}"
            for title, name in columns.items()
            if title.startswith("Self")
        ]
        return "\n".join([*([header] if header else []), *lines, *sums, ""])

    def __str__(self) -> str:
        return self.table()

    def export_chrome_trace(self, path: Any) -> None:
        entries = [
            {
                "ph": "X",
                "cat": "kernel" if each.is_kernel else "cpu_op",
                "name": each.name,
                "pid": "GPU" if each.is_kernel else os.getpid(),
                "tid": each.thread,
                "ts": each.start,
                "dur": each.duration,
            }
            for each in self
        ]
        with (gzip.open if str(path).endswith(".gz") else open)(path, "wt") as file:
            json.dump({"traceEvents": entries}, file)
