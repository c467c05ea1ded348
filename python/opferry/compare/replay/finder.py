"""Finds what a recording names, in one tree.

A recording may come from anywhere, so a name leads only to what the project's own modules hold.
"""

from __future__ import annotations

import contextlib
import functools
import importlib
import inspect
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from importlib.machinery import EXTENSION_SUFFIXES, ExtensionFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from ..calls import COMPILED, ELEMENTWISE, FRAMEWORK, OPERATOR, Name
from ..errors import IncomparableError
from ..side import Side
from ..tree import IMPORT_FOLDERS, Tree, files_of, is_foreign, is_harness
from .scripts import load_script

_PLAIN = re.compile(r"((?!__)\w+\.)*(?!__(class|dict|globals)__)\w+")
_LAYER = re.compile(r"nn\.([A-Z]|functional\.[a-z])\w*")
_STANDARD = getattr(sys, "stdlib_module_names", {"builtins", "os", "posix", "shutil", "subprocess"})


class MissingError(Exception):
    """The tree has no such thing."""


class UnimportableError(Exception):
    """Its module does not load. The cause says why."""


class Finder:
    def __init__(
        self, side: Side, tree: Tree, renames: Mapping[str, str], imports_python: bool = True
    ) -> None:
        self._side, self._tree, self._renames = side, tree, renames
        self._imports_python = imports_python
        self._base = Path(tree.copy or tree.root)
        self._modules: dict[tuple[str, bool], ModuleType | BaseException] = {}
        self._libraries: dict[str, ModuleType] = {}  # Also those that are built as they run.
        execute = ExtensionFileLoader.exec_module

        def execute_and_note(loader: ExtensionFileLoader, module: ModuleType) -> None:
            execute(loader, module)
            if "-packages/" not in loader.path and "/lib-dynload/" not in loader.path:
                self._libraries[loader.name] = module

        ExtensionFileLoader.exec_module = execute_and_note  # type: ignore[method-assign, assignment]

    def find(self, name: Name) -> Any:
        if not _PLAIN.fullmatch(name.path):
            raise MissingError(f"there is no {name}")
        if name.kind == FRAMEWORK and (name.path in ELEMENTWISE or _LAYER.fullmatch(name.path)):
            return self._side.counterpart(name.path)
        if name.kind != COMPILED and not self._imports_python:
            raise IncomparableError("on this target, the port's Python still uses PyTorch")
        name = name.renamed(self._renames)
        if name.kind == OPERATOR:
            return self._search(name, lambda: self._side.operator(name.module, name.path))
        if name.kind == COMPILED and name.file:
            return _member(self._search(name, lambda: self._libraries.get(name.module)), name)
        return _member(self._module(name), name)

    def _search(self, name: Name, look: Callable[[], Any]) -> Any:
        """Loads more and more of the project, until what is looked for is there."""
        failure = None
        for step in self._ways_to_load(name):
            try:
                step()
            except UnimportableError as error:
                # A test may be beyond the conversion, or need what only pytest provides.
                failure = failure or (None if is_harness(name.file) else error)
            except (MissingError, OSError):
                continue
            if (found := look()) is not None:
                return found
        raise failure or MissingError(f"there is no {name}")

    def _ways_to_load(self, name: Name) -> Iterator[Callable[[], object]]:
        yield lambda: None
        if name.file and self._imports_python:
            yield lambda: self._module(self._name_of_file(name.file))
        if name.kind != OPERATOR:
            return
        files = [file for file in files_of(self._base, with_builds=True) if not is_foreign(file)]
        modules = [file for file in files if file.endswith(".py") and not is_harness(file)]
        mention = re.compile(rf"""["']{re.escape(name.module)}["':]""".encode())
        for file in modules:
            is_package = file.removeprefix("src/").count("/") == 1 and file.endswith("/__init__.py")
            if is_package or mention.search((self._base / file).read_bytes()):
                yield functools.partial(self._module, self._name_of_file(file))
        for file in (file for file in files if file.endswith(".so")):
            yield functools.partial(self._side.load_operators, str(self._base / file))

    def _name_of_file(self, file: str) -> Name:
        """What is in no package is loaded as a script, in case it is one."""
        path = self._base / file
        top = path.parent
        while (top / "__init__.py").exists() and top != self._base:
            top = top.parent
        parts = path.relative_to(top).with_suffix("").parts
        dotted = ".".join(part for part in parts if part != "__init__")
        is_script = top == path.parent or is_harness(file)
        return Name(COMPILED, dotted, "", file, is_script)

    def _module(self, name: Name) -> ModuleType:
        key = name.module, name.is_script
        if key not in self._modules:
            try:
                self._modules[key] = self._load(name)
            except (MissingError, IncomparableError):
                raise
            except (Exception, SystemExit) as error:
                self._modules[key] = error
        found = self._modules[key]
        if isinstance(found, BaseException):
            raise UnimportableError(name.module) from found
        return found

    def _load(self, name: Name) -> ModuleType:
        if name.is_script:
            path = Path(self._tree.root, name.file)
            if not path.is_file() or self._tree.relative(str(path)) is None:
                raise MissingError(f"there is no {name.file}")
            for folder in IMPORT_FOLDERS:
                self._tree.prefer(folder)
            return load_script(name.module, path)
        stem = name.module.replace(".", "/")
        home = name.file.rpartition(stem)[0]
        homes = [*IMPORT_FOLDERS, *map(str, self._homes_of_libraries(name))]
        for folder in dict.fromkeys([home, *homes]):
            for suffix in (*EXTENSION_SUFFIXES, "/__init__.py", ".py"):
                path = self._base / folder / f"{stem}{suffix}"
                if not path.is_file() or self._tree.relative(str(path)) is None:
                    continue
                if not self._imports_python:
                    return self._side.load_module(name.module, str(path))  # type: ignore[no-any-return]
                self._tree.prefer(folder)
                return importlib.import_module(name.module)
        raise MissingError(f"there is no module {name.module}")

    def _homes_of_libraries(self, name: Name) -> Iterator[Path]:
        """A compiled module may have been built in any folder."""
        stem = name.module.replace(".", "/")
        endings = tuple(f"/{stem}{suffix}" for suffix in EXTENSION_SUFFIXES)
        for file in files_of(self._base, with_builds=True) if name.kind == COMPILED else ():
            if file.endswith(endings):
                yield Path(file.rpartition(stem)[0])


def _member(module: ModuleType, name: Name) -> Any:
    found: Any = module
    for key in name.path.split("."):
        is_inner = isinstance(found, ModuleType) and not hasattr(found, "__file__")
        may_enter = found is module or isinstance(found, type) or (is_inner and name.is_native)
        if not may_enter or not hasattr(found, key) or _is_standard(getattr(found, key)):
            raise MissingError(f"there is no {name.module}.{name.path}")
        found = getattr(found, key)
    return found


def _is_standard(value: Any) -> bool:
    """A module of the project also holds what it has imported."""
    with contextlib.suppress(ValueError):
        value = inspect.unwrap(value)
    owner = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
    owner = owner or getattr(getattr(value, "__objclass__", None), "__module__", "")
    top = str(owner).partition(".")[0]
    file = getattr(sys.modules.get(top), "__file__", None) or sys.base_prefix
    return top in _STANDARD and file.startswith(sys.base_prefix)
