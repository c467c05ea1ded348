"""Which differences between two outcomes of a call count, and by which tolerances."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .calls import CONSTRUCTOR, Call
from .comparator import Comparator, Difference, Raised, Tensor, largest_size
from .outcome import Absent, Outcome, Unseen
from .settings import Criteria
from .tolerance import DEFAULTS, FLOATS, NUMBER, SHORT_NUMBER, Tolerance, by_dtype, real_dtype

# What cancels to nothing keeps the rounding of its terms: this part of `of_largest`, at their size.
_CANCELLATION = 1 / 8


# The default tolerances are widened for a gradient, which cancels more than a result does, and for
# a call with many parameters, inside which errors pile up. Those of 16 bits are wide already.
_FOR_A_GRADIENT = 10
_PARAMETERS_OF_A_LAYER, _MOST_LAYERS = 4, 10
_MOST_FOR_HALVES = 3


@dataclass
class Judgement:
    differences: list[Difference] = field(default_factory=list)
    largest_error: float = 0.0  # Relative to the largest value of its tensor.
    # Of the differences that are in a gradient's values: the size, by the input's label.
    gradient_errors: dict[str, float] = field(default_factory=dict)


def judge(
    call: Call, expected: Outcome, actual: Outcome, criteria: Criteria, strides: bool = False
) -> Judgement:
    judgement = Judgement()

    def compare(want: Any, got: Any, where: str, kind: str = "") -> list[Difference]:
        found = list(comparator.differences(*_aligned(want, got, strides and not kind), where))
        judgement.differences += (replace(each, kind=kind or each.kind) for each in found)
        judgement.largest_error = max(judgement.largest_error, comparator.largest_error)
        return found

    # An input above 1 is often a limit or a mask, and no term of the result.
    terms = min(1.0, _largest([expected.arguments, expected.state]))
    comparator = Comparator(_tolerances(call, criteria, terms))
    compare(expected.result, actual.result, "result")
    if isinstance(expected.result, Raised) != isinstance(actual.result, Raised):
        return judgement
    for label, want in expected.arguments.items():
        compare(want, actual.arguments[label], f"{label} afterwards", "argument")
    for label, want in expected.state.items():
        got = actual.state[label]
        # A port made by hand may do without what the original works out in advance.
        is_spared = isinstance(got, Absent) and call.function.kind == CONSTRUCTOR
        if not is_spared and not isinstance(got, Unseen):
            compare(want, got, f"{label} afterwards", "state")

    if isinstance(expected.gradients, dict) and isinstance(actual.gradients, Raised):
        compare(None, actual.gradients, "the backward pass", "gradient")
    elif isinstance(expected.gradients, dict) and isinstance(actual.gradients, dict):
        terms = max(_largest(expected.gradients), min(1.0, _largest(expected.result)))
        comparator = Comparator(_tolerances(call, criteria, terms, _FOR_A_GRADIENT))
        for label, want in expected.gradients.items():
            got = actual.gradients.get(label)
            where = f"the gradient of {label}" + (", which the port lacks" if got is None else "")
            found = compare(want or _zeros_like(got), got or _zeros_like(want), where, "gradient")
            if found and found[0].error:
                judgement.gradient_errors[label] = found[0].error.absolute
    return judgement


def _zeros_like(other: Tensor | None) -> Tensor | None:
    """No gradient means the same as zeros."""
    if other is None or other.values is None:
        return other
    return replace(other, values=np.zeros_like(other.values))


def _aligned(want: Any, got: Any, strides: bool) -> tuple[Any, Any]:
    """Takes out of both what is not to be compared."""
    if isinstance(want, Unseen):
        return None, None
    if isinstance(want, Tensor) and isinstance(got, Tensor):
        # A copy of what cannot be written to is harmless, but the reverse is not.
        storage = got.storage or (want.storage and 0 not in got.shape and "that overlaps itself")
        got = replace(got, storage=storage or None, strides=got.strides if strides else None)
    elif isinstance(want, list) and isinstance(got, list) and len(want) == len(got):
        pairs = [_aligned(*pair, strides) for pair in zip(want, got)]
        return [each for each, _ in pairs], [each for _, each in pairs]
    elif isinstance(want, dict) and isinstance(got, dict) and want.keys() == got.keys():
        wants, gots = _aligned(list(want.values()), [got[key] for key in want], strides)
        return dict(zip(want, wants)), dict(zip(want, gots))
    return want, got


def tensors_in(value: Any) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, (list, dict)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from tensors_in(item)


def _largest(value: Any) -> float:
    floats = (each for each in tensors_in(value) if real_dtype(each.dtype) in FLOATS)
    return max((largest_size(t.values) for t in floats if t.values is not None), default=0.0)


def _tolerances(
    call: Call, criteria: Criteria, size_of_terms: float, width: float = 1
) -> dict[str, Tolerance]:
    tensors = call.inputs["tensors"]
    given = {real_dtype(tensor["dtype"]) for tensor in tensors}
    coarsest = next((dtype for dtype in FLOATS if dtype in given), FLOATS[-1])
    layers = sum(tensor["is_parameter"] for tensor in tensors) / _PARAMETERS_OF_A_LAYER
    width *= min(max(layers, 1), _MOST_LAYERS)

    def of(dtype: str) -> Tolerance:
        """A result is no more exact than the inputs that it is computed from."""
        limiting = min(dtype, coarsest, key=FLOATS.index)
        usual = DEFAULTS[limiting].relative * (
            min(width, _MOST_FOR_HALVES) if "16" in limiting else width
        )
        relative = criteria.rtol.get(dtype, usual)
        if dtype in criteria.atol:
            return Tolerance(relative, criteria.atol[dtype])
        share = min(relative, usual)
        return Tolerance(relative, share * size_of_terms * _CANCELLATION, share)

    table = by_dtype(**{dtype: of(dtype) for dtype in FLOATS})
    return {**table, NUMBER: table["float64"], SHORT_NUMBER: table["float32"]}
