"""Timing a command, and printing a table."""

import os
import subprocess
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from support.program import own_python_first, program


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    megabytes: float  # The peak of the largest of its processes.
    processor_seconds: float = 0  # Of all of them.


def measure(command: Sequence[str | Path], worst_status: int = 0) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if not 0 <= process.returncode <= worst_status:
        raise SystemExit(f"status {process.returncode}: {' '.join(map(str, command))}")
    return Cost(seconds, usage.ru_maxrss * 1024 / 1e6, usage.ru_utime + usage.ru_stime)


def median(costs: Iterable[Cost]) -> Cost:
    """By processor time."""
    ordered = sorted(costs, key=lambda cost: cost.processor_seconds)
    return ordered[len(ordered) // 2]


def opferry(cache: Path, *arguments: str | Path) -> list[str | Path]:
    """It gets the Python that the baselines have."""
    path = own_python_first()["PATH"]
    return ["env", f"OPFERRY_CACHE_DIR={cache}", f"PATH={path}", program(), *arguments]


def print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_heading(*names: str) -> None:
    print_row(*names)
    print_row(*["---"] * len(names))
