"""TorchScript's and torch.compile's entry points, for code that means the same when run eagerly."""

from __future__ import annotations

from typing import Any


def unchanged(target: Any = None, *options: Any, **named_options: Any) -> Any:
    """As a decorator, with or without arguments, or as a function."""
    return target if callable(target) else unchanged


def annotate(the_type: object, the_value: Any) -> Any:
    return the_value


def is_compiling() -> bool:
    return False
