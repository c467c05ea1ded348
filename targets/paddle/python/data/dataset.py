"""Datasets, and the ways to join and to split them."""

from __future__ import annotations

import bisect
import itertools
import math
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Generic, TypeVar

from paddle import Tensor

from .. import random_numbers, subscripts

Item = TypeVar("Item", covariant=True)


def getitem(container: Any, index: Any) -> Any:
    return subscripts.items(container)[index]


def items_at(dataset: Any, indices: Iterable[Any]) -> Any:
    """A dataset may have a faster way to fetch several."""
    fetch_all = getattr(dataset, "__getitems__", None)
    return fetch_all(indices) if fetch_all else [getitem(dataset, index) for index in indices]


class Dataset(Generic[Item]):
    def __getitem__(self, index: Any) -> Item:
        raise NotImplementedError(f"{type(self).__name__} does not define __getitem__")

    def __add__(self, other: Any) -> Any:
        return ConcatDataset([self, other])


class IterableDataset(Dataset[Item], Iterable[Item]):
    def __add__(self, other: Any) -> Any:
        return ChainDataset([self, other])


class TensorDataset(Dataset[tuple[Tensor, ...]]):
    def __init__(self, *tensors: Tensor) -> None:
        if len({each.shape[0] for each in tensors}) > 1:
            raise AssertionError(f"the tensors have {[each.shape[0] for each in tensors]} rows")
        self.tensors = tensors

    def __getitem__(self, index: Any) -> tuple[Tensor, ...]:
        return tuple(getitem(each, index) for each in self.tensors)

    def __len__(self) -> int:
        return int(self.tensors[0].shape[0])


class StackDataset(Dataset[Item]):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        if bool(args) == bool(kwargs):
            raise ValueError("pass some datasets, either all by position or all by name")
        lengths = [len(each) for each in args or kwargs.values()]
        if len(set(lengths)) > 1:
            raise ValueError(f"the datasets have the lengths {lengths}")
        self.datasets, self._length = args or kwargs, lengths[0]

    def __getitem__(self, index: Any) -> Any:
        if isinstance(self.datasets, dict):
            return {name: getitem(each, index) for name, each in self.datasets.items()}
        return tuple(getitem(each, index) for each in self.datasets)

    def __len__(self) -> int:
        return self._length


class ConcatDataset(Dataset[Item]):
    def __init__(self, datasets: Iterable[Any]) -> None:
        self.datasets = list(datasets)
        if not self.datasets or any(isinstance(each, IterableDataset) for each in self.datasets):
            raise AssertionError("ConcatDataset needs some datasets, all of which take an index")
        self.cumulative_sizes = self.cumsum(self.datasets)

    @staticmethod
    def cumsum(sequence: Iterable[Any]) -> list[int]:
        return list(itertools.accumulate(map(len, sequence)))

    def __getitem__(self, idx: int) -> Any:
        if idx < -len(self):
            raise ValueError(f"the index {idx} is before the first of {len(self)} items")
        position = idx + len(self) if idx < 0 else idx
        part = bisect.bisect_right(self.cumulative_sizes, position)
        start = self.cumulative_sizes[part - 1] if part else 0
        return getitem(self.datasets[part], position - start)

    def __len__(self) -> int:
        return self.cumulative_sizes[-1]


class ChainDataset(IterableDataset[Any]):
    def __init__(self, datasets: Iterable[Any]) -> None:
        self.datasets = datasets

    def _parts(self) -> Iterator[Any]:
        for each in self.datasets:
            if not isinstance(each, IterableDataset):
                raise AssertionError(f"a {type(each).__name__} is no IterableDataset")
            yield each

    def __iter__(self) -> Iterator[Any]:
        return itertools.chain.from_iterable(self._parts())

    def __len__(self) -> int:
        return sum(map(len, self._parts()))


class Subset(Dataset[Item]):
    def __init__(self, dataset: Any, indices: Sequence[int]) -> None:
        self.dataset, self.indices = dataset, indices

    def __getitem__(self, idx: Any) -> Any:
        is_many = isinstance(idx, list)
        index = [self.indices[each] for each in idx] if is_many else getitem(self.indices, idx)
        return getitem(self.dataset, index)

    def __getitems__(self, indices: Iterable[int]) -> Any:
        if type(self).__getitem__ is not Subset.__getitem__:
            return [self[each] for each in indices]
        return items_at(self.dataset, [self.indices[each] for each in indices])

    def __len__(self) -> int:
        return len(self.indices)


def _counts_of(fractions: Sequence[float], total: int) -> list[int]:
    """What rounding leaves over goes to the first parts."""
    if not all(0 <= each <= 1 for each in fractions):
        raise ValueError(f"the fractions {fractions} are not all between 0 and 1")
    counts = [math.floor(total * each) for each in fractions]
    for_all, for_first = divmod(total - sum(counts), len(counts))
    counts = [each + for_all + (index < for_first) for index, each in enumerate(counts)]
    if 0 in counts:
        warnings.warn(f"part {counts.index(0)} of the split is empty", stacklevel=3)
    return counts


def random_split(dataset: Any, lengths: Sequence[Any], generator: Any = None) -> list[Subset[Any]]:
    if math.isclose(sum(lengths), 1) and sum(lengths) <= 1:
        lengths = _counts_of(lengths, len(dataset))
    if sum(lengths) != len(dataset):
        raise ValueError(f"the lengths add up to {sum(lengths)}, not to {len(dataset)}")
    order = iter(random_numbers.randperm(len(dataset), generator=generator).tolist())
    return [Subset(dataset, list(itertools.islice(order, length))) for length in lengths]
