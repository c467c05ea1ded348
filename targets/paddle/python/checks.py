"""PyTorch's assertions, which its compilers understand."""

from __future__ import annotations

from collections.abc import Callable


def _check(cond: bool, message: Callable[[], str] | None = None) -> None:
    if not cond:
        raise RuntimeError("a checked condition does not hold" if message is None else message())


def _assert(condition: object, message: str) -> None:
    if not condition:
        raise AssertionError(message)
