"""Wraps the project's functions, classes and compiled modules, and remembers their names."""

from __future__ import annotations

import contextlib
import enum
import fnmatch
import functools
import inspect
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from types import BuiltinFunctionType, FrameType, FunctionType, ModuleType
from typing import TYPE_CHECKING, Any

from ..calls import AUTOGRAD, CLASS_METHOD, COMPILED, CONSTRUCTOR, PYTHON, Name
from ..settings import Settings
from ..tree import is_harness

if TYPE_CHECKING:
    from .recorder import Recorder

_COMPUTING_SPECIALS = re.compile(r"__(call|[gs]etitem|neg|[ri]?(add|sub|mul|matmul|truediv|pow))__")
_PRINTING = "extra_repr"


@dataclass(eq=False)
class Function:
    name: Name
    parameters: tuple[str, ...] = ()
    touches_grad: bool = False  # It may read or change the `grad` of its arguments.


def callers() -> Iterator[str]:
    """The file of each frame, the innermost first."""
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        yield frame.f_code.co_filename
        frame = frame.f_back


class Wrappers:
    def __init__(self, settings: Settings) -> None:
        self._skipped = settings.skipped
        self.relative = functools.cache(settings.tree.relative)
        self.recorder: Recorder | None = None  # Until PyTorch is imported.
        self.autograd_functions: dict[type, Function] = {}
        self._names: dict[int, tuple[object, Name]] = {}

    def name_of(self, value: object) -> Name | None:
        return self._names.get(id(value), (None, None))[1]

    def remember(self, value: object, name: Name) -> None:
        self._names.setdefault(id(value), (value, name))

    def is_skipped(self, name: Name) -> bool:
        return any(fnmatch.fnmatchcase(str(name), pattern) for pattern in self._skipped)

    def definition(self, path: str) -> Callable[[Any], Any]:
        """Gives the decorator that instrument.py adds to the definition of that name."""
        module = sys._getframe(1).f_globals
        name = self._name_in(module, path)

        def decorate(value: Any) -> Any:
            if isinstance(value, type) and value.__module__ == module["__name__"]:
                self._wrap_members(value, name)
            return self._wrap(value, name) if isinstance(value, FunctionType) else value

        return decorate

    def name_of_class(self, kind: type) -> Name | None:
        """Also of one that a call has made, as namedtuple does, and a module keeps."""
        if id(kind) not in self._names and issubclass(kind, (tuple, enum.Enum)):
            module = vars(sys.modules.get(kind.__module__, sys))
            for key in (key for key, value in module.items() if value is kind):
                if (name := self._name_in(module, key)).file and not is_harness(name.file):
                    self.remember(kind, name)
        return self.name_of(kind)

    def _name_in(self, module: dict[str, Any], path: str) -> Name:
        file = self.relative(module.get("__file__") or "<none>") or ""
        dotted = file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        is_script = not f".{dotted}".endswith(f".{module['__name__']}")
        return Name(PYTHON, dotted if is_script else module["__name__"], path, file, is_script)

    def library(self, module: ModuleType, name: str, path: str) -> None:
        """Wraps a compiled module if it is the project's, or if the project has just built it."""
        builder = ""
        if self.relative(path) is None:
            files = [file for file in callers() if file != __file__]
            own = next((n for n, file in enumerate(files) if self.relative(file)), 0)
            if not any(file.endswith("cpp_extension.py") for file in files[:own]):
                return
            if "-packages/" in path:  # What the build itself imports.
                return
            builder = self.relative(files[own]) or ""
        self._wrap_library(module, Name(COMPILED, name, "", builder))

    def _wrap_library(self, module: ModuleType, within: Name) -> None:
        for key, value in list(vars(module).items()):
            name = replace(within, path=f"{within.path}.{key}".lstrip("."))
            if isinstance(value, BuiltinFunctionType):
                setattr(module, key, self._wrap(value, name))
            elif isinstance(value, ModuleType) and value.__name__ == f"{module.__name__}.{key}":
                self._wrap_library(value, name)
            elif isinstance(value, type) and hasattr(value, "__members__"):
                self.remember(value, name)

    def _wrap_members(self, kind: type, name: Name) -> None:
        self.remember(kind, name)
        # Their `forward` and `backward` take a context, which only `apply` can make.
        if any(base.__name__ == "_FunctionBase" for base in kind.__mro__):
            function = self._described(vars(kind).get("forward"), replace(name, kind=AUTOGRAD))
            if function.parameters[:1] == ("ctx",) or "setup_context" not in vars(kind):
                function.parameters = function.parameters[1:]
            if not self.is_skipped(function.name):
                self.autograd_functions[kind] = function
            return
        if issubclass(kind, (BaseException, tuple)) or hasattr(kind, "__members__"):
            return
        for key, member in list(vars(kind).items()):
            inner = replace(name, path=f"{name.path}.{key}")
            if key == _PRINTING or (key.endswith("__") and not _COMPUTING_SPECIALS.fullmatch(key)):
                continue
            if isinstance(member, type) and member.__qualname__ == f"{kind.__qualname__}.{key}":
                self._wrap_members(member, inner)
            elif isinstance(member, FunctionType):
                setattr(kind, key, self._wrap(member, inner))
            elif type(member) in (staticmethod, classmethod):
                inner = replace(inner, kind=CLASS_METHOD) if type(member) is classmethod else inner
                setattr(kind, key, type(member)(self._wrap(member.__func__, inner)))
        self.watch_construction(kind, replace(name, kind=CONSTRUCTOR))

    def watch_construction(self, kind: Any, name: Name | None = None) -> None:
        """With a name, constructing is also a call to record."""
        own = vars(kind).get("__init__")
        if not isinstance(own or kind.__init__, FunctionType):
            return
        function = self._described(own, name) if name and own else None
        if function is not None:
            function.parameters = function.parameters[1:]
            function = None if self.is_skipped(function.name) else function

        @functools.wraps(kind.__init__)
        def construct(instance: Any, /, *args: Any, **kwargs: Any) -> None:
            initialise = own.__get__(instance) if own else super(kind, instance).__init__
            if self.recorder is None or type(instance) is not kind:
                initialise(*args, **kwargs)
            else:
                self.recorder.construct(function, instance, initialise, args, kwargs)

        _copy_signature(kind.__init__, construct)
        kind.__init__ = construct

    def _described(self, callee: Any, name: Name) -> Function:
        code = getattr(inspect.unwrap(getattr(callee, "__func__", callee)), "__code__", None)
        if code is None:
            return Function(name)
        touches_grad = not {"grad", "backward", "zero_grad"}.isdisjoint(code.co_names)
        return Function(name, code.co_varnames[: code.co_argcount], touches_grad)

    def _wrap(self, callee: Callable[..., Any], name: Name) -> Callable[..., Any]:
        plain = inspect.unwrap(callee)
        if inspect.isgeneratorfunction(plain) or self.is_skipped(name):
            return callee
        if inspect.iscoroutinefunction(plain) or inspect.isasyncgenfunction(plain):
            return callee
        function = self._described(callee, name)

        @functools.wraps(callee)
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            if self.recorder is None:
                return callee(*args, **kwargs)
            return self.recorder.call(function, callee, args, kwargs)

        if isinstance(callee, FunctionType):
            _copy_signature(callee, wrapper)
        self.remember(wrapper, name)
        return wrapper


def _copy_signature(source: Callable[..., Any], wrapper: Any) -> None:
    """inspect.getfullargspec does not follow __wrapped__."""
    with contextlib.suppress(ValueError, TypeError, NameError):
        wrapper.__signature__ = inspect.signature(source)
