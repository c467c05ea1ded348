"""Fetching batches, and the loop of a process that does so for a loader."""

from __future__ import annotations

import collections
import dataclasses
import multiprocessing
import pickle
import random
import signal
import tempfile
import traceback
from collections.abc import Callable, Iterator
from multiprocessing import connection, reduction
from typing import Any

import numpy as np
import paddle

from .. import random_numbers, settings
from .._parcel import Parcel
from .dataset import getitem, items_at
from .sampler import in_batches


@dataclasses.dataclass
class Fetcher:
    dataset: Any
    collate: Callable[[Any], Any]
    is_stream: bool
    is_batched: bool
    batch_size: int | None
    drop_last: bool
    _stream: Iterator[Any] | None = None

    def begin_epoch(self) -> None:
        if self.is_stream:
            items, size = iter(self.dataset), self.batch_size
            self._stream = items if size is None else in_batches(items, size, self.drop_last)

    def fetch(self, index: Any) -> Any:
        """Raises StopIteration at the end of a stream."""
        if self._stream is not None:
            return self.collate(next(self._stream))
        return self.collate((items_at if self.is_batched else getitem)(self.dataset, index))


@dataclasses.dataclass(frozen=True)
class WorkerInfo:
    id: int
    num_workers: int
    seed: int
    dataset: Any


_in_this_process: list[WorkerInfo] = []


def get_worker_info() -> WorkerInfo | None:
    return _in_this_process[-1] if _in_this_process else None


class Failure:
    """An exception on its way to the loader. Not every one can be pickled, or made again."""

    def __init__(self, error: BaseException, worker: int) -> None:
        self.text = f"worker {worker} of the loader raised:\n{traceback.format_exc()}"
        is_importable = "<locals>" not in type(error).__qualname__
        self.kind = type(error) if is_importable else RuntimeError

    def as_exception(self) -> BaseException:
        try:
            return self.kind(_Verbatim(self.text))
        except Exception:
            return RuntimeError(self.text)


class _Verbatim(str):
    """KeyError prints the repr of its message."""

    def __repr__(self) -> str:
        return str.__str__(self)


def _answer(channel: Any, compute: Callable[[], Any], worker: int) -> None:
    """Hands over a file without a name: unlike a batch, that never fills the channel."""
    with tempfile.TemporaryFile() as file:
        try:
            pickle.dump(compute(), file, pickle.HIGHEST_PROTOCOL)
        except Exception as error:
            file.seek(0)
            pickle.dump(Failure(error, worker), file)
        file.flush()
        reduction.send_handle(channel, file.fileno(), None)


def _requests(channel: Any) -> Iterator[tuple[bool, Any]]:
    """Ends when the loader sends None, even if other requests wait, or when its process ends."""
    parent: Any = multiprocessing.parent_process()
    waiting: collections.deque[tuple[bool, Any]] = collections.deque()
    while True:
        while ready := connection.wait([channel, parent.sentinel], 0 if waiting else None):
            request = None if parent.sentinel in ready else channel.recv()
            if request is None:
                return
            waiting.append(request)
        yield waiting.popleft()


def serve(channel: Any, parcel: Parcel) -> None:
    """A request is an index, and whether it is this worker's first of an epoch."""
    fetcher, info, prepare = parcel.contents
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The loader's process answers that.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # Paddle would print it as a crash.
    paddle.set_device("cpu")  # A forked process cannot use its parent's GPU.
    settings.set_num_threads(1)
    random.seed(info.seed)
    np.random.seed(np.random.SeedSequence(info.seed).generate_state(4))
    random_numbers.default_generator.manual_seed(info.seed)
    _in_this_process.append(info)
    unprepared = [prepare] if prepare else []

    def compute() -> Any:
        if unprepared:
            unprepared.pop()(info.id)
        if is_first:
            fetcher.begin_epoch()
        return fetcher.fetch(index)

    try:
        for is_first, index in _requests(channel):  # noqa: B007
            _answer(channel, compute, info.id)
    except (EOFError, ConnectionError):  # The loader has gone.
        return
