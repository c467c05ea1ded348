"""Says how the outcome of a call under the target differs from PyTorch's."""

from collections.abc import Iterator, Mapping
from typing import Any

from support import comparing
from support.comparing import NUMBER, SHORT_NUMBER, Raised, Tolerance, by_dtype

from .tensors import Tensor, decode, elements

Outcome = Mapping[str, Any]

# Sums and transcendental functions may be evaluated in another order or by another library.
_FLOAT32 = 8 * 2.0**-23
_FLOAT64 = 8 * 2.0**-52


def _tolerances(has_inputs: bool) -> dict[str, Tolerance]:
    """A result that cancels to nearly nothing keeps the rounding error of the inputs' size."""
    floats = by_dtype(
        float32=Tolerance(_FLOAT32, _FLOAT32 * has_inputs),
        float64=Tolerance(_FLOAT64, _FLOAT64 * has_inputs),
        # These are rounded from float, so its error reaches their last place only rarely.
        float16=Tolerance(2.0**-10, inexact_share=0.01),
        bfloat16=Tolerance(2.0**-7, inexact_share=0.01),
    )
    return {**floats, SHORT_NUMBER: Tolerance(_FLOAT32), NUMBER: Tolerance(_FLOAT64)}


def differences(expected: Outcome, actual: Outcome) -> list[str]:
    for framework, outcome in (("PyTorch", expected), ("Paddle", actual)):
        if "crash" in outcome:
            return [f"{framework} crashed: {outcome['crash']}"]
    tolerances = _tolerances(bool(expected["inputs"]))
    return [
        str(difference)
        for where, want, got in _pairs(expected, actual)
        for difference in comparing.differences(want, got, tolerances, where)
    ]


def _pairs(*sides: Outcome) -> Iterator[tuple[str, Any, Any]]:
    yield "result", *(_result(side) for side in sides)
    for name in (name for name, tensor in sides[0]["inputs"].items() if tensor):
        tensors = [side["inputs"][name] for side in sides]
        yield f"input {name}", *map(_seen, tensors, sides)
        # Paddle rounds allocations up, so only the common part of the storages counts.
        storages = [decode(each["storage"], each["dtype"]) for each in tensors]
        length, dtype = min(map(len, storages)), tensors[0]["dtype"]
        yield f"storage of {name}", *(comparing.Tensor.of(s[:length], dtype) for s in storages)


def _result(outcome: Outcome) -> Any:
    if "error" in outcome:
        return Raised(outcome["error"], outcome["message"])
    return _seen(outcome["result"], outcome)


def _seen(value: Any, outcome: Outcome) -> Any:
    if isinstance(value, list):
        return [_seen(each, outcome) for each in value]
    if not isinstance(value, dict):
        return value
    return comparing.Tensor(
        value["dtype"],
        value["shape"],
        values=None if value.get("without") == "values" else elements(value),
        strides=None if value.get("without") == "strides" else value["strides"],
        storage=_origin(value, outcome["inputs"]),
    )


def _origin(tensor: Tensor, inputs: Mapping[str, Tensor | None]) -> str:
    if 0 not in tensor["shape"]:
        for name, other in inputs.items():
            if other and other["address"] == tensor["address"]:
                return f"of {name} at offset {tensor['offset']}"
    return "of its own"
