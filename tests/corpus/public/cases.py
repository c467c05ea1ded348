"""What is called, and what counts as the same outcome."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from support import comparing

# Relative to the largest value. The Python around a kernel may add in another order.
_SHARES = {"float64": 1e-12, "float32": 2e-6, "float16": 2e-3, "bfloat16": 2e-2}
_TOLERANCES = comparing.by_dtype(
    **{k: comparing.Tolerance(of_largest=v) for k, v in _SHARES.items()}
)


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
    else:
        pair = _whole(expected), _whole(actual)
        yield from map(str, comparing.differences(*pair, _TOLERANCES, "outcome"))


def _whole(outcome: dict[str, Any]) -> Any:
    if "error" in outcome:
        return comparing.Raised(*outcome["error"])
    return {
        name: comparing.Tensor.of(seen.values, seen.dtype, requires_grad=seen.needs_gradient)
        for name, seen in outcome.items()
    }
