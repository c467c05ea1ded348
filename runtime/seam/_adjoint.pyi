"""The seam for the gradient of a linear function of one tensor."""

from collections.abc import Callable
from typing import Any

def apply(function: Callable[..., Any], adjoint: Callable[..., Any], x: Any, *settings: Any) -> Any:
    """`function(x, *settings)`. With autograd, its gradient is `adjoint(gradient, *settings)`."""
