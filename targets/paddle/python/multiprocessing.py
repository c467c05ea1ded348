"""`torch.multiprocessing`: Python's own, and a team of processes that ends if one of them fails."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from multiprocessing import *  # noqa: F403
from multiprocessing import connection
from typing import Any

from ._parcel import Parcel

_sharing = {"strategy": "file_descriptor"}


def get_all_sharing_strategies() -> set[str]:
    return {"file_descriptor", "file_system"}


def get_sharing_strategy() -> str:
    return _sharing["strategy"]


def set_sharing_strategy(new_strategy: str) -> None:
    """Scripts choose one to stay within the limit of open files, which Paddle does not use up."""
    if new_strategy not in get_all_sharing_strategies():
        raise AssertionError(f"there is no sharing strategy called {new_strategy!r}")
    _sharing["strategy"] = new_strategy


class ProcessException(Exception):
    def __init__(self, msg: str, error_index: int, error_pid: int) -> None:
        super().__init__(msg, error_index, error_pid)
        self.msg, self.error_index, self.error_pid = msg, error_index, error_pid

    def __str__(self) -> str:
        return self.msg


class ProcessRaisedException(ProcessException):
    pass


class ProcessExitedException(ProcessException):
    exit_code: int
    signal_name: str | None


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    if parent is not None:
        parent.join()
        os.kill(os.getpid(), signal.SIGINT)


def _run(call: Parcel, index: int, report: Any) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # Paddle would print it as a crash.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        fn, *args = call.contents
        fn(index, *args)
    except KeyboardInterrupt:
        return
    except Exception:
        report.send(traceback.format_exc()[-15000:])  # No more than a pipe holds.
        sys.exit(1)


class ProcessContext:
    def __init__(self, processes: list[Any], reports: list[Any]) -> None:
        self.processes, self._reports = processes, reports
        self.sentinels = {each.sentinel: index for index, each in enumerate(processes)}

    def pids(self) -> list[int]:
        return [each.pid for each in self.processes]

    def join(self, timeout: float | None = None, grace_period: float | None = None) -> bool:
        """Waits until some process ends, and returns whether all have."""
        for sentinel in connection.wait(list(self.sentinels), timeout) if self.sentinels else ():
            index = self.sentinels.pop(sentinel)
            self.processes[index].join()
            if self.processes[index].exitcode:
                self._stop_all(grace_period or 0)
                raise self._failure(index)
        return not self.sentinels

    def _stop_all(self, grace_period: float) -> None:
        for patience, stop in ((grace_period, "terminate"), (30, "kill")):
            deadline = time.monotonic() + patience
            for process in self.processes:
                process.join(max(deadline - time.monotonic(), 0))
                getattr(process, stop)()

    def _failure(self, index: int) -> ProcessException:
        status, pid = self.processes[index].exitcode, self.processes[index].pid
        try:
            report = self._reports[index].recv() if self._reports[index].poll() else None
        except EOFError:
            report = None
        if report is not None:
            return ProcessRaisedException(f"process {index} raised:\n{report}", index, pid)
        name = signal.Signals(-status).name if status < 0 else None
        cause = name or f"status {status}"
        failure = ProcessExitedException(f"process {index} ended with {cause}", index, pid)
        failure.exit_code, failure.signal_name = status, name
        return failure


def start_processes(
    fn: Callable[..., Any],
    args: Sequence[Any] = (),
    nprocs: int = 1,
    join: bool = True,
    daemon: bool = False,
    start_method: str = "spawn",
) -> ProcessContext | None:
    starter: Any = multiprocessing.get_context(start_method)
    processes, reports = [], []
    for index in range(nprocs):
        incoming, outgoing = starter.Pipe(duplex=False)
        processes.append(
            starter.Process(target=_run, args=(Parcel(fn, *args), index, outgoing), daemon=daemon)
        )
        processes[-1].start()
        outgoing.close()
        reports.append(incoming)
    team = ProcessContext(processes, reports)
    while join and not team.join():
        pass
    return None if join else team


def spawn(
    fn: Callable[..., Any],
    args: Sequence[Any] = (),
    nprocs: int = 1,
    join: bool = True,
    daemon: bool = False,
    start_method: str = "spawn",
) -> ProcessContext | None:
    return start_processes(fn, args, nprocs, join, daemon, start_method)
