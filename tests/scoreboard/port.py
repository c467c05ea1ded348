"""A package as its users get it: `opferry convert`, then its own converted build."""

import functools
import json
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from scoreboard.compiler import Compilation, Recorder
from scoreboard.packages import DEPENDENCIES, WORK, Package
from support import Conversion, convert, run
from support.installing import build_environment, pip_install, without_torch

_BUILD_SECONDS = 6 * 3600
_LOAD = """
import pathlib, sys
from opferry_runtime.cpp_extension import load
for folder in map(pathlib.Path, sys.argv[1:]):
    load(folder.name, [str(path) for path in folder.iterdir() if path.suffix in (".cpp", ".cu")])
"""


@dataclass(frozen=True)
class Port:
    package: Package
    folder: Path
    conversion: Conversion
    compilations: list[Compilation]
    build_error: str  # Empty if the build ended well, as it may though a file failed.
    import_error: str  # Of the Python package.
    modules: dict[Path, str]  # Each library that was built, with the reason why it does not load.

    @property
    def site(self) -> Path:
        return self.folder / "site"

    @functools.cached_property
    def sources(self) -> dict[str, str]:
        """Each source with its first error. A CUDA file that the build passed over has one too."""
        output = self.conversion.output
        cuda = (path.relative_to(output) for path in sorted(output.rglob("*.cu")))
        errors = {str(path): "the build leaves it out" for path in cuda if self._is_scored(path)}
        for each in sorted(self.compilations, key=lambda each: not each.compiles):
            error = "" if each.compiles else each.first_error.replace(f"{output}/", "")
            errors[self.in_project(each.source)] = error
        return errors

    def in_project(self, path: str) -> str:
        """`load` compiles the installed copy of a file."""
        return path.removeprefix(f"{self.conversion.output}/").removeprefix(f"{self.site}/")

    def module(self, name: str) -> Path | None:
        return next((path for path in self.modules if path.name.partition(".")[0] == name), None)

    def _is_scored(self, path: Path) -> bool:
        apart = ["build", "opferry_runtime", *self.package.exclude]
        return not any(Path(part).match(glob) for part in path.parts for glob in apart)


def make_port(package: Package, jobs: int) -> Port:
    folder = WORK / package.name
    shutil.rmtree(folder, ignore_errors=True)
    original, output, site = package.unpack(folder), folder / "output", folder / "site"
    conversion = convert(original, output, f"-j{jobs}", *package.options(), status=None)
    (folder / "convert.log").write_text(conversion.stdout + conversion.stderr)

    recorder = Recorder("paddle", folder / "records")
    building = {
        **build_environment(output),
        **recorder.environment(),
        **without_torch(DEPENDENCIES),
        **package.environment,
        "CFLAGS": "-g0 -DNDEBUG",  # This replaces Python's own, which turn assertions off.
        "MAX_JOBS": str(jobs),
        "TORCH_EXTENSIONS_DIR": str(folder / "loaded"),
    }

    def python(log: str, *arguments: str | Path) -> str:
        env = {**building, **without_torch(site, DEPENDENCIES)}
        command = [sys.executable, "-P", *arguments]
        result = run(command, cwd=folder, env=env, status=None, timeout=_BUILD_SECONDS)
        return _failure(result.returncode, result.stdout + result.stderr, folder / log)

    pip = pip_install(output, site, env=building, status=None, timeout=_BUILD_SECONDS)
    build_error = _failure(pip.returncode, pip.stdout + pip.stderr, folder / "install.log")
    import_error = python("import.log", "-c", f"import {package.python}")
    if package.load and not build_error:
        build_error = python("load.log", "-c", _LOAD, *(site / path for path in package.load))

    libraries = sorted(path for each in (site, folder / "loaded") for path in each.rglob("*.so"))
    loader = Path(__file__).with_name("loader.py")
    loading = run([sys.executable, "-P", loader, *libraries], env=without_torch())
    modules = dict(zip(libraries, json.loads(loading.stdout), strict=True))
    compilations = recorder.compilations()
    (folder / "errors.log").write_text("".join(c.messages for c in compilations if not c.compiles))
    return Port(package, folder, conversion, compilations, build_error, import_error, modules)


def _failure(status: int, output: str, log: Path) -> str:
    """Keeps the output, and gives the line that says why the command failed, if it did."""
    log.write_text(output)
    errors = [line.strip() for line in output.splitlines() if "Error: " in line]
    return (errors[-1] if errors else f"status {status}; see {log.name}") if status else ""
