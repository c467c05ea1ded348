"""Calls and their outcomes, described with NumPy alone so that both frameworks get the same."""

import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

# For the errors that PyTorch words, rather than the project. Their class is still compared.
ANY_MESSAGE = ""


@dataclass(frozen=True)
class View:
    """A tensor argument. Its strides and offset count elements of `storage`."""

    storage: np.ndarray
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int


@dataclass(frozen=True)
class Call:
    function: str
    label: str
    arguments: Sequence[Any]
    keywords: dict[str, Any] = field(default_factory=dict)
    # The original raises an error with this in its message, and so must the conversion.
    raises: str | None = None

    def __str__(self) -> str:
        return f"{self.function}: {self.label}"


@dataclass(frozen=True)
class Returned:
    """A tensor that a call returned."""

    values: np.ndarray
    strides: tuple[int, ...]
    aliased_argument: int | None


@dataclass(frozen=True)
class Outcome:
    result: Any  # With each tensor as a Returned.
    error: tuple[str, str] | None  # The exception's class and message.
    storages: list[np.ndarray]  # Those of the arguments, after the call.


@dataclass(frozen=True)
class Project:
    module: str
    cpu_sources: Sequence[str]
    calls: Callable[[], Iterator[Call]]
    flags: Sequence[str] = ()
    # Modules with GPU code alone, and a call of each that hands it tensors on the CPU.
    gpu_modules: Mapping[str, Call] = field(default_factory=dict)


def _steps(sizes: Sequence[int], step: int = 1) -> list[int]:
    """Row-major strides."""
    return [
        step * int(np.prod([max(size, 1) for size in sizes[i + 1 :]])) for i in range(len(sizes))
    ]


# Each gives the strides and the offset of a tensor of some shape.
LAYOUTS: dict[str, Callable[[Sequence[int]], tuple[list[int], int]]] = {
    "contiguous": lambda shape: (_steps(shape), 0),
    "offset": lambda shape: (_steps(shape), 5),
    "transposed": lambda shape: (_steps(shape[::-1])[::-1], 0),
    "second dimension last": lambda shape: (_second_last(shape), 0),
    "sliced": lambda shape: (_steps([size + 1 for size in shape], step=2), 3),
    "sliced and transposed": lambda shape: (_steps(shape[::-1], step=3)[::-1], 1),
    "expanded": lambda shape: ([0, *_steps(shape[1:])][: len(shape)], 0),
}


def _second_last(shape: Sequence[int]) -> list[int]:
    """Channels last, for an image."""
    if len(shape) < 3:
        return _steps(shape)
    first, *middle, last = _steps([shape[0], *shape[2:], shape[1]])
    return [first, last, *middle]


class Inputs:
    """Makes normally distributed tensors. The label of a call is the seed of its inputs."""

    def __init__(self, label: str, dtype: str = "float32", layout: str = "contiguous") -> None:
        self.label = label
        self._dtype = dtype
        self._layout = layout
        self._random = np.random.default_rng(zlib.crc32(label.encode()))

    def tensor(self, *shape: int, dtype: str | None = None, decimals: int = 15) -> View:
        """With few `decimals`, neighbours are often equal."""
        strides, offset = LAYOUTS[self._layout](shape)
        reach = sum(max(size - 1, 0) * step for size, step in zip(shape, strides, strict=True))
        storage = self._random.standard_normal(offset + reach + 1).round(decimals)
        return View(storage.astype(dtype or self._dtype), shape, tuple(strides), offset)


def variants(dtypes: Sequence[str], cases: Sequence[Any]) -> Iterator[tuple[Inputs, Any]]:
    """Every case, in every dtype and layout."""
    for dtype in dtypes:
        for layout in LAYOUTS:
            for case in cases:
                yield Inputs(f"{dtype}, {layout}, {case}", dtype, layout), case
