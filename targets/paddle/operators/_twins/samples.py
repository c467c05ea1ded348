"""The tensors on which a function is tried. Whatever differs between trials is not static."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import paddle

from .call import is_floating

_MOST_ELEMENTS = 2**21
# Each kind of data, with how many different integers it has. Rising rows serve as boxes.
_INTEGERS = {"zeros": 1, "random": 2, "rising": 2, "equal rows": 1, "extreme": 101}
_unknown_size = 2


class Input(NamedTuple):
    shape: tuple[int, ...]  # With -1 for a dynamic size.
    dtype: int
    needs_gradient: bool


class Sample(NamedTuple):
    data: str  # One of _INTEGERS.
    size: int  # For each dynamic size, before these two are added:
    step_by_axis: int = 0
    step_by_tensor: int = 0

    def tensors(self, inputs: Sequence[Input]) -> list[paddle.Tensor]:
        global _unknown_size
        _unknown_size = 2 + self.size % 17
        return [self._tensor(index, each) for index, each in enumerate(inputs)]

    def _tensor(self, index: int, wanted: Input) -> paddle.Tensor:
        dynamic = self.size + index * self.step_by_tensor
        shape = [
            dynamic + axis * self.step_by_axis if size < 0 else size
            for axis, size in enumerate(wanted.shape)
        ]
        dtype = paddle.base.core.DataType(wanted.dtype)
        if is_floating(dtype):
            values = self._reals(shape, np.random.default_rng([index, self.size]))
        elif not shape and dtype != paddle.bool:
            values = np.array(self.size)  # Most often a size that the graph has computed.
        else:
            values = self._integers(math.prod(shape))
        return paddle.to_tensor(values.reshape(shape)).astype(dtype)

    def _reals(self, shape: list[int], random: np.random.Generator) -> Any:
        values = random.random(shape or [1], np.float32)
        if self.data == "zeros":
            return np.zeros_like(values)
        if self.data == "extreme":
            return (values + 1) * np.resize(np.array([1e3, -1e3, 1e3], np.float32), values.shape)
        if self.data == "equal rows":
            return np.resize(np.sort(values.flat[: values.shape[-1]]), values.shape)
        return np.sort(values) if self.data == "rising" else values

    def _integers(self, count: int) -> Any:
        """In rising order, so that they serve as indices and as offsets."""
        return np.arange(1, count + 1) * _INTEGERS[self.data] // (count + 1)


# Most functions accept these, so what they write on them is no accident.
PLAIN = (Sample("random", 4), Sample("zeros", 8), Sample("rising", 3), Sample("rising", 16))


def harsh(inputs: Sequence[Input]) -> list[Sample]:
    """A function may well fail on these. They only show more of the sizes that vary."""
    samples = [Sample("extreme", 5), Sample("equal rows", 6)]
    if any(-1 in each.shape for each in inputs):
        samples += [Sample("rising", 8, step_by_axis=8), Sample("rising", 8, step_by_tensor=8)]
        for size in (4099, 1031, 263, 67):
            counts = (math.prod(size if n < 0 else n for n in each.shape) for each in inputs)
            if max(counts) <= _MOST_ELEMENTS:
                return [*samples, Sample("rising", size)]
    return samples


def unknown_size() -> int:
    """In a fake kernel, a size that depends on data. It and all that follows from it become -1."""
    return _unknown_size
