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
    """Paths are relative to the root. A file that the request does not list is never read."""

    def __init__(self, root: Path, files: Iterable[str], seconds: float, jobs: int) -> None:
        self._root = root
        self._seconds = seconds
        self._jobs = jobs or len(os.sched_getaffinity(0))
        self.given_up: dict[str, Failure] = {}
        self.files = sorted(path for path in files if RUNTIME not in path.split("/"))
        self._listed = set(self.files)

    def __contains__(self, path: str) -> bool:
        return path in self._listed

    def exists(self, path: str) -> bool:
        """Whether the project has this file, be it listed or not."""
        return (self._root / path).is_file()

    def read(self, path: str) -> bytes:
        return (self._root / path).read_bytes()

    def for_each(self, paths: Iterable[str], work: Callable[[str], _T]) -> dict[str, _T]:
        """`work(path)` under the time limit. A file that fails is left out from then on."""
        wanted = [path for path in paths if path not in self.given_up]
        size = sum((self._root / path).stat().st_size for path in wanted if self.exists(path))
        processes = max(1, min(self._jobs, size // _BYTES_FOR_A_PROCESS))
        results: dict[str, _T] = {}
        for path, result in run_isolated(work, wanted, self._seconds, processes).items():
            if isinstance(result, Failure):
                self.given_up[path] = result
            else:
                results[path] = result
        return results

    def modules(self) -> Iterator[str]:
        """The Python files, each under one name, however many links lead to it."""
        root = self._root.resolve()
        for path in self.files:
            if path.endswith(".py") and (real := (root / path).resolve()).is_file():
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
        for part in module.split("."):
            folder = posixpath.join(folder, part)
            yield from (path for path in (f"{folder}/__init__.py", f"{folder}.py") if path in self)

    def _imports(self, path: str) -> Iterator[str]:
        """Every name that a file imports anywhere; relative ones start with their dots."""
        for node in ast.walk(self._parse(path)):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                prefix = "." * node.level + (f"{node.module}." if node.module else "")
                yield from (prefix + alias.name for alias in node.names)

    def _parse(self, path: str) -> ast.Module:
        """A file that cannot be read or parsed cannot import anything either."""
        unreadable = (OSError, SyntaxError, ValueError, RecursionError, MemoryError)
        with contextlib.suppress(*unreadable), warnings.catch_warnings(action="ignore"):
            if path not in self.given_up:
                return ast.parse(self.read(path))
        return ast.Module([], [])
