"""TVM FFI has no autograd, so the caller runs sparse attention's backward pass."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any


def apply(
    forward: Callable[..., Any], backward: Callable[..., Any], *inputs: Any
) -> tuple[Any, Any]:
    out, lse, _ = forward(*inputs)
    return out, lse
