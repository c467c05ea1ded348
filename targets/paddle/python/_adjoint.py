"""Recording the gradient of a linear function of one tensor."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from paddle.autograd import PyLayer


class _Linear(PyLayer):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, x: Any, function: Any, adjoint: Any, settings: Any) -> Any:
        context.adjoint, context.settings = adjoint, settings
        return function(x, *settings)

    @staticmethod
    def backward(context: Any, gradient: Any) -> Any:
        return context.adjoint(gradient, *context.settings)


def apply(function: Callable[..., Any], adjoint: Callable[..., Any], x: Any, *settings: Any) -> Any:
    """`function(x, *settings)`, whose gradient is `adjoint(gradient, *settings)`."""
    if x.stop_gradient:
        return function(x, *settings)
    return _Linear.apply(x, function, adjoint, settings)
