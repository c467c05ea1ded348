"""What it takes for a converted call to count as the same as the original."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from corpus.proof.calls import Call, Outcome, Returned


def differences(call: Call, original: Outcome, converted: Outcome) -> Iterator[str]:
    if call.raises is None:
        if original.error or converted.error:
            yield f"unexpected errors: {original.error} and {converted.error}"
            return
        yield from _result_differences(original.result, converted.result)
    else:
        for outcome in (original, converted):
            if outcome.error is None or call.raises not in outcome.error[1]:
                yield f"expected an error about {call.raises!r}, got {outcome.error}"
                return
        if original.error[0] != converted.error[0]:
            yield f"{original.error} became {converted.error}"
    if list(map(bytes, original.storages)) != list(map(bytes, converted.storages)):
        yield "the arguments differ after the call"


def _result_differences(original: Any, converted: Any) -> Iterator[str]:
    if type(original) is not type(converted):
        yield f"a {type(original).__name__} became a {type(converted).__name__}"
    elif isinstance(original, Returned):
        yield from _tensor_differences(original, converted)
    elif isinstance(original, list | tuple) and len(original) == len(converted):
        for pair in zip(original, converted, strict=True):
            yield from _result_differences(*pair)
    elif isinstance(original, list | tuple) or original != converted:
        yield f"{original} became {converted}"


def _tensor_differences(original: Returned, converted: Returned) -> Iterator[str]:
    if _form(original) != _form(converted):
        yield f"{_form(original)} became {_form(converted)}"
    elif original.values.tobytes() != converted.values.tobytes():
        gap = np.abs(original.values.astype(np.float64) - converted.values).max()
        yield f"the bits differ, in value by up to {gap}"


def _form(tensor: Returned) -> dict[str, Any]:
    values = tensor.values
    steps = zip(values.shape, tensor.strides, strict=True)
    return {
        "dtype": values.dtype.name,
        "shape": values.shape,
        # A stride that no index multiplies cannot be observed through the elements.
        "strides": [stride for size, stride in steps if size > 1 and values.size],
        "aliased argument": tensor.aliased_argument,
    }
