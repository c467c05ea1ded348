"""How far apart two floating-point values may be and still count as the same."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

# Beside the dtypes, a table of tolerances may name Python's own floats.
NUMBER = "float"
SHORT_NUMBER = "short float"  # Both fit a float32, so they probably came from one.


@dataclass(frozen=True)
class Tolerance:
    """An element may be off by the sum of the first three. NaN equals NaN, and 0 equals -0."""

    relative: float = 0.0  # Times the size of the expected element.
    absolute: float = 0.0
    of_largest: float = 0.0  # Times the size of the largest expected element.
    inexact_share: float = 1.0  # Of the elements, rounded up, that may be off at all.
    bits: bool = False  # Nothing but the same bits will do.


# By dtype. One that is absent must be equal.
Tolerances = Mapping[str, Tolerance]

EXACT = Tolerance()
BITS = Tolerance(bits=True)

FLOATS = ("bfloat16", "float16", "float32", "float64")  # The least exact first.
_PARTS = {"complex64": "float32", "complex128": "float64"}


def real_dtype(dtype: str) -> str:
    return _PARTS.get(dtype, dtype)


def by_dtype(**floats: Tolerance) -> dict[str, Tolerance]:
    """A table in which each complex dtype has the tolerance of its parts."""
    return {**floats, **{whole: floats[part] for whole, part in _PARTS.items() if part in floats}}


def _both(share: float) -> Tolerance:
    """An element of a sum carries the rounding of the larger terms, and not only its own."""
    return Tolerance(relative=share, of_largest=share)


DEFAULTS: Tolerances = {
    **by_dtype(bfloat16=_both(8e-3), float16=_both(1e-3), float32=_both(1e-5), float64=_both(1e-9)),
    NUMBER: _both(1e-9),
    SHORT_NUMBER: _both(1e-5),
}
BIT_FOR_BIT: Tolerances = by_dtype(**dict.fromkeys(FLOATS, BITS))
