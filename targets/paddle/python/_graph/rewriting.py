"""What a port's functions call once Paddle has rewritten them for a graph.

Rewritten source calls Paddle's helpers by the name `_jst`, and a global of the function's own
module wins over Paddle's. This module takes that name, and mends what Paddle misreads.
"""

from __future__ import annotations

import functools
import inspect
import linecache
import sys
import types
from collections.abc import Callable
from typing import Any

from paddle.jit import dy2static

_NAME = "_jst"


def serve_module_of(cls: type) -> None:
    """For all functions of the module that defines `cls`, and those that they call."""
    if module := sys.modules.get(cls.__module__):
        vars(module).setdefault(_NAME, sys.modules[__name__])


def served(rewritten: Any) -> Any:
    """A rewritten function has a copy of its module's globals, so that module is not touched."""
    function = rewritten.func if isinstance(rewritten, functools.partial) else rewritten
    if inspect.isfunction(function) and getattr(function, dy2static.utils.ALREADY_D2S, False):
        function.__globals__[_NAME] = sys.modules[__name__]
        # Where it names itself, as a decorator may, Paddle has left a copy without those globals.
        for cell in function.__closure__ or ():
            if (
                inspect.isfunction(held := cell.cell_contents)
                and held.__code__ is function.__code__
            ):
                cell.cell_contents = function
    return rewritten


def Call(function: Any) -> Any:
    """Paddle tries `@make(x)` as `make(function, x)`, and as it is written only if that raises."""
    if _is_guess_at_decorator(sys._getframe(1)):
        raise TypeError("a decorator's arguments do not include the function")
    return served(dy2static.Call(function))


def _is_guess_at_decorator(frame: types.FrameType) -> bool:
    file, number = frame.f_code.co_filename, frame.f_lineno
    before, line = (linecache.getline(file, each).strip() for each in (number - 1, number))
    return before == "try:" and line.startswith("_decoedby_")


def WrapSuper(given: Any) -> Callable[[type, Any], Any]:
    """Paddle starts a bare `super()` from the object's class, and Python from the method's."""
    owner = sys._getframe(1).f_locals.get("__class__")
    if given is super and isinstance(owner, type):
        return lambda _, instance: super(owner, instance)
    return dy2static.WrapSuper(given)  # type: ignore[no-any-return]


def __getattr__(name: str) -> Any:
    if name.startswith("__"):
        raise AttributeError(name)
    return getattr(dy2static, name)
