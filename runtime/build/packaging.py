"""Installs the runtime's Python modules with a converted package whose code needs them.

Several packages may each bring a copy, so each keeps its own in a folder that no other touches.
"""

from __future__ import annotations

import os
import re
import shutil
import sys
import urllib.error
from email.message import Message
from pathlib import Path
from typing import Any, ClassVar

import setuptools
from setuptools.discovery import PackageFinder

# Raised whenever a module gains a name, since the newest installed copy serves every package.
REVISION = 6

_RUNTIME = Path(__file__).absolute().parent
_FOR_BUILDS = {"cpp_extension", "framework", "packaging"}
_FINDER = b"""\
\"\"\"Makes one package of the copies of opferry's runtime that are installed.\"\"\"

import glob
import os
import sys


def _copies():
    # A project's own copy comes first, as its setup.py needs.
    for entry in sys.path:
        folder = os.path.join(os.path.abspath(entry), __name__)
        if not entry.endswith(".opferry") and os.path.isdir(folder):
            yield folder
    roots = [glob.escape(os.path.abspath(entry)) for entry in sys.path]
    patterns = [os.path.join(root, "*.opferry", __name__) for root in roots]
    installed = [folder for pattern in patterns for folder in glob.glob(pattern)]
    yield from sorted(installed, key=lambda folder: -int(folder.split(".")[-2]))


__path__ = list(_copies())
"""

# find_packages() skips this folder, as it has no __init__.py. The finders of namespace packages
# would install it, or refuse the project for having a second top-level package.
PackageFinder.ALWAYS_EXCLUDE += (_RUNTIME.name, f"{_RUNTIME.name}.*")


class BuildRuntime(setuptools.Command):
    description = "copy opferry's runtime into the build"
    user_options: ClassVar[list[Any]] = []

    def initialize_options(self) -> None:
        self.build_lib = ""
        self.editable_mode = False

    def finalize_options(self) -> None:
        self.build_lib = self.get_finalized_command("build").build_lib

    def run(self) -> None:
        if self.editable_mode:
            self._map_in_place()
            return
        own = (
            f"{re.sub(r'[^a-z0-9]+', '_', self.distribution.get_name().lower())}.{REVISION}.opferry"
        )
        site = Path(self.build_lib)
        shutil.rmtree(site / own, ignore_errors=True)
        for stale in (site / f"{own}.pth", site / f"{_RUNTIME.name}.py"):
            stale.unlink(missing_ok=True)
        files = self._needed_files()
        for path in files:
            copy = site / own / _RUNTIME.name / path.relative_to(_RUNTIME)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
        if files:
            (site / f"{_RUNTIME.name}.py").write_bytes(_FINDER)
            # Uninstalling another package takes the finder away. This copy is then found directly.
            (site / f"{own}.pth").write_text(f"{own}\n")

    def get_source_files(self) -> list[str]:
        return source_files()

    def _map_in_place(self) -> None:
        distribution: Any = self.distribution
        distribution.packages = [*(distribution.packages or []), _RUNTIME.name]
        # In place, since the command that builds the wheel already holds it.
        distribution.package_dir = distribution.package_dir or {}
        distribution.package_dir[_RUNTIME.name] = os.path.relpath(_RUNTIME)

    def _needed_files(self) -> list[Path]:
        """All for a package that compiles as it runs, and else the Python modules at most."""
        built = (path for path in Path(self.build_lib).rglob("*.py") if path.is_file())
        users = [text for text in map(Path.read_bytes, built) if _RUNTIME.name.encode() in text]
        if any(b"cpp_extension" in text for text in users) or (_RUNTIME / "_bindings.py").exists():
            return _files()
        # Tests and scripts are not installed, but they expect the runtime to be.
        modules = sorted(_RUNTIME.rglob("*.py"))
        offered = {path.stem for path in modules if not path.stem.startswith("_")}
        return modules if users or offered - _FOR_BUILDS else []


def _files() -> list[Path]:
    return sorted(
        path for path in _RUNTIME.rglob("*.*") if path.is_file() and path.suffix != ".pyc"
    )


def source_files() -> list[str]:
    """What a source distribution needs of the runtime, so that it can be built in its turn."""
    return [path for path in map(os.path.relpath, _files()) if not path.startswith("..")]


def _requirement() -> str | None:
    try:
        from . import _target
    except ModuleNotFoundError:
        return None  # Some scripts go on without the framework, and build no extension.
    return getattr(_target, "REQUIREMENT", None)


def _for_this_python(bdist_wheel: Any) -> Any:
    """That command, without the abi3 tag, whichever setting or subclass has asked for it."""

    def get_tag(self: Any) -> tuple[str, str, str]:
        python, abi, platform = bdist_wheel.get_tag(self)
        if abi == "abi3":
            python = f"cp{sys.version_info.major}{sys.version_info.minor}"
            abi = python + sys.abiflags
        return python, abi, platform

    return type(bdist_wheel.__name__, (bdist_wheel,), {"get_tag": get_tag})


def with_runtime(base: Any = setuptools.Distribution) -> Any:
    """The `distclass` for setup(): `base`, with the runtime among what it builds."""
    compiles_converted_code = (_RUNTIME / "cpp_extension.py").exists()

    class Distribution(base):  # type: ignore[misc]
        install_requires: list[str]

        def parse_config_files(self, *args: Any, **kwargs: Any) -> None:
            super().parse_config_files(*args, **kwargs)
            build = self.get_command_class("build")
            steps = [*build.sub_commands, ("build_opferry_runtime", None)]
            self.cmdclass["build"] = type("build", (build,), {"sub_commands": steps})
            self.cmdclass["build_opferry_runtime"] = BuildRuntime
            if requirement := _requirement():
                self.install_requires = [*self.install_requires, requirement]
                self.metadata.install_requires = self.install_requires

        def run_command(self, command: str) -> None:
            # Not all are made by cpp_extension: a project's own kind may be built by CMake.
            if compiles_converted_code:
                for extension in self.ext_modules or []:
                    extension.py_limited_api = False
            super().run_command(command)

        def get_command_class(self, command: str) -> Any:
            found = super().get_command_class(command)
            is_ours = command == "bdist_wheel" and compiles_converted_code
            return _for_this_python(found) if is_ours else found

    return Distribution


def refuse_download(url: Any, *_: Any, **__: Any) -> Any:
    """Stands where PyTorch's build of the package was fetched, and answers that there is none."""
    reason = "a converted package is always built from source"
    raise urllib.error.HTTPError(str(url), 404, reason, Message(), None)
