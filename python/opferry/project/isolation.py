"""Working on one file at a time in a child process, which may crash or run out of time.

A parser in native code or a regular expression cannot be interrupted from Python. So the kernel
ends the process when the time is up, and another takes over the files that are left.

Importing multiprocessing for this would take a tenth of the time of a run after one edit.
"""

import contextlib
import ctypes
import gc
import os
import pickle
import resource
import select
import signal
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Generic, Literal, NamedTuple, TypeVar

_T = TypeVar("_T")
_CLOCK_ALLOWANCE = 10  # Work that is blocked uses no processor time, so the clock is watched too.
_PR_SET_PDEATHSIG = 1
_SIZE_BYTES = 8
_FILES_FOR_A_FULL_COLLECTION = 100


class Failure(NamedTuple):
    code: Literal["timeout", "crash"]
    reason: str
    culprit: str  # The file at fault: the one that was worked on, or one that it was `charged_to`.


class _Charge(NamedTuple):
    """A worker's word that what it does from now on is for this file."""

    path: str


class _Channel(NamedTuple):
    """One end of a pair of pipes. It has no buffer, which would hide a message from `poll`."""

    incoming: int
    outgoing: int

    def send(self, message: object) -> None:
        pickled = pickle.dumps(message)
        rest = memoryview(len(pickled).to_bytes(_SIZE_BYTES) + pickled)
        while rest:
            rest = rest[os.write(self.outgoing, rest) :]

    def receive(self) -> Any:
        return pickle.loads(self._read(int.from_bytes(self._read(_SIZE_BYTES))))

    def _read(self, size: int) -> bytearray:
        whole = bytearray(size)
        rest = memoryview(whole)
        while rest:
            if not (count := os.readv(self.incoming, [rest])):
                raise EOFError
            rest = rest[count:]
        return whole

    def close(self) -> None:
        os.close(self.incoming)
        os.close(self.outgoing)


class _Job(NamedTuple):
    parent: _Channel
    seconds: float
    path: str


_job: _Job | None = None  # In a worker.


def run_isolated(
    work: Callable[[str], _T],
    paths: Sequence[str],
    seconds: float,
    processes: int = 1,
    on_progress: Callable[[int, int, str], None] | None = None,
) -> dict[str, _T | Failure]:
    """`work(path)` for each path, in order, with `seconds` of processor time each.

    Only what `work` returns comes back.
    """
    results: dict[str, _T | Failure] = {}
    order = list(dict.fromkeys(paths))
    pending = order[::-1]
    workers: list[_Worker[_T]] = []
    try:
        while len(results) < len(order):
            while pending and len(workers) < processes:
                workers.append(_Worker(work, seconds))
                workers[-1].start_on(pending.pop())
            for worker in _wait_for_any(workers):
                if isinstance(result := worker.receive(), _Charge):
                    continue
                results[worker.path] = result
                if on_progress:
                    on_progress(len(results), len(order), worker.path)
                if pending and not isinstance(result, Failure):
                    worker.start_on(pending.pop())
                else:
                    workers.remove(worker)
                    worker.stop()
    finally:
        for worker in workers:
            worker.stop()
    return {path: results[path] for path in order}


@contextlib.contextmanager
def charged_to(path: str) -> Iterator[None]:
    """For reading one file on behalf of another. It has its own time, and takes the blame."""
    if _job is None:
        yield
        return
    left = _allow(_job.seconds)
    _job.parent.send(_Charge(path))
    yield
    _job.parent.send(_Charge(_job.path))
    _allow(left)


class _Worker(Generic[_T]):
    def __init__(self, work: Callable[[str], _T], seconds: float) -> None:
        self.path = self._charged = ""
        self._seconds = seconds
        self._status: int | None = None
        paths, results, parent_id = os.pipe(), os.pipe(), os.getpid()
        self.channel, theirs = _Channel(results[0], paths[1]), _Channel(paths[0], results[1])
        self._process_id = os.fork()
        if self._process_id == 0:
            try:
                self._serve(work, theirs, parent_id)
            finally:
                os._exit(1)
        theirs.close()

    def start_on(self, path: str) -> None:
        self.path = self._charged = path
        with contextlib.suppress(BrokenPipeError):  # Its end is noticed when it fails to answer.
            self.channel.send(path)

    def receive(self) -> _T | Failure | _Charge:
        try:
            message: _T | Failure | _Charge = self.channel.receive()
        except (EOFError, OSError):
            status = self._status = os.waitstatus_to_exitcode(os.waitpid(self._process_id, 0)[1])
            if -status in (signal.SIGPROF, signal.SIGALRM):
                reason = f"it was not finished in {self._seconds:g} s"
                return Failure("timeout", reason, self._charged)
            cause = signal.strsignal(-status) if status < 0 else f"status {status}"
            return Failure("crash", f"Python crashed on it ({cause})", self._charged)
        if isinstance(message, _Charge):
            self._charged = message.path
        return message._replace(culprit=self._charged) if isinstance(message, Failure) else message

    def stop(self) -> None:
        if self._status is None:
            os.kill(self._process_id, signal.SIGKILL)
            os.waitpid(self._process_id, 0)
        self.channel.close()

    def _serve(self, work: Callable[[str], _T], parent: _Channel, parent_id: int) -> None:
        global _job
        _end_with(parent_id)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        for each in (signal.SIGPROF, signal.SIGALRM):
            signal.signal(each, signal.SIG_DFL)
        # A file's tree is no garbage until the file is done, and would be walked again and again.
        gc.freeze()
        gc.disable()
        while True:
            _job = _Job(parent, self._seconds, parent.receive())
            # The last file's objects are the young ones, and are still in the processor's cache.
            gc.collect(0 if gc.get_count()[1] < _FILES_FOR_A_FULL_COLLECTION else 2)
            _allow(self._seconds)
            try:
                result: _T | Failure = work(_job.path)
            except OSError as error:
                result = Failure("crash", f"it cannot be read ({error.strerror})", _job.path)
            except Exception as error:
                result = Failure("crash", f"converting it failed with {error!r}", _job.path)
            _allow(0)
            parent.send(result)


def _wait_for_any(workers: list[_Worker[_T]]) -> list[_Worker[_T]]:
    """Those that have something to say, or have ended."""
    poll = select.poll()
    for worker in workers:
        poll.register(worker.channel.incoming, select.POLLIN)
    ready = dict(poll.poll())
    return [worker for worker in workers if worker.channel.incoming in ready]


def _end_with(parent_id: int) -> None:
    """Even if the parent is killed. The kernel watches the thread that forked, which waits here."""
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    if os.getppid() != parent_id:
        os._exit(1)


def _allow(seconds: float) -> float:
    """Zero lifts the limit. Returns what was left of the one before."""
    signal.setitimer(signal.ITIMER_REAL, seconds * _CLOCK_ALLOWANCE)
    return signal.setitimer(signal.ITIMER_PROF, seconds)[0]
