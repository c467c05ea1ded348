"""TVM FFI has no autograd, so a function's adjoint is not recorded."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any


def apply(function: Callable[..., Any], adjoint: Callable[..., Any], x: Any, *settings: Any) -> Any:
    return function(x, *settings)
