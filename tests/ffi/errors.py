"""Catching what a call raises, to compare it with what another does."""

from collections.abc import Callable
from typing import Any


def raised(function: Callable[..., Any], *arguments: Any) -> Exception:
    try:
        result = function(*arguments)
    except Exception as error:
        return error
    raise AssertionError(f"nothing was raised, and the result is {result!r}")


def raises(kind: type[Exception], text: str, function: Callable[..., Any], *arguments: Any) -> None:
    error = raised(function, *arguments)
    assert isinstance(error, kind), repr(error)
    assert text in str(error)
