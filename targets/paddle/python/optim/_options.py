"""Checking and reading the options of optimizers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from paddle import Tensor

from .._operands import count, refuse


def number(value: Any) -> Any:
    """Rates and factors may be given as tensors."""
    if isinstance(value, Tensor):
        if count(value) != 1:
            raise ValueError(f"an option must be one number, not {count(value)}")
        return value.item()
    return type(value)(map(number, value)) if type(value) in (tuple, list) else value


def check_not_negative(**options: Any) -> None:
    for name, value in options.items():
        if not number(value) >= 0:
            raise ValueError(f"{name} must not be negative, and is {value}")


def check_betas(betas: Sequence[Any]) -> None:
    if not all(0 <= number(betas[index]) < 1 for index in (0, 1)):
        raise ValueError(f"betas must be at least 0 and less than 1, and are {betas}")


def implementation(**options: Any) -> dict[str, Any]:
    """`foreach` and `fused` choose among PyTorch's kernels, and change no result."""
    for name in ("capturable", "differentiable"):
        if options.get(name):
            refuse(name, options[name])
    if options.get("fused") and options["foreach"]:
        raise RuntimeError("fused and foreach rule each other out")
    return options
