"""Finding what a script imports: one of the project's modules, or one that is known by name."""

import ast
import functools
import posixpath
import warnings
from typing import Any

from opferry.build_reader.scripts.pytorch import names_in_a_port
from opferry.build_reader.scripts.values import Library, Scope, Unknown
from opferry.build_reader.targets import Problem
from opferry.build_reader.tree import Tree


class Module:
    """One of the project's. Its code is read when a name in it is first needed."""

    def __init__(self, stem: str, path: str | None) -> None:
        self.stem = stem  # The path without a suffix, under which a package has its modules.
        self.path = path  # A namespace package has none.
        self.scope: Scope | None = None


@functools.cache
def parse(source: bytes | str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(source)


def read_module(tree: Tree, path: str) -> ast.Module | Problem:
    try:
        return parse(tree.content(path))
    except (SyntaxError, ValueError, OSError, RecursionError, MemoryError) as error:
        line, cause = getattr(error, "lineno", None) or 1, getattr(error, "msg", error)
        return Problem(tree.relative(path), line, f"it cannot be read: {cause}")


def module_scope(path: str, name: str) -> Scope:
    scope = Scope(path)
    scope.names = {"__file__": path, "__name__": name}
    return scope


class Modules:
    def __init__(self, tree: Tree, library: dict[str, Any]) -> None:
        self.library = library
        self._tree = tree
        self._packages = _prefixes(library)
        self._found: dict[str, Module] = {}

    def known(self, name: str) -> Any:
        """What a dotted name from outside the project stands for."""
        if name.startswith("opferry_runtime") and "opferry_runtime" not in self._packages:
            self.library |= names_in_a_port(self.library)
            self._packages = _prefixes(self.library)
        if name in self.library:
            return self.library[name]
        return Library(name) if name in self._packages else Unknown()

    def members(self, package: Library) -> dict[str, Any]:
        prefix = f"{package.name}."
        names = (name.removeprefix(prefix) for name in self.library if name.startswith(prefix))
        return {name: self.library[prefix + name] for name in names if name.isidentifier()}

    def find(self, name: str, folders: list[str]) -> Module | None:
        stems = [posixpath.normpath(posixpath.join(each, *name.split("."))) for each in folders]
        for stem in stems:
            for path in (f"{stem}/__init__.py", f"{stem}.py"):
                if self._tree.is_file(path):
                    return self._found.setdefault(stem, Module(stem, path))
        stem = next(filter(self._tree.is_folder, stems), "")
        return self._found.setdefault(stem, Module(stem, None)) if stem else None

    def folders_above(self, path: str) -> list[str]:
        """A script may be run, or its package installed, from any of these."""
        folders = [posixpath.dirname(path)]
        while folders[-1] != self._tree.root and folders[-1] != "/":
            folders.append(posixpath.dirname(folders[-1]))
        return folders


def _prefixes(library: dict[str, Any]) -> set[str]:
    return {name[:end] for name in library for end, letter in enumerate(name) if letter == "."}
