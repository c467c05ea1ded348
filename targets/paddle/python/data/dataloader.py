"""`DataLoader` and its iterators."""

from __future__ import annotations

import itertools
import multiprocessing
from collections.abc import Callable, Iterable
from typing import Any, Generic

import paddle

from .. import random_numbers
from ._pool import Pool
from .collate import default_collate as default_collate
from .collate import default_convert as default_convert
from .dataset import Item, IterableDataset
from .sampler import BatchSampler, RandomSampler, SequentialSampler, count_batches
from .worker import Fetcher
from .worker import get_worker_info as get_worker_info

# The batch sampler has been made of these.
_FIXED = {"dataset", "batch_size", "sampler", "batch_sampler", "drop_last", "persistent_workers"}


def _refuse_if(is_wrong: object, message: str) -> None:
    if is_wrong:
        raise ValueError(message)


class DataLoader(Generic[Item]):
    def __init__(
        self,
        dataset: Any,
        batch_size: int | None = 1,
        shuffle: bool | None = None,
        sampler: Iterable[Any] | None = None,
        batch_sampler: Iterable[Any] | None = None,
        num_workers: int = 0,
        collate_fn: Callable[[Any], Any] | None = None,
        pin_memory: bool = False,
        drop_last: bool = False,
        timeout: float = 0,
        worker_init_fn: Callable[[int], None] | None = None,
        multiprocessing_context: Any = None,
        generator: Any = None,
        *,
        prefetch_factor: int | None = None,
        persistent_workers: bool = False,
        pin_memory_device: str = "",
        in_order: bool = True,
    ) -> None:
        """`pin_memory` changes no value, and batches stay in ordinary memory."""
        self._is_stream = isinstance(dataset, (IterableDataset, paddle.io.IterableDataset))
        orders = bool(shuffle) + (sampler is not None) + (batch_sampler is not None)
        _refuse_if(orders > 1, "shuffle, sampler and batch_sampler rule one another out")
        _refuse_if(orders and self._is_stream, "an IterableDataset decides its own order")
        _refuse_if(
            batch_sampler is not None and (batch_size != 1 or drop_last),
            "a batch_sampler rules out batch_size and drop_last",
        )
        _refuse_if(batch_size is None and drop_last, "drop_last needs a batch_size")
        _refuse_if(
            min(num_workers, timeout, prefetch_factor or 0) < 0,
            "num_workers, timeout and prefetch_factor must not be negative",
        )
        _refuse_if(
            not num_workers
            and (prefetch_factor is not None or persistent_workers or multiprocessing_context),
            "prefetch_factor, persistent_workers and multiprocessing_context need some workers",
        )
        if sampler is None and self._is_stream:
            sampler = itertools.repeat(None)
        elif sampler is None and shuffle:
            sampler = RandomSampler(dataset, generator=generator)
        elif sampler is None:
            sampler = SequentialSampler(dataset)
        if batch_sampler is not None:
            batch_size = None
        elif batch_size is not None:
            batch_sampler = BatchSampler(sampler, batch_size, drop_last)
        if collate_fn is None:
            collate_fn = default_convert if batch_sampler is None else default_collate
        if isinstance(multiprocessing_context, str):
            multiprocessing_context = multiprocessing.get_context(multiprocessing_context)

        self.dataset, self.sampler, self.batch_sampler = dataset, sampler, batch_sampler
        self.batch_size, self.drop_last, self.collate_fn = batch_size, drop_last, collate_fn
        self.num_workers, self.timeout, self.worker_init_fn = num_workers, timeout, worker_init_fn
        self.prefetch_factor = 2 if num_workers and prefetch_factor is None else prefetch_factor
        self.persistent_workers, self.in_order = persistent_workers, in_order
        self.pin_memory, self.pin_memory_device = pin_memory, pin_memory_device
        self.multiprocessing_context, self.generator = multiprocessing_context, generator
        self._iterator: _Epoch | None = None

    def __setattr__(self, name: str, value: Any) -> None:
        is_built = "_iterator" in vars(self)
        _refuse_if(is_built and name in _FIXED, f"a loader's {name} cannot change; make a new one")
        super().__setattr__(name, value)

    @property
    def _index_sampler(self) -> Any:
        return self.sampler if self.batch_sampler is None else self.batch_sampler

    def __len__(self) -> int:
        if self._is_stream:
            return count_batches(len(self.dataset), self.batch_size or 1, self.drop_last)
        return len(self._index_sampler)

    def __iter__(self) -> _Epoch:
        epoch = self._iterator if self._iterator is not None else _Epoch(self)
        self._iterator = epoch if self.persistent_workers else None
        epoch.begin()
        return epoch


class _Epoch:
    def __init__(self, loader: DataLoader[Any]) -> None:
        self._order, self._keeps_workers = loader._index_sampler, loader.persistent_workers
        self._fetcher = Fetcher(
            loader.dataset,
            loader.collate_fn,
            loader._is_stream,
            loader.batch_sampler is not None,
            loader.batch_size,
            loader.drop_last,
        )
        self._pool = None
        # Drawn without workers too, so that their number does not change a shuffled order.
        seed = random_numbers.randint(0, 2**62, [], generator=loader.generator, device="cpu")
        if loader.num_workers:
            self._pool = Pool(loader, self._fetcher, seed.item())

    def begin(self) -> None:
        self._indices = itertools.repeat(None) if self._fetcher.is_stream else iter(self._order)
        if self._pool is None:
            self._fetcher.begin_epoch()
        else:
            self._pool.begin_epoch(self._indices)

    def __iter__(self) -> _Epoch:
        return self

    def __next__(self) -> Any:
        if self._pool is None:
            return self._fetcher.fetch(next(self._indices))
        try:
            return next(self._pool)
        except StopIteration:
            if not self._keeps_workers:
                self._pool.close()
            raise

    def __len__(self) -> int:
        return len(self._order)
