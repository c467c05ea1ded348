"""Layers that join dimensions, or split one."""

from __future__ import annotations

from typing import Any

from paddle import Tensor

from ... import shapes
from ._configured import Configured


class Flatten(Configured, passes="start_dim end_dim"):
    def __init__(self, start_dim: int = 1, end_dim: int = -1) -> None:
        self._configure(start_dim, end_dim)

    def forward(self, input: Tensor) -> Tensor:
        return shapes.flatten(input, self.start_dim, self.end_dim)


class Unflatten(Configured, passes="dim unflattened_size"):
    def __init__(self, dim: int, unflattened_size: Any) -> None:
        if not all(isinstance(each, int) for each in unflattened_size):
            raise TypeError(f"unflattened_size must hold integers, not {unflattened_size}")
        self._configure(dim, unflattened_size)

    def forward(self, input: Tensor) -> Tensor:
        return shapes.unflatten(input, self.dim, self.unflattened_size)
