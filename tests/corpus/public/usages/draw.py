"""Seeded arguments for the calls of a Python API."""

import itertools

import numpy as np

from corpus.public.cases import Input

# Each dtype in which gradients are compared, dense and not.
FORMS = list(itertools.product(["float32", "float64"], [False, True]))


class Draw:
    def __init__(self, dtype: str, transposed: bool) -> None:
        self.dtype, self.transposed = dtype, transposed
        self.random = np.random.default_rng(0)

    def real(self, *shape: int, low: float = -2, high: float = 2, grad: bool = True) -> Input:
        values = self.random.uniform(low, high, shape)
        if self.dtype.startswith("complex"):
            values = values + 1j * self.random.uniform(low, high, shape)
        if self.dtype.startswith("int"):
            values, grad = (values * 4).round(), False
        return Input(values, self.dtype, grad, self.transposed and len(shape) > 1)

    def below(self, limit: int, *shape: int) -> Input:
        return whole(self.random.integers(0, limit, shape))


def whole(values: object, dtype: str = "int64") -> Input:
    return Input(np.array(values), dtype)


def graph_libraries(package: str, names: list[str]) -> dict[str, list[list[str]]]:
    """PyG's packages have a library for each operator, and one that tells their version."""
    parts = {name: [f"csrc/{name}.cpp", f"csrc/cpu/{name}_cpu.cpp"] for name in names}
    parts["version"] = ["csrc/version.cpp"]
    return {f"{package}/_{name}_cpu": [sources] for name, sources in parts.items()}
