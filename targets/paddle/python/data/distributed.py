"""The sampler that gives each rank its share of a dataset."""

from __future__ import annotations

from collections.abc import Iterator, Sized

import numpy as np

from .. import distributed
from .sampler import Index, Sampler, count_batches


def _permutation(length: int, seed: int) -> list[int]:
    """Fisher and Yates's shuffle on a Mersenne Twister, which is the order that PyTorch gives."""
    order = list(range(length))
    words = np.random.RandomState(seed % 2**32).randint(0, 2**32, length, np.uint32)
    for here, ahead in enumerate((words % np.arange(length, 0, -1)).tolist()):
        order[here], order[here + ahead] = order[here + ahead], order[here]
    return order


class DistributedSampler(Sampler[Index]):
    """All shares are as long, so a few indices repeat or are dropped."""

    def __init__(
        self,
        dataset: Sized,
        num_replicas: int | None = None,
        rank: int | None = None,
        shuffle: bool = True,
        seed: int = 0,
        drop_last: bool = False,
    ) -> None:
        self.num_replicas = distributed.get_world_size() if num_replicas is None else num_replicas
        self.rank = distributed.get_rank() if rank is None else rank
        if not 0 <= self.rank < self.num_replicas:
            raise ValueError(f"there is no rank {self.rank} among {self.num_replicas}")
        self.dataset, self.shuffle, self.seed, self.drop_last = dataset, shuffle, seed, drop_last
        self.num_samples = count_batches(len(dataset), self.num_replicas, drop_last)
        self.total_size, self.epoch = self.num_samples * self.num_replicas, 0

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __iter__(self) -> Iterator[Index]:
        length = len(self.dataset)
        order = _permutation(length, self.seed + self.epoch) if self.shuffle else range(length)
        evened: list[Index] = np.resize(order, self.total_size).tolist()
        return iter(evened[self.rank :: self.num_replicas])

    def __len__(self) -> int:
        return self.num_samples
