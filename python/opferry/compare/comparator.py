"""Says how one value differs from another. It needs only NumPy, and knows no framework.

A value is a Tensor, a NumPy array, a Raised, plain data, or a list, tuple or dictionary of values.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .tolerance import DEFAULTS, EXACT, NUMBER, SHORT_NUMBER, Tolerance, Tolerances

# A value this large that stands far above all others is a mask's filling, not a result.
_FILLING, _FILLING_GAP = 9e3, 256
_LONGEST_TEXT = 200


@dataclass(frozen=True)
class Tensor:
    """What was seen of a tensor. An aspect that is None on either side is not compared."""

    dtype: str
    shape: tuple[int, ...]
    values: NDArray[Any] | None = None  # In a wider dtype, where NumPy lacks this one.
    strides: Sequence[int] | None = None
    storage: str | None = None  # Whose memory it is in, such as "of x at offset 3".
    device: str | None = None
    requires_grad: bool | None = None

    @classmethod
    def of(cls, values: Any, dtype: str | None = None, **aspects: Any) -> Tensor:
        array = np.asarray(values)
        return cls(dtype or array.dtype.name, array.shape, array, **aspects)


@dataclass(frozen=True)
class Raised:
    """An exception. Its text is not compared, and nor is its type if the expected one is None."""

    type: str | None
    message: str = ""
    bases: Sequence[str] = ()  # The other types that catch it.


@dataclass(frozen=True)
class Error:
    """The size of a difference in values."""

    absolute: float  # The largest. Infinite where only one side has a NaN or an infinity.
    relative: float  # That, over the largest expected value.
    norm: float  # As `distance` gives it.
    elements: int  # How many are too far off,
    of: int  # of how many.


@dataclass(frozen=True)
class Difference:
    kind: str  # structure, dtype, shape, strides, aliasing, device, gradient, value or exception
    where: str
    problem: str
    error: Error | None = None

    def __str__(self) -> str:
        return f"{self.where}: {self.problem}"


def differences(
    expected: Any, actual: Any, tolerances: Tolerances = DEFAULTS, where: str = "result"
) -> list[Difference]:
    """The first difference of each tensor or other leaf."""
    return list(Comparator(tolerances).differences(expected, actual, where))


def assert_same(
    expected: Any, actual: Any, tolerances: Tolerances = DEFAULTS, where: str = "result"
) -> None:
    if found := differences(expected, actual, tolerances, where):
        raise AssertionError("\n".join(map(str, found)))


@dataclass
class Comparator:
    tolerances: Tolerances = field(default_factory=lambda: DEFAULTS)
    largest_error: float = 0.0  # The largest Error.relative so far, also within the tolerance.

    def differences(self, expected: Any, actual: Any, where: str) -> Iterator[Difference]:
        if isinstance(expected, Raised) or isinstance(actual, Raised):
            if not _is_same_ending(expected, actual):
                endings = f"the original {_ending(expected)}, the port {_ending(actual)}"
                yield Difference("exception", where, endings)
        elif type(expected) is not type(actual) or _outline(expected) != _outline(actual):
            yield Difference("structure", where, _instead(expected, actual))
        elif isinstance(expected, Tensor):
            yield from self._tensors(expected, actual, where)
        elif isinstance(expected, (np.ndarray, np.generic)):
            yield from self._tensors(Tensor.of(expected), Tensor.of(actual), where)
        elif isinstance(expected, dict):
            for key, item in expected.items():
                yield from self.differences(item, actual[key], f"{where}[{key!r}]")
        elif isinstance(expected, (list, tuple)):
            for position, item in enumerate(expected):
                yield from self.differences(item, actual[position], f"{where}[{position}]")
        elif isinstance(expected, (float, complex)):
            yield from self._numbers(expected, actual, where)
        elif expected != actual:
            yield Difference("value", where, _instead(expected, actual))

    def _tensors(self, expected: Tensor, actual: Tensor, where: str) -> Iterator[Difference]:
        def aspect(kind: str, name: str, want: object, got: object) -> Iterator[Difference]:
            if want is not None and got is not None and want != got:
                yield Difference(kind, where, f"expected {name} {want}, got {got}")

        def in_order() -> Iterator[Difference]:
            yield from aspect("dtype", "dtype", expected.dtype, actual.dtype)
            yield from aspect("shape", "shape", list(expected.shape), list(actual.shape))
            yield from aspect("device", "device", expected.device, actual.device)
            if expected.values is not None and actual.values is not None:
                tolerance = self.tolerances.get(expected.dtype, EXACT)
                yield from self._arrays(expected.values, actual.values, tolerance, where)
            yield from aspect("aliasing", "storage", expected.storage, actual.storage)
            yield from aspect("strides", "strides", *map(_telling_strides, (expected, actual)))
            needs = expected.requires_grad, actual.requires_grad
            yield from aspect("gradient", "requires_grad", *needs)

        if first := next(in_order(), None):
            yield first

    def _numbers(self, expected: complex, actual: complex, where: str) -> Iterator[Difference]:
        both = np.array([expected, actual])
        with np.errstate(over="ignore"):
            is_short = bool((both.astype(np.complex64) == both).all())
        tolerance = self.tolerances.get(SHORT_NUMBER if is_short else NUMBER, EXACT)
        for found in self._arrays(both[:1], both[1:], tolerance, where):
            yield Difference("value", where, _instead(expected, actual), found.error)

    def _arrays(
        self, expected: NDArray[Any], actual: NDArray[Any], tolerance: Tolerance, where: str
    ) -> Iterator[Difference]:
        is_same_type = expected.dtype == actual.dtype or expected.size == 0
        if is_same_type and expected.tobytes() == actual.tobytes():
            return
        want, got = expected.ravel(), actual.ravel()
        unequal = (want != got) & ~((want != want) & (got != got))
        if tolerance.bits:
            unequal = (_bytes_of(want) != _bytes_of(got)).any(axis=1)
        widest = np.result_type(want.dtype, got.dtype, np.float64)
        with np.errstate(invalid="ignore", over="ignore"):
            sizes = np.abs(want.astype(widest))
            gaps = np.where(unequal, np.abs(got.astype(widest) - want.astype(widest)), 0)
            gaps[np.isnan(gaps)] = np.inf
            sizes[~np.isfinite(sizes)] = 0
            scale = _largest(sizes)
            allowed = tolerance.absolute + tolerance.relative * sizes + tolerance.of_largest * scale
        # Large integers that differ can be the same as floats.
        wrong = unequal & ((gaps > allowed) | (gaps == 0))
        if not wrong.any() and unequal.sum() > math.ceil(want.size * tolerance.inexact_share):
            wrong = unequal
        worst = int(np.argmax(np.where(wrong, gaps, -1) if wrong.any() else gaps))
        gap = float(gaps[worst])
        error = Error(gap, gap / (scale or 1), distance(sizes, gaps), int(wrong.sum()), want.size)
        # What has cancelled to nothing is measured against the terms that `absolute` stands for.
        floor = tolerance.absolute / tolerance.of_largest if tolerance.of_largest else 0
        self.largest_error = max(self.largest_error, gap / (max(scale, floor) or 1))
        if error.elements:
            index = [int(each) for each in np.unravel_index(worst, expected.shape)]
            problem = (
                f"expected values differ in {error.elements} of {error.of} elements, by up to "
                f"{gap:.3g}: at {index}, expected {want[worst]!s}, got {got[worst]!s}"
            )
            yield Difference("value", where, problem, error)


def distance(expected: Any, gaps: Any) -> float:
    """The norm of the differences over that of the expected values. NaN if there is one.

    It takes the wide, real tensors of any library, so those on a GPU need not leave it.
    """
    with np.errstate(over="ignore"):
        error, size = (math.sqrt(float((each * each).sum())) for each in (gaps, expected))
    return error / (size or 1)


def largest_size(values: NDArray[Any]) -> float:
    """What Tolerance.of_largest is a share of."""
    sizes = np.abs(values.ravel())
    return _largest(sizes[np.isfinite(sizes)])


def _largest(sizes: NDArray[Any]) -> float:
    largest = float(sizes.max(initial=0))
    if largest < _FILLING:
        return largest
    rest = float(sizes[sizes < _FILLING].max(initial=0))
    return rest if 0 < rest * _FILLING_GAP <= sizes[sizes >= _FILLING].min() else largest


def _bytes_of(flat: NDArray[Any]) -> NDArray[np.uint8]:
    return np.frombuffer(flat.tobytes(), np.uint8).reshape(flat.size, flat.itemsize)


def _telling_strides(tensor: Tensor) -> list[int | None] | None:
    """A stride that no index multiplies cannot be observed."""
    if tensor.strides is None or 0 in tensor.shape:
        return None
    return [stride if size > 1 else None for size, stride in zip(tensor.shape, tensor.strides)]


def _outline(value: object) -> object:
    if isinstance(value, dict):
        return value.keys()
    return len(value) if isinstance(value, (list, tuple)) else None


def _is_same_ending(expected: object, actual: object) -> bool:
    if not isinstance(expected, Raised) or not isinstance(actual, Raised):
        return False
    return expected.type in (None, actual.type, *actual.bases)


def _ending(value: object) -> str:
    if not isinstance(value, Raised):
        return "returned"
    return f"raised {value.type or 'an error'} ({_shortened(' '.join(value.message.split()))})"


def _instead(expected: object, actual: object) -> str:
    return f"expected {_shortened(_brief(expected))}, got {_shortened(_brief(actual))}"


def _brief(value: object) -> str:
    if isinstance(value, (Tensor, np.ndarray)):
        kind = "tensor" if isinstance(value, Tensor) else "array"
        return f"a {value.dtype} {kind} of shape {list(value.shape)}"
    if isinstance(value, dict):
        return f"a dictionary with the keys {list(value)}"
    if isinstance(value, (list, tuple)):
        items = ", ".join(map(_brief, value))
        return f"[{items}]" if isinstance(value, list) else f"({items})"
    return repr(value)


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}..."
