"""Working on one file at a time in a child process, which may crash or run out of time.

A parser in native code or a regular expression cannot be interrupted from Python. So the kernel
ends the process when the time is up, and another takes over the files that are left.
"""

import multiprocessing
import resource
import signal
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Generic, Literal, TypeVar

_T = TypeVar("_T")
_CLOCK_ALLOWANCE = 10  # Work that is blocked uses no processor time, so the clock is watched too.


@dataclass(frozen=True)
class Failure:
    code: Literal["timeout", "crash"]
    reason: str


def run_isolated(
    work: Callable[[str], _T], paths: Sequence[str], seconds: float, processes: int = 1
) -> dict[str, _T | Failure]:
    """`work(path)` for each path, in order, with `seconds` of processor time each.

    Only what `work` returns comes back. An OSError is raised here, as it is no fault of the file.
    """
    results: dict[str, _T | Failure] = {}
    pending = list(reversed(paths))
    workers: list[_Worker[_T]] = []
    try:
        while len(results) < len(set(paths)):
            while pending and len(workers) < processes:
                workers.append(_Worker(work, seconds))
                workers[-1].start_on(pending.pop())
            ready = wait([worker.connection for worker in workers])
            for worker in [each for each in workers if each.connection in ready]:
                results[worker.path] = result = worker.result()
                if pending and not isinstance(result, Failure):
                    worker.start_on(pending.pop())
                else:
                    workers.remove(worker)
                    worker.stop()
    finally:
        for worker in workers:
            worker.stop()
    return {path: results[path] for path in paths}


class _Worker(Generic[_T]):
    def __init__(self, work: Callable[[str], _T], seconds: float) -> None:
        self.path = ""
        self._seconds = seconds
        self.connection, theirs = multiprocessing.Pipe()
        context = multiprocessing.get_context("fork")
        self._process = context.Process(target=self._serve, args=(work, theirs))
        self._process.start()
        theirs.close()

    def start_on(self, path: str) -> None:
        self.path = path
        self.connection.send(path)

    def result(self) -> _T | Failure:
        try:
            result: _T | Failure | OSError = self.connection.recv()
        except (EOFError, OSError):
            self._process.join()
            status = self._process.exitcode or 0
            if -status in (signal.SIGPROF, signal.SIGALRM):
                return Failure("timeout", f"it was not finished in {self._seconds:g} s")
            cause = signal.strsignal(-status) if status < 0 else f"status {status}"
            return Failure("crash", f"Python crashed on it ({cause})")
        if isinstance(result, OSError):
            raise result
        return result

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self.connection.close()

    def _serve(self, work: Callable[[str], _T], parent: Connection) -> None:
        self.connection.close()  # Or the end of the parent would go unnoticed.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        for each in (signal.SIGPROF, signal.SIGALRM):
            signal.signal(each, signal.SIG_DFL)
        while True:
            path = parent.recv()
            _allow(self._seconds)
            try:
                result: _T | Failure | OSError = work(path)
            except OSError as error:
                result = error
            except Exception as error:
                result = Failure("crash", f"converting it failed with {error!r}")
            _allow(0)
            parent.send(result)


def _allow(seconds: float) -> None:
    """Zero lifts the limit."""
    signal.setitimer(signal.ITIMER_PROF, seconds)
    signal.setitimer(signal.ITIMER_REAL, seconds * _CLOCK_ALLOWANCE)
