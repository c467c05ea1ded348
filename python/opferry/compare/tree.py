"""A project's folder: which of its files are its own code, and how Python comes to import them."""

from __future__ import annotations

import functools
import os
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

from opferry import RUNTIME

NATIVE_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".cu")
NATIVE_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".cuh", ".inl", ".inc", ".ipp", ".tpp")
IMPORT_FOLDERS = ("", "src")
METADATA = ".metadata"  # In a copy: what importlib.metadata knows of the packages built there.

_HARNESS = re.compile(r"(^|/)(tests?/|(test_[^/]*|[^/]*_test|conftest|setup)\.py$)")
_FOREIGN = re.compile(rf"(^|/)(site-packages|dist-packages|{RUNTIME})/")
_NEVER_ENTERED = {".git", ".hg", ".opferry", ".tox", "__pycache__", "node_modules"}
_real_folder = functools.cache(os.path.realpath)  # It is asked about every module of PyTorch.
_BUILD_FILES = {"setup.py", "pyproject.toml", "CMakeLists.txt"}


def is_harness(file: str) -> bool:
    """Tests and build scripts drive the project's functions, and are not among them."""
    return bool(_HARNESS.search(file))


def is_foreign(file: str) -> bool:
    return bool(_FOREIGN.search(file))


def files_of(root: Path, with_builds: bool = False) -> Iterator[str]:
    """Each file, from the root, but for environments and the like."""
    for folder, folders, files in os.walk(root):
        here = Path(folder)
        has_build = not with_builds and not _BUILD_FILES.isdisjoint(files)
        skipped = _NEVER_ENTERED | ({"build"} if has_build else set())
        folders[:] = sorted(
            name for name in folders if name not in skipped and not _is_environment(here / name)
        )
        prefix = "" if here == root else f"{here.relative_to(root)}/"
        linked = [name for name in folders if (here / name).is_symlink()]
        yield from (prefix + name for name in sorted(files + linked))


def _is_environment(folder: Path) -> bool:
    return any(os.path.exists(folder / mark) for mark in ("pyvenv.cfg", "conda-meta"))


@dataclass
class Tree:
    root: str
    # If it had to be built: a copy that also has the libraries,
    copy: str = ""
    # and for each top-level module that has to come from there, the folder that it is in.
    built: dict[str, str] = field(default_factory=dict)

    def relative(self, path: str) -> str | None:
        """None for a file that is not the project's own."""
        folder, name = os.path.split(os.path.abspath(path))
        real = os.path.join(_real_folder(folder), name) if not path.startswith("<") else ""
        for root in filter(None, (self.copy, self.root)):
            if real.startswith(root.rstrip("/") + "/"):
                file = os.path.relpath(real, root)
                return None if is_foreign(file) else file
        return None

    def enter(self) -> None:
        """Makes the project's modules come before any installed release of them."""
        for folder in IMPORT_FOLDERS:
            installed = (n for n, entry in enumerate(sys.path) if entry.endswith("-packages"))
            sys.path.insert(next(installed, len(sys.path)), os.path.join(self.root, folder))
        if self.built:
            sys.meta_path.insert(0, self)
            sys.path.append(os.path.join(self.copy, METADATA))

    def prefer(self, folder: str) -> None:
        """Makes a folder come before all others, since PYTHONPATH may lead to the other tree."""
        sys.path.insert(0, os.path.normpath(os.path.join(self.root, folder)))

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [self.built[name]]) if name in self.built else None
