"""Seeded arguments whose values have to mean something, such as boxes and indices."""

import zlib
from collections.abc import Iterable, Iterator

import numpy as np

from corpus.proof.calls import LAYOUTS, Call, View

FLOATS = ("float32", "float64")
# For functions that take a pointer and ignore the strides.
DENSE = ("contiguous", "offset")
# An expanded tensor cannot hold chosen values.
STRIDED = tuple(name for name in LAYOUTS if name != "expanded")


def dense(values: np.ndarray) -> View:
    return _laid_out(values, "contiguous")


def _laid_out(values: np.ndarray, layout: str) -> View:
    strides, offset = LAYOUTS[layout](values.shape)
    places = offset + np.tensordot(strides, np.indices(values.shape), axes=1)
    storage = np.zeros(places.max(initial=offset) + 1, values.dtype)
    storage[places] = values
    return View(storage, values.shape, tuple(strides), offset)


class Draw:
    """Makes the arguments of calls in one dtype and layout."""

    def __init__(self, dtype: str, layout: str) -> None:
        self.dtype = dtype
        self.layout = layout
        self.random = np.random.default_rng(zlib.crc32(f"{dtype} {layout}".encode()))

    def call(self, function: str, *arguments: object, raises: str | None = None) -> Call:
        shown = (each.shape if isinstance(each, View) else each for each in arguments)
        label = f"{self.dtype}, {self.layout}, ({', '.join(map(str, shown))})"
        return Call(function, label, arguments, raises=raises)

    def of(self, values: object, dtype: str | None = None) -> View:
        return _laid_out(np.asarray(values).astype(dtype or self.dtype), self.layout)

    def normal(self, *shape: int) -> View:
        values = self.random.standard_normal(shape)
        if self.dtype.startswith("complex"):
            values = values + 1j * self.random.standard_normal(shape)
        return self.of(values)

    def uniform(self, low: float, high: float, *shape: int) -> View:
        return self.of(self.random.uniform(low, high, shape))

    def below(self, limit: int, *shape: int, dtype: str = "int64") -> View:
        return self.of(self.random.integers(0, limit, shape), dtype)

    def halves(self, *shape: int) -> View:
        """Their sums and products are exact, so a matrix product may add in any order."""
        return self.of(self.random.integers(-3, 4, shape) / 2)

    def zeros(self, *shape: int, dtype: str | None = None) -> View:
        """An output argument."""
        return dense(np.zeros(shape, dtype or self.dtype))


def draws(dtypes: Iterable[str], layouts: Iterable[str]) -> Iterator[Draw]:
    return (Draw(dtype, layout) for dtype in dtypes for layout in layouts)
