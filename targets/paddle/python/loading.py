"""`DataLoader` with a sampler of single indices. Paddle's takes only samplers of whole batches."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sized
from typing import Any

import numpy as np
import paddle


class DataLoader(paddle.io.DataLoader):  # type: ignore[misc]
    def __init__(
        self,
        dataset: Any,
        batch_size: int | None = 1,
        shuffle: bool | None = None,
        sampler: Iterable[int] | None = None,
        batch_sampler: Iterable[list[int]] | None = None,
        num_workers: int = 0,
        collate_fn: Callable[[Any], Any] | None = None,
        pin_memory: bool = False,
        drop_last: bool = False,
        timeout: float = 0,
        worker_init_fn: Callable[[int], None] | None = None,
        *,
        prefetch_factor: int | None = None,
        persistent_workers: bool = False,
    ) -> None:
        """`pin_memory` is Paddle's own choice."""
        if batch_size is None and (shuffle or sampler is not None):
            raise NotImplementedError("without batches, Paddle's loader keeps the dataset's order")
        if sampler is not None and (shuffle or batch_sampler is not None):
            raise ValueError("a sampler rules out shuffle and batch_sampler")
        if sampler is not None:
            batch_sampler = paddle.io.BatchSampler(None, sampler, False, batch_size, drop_last)
        batching = {"batch_size": batch_size, "shuffle": bool(shuffle), "drop_last": drop_last}
        super().__init__(
            dataset,
            places="cpu",
            collate_fn=collate_fn,
            num_workers=num_workers,
            prefetch_factor=prefetch_factor or 2,
            timeout=timeout,
            worker_init_fn=worker_init_fn,
            persistent_workers=persistent_workers,
            **(batching if batch_sampler is None else {"batch_sampler": batch_sampler}),
        )
        self.sampler = getattr(self.batch_sampler, "sampler", None)
        self.batch_size = getattr(self.batch_sampler, "batch_size", None)


class DistributedSampler(paddle.io.Sampler):  # type: ignore[misc]
    """One rank's share of the indices. All shares are as long, so a few repeat or are dropped."""

    def __init__(
        self,
        dataset: Sized,
        num_replicas: int | None = None,
        rank: int | None = None,
        shuffle: bool = True,
        seed: int = 0,
        drop_last: bool = False,
    ) -> None:
        self.dataset, self.shuffle, self.seed, self.epoch = dataset, shuffle, seed, 0
        ranks = paddle.distributed.get_world_size() if num_replicas is None else num_replicas
        self.num_replicas: int = ranks
        self.rank = paddle.distributed.get_rank() if rank is None else rank
        if not 0 <= self.rank < ranks:
            raise ValueError(f"there is no rank {self.rank} among {ranks}")
        self.num_samples: int = (len(dataset) + (0 if drop_last else ranks - 1)) // ranks

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __len__(self) -> int:
        return self.num_samples

    def __iter__(self) -> Iterator[int]:
        order = np.arange(len(self.dataset))
        if self.shuffle:
            np.random.default_rng(self.seed + self.epoch).shuffle(order)
        evened = np.resize(order, self.num_samples * self.num_replicas)
        return map(int, evened[self.rank :: self.num_replicas])
