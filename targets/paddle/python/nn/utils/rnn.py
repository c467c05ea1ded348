"""Sequences of different lengths, padded and packed. Lengths live on the host, as in PyTorch."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import paddle
from paddle import Tensor

from ... import tensors
from ..._graph import eager_only, traced
from ..._operands import in_kind, number_of
from .. import functional as F


class _Packed(NamedTuple):
    data: Tensor
    batch_sizes: Tensor
    sorted_indices: Any
    unsorted_indices: Any


class PackedSequence(_Packed):
    def __new__(
        cls,
        data: Tensor,
        batch_sizes: Tensor | None = None,
        sorted_indices: Tensor | None = None,
        unsorted_indices: Tensor | None = None,
    ) -> PackedSequence:
        if batch_sizes is None:
            data, batch_sizes = data
        if unsorted_indices is None:
            unsorted_indices = invert_permutation(sorted_indices)
        return super().__new__(cls, data, batch_sizes, sorted_indices, unsorted_indices)

    def to(self, *args: Any, **kwargs: Any) -> PackedSequence:
        data = tensors.to(self.data, *args, **kwargs)
        orders = (None if each is None else tensors.to(each, data.place) for each in self[2:])
        return PackedSequence(data, self.batch_sizes, *orders)

    def cuda(self, device: Any = None) -> PackedSequence:
        return self.to("cuda" if device is None else device)

    def cpu(self) -> PackedSequence:
        return self.to("cpu")

    def float(self) -> PackedSequence:
        return self.to(paddle.float32)

    def double(self) -> PackedSequence:
        return self.to(paddle.float64)

    def half(self) -> PackedSequence:
        return self.to(paddle.float16)

    @property
    def is_cuda(self) -> bool:
        return bool(self.data.place.is_gpu_place())


@traced
def invert_permutation(permutation: Tensor | None) -> Tensor | None:
    return None if permutation is None else paddle.argsort(permutation)


def _listed(lengths: Any) -> Any:
    given = lengths.tolist() if isinstance(lengths, Tensor) else list(map(number_of, lengths))
    return np.array(given, np.int64)


def _rows(source: Tensor, rows: Any, axis: int = 0) -> Tensor:
    return in_kind(paddle.gather, source, paddle.to_tensor(rows, place=source.place), axis)


def sorted_lengths(batch_sizes: Tensor) -> Any:
    sizes = _listed(batch_sizes)
    return (sizes > np.arange(sizes[0])[:, None]).sum(1)


def packed_rows(padded: Tensor, lengths: Any) -> Tensor:
    steps, batch, *features = padded.shape
    is_used = np.arange(steps)[:, None] < lengths
    return _rows(padded.reshape([steps * batch, *features]), np.flatnonzero(is_used))


def padded_rows(data: Tensor, lengths: Any, steps: int, value: float) -> Tensor:
    is_used = (np.arange(steps)[:, None] < lengths).reshape(-1)
    rows = np.where(is_used, is_used.cumsum() - 1, len(data))
    extended = F.pad(data, [0, 0] * (data.ndim - 1) + [0, 1], value=value)
    return _rows(extended, rows).reshape([steps, len(lengths), *data.shape[1:]])


def _swapped(x: Tensor) -> Tensor:
    return x.transpose([1, 0, *range(2, x.ndim)])


@eager_only("it reads the lengths in Python")
def pack_padded_sequence(
    input: Tensor, lengths: Any, batch_first: bool = False, enforce_sorted: bool = True
) -> PackedSequence:
    x, lengths, order = _swapped(input) if batch_first else input, _listed(lengths), None
    if lengths.shape != (x.shape[1],) or lengths.min() <= 0 or lengths.max() > x.shape[0]:
        raise RuntimeError(f"expected {x.shape[1]} lengths from 1 to {x.shape[0]}, not {lengths}")
    if not enforce_sorted:
        longest_first = np.argsort(-lengths, kind="stable")
        x, lengths = _rows(x, longest_first, 1), lengths[longest_first]
        order = paddle.to_tensor(longest_first, place=x.place)
    elif (np.diff(lengths) > 0).any():
        raise RuntimeError("the lengths must not increase, unless enforce_sorted is False")
    batch_sizes = (lengths > np.arange(lengths[0])[:, None]).sum(1)
    return PackedSequence(
        packed_rows(x, lengths), paddle.to_tensor(batch_sizes, place="cpu"), order
    )


@eager_only("it reads the lengths in Python")
def pad_packed_sequence(
    sequence: PackedSequence,
    batch_first: bool = False,
    padding_value: float = 0.0,
    total_length: int | None = None,
) -> tuple[Tensor, Tensor]:
    lengths = sorted_lengths(sequence.batch_sizes)
    steps = int(lengths[0] if total_length is None else total_length)
    if steps < lengths[0]:
        raise ValueError(f"total_length is {steps}, but a sequence has {lengths[0]} steps")
    padded = padded_rows(sequence.data, lengths, steps, padding_value)
    padded = _swapped(padded) if batch_first else padded
    if sequence.unsorted_indices is not None:
        order = _listed(sequence.unsorted_indices)
        padded, lengths = _rows(padded, order, int(not batch_first)), lengths[order]
    return padded, paddle.to_tensor(lengths, place="cpu")


@traced
def pad_sequence(
    sequences: Iterable[Tensor],
    batch_first: bool = False,
    padding_value: float = 0.0,
    padding_side: str = "right",
) -> Tensor:
    listed = list(sequences)
    if not listed or padding_side not in ("left", "right"):
        raise RuntimeError("expected at least one sequence, to pad on the 'left' or the 'right'")
    steps, way = max(map(len, listed)), 1 if padding_side == "right" else -1
    padded = [
        F.pad(each, [0, 0] * (each.ndim - 1) + [0, steps - len(each)][::way], value=padding_value)
        for each in listed
    ]
    return paddle.stack(
        [tensors.to(each, listed[0].dtype) for each in padded], int(not batch_first)
    )


@eager_only("it reads the lengths in Python")
def unpad_sequence(padded_sequences: Tensor, lengths: Any, batch_first: bool = False) -> list[Any]:
    rows = padded_sequences if batch_first else _swapped(padded_sequences)
    return [row[:length].clone() for row, length in zip(rows, _listed(lengths).tolist())]


@eager_only("it reads the lengths in Python")
def pack_sequence(sequences: list[Tensor], enforce_sorted: bool = True) -> PackedSequence:
    lengths = list(map(len, sequences))
    return pack_padded_sequence(pad_sequence(sequences), lengths, enforce_sorted=enforce_sorted)


@eager_only("it reads the lengths in Python")
def unpack_sequence(packed_sequences: PackedSequence) -> list[Tensor]:
    return unpad_sequence(*pad_packed_sequence(packed_sequences))
