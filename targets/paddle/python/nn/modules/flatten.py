"""Layers that join dimensions, or split one."""

from __future__ import annotations

import math
from typing import Any

from paddle import Tensor, _C_ops

from ..._operands import wrap_dim
from ._configured import Configured


class Flatten(Configured, passes="start_dim end_dim"):
    def __init__(self, start_dim: int = 1, end_dim: int = -1) -> None:
        self._configure(start_dim, end_dim)

    def forward(self, input: Tensor) -> Tensor:
        shape = input.shape
        start, end = wrap_dim(self.start_dim, input), wrap_dim(self.end_dim, input) + 1
        if start >= end:
            raise RuntimeError("start_dim comes after end_dim")
        # Unlike flatten, reshape can be differentiated twice.
        joined = -1 if -1 in shape[start:end] else math.prod(shape[start:end])
        return _C_ops.reshape(input, [*shape[:start], joined, *shape[end:]])


class Unflatten(Configured, passes="dim unflattened_size"):
    def __init__(self, dim: int, unflattened_size: Any) -> None:
        if not all(isinstance(each, int) for each in unflattened_size):
            raise TypeError(f"unflattened_size must hold integers, not {unflattened_size}")
        self._configure(dim, unflattened_size)

    def forward(self, input: Tensor) -> Tensor:
        shape, axis, parts = input.shape, wrap_dim(self.dim, input), list(self.unflattened_size)
        if -1 not in parts and math.prod(parts) != shape[axis]:
            raise RuntimeError(f"the sizes {parts} do not multiply to {shape[axis]}")
        return _C_ops.reshape(input, [*shape[:axis], *parts, *shape[axis + 1 :]])
