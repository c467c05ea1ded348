"""`einsum`, as one batched product after another. Paddle's reads several equations otherwise."""

from __future__ import annotations

import math
import re
import string
from collections import Counter
from collections.abc import Hashable
from typing import Any, NamedTuple

from paddle import Tensor

from . import maths, sums
from ._graph import traced
from ._matmul import matmul
from ._operands import reshaped
from .diagonals import diagonal
from .shapes import permute

_LETTERS = string.ascii_uppercase + string.ascii_lowercase
_TERM = re.compile(r"([A-Za-z]*)(\.\.\.)?([A-Za-z]*)")


class _Term(NamedTuple):
    tensor: Tensor
    labels: list[Hashable]  # A letter, or the distance of an ellipsis's dimension from its end.

    def arranged(self, *groups: list[Hashable]) -> Tensor:
        """With one dimension for each group of labels."""
        axes = [[self.labels.index(label) for label in group] for group in groups]
        sizes = [math.prod(self.tensor.shape[axis] for axis in group) for group in axes]
        return reshaped(permute(self.tensor, [axis for group in axes for axis in group]), sizes)

    def keeping(self, wanted: Any) -> _Term:
        axes = [axis for axis, label in enumerate(self.labels) if label not in wanted]
        dtype = self.tensor.dtype if sums.reduced_count(self.tensor, axes) == 1 else None
        summed = sums.sum(self.tensor, axes, dtype=dtype) if axes else self.tensor
        return _Term(summed, [label for label in self.labels if label in wanted])

    def size(self, label: Hashable) -> int:
        return int(self.tensor.shape[self.labels.index(label)])


def _labels(text: str, rank: int | None, widest: int = 0) -> list[Hashable]:
    if not (found := _TERM.fullmatch(text)):
        raise RuntimeError(f"{text!r} is no term of an equation")
    spare = widest if rank is None else rank - len(found[1] + found[3])
    if spare < 0 or (spare and not found[2] and rank is not None):
        raise RuntimeError(f"{text!r} does not suit a tensor of {rank} dimensions")
    return [*found[1], *(range(spare, 0, -1) if found[2] else ()), *found[3]]


def _without_repeats(tensor: Tensor, labels: list[Hashable]) -> _Term:
    while repeated := [label for label, times in Counter(labels).items() if times > 1]:
        first = labels.index(repeated[0])
        second = labels.index(repeated[0], first + 1)
        if tensor.shape[first] != tensor.shape[second]:
            raise RuntimeError(f"the label {repeated[0]} has two sizes in one operand")
        tensor = diagonal(tensor, 0, first, second)
        labels = [
            *(label for axis, label in enumerate(labels) if axis not in (first, second)),
            repeated[0],
        ]
    return _Term(tensor, labels)


def _contracted(left: _Term, right: _Term, wanted: set[Hashable]) -> _Term:
    # A size of 1 stands for any, so that dimension need not be there at all.
    left = left.keeping(
        {
            each
            for each in left.labels
            if each not in right.labels or left.size(each) != 1 or right.size(each) == 1
        }
    )
    right = right.keeping(
        {
            each
            for each in right.labels
            if each not in left.labels or right.size(each) != 1 or left.size(each) == 1
        }
    )
    left, right = left.keeping(wanted.union(right.labels)), right.keeping(wanted.union(left.labels))
    shared = [label for label in left.labels if label in right.labels]
    if wrong := [label for label in shared if left.size(label) != right.size(label)]:
        raise RuntimeError(f"the label {wrong[0]} has two sizes")
    batch, summed = (
        [label for label in shared if (label in wanted) == is_kept] for is_kept in (True, False)
    )
    rows, columns = (
        [label for label in term.labels if label not in shared] for term in (left, right)
    )
    multiply = matmul if summed else maths.mul
    product = multiply(left.arranged(batch, rows, summed), right.arranged(batch, summed, columns))
    return _Term(
        reshaped(product, [*map(left.size, batch + rows), *map(right.size, columns)]),
        batch + rows + columns,
    )


def _from_lists(args: tuple[Any, ...]) -> tuple[str, list[Tensor]]:
    def text(labels: Any) -> str:
        return "".join("..." if each is ... else _LETTERS[each] for each in labels)

    result = f"->{text(args[-1])}" if len(args) % 2 else ""
    return ",".join(map(text, args[1::2])) + result, list(args[: len(args) - len(args) % 2 : 2])


@traced
def einsum(*args: Any) -> Tensor:
    equation, tensors = (
        _from_lists(args) if isinstance(args[0], Tensor) else (args[0], list(args[1:]))
    )
    tensors = (
        list(tensors[0]) if len(tensors) == 1 and isinstance(tensors[0], (list, tuple)) else tensors
    )
    sources, arrow, result = equation.replace(" ", "").partition("->")
    if len(sources.split(",")) != len(tensors):
        raise RuntimeError(f"{equation!r} does not suit {len(tensors)} operands")
    labelled = [_labels(text, each.ndim) for text, each in zip(sources.split(","), tensors)]
    counts = Counter(label for labels in labelled for label in labels)
    once = "".join(letter for letter in _LETTERS if counts[letter] == 1)
    wanted = _labels(
        result if arrow else f"...{once}", None, sum(isinstance(label, int) for label in counts)
    )
    if len(set(wanted)) < len(wanted) or not all(map(counts.__getitem__, wanted)):
        raise RuntimeError(f"the result of {equation!r} repeats a label, or has a new one")
    total, *rest = map(_without_repeats, tensors, labelled)
    while rest:
        term = rest.pop(0)
        total = _contracted(
            total, term, {*wanted, *(label for each in rest for label in each.labels)}
        )
    total = total.keeping(wanted)
    return permute(total.tensor, [total.labels.index(label) for label in wanted])
