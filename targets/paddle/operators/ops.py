"""`ops` stands in for torch.ops: `ops.mylib.my_op(x)`, `ops.load_library(path)`."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Iterator
from typing import Any, TypeVar

import paddle

from . import _dispatcher

__all__ = ["ops"]


_Call = TypeVar("_Call")


def _opaque(call: _Call) -> _Call:
    """to_static leaves its source alone. Without `full_graph`, it runs eagerly between graphs."""
    paddle.jit.marker.force_dynamic(call)
    paddle.jit.not_to_static(call)
    return call


class Overload:
    def __init__(self, name: str) -> None:
        self._name = name
        self._shortcuts = _dispatcher.shortcuts_of(name)

    def name(self) -> str:
        return self._name

    def __repr__(self) -> str:
        return f"<operator {_dispatcher.find(self._name)[1].text}>"

    @_opaque
    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        for shortcut in self._shortcuts:
            if (result := shortcut(args, kwargs)) is not NotImplemented:
                return result
        operator, schema = _dispatcher.find(self._name)
        return operator.call(schema, schema.bind(args, kwargs))


class Overloads:
    """The operators of one name. A call goes to the first that takes its arguments."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._known = _overloads_of(name)
        self._shortcuts = _dispatcher.shortcuts_of(next(iter(self._known.values())))
        self.__name__ = name.partition("::")[2]

    def overloads(self) -> list[str]:
        return list(_overloads_of(self._name))

    def __repr__(self) -> str:
        return f"<operators {self._name}>"

    def __getattr__(self, overload: str) -> Overload:
        if overload.startswith("__") or overload not in self.overloads():
            raise AttributeError(f"the operator has no overload '{overload}'")
        found = vars(self)[overload] = Overload(_overloads_of(self._name)[overload])
        return found

    @_opaque
    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        for shortcut in self._shortcuts:
            if (result := shortcut(args, kwargs)) is not NotImplemented:
                return result
        misfits = []
        for name in self._known.values():
            operator, schema = _dispatcher.find(name)
            try:
                values = schema.bind(args, kwargs)
            except RuntimeError as error:
                misfits.append(str(error))
            else:
                return operator.call(schema, values)
        tried, self._known = self._known, _overloads_of(self._name)
        if self._known != tried:  # A library has added one since.
            return self(*args, **kwargs)
        raise RuntimeError("\n".join(misfits))


def _overloads_of(name: str) -> dict[str, str]:
    parts = {each: each.partition(".") for each in _dispatcher.schemas()}
    return {last or "default": each for each, (first, _, last) in parts.items() if first == name}


class Namespace:
    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __iter__(self) -> Iterator[str]:
        parts = (each.partition(".")[0].partition("::") for each in _dispatcher.schemas())
        return iter({name: None for space, _, name in parts if space == self.__name__})

    def __getattr__(self, name: str) -> Overloads:
        if name.startswith("__"):
            raise AttributeError(name)
        if name not in self:
            raise AttributeError(f"the namespace '{self.__name__}' has no operator '{name}'")
        found = vars(self)[name] = Overloads(f"{self.__name__}::{name}")
        return found


class Namespaces:
    def __init__(self) -> None:
        self.loaded_libraries: set[str] = set()

    def load_library(self, path: str | os.PathLike[str]) -> None:
        """Loads a shared library, and with it the operators that it registers."""
        resolved = os.path.realpath(path)
        ctypes.CDLL(resolved)
        self.loaded_libraries.add(resolved)
        _dispatcher.schemas()  # Raises any mistake in them here.

    def __getattr__(self, name: str) -> Namespace:
        if name.startswith("__"):
            raise AttributeError(name)
        found = vars(self)[name] = Namespace(name)
        return found


ops = Namespaces()
