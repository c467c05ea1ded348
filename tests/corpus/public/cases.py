"""What is called, and what counts as the same outcome."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

# Relative to the largest value. The Python around a kernel may add in another order.
_TOLERANCES = {"float64": 1e-12, "float32": 2e-6, "float16": 2e-3, "bfloat16": 2e-2}
_TOLERANCES |= {"complex128": _TOLERANCES["float64"], "complex64": _TOLERANCES["float32"]}


@dataclass(frozen=True)
class Input:
    values: np.ndarray
    dtype: str
    grad: bool = False
    transposed: bool = False  # The same values, with the strides of the first two axes swapped.
    computed: bool = False  # A copy of the leaf, which a function may write to.


@dataclass(frozen=True)
class Case:
    function: str  # "Class()" calls a layer, which is made with `keywords`.
    arguments: Sequence[Any]
    keywords: Mapping[str, Any] = field(default_factory=dict)
    raises: bool = False

    def __str__(self) -> str:
        def brief(value: Any) -> str:
            if not isinstance(value, Input):
                return repr(value)
            return f"{value.dtype}{list(value.values.shape)}{'.T' * value.transposed}"

        given = [
            *map(brief, self.arguments),
            *(f"{k}={brief(v)}" for k, v in self.keywords.items()),
        ]
        return f"{self.function}({', '.join(given)})"


@dataclass(frozen=True)
class Seen:
    dtype: str
    values: np.ndarray
    needs_gradient: bool


@dataclass(frozen=True)
class Usage:
    """How one package is used, and what its original has to build for that."""

    package: str
    folder: str  # That holds the package, in the archive.
    # The sources of each translation unit of each, by its path without the suffix.
    libraries: Mapping[str, Sequence[Sequence[str]]]
    cases: Callable[[], Iterator[Case]]
    flags: Sequence[str] = ()
    tests: Sequence[str] = ()  # Files for pytest.
    tests_are_slow: bool = False  # Then only the scoreboard runs them, when asked.
    tests_not_run: Mapping[str, str] = field(default_factory=dict)  # The reason, by name.
    absent_modules: Mapping[str, str] = field(default_factory=dict)  # What only those tests need.


def differences(case: Case, expected: dict[str, Any], actual: dict[str, Any]) -> Iterator[str]:
    """Each outcome has tensors by name, or the `error`."""
    if ("error" in expected) != case.raises:
        yield f"the original gives {expected.get('error', 'no error')}"
    elif expected.keys() != actual.keys():
        yield f"{actual.get('error', sorted(actual))} in place of {sorted(expected)}"
    elif case.raises:
        if expected["error"][0] != actual["error"][0]:
            yield f"{actual['error']} in place of {expected['error']}"
    else:
        yield from (
            f"{name}: {problem}"
            for name in expected
            if (problem := _difference(expected[name], actual[name]))
        )


def _difference(expected: Seen, actual: Seen) -> str | None:
    kinds = [(each.dtype, each.values.shape, each.needs_gradient) for each in (actual, expected)]
    if kinds[0] != kinds[1]:
        return f"{kinds[0]} in place of {kinds[1]}"
    scale = np.abs(expected.values[np.isfinite(expected.values)]).max(initial=0)
    tolerance = _TOLERANCES.get(expected.dtype, 0) * scale
    if np.allclose(actual.values, expected.values, rtol=0, atol=tolerance, equal_nan=True):
        return None
    return f"{actual.values.ravel()[:6]} in place of {expected.values.ravel()[:6]}"
