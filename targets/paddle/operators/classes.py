"""`classes` stands in for torch.classes: `classes.mylib.MyClass(1)`, `classes.load_library(p)`."""

from __future__ import annotations

from . import _dispatcher
from ._schema import CLASS_PREFIX
from .ops import ops
from .script_object import ScriptObject

__all__ = ["classes"]


class Namespace:
    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __getattr__(self, name: str) -> type[ScriptObject]:
        """An absent class raises RuntimeError, which is what PyTorch's users catch."""
        if name.startswith("__"):
            raise AttributeError(name)
        return _dispatcher.find_class(f"{CLASS_PREFIX}{self.__name__}.{name}")


class Namespaces:
    def __init__(self) -> None:
        self.loaded_libraries = ops.loaded_libraries
        self.load_library = ops.load_library

    def __getattr__(self, name: str) -> Namespace:
        if name.startswith("__"):
            raise AttributeError(name)
        found = vars(self)[name] = Namespace(name)
        return found


classes = Namespaces()
