"""Runs a case under either framework, and describes what comes of it without that framework."""

import traceback
from collections.abc import Callable
from typing import Any

import numpy as np

from conformance.cases import Case, Input
from opferry.compare.comparator import Raised, Tensor

_WIDER = {"bfloat16": "float32", "float8_e4m3fn": "float32", "float8_e5m2": "float32"}


class Observer:
    def __init__(self, framework: Any) -> None:
        self.framework = framework
        self.is_paddle = framework.__name__ == "paddle"
        self.error: Exception | None = None  # The last that a case raised.

    def run(self, function: Callable[..., Any], case: Case) -> dict[str, Any] | Raised:
        inputs = {name: self._input(each) for name, each in case.inputs.items()}
        results: list[Any] = []
        try:
            outcome = {"value": self._describe(function(**inputs), results)}
            outcome["inputs"] = self._describe(list(inputs.values()), [])
        except Exception as error:
            return self._raised(error)
        leaves = [inputs[name] for name, each in case.inputs.items() if each.requires_grad]
        try:
            outcome["gradients"] = self._gradients(results, leaves)
        except Exception as error:
            outcome["gradients"] = self._raised(error)
        return outcome

    def _raised(self, error: Exception) -> Raised:
        self.error = error
        place = traceback.extract_tb(error.__traceback__)
        ours = [each for each in place if "opferry_runtime" in each.filename][-1:] or place[-1:]
        where = f"{ours[0].filename.rpartition('/')[2]}:{ours[0].lineno}"
        bases = [each.__name__ for each in type(error).__mro__]
        return Raised(bases[0], f"{where}: {error}", bases)

    def _tensor(self, array: np.ndarray, dtype: str) -> Any:
        make = self.framework.to_tensor if self.is_paddle else self.framework.from_numpy
        made = make(array.copy())
        return made if array.dtype.name == dtype else made.to(getattr(self.framework, dtype))

    def _input(self, given: Input) -> Any:
        size = given.memory.itemsize
        steps = [stride * size for stride in given.strides]
        values = np.ndarray(
            given.shape, given.memory.dtype, given.memory, given.offset * size, steps
        )
        if values.flags.c_contiguous or not values.size:
            tensor = self._tensor(values, given.dtype)
        else:
            memory = self._tensor(given.memory, given.dtype)
            offset = given.offset * (memory.element_size() if self.is_paddle else 1)
            tensor = self.framework.as_strided(memory, given.shape, given.strides, offset).detach()
        return tensor.requires_grad_(given.requires_grad)

    def _describe(self, value: Any, tensors: list[Any]) -> Any:
        """Adds each tensor in the value to `tensors`."""
        if isinstance(value, self.framework.Tensor):
            tensors.append(value)
            dtype, data = self._describe(value.dtype, tensors), value.detach().clone()
            data = data if self.is_paddle else data.resolve_conj().resolve_neg()
            data = data.to(getattr(self.framework, _WIDER[dtype])) if dtype in _WIDER else data
            return Tensor(dtype, tuple(value.shape), data.numpy())
        if isinstance(value, self.framework.dtype):
            return str(value).rpartition(".")[2]
        if isinstance(value, dict):
            return {key: self._describe(each, tensors) for key, each in value.items()}
        if isinstance(value, tuple | list):
            is_list = isinstance(value, list) and not isinstance(value, self.framework.Size)
            return (list if is_list else tuple)(self._describe(each, tensors) for each in value)
        if isinstance(value, np.generic):
            return value.item()
        is_plain = isinstance(value, bool | int | float | complex | bytes | set | np.ndarray)
        return value if is_plain or value is None else str(value)

    def _gradients(self, results: list[Any], leaves: list[Any]) -> list[Any]:
        outputs, cotangents = [], []
        for seed, each in enumerate(results):
            dtype = self._describe(each.dtype, [])
            if each.requires_grad and dtype.startswith(("float", "bfloat", "complex")):
                parts = np.random.default_rng(seed).uniform(0.5, 1.5, (2, *each.shape))
                weights = parts[0] + 1j * parts[1] if "complex" in dtype else parts[0]
                outputs.append(each * 1 if each.is_leaf else each)
                weights = np.asarray(weights, _WIDER.get(dtype, dtype))
                cotangents.append(self._tensor(weights, dtype))
        # Paddle takes no tensor twice.
        pairs = {
            id(each): (each, weights) for each, weights in zip(outputs, cotangents, strict=True)
        }
        if pairs and leaves:
            self.framework.autograd.backward(*map(list, zip(*pairs.values(), strict=True)))
        return [self._gradient_of(each) for each in leaves]

    def _gradient_of(self, leaf: Any) -> Any:
        """A gradient that is absent counts as zeros."""
        if leaf.grad is not None:
            return self._describe(leaf.grad, [])
        return Tensor(
            self._describe(leaf.dtype, []), tuple(leaf.shape), np.zeros(tuple(leaf.shape))
        )
