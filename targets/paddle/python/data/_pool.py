"""A loader's side of its worker processes."""

from __future__ import annotations

import collections
import contextlib
import itertools
import multiprocessing
import os
import pickle
import time
import weakref
from collections.abc import Iterator
from multiprocessing import connection, reduction
from typing import Any

from .._parcel import Parcel
from .worker import Failure, Fetcher, WorkerInfo, serve

_PATIENCE_SECONDS = 5


class _Worker:
    def __init__(self, starter: Any, fetcher: Fetcher, info: WorkerInfo, prepare: Any) -> None:
        self.channel, other_end = starter.Pipe()
        arguments = other_end, Parcel(fetcher, info, prepare)
        self.process = starter.Process(target=serve, args=arguments, daemon=True)
        self.process.start()
        other_end.close()
        self.id, self.has_begun = info.id, False

    def send(self, request: Any) -> None:
        with contextlib.suppress(OSError):  # Its end is reported when its answer is due.
            self.channel.send_bytes(pickle.dumps(request))

    def receive(self) -> Any:
        try:
            descriptor = reduction.recv_handle(self.channel) if self.channel.poll() else None
        except (EOFError, ConnectionError):
            descriptor = None
        if descriptor is None:
            self.process.join(_PATIENCE_SECONDS)
            raise RuntimeError(f"worker {self.id} of the loader ended with {self.process.exitcode}")
        with open(descriptor, "rb") as file:
            file.seek(0)
            return pickle.load(file)


def _stop(workers: list[_Worker], owner: int) -> None:
    if os.getpid() != owner:  # A forked process has a copy of every pool.
        return
    for worker in workers:
        worker.send(None)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    for worker in workers:
        worker.process.join(max(deadline - time.monotonic(), 0))
        worker.process.terminate()
        worker.channel.close()


class Pool:
    """Each worker answers in the order in which it was asked, so the batches keep theirs."""

    def __init__(self, loader: Any, fetcher: Fetcher, seed: int) -> None:
        self._timeout, self._in_order = loader.timeout or None, loader.in_order
        self._ahead = max(loader.prefetch_factor, 1)
        self._workers: list[_Worker] = []
        self._due: collections.deque[_Worker] = collections.deque()
        self.close = weakref.finalize(self, _stop, self._workers, os.getpid())
        starter = loader.multiprocessing_context or multiprocessing
        for index in range(loader.num_workers):
            info = WorkerInfo(index, loader.num_workers, seed + index, fetcher.dataset)
            self._workers.append(_Worker(starter, fetcher, info, loader.worker_init_fn))

    def begin_epoch(self, indices: Iterator[Any]) -> None:
        while self._due:  # The last epoch was left early.
            self._next_answer()
        self._indices = indices
        for worker in self._workers:
            worker.has_begun = False
        for worker in self._workers * self._ahead:
            self._ask(worker)

    def _ask(self, worker: _Worker) -> None:
        for index in itertools.islice(self._indices, 1):
            worker.send((not worker.has_begun, index))
            worker.has_begun = True
            self._due.append(worker)

    def _next_answer(self) -> tuple[_Worker, Any]:
        candidates = [self._due[0]] if self._in_order else self._due
        by_signal = {s: each for each in candidates for s in (each.channel, each.process.sentinel)}
        ready = connection.wait(list(by_signal), self._timeout)
        if not ready:
            raise RuntimeError(f"the loader had no batch after {self._timeout} seconds")
        worker = by_signal[ready[0]]
        self._due.remove(worker)
        return worker, worker.receive()

    def __next__(self) -> Any:
        while self._due:
            worker, answer = self._next_answer()
            if isinstance(answer, Failure) and answer.kind is StopIteration:
                continue  # Its stream has ended, so it is asked no more.
            self._ask(worker)
            if isinstance(answer, Failure):
                raise answer.as_exception()
            return answer
        raise StopIteration
