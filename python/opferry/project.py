"""The files of the project under conversion, and how they import one another."""

import ast
import contextlib
import os
import posixpath
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from opferry.build_rules import RUNTIME, is_within
from opferry.isolation import Failure, run_isolated

_T = TypeVar("_T")
_BYTES_FOR_A_PROCESS = 100_000  # About a second's work for the Python converter.


class Project:
    """Paths are relative to the root. Only a file that the request lists is converted."""

    def __init__(
        self,
        root: Path,
        files: Iterable[str],
        seconds: float,
        jobs: int,
        vendored: Iterable[str] = (),
    ) -> None:
        self._root = root
        self._seconds = seconds
        self._jobs = jobs or len(os.sched_getaffinity(0))
        self.given_up: dict[str, Failure] = {}
        self.vendored = frozenset(vendored)
        self.has_found_unlisted = False
        self._always_run: dict[str, set[str]] = {}
        # A link may lead to a folder, or nowhere.
        self.files = sorted(p for p in files if RUNTIME not in p.split("/") and self.exists(p))
        self._listed = set(self.files)

    def __contains__(self, path: str) -> bool:
        return path in self._listed

    def exists(self, path: str) -> bool:
        """Whether the project has this file, be it listed or not."""
        return os.path.isfile(self._root / path)  # Unlike Path.is_file, it raises for no name.

    def finds(self, path: str) -> bool:
        """Like `exists`, for a file that a result will depend on."""
        is_unlisted = path not in self and self.exists(path)
        self.has_found_unlisted |= is_unlisted
        return is_unlisted or path in self

    def location(self, path: str) -> Path:
        return self._root / path

    def is_own_name(self, path: str) -> bool:
        """Whether this is a file, and no mere link to another that is listed."""
        location = self.location(path)
        return self.exists(path) and not (location.is_symlink() and self._target(path) in self)

    def is_link_to_other_folder(self, path: str) -> bool:
        """One that is not part of the project, and does not hold it either."""
        if not os.path.isdir(self.location(path)):
            return False
        return not self._target(path) and not self._root.resolve().is_relative_to(
            self.location(path).resolve()
        )

    def _target(self, link: str) -> str:
        """Empty if it lies outside the project."""
        root, real = self._root.resolve(), self.location(link).resolve()
        return real.relative_to(root).as_posix() if real.is_relative_to(root) else ""

    @staticmethod
    def folders_above(path: str) -> Iterator[str]:
        """From the nearest to the root, which is empty."""
        while path:
            yield (path := posixpath.dirname(path))

    def read(self, path: str) -> bytes:
        return (self._root / path).read_bytes()

    def for_each(self, paths: Iterable[str], work: Callable[[str], _T]) -> dict[str, _T]:
        """`work(path)` under the time limit. A file that fails is left out from then on."""
        wanted = [path for path in paths if path not in self.given_up]
        size = sum((self._root / path).stat().st_size for path in wanted if path in self)
        processes = max(1, min(self._jobs, size // _BYTES_FOR_A_PROCESS))
        answers = run_isolated(
            lambda path: (work(path), self.has_found_unlisted), wanted, self._seconds, processes
        )
        results: dict[str, _T] = {}
        for path, answer in answers.items():
            if isinstance(answer, Failure):
                self.given_up[path] = answer
            else:
                results[path], has_found_unlisted = answer
                self.has_found_unlisted |= has_found_unlisted
        return results

    def modules(self) -> Iterator[str]:
        """The Python files, each under one name, however many links lead to it."""
        root = self._root.resolve()
        for path in self.files:
            if path.endswith(".py"):
                real = (root / path).resolve()
                own = real.relative_to(root).as_posix() if real.is_relative_to(root) else path
                if own == path or own not in self or not own.endswith(".py"):
                    yield path

    def has_package(self, name: str) -> bool:
        """At the top level: a module of that name inside another package does not count."""
        endings = f"/{name}/__init__.py", f"/{name}.py"
        return any(
            f"{path.removesuffix(ending[1:])}__init__.py" not in self
            for path in self.files
            for ending in endings
            if f"/{path}".endswith(ending)
        )

    def owns(self, name: str, importer: str) -> bool:
        """Whether the top-level module that `importer` knows by this name is the project's."""
        return any(
            self.finds(posixpath.join(folder, sources, file))
            for folder in self.folders_above(importer)
            if not (folder and self.finds(f"{folder}/__init__.py"))
            for sources in ("", "src", "python")
            for file in (f"{name}/__init__.py", f"{name}.py")
        )

    def files_always_run_by(self, init: str) -> set[str]:
        """The files of a package that importing it runs, through imports under no condition."""
        if init not in self._always_run:
            top = posixpath.dirname(posixpath.dirname(init))
            run = self._always_run[init] = {init}
            pending = [init]
            while pending:
                path = pending.pop()
                for name in _imported_by(self._parse(path).body):
                    dots = len(name) - len(name.lstrip("."))
                    base = "/".join(path.split("/")[:-dots]) if dots else top
                    found = set(filter(self.finds, _files_of(name[dots:], base))) - run
                    run |= found
                    pending += found
        return self._always_run[init]

    def imports_torch(self, path: str) -> bool:
        return any(is_within(module, "torch") for module in self._imports(path))

    def file_importing_torch(self, module: str, folder: str) -> str | None:
        """A file that imports PyTorch once a script in `folder` imports `module`."""
        pending = list(self._files_run_by(module, folder))
        seen = set(pending)
        while pending:
            path = pending.pop(0)
            if self.imports_torch(path):
                return path
            for name in self._imports(path):
                dots = len(name) - len(name.lstrip("."))
                base = "/".join(path.split("/")[:-dots]) if dots else folder
                found = [file for file in self._files_run_by(name[dots:], base) if file not in seen]
                seen.update(found)
                pending += found
        return None

    def _files_run_by(self, module: str, folder: str) -> Iterator[str]:
        return (path for path in _files_of(module, folder) if path in self)

    def _imports(self, path: str) -> Iterator[str]:
        """Every name that a file imports anywhere."""
        return _imported_by(ast.walk(self._parse(path)))

    def _parse(self, path: str) -> ast.Module:
        """A file that cannot be read or parsed cannot import anything either."""
        unreadable = (OSError, SyntaxError, ValueError, RecursionError, MemoryError)
        with contextlib.suppress(*unreadable), warnings.catch_warnings(action="ignore"):
            if path not in self.given_up:
                return ast.parse(self.read(path))
        return ast.Module([], [])


def _files_of(module: str, folder: str) -> Iterator[str]:
    """Those that importing `module` from `folder` would run, if they exist."""
    for part in module.split("."):
        folder = posixpath.join(folder, part)
        yield from (f"{folder}/__init__.py", f"{folder}.py")


def _imported_by(nodes: Iterable[ast.AST]) -> Iterator[str]:
    """Relative names start with their dots."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            prefix = "." * node.level + (f"{node.module}." if node.module else "")
            yield from (prefix + alias.name for alias in node.names)
