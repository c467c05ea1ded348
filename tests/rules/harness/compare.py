"""Says how the outcome of a call under the target differs from PyTorch's."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from .tensors import Tensor, decode, elements

Outcome = Mapping[str, Any]

# Sums and transcendental functions may be evaluated in another order or by another library.
_FLOAT32 = 8 * 2.0**-23
_FLOAT64 = 8 * 2.0**-52
_TOLERANCE = {
    "float32": _FLOAT32,
    "complex64": _FLOAT32,
    "float64": _FLOAT64,
    "complex128": _FLOAT64,
}
_LAST_PLACE = {"float16": 2.0**-10, "bfloat16": 2.0**-7}


def differences(expected: Outcome, actual: Outcome) -> list[str]:
    for framework, outcome in (("PyTorch", expected), ("Paddle", actual)):
        if "crash" in outcome:
            return [f"{framework} crashed: {outcome['crash']}"]
    if expected.get("error") != actual.get("error"):
        return [f"PyTorch {_ending(expected)}, Paddle {_ending(actual)}"]
    comparison = _Comparison(expected["inputs"], actual["inputs"])
    found = list(comparison.values("result", expected.get("result"), actual.get("result")))
    return found + list(comparison.inputs())


def _ending(outcome: Outcome) -> str:
    if "error" not in outcome:
        return "returned"
    return f"raised {outcome['error']} ({' '.join(outcome['message'].split())[:300]})"


class _Comparison:
    def __init__(self, expected: Mapping[str, Tensor], actual: Mapping[str, Tensor]) -> None:
        self._expected = {name: tensor for name, tensor in expected.items() if tensor}
        self._actual = {name: tensor for name, tensor in actual.items() if tensor}
        # A result that cancels to nearly nothing keeps the rounding error of the inputs' size.
        self._magnitude = 1.0 if expected else 0.0

    def inputs(self) -> Iterator[str]:
        for name, expected in self._expected.items():
            actual = self._actual[name]
            found = list(self._tensors(f"input {name}", expected, actual))
            if not found:
                # Paddle rounds allocations up, so only the common part of the storages counts.
                pair = [decode(side["storage"], side["dtype"]) for side in (expected, actual)]
                length = min(map(len, pair))
                if not self._close(pair[0][:length], pair[1][:length], expected["dtype"]):
                    found = [f"input {name}: its storage differs outside its elements"]
            yield from found

    def values(self, where: str, expected: Any, actual: Any) -> Iterator[str]:
        if type(expected) is not type(actual):
            yield f"{where}: expected {_brief(expected)}, got {_brief(actual)}"
        elif isinstance(expected, dict):
            yield from self._tensors(where, expected, actual)
        elif isinstance(expected, list) and len(expected) == len(actual):
            for position, pair in enumerate(zip(expected, actual, strict=True)):
                yield from self.values(f"{where}[{position}]", *pair)
        elif not (_same_float if isinstance(expected, float) else _same)(expected, actual):
            yield f"{where}: expected {_brief(expected)}, got {_brief(actual)}"

    def _tensors(self, where: str, expected: Tensor, actual: Tensor) -> Iterator[str]:
        aspects = {
            "dtype": (expected["dtype"], actual["dtype"]),
            "shape": (expected["shape"], actual["shape"]),
            "strides": (_telling_strides(expected), _telling_strides(actual)),
            "storage": (_origin(expected, self._expected), _origin(actual, self._actual)),
        }
        for aspect, (want, got) in aspects.items():
            if want != got and aspect != expected.get("without"):
                yield f"{where}: expected {aspect} {want}, got {got}"
                return
        if expected.get("without") != "values":
            want, got = elements(expected), elements(actual)
            if not self._close(want, got, expected["dtype"]):
                yield f"{where}: expected values {want.tolist()}, got {got.tolist()}"

    def _close(self, expected: np.ndarray, actual: np.ndarray, dtype: str) -> bool:
        if dtype in _TOLERANCE:
            tolerance = _TOLERANCE[dtype]
            floor = tolerance * self._magnitude
            return np.allclose(actual, expected, rtol=tolerance, atol=floor, equal_nan=True)
        if dtype in _LAST_PLACE:
            # These are rounded from float, so its error reaches their last place only rarely.
            want, got = expected.astype(np.float64), actual.astype(np.float64)
            misses = np.count_nonzero(~np.isclose(got, want, rtol=0, atol=0, equal_nan=True))
            near = np.allclose(got, want, rtol=_LAST_PLACE[dtype], atol=0, equal_nan=True)
            return near and misses <= math.ceil(want.size / 100)
        return np.array_equal(expected, actual)


def _telling_strides(tensor: Tensor) -> tuple[int | None, ...]:
    if 0 in tensor["shape"]:
        return ()
    steps = zip(tensor["shape"], tensor["strides"], strict=True)
    return tuple(stride if size > 1 else None for size, stride in steps)


def _origin(tensor: Tensor, inputs: Mapping[str, Tensor]) -> str:
    if 0 not in tensor["shape"]:
        for name, other in inputs.items():
            if other["address"] == tensor["address"]:
                return f"of {name} at offset {tensor['offset']}"
    return "of its own"


def _same(expected: Any, actual: Any) -> bool:
    return bool(expected == actual)


def _same_float(expected: float, actual: float) -> bool:
    if math.isnan(expected) or math.isnan(actual):
        return math.isnan(expected) and math.isnan(actual)
    with np.errstate(over="ignore"):
        came_from_float = all(float(np.float32(value)) == value for value in (expected, actual))
    return math.isclose(expected, actual, rel_tol=_FLOAT32 if came_from_float else _FLOAT64)


def _brief(value: Any) -> str:
    if isinstance(value, dict):
        return f"a {value['dtype']} tensor of shape {value['shape']}"
    if isinstance(value, list):
        return f"[{', '.join(map(_brief, value))}]"
    return repr(value)
