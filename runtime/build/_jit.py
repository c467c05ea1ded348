"""Building and loading an extension while a program runs."""

from __future__ import annotations

import contextlib
import ctypes
import fcntl
import hashlib
import importlib
import importlib.util
import io
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import setuptools
from setuptools.errors import CCompilerError

from . import _target

# The libraries that this process has loaded, by name and then by what they were built from.
_loaded: dict[str, dict[str, Any]] = {}


def build_folder(name: str, given: str | None) -> Path:
    """Never one of PyTorch's own, whose modules have the same names."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    root = Path(os.environ.get("TORCH_EXTENSIONS_DIR") or cache / "torch_extensions")
    own = f"opferry_{_target.ROOT.name}_{sys.implementation.cache_tag}"
    folder = Path(given, own) if given else root / own / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder.absolute()


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The system releases it when a process dies, so no stale lock is left."""
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def write_if_changed(path: Path, pieces: Iterable[str]) -> str:
    content = "\n".join(pieces).encode()
    if not path.is_file() or path.read_bytes() != content:
        path.write_bytes(content)
    return str(path)


def bindings(functions: str | Sequence[str] | Mapping[str, str]) -> Iterator[str]:
    names = [functions] if isinstance(functions, str) else functions
    yield f"PYBIND11_MODULE({_target.NAME_MACRO}, m) {{"
    for name in names:
        help_text = names[name] if isinstance(names, Mapping) else name
        quoted = "".join(f"\\{byte:03o}" for byte in help_text.encode())
        yield f'  m.def("{name}", &{name}, "{quoted}");'
    yield "}"


def build_and_load(
    extension: setuptools.Extension, command: type, folder: Path, verbose: bool, as_module: bool
) -> Any:
    settings = repr(sorted(vars(extension).items())).encode()
    contents = [Path(source).read_bytes() for source in extension.sources]
    key = hashlib.sha256(b"\0".join([settings, *contents])).hexdigest()
    versions = _loaded.setdefault(extension.name, {})
    if key not in versions:
        # A process cannot load a second library under one name.
        extension.name += f"_v{len(versions)}" if versions else ""
        path = _build(extension, command, folder, verbose)
        versions[key] = _import(extension.name, path) if as_module else _load_operators(path)
    return versions[key]


def _build(extension: setuptools.Extension, command: type, folder: Path, verbose: bool) -> str:
    distribution = setuptools.Distribution({"ext_modules": [extension], "packages": []})
    build = command(distribution, no_python_abi_suffix=True)
    build.build_lib = build.build_temp = str(folder)
    build.ensure_finalized()
    output = io.StringIO()
    try:
        with contextlib.ExitStack() as quiet:
            if not verbose:
                quiet.enter_context(contextlib.redirect_stdout(output))
                quiet.enter_context(contextlib.redirect_stderr(output))
            build.run()
    except CCompilerError as error:
        problem = f"Error building extension '{extension.name}':\n{output.getvalue()}{error}"
        raise RuntimeError(problem) from error
    return str(build.get_ext_fullpath(extension.name))


def _import(name: str, path: str) -> Any:
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise ImportError(f"{path} is not a Python module", name=name)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _load_operators(path: str) -> str:
    importlib.import_module(_target.ROOT.name)
    ctypes.CDLL(path)
    return path
