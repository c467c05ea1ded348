"""Builds that go through launcher.py, and what it recorded of them."""

import json
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from scoreboard.packages import WORK
from support import Framework, cuda_home, link_module, run

_LAUNCHER = [sys.executable, "-IS", str(Path(__file__).with_name("launcher.py"))]
# By framework: its distribution, and the headers of its own that take most of a small file's time.
_PRECOMPILED = {
    "paddle": ("paddlepaddle", ["paddle/phi/api/include/api.h", "paddle/phi/core/dense_tensor.h"]),
    "torch": ("torch", ["torch/extension.h"]),
}


class BuildError(Exception):
    """A module did not build, or its process died."""


@dataclass(frozen=True)
class Compilation:
    source: str
    compiles: bool
    messages: str
    reads: Sequence[str]  # The source and its headers.

    @property
    def first_error(self) -> str:
        lines = self.messages.splitlines()
        return next((line for line in lines if re.search(r"\berror\b", line)), self.messages)


class Recorder:
    """Collects in `folder` the compilations of one build against one framework."""

    def __init__(self, framework: str, folder: Path) -> None:
        self._framework, self._folder = framework, folder
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)

    def environment(self) -> dict[str, str]:
        distribution, names = _PRECOMPILED[self._framework]
        compiler = run(["g++", "-dumpfullversion"]).stdout.strip()
        header = WORK / "headers" / f"{distribution}-{version(distribution)}-gcc-{compiler}.h"
        if not header.exists():
            header.parent.mkdir(parents=True, exist_ok=True)
            header.write_text("".join(f"#include <{name}>\n" for name in names))
        return {
            "CXX": shlex.join([*_LAUNCHER, "g++"]),
            "PYTORCH_NVCC": shlex.join([*_LAUNCHER, str(cuda_home() / "bin/nvcc")]),
            "SCOREBOARD_HEADER": str(header),
            "SCOREBOARD_RECORDS": str(self._folder),
        }

    def compilations(self) -> list[Compilation]:
        found = (Compilation(**json.loads(path.read_text())) for path in self._folder.iterdir())
        return sorted(found, key=lambda each: each.source)


def build_units(
    framework: Framework, root: Path, units: Sequence[str], flags: Sequence[str], library: Path
) -> Path:
    """Makes a module of C++ texts, each a translation unit that may include files under `root`."""
    name = library.name.partition(".")[0]
    folder = library.with_name(f"{name}-build")
    recorder = Recorder(framework.package, folder / "records")
    options = ["-std=c++17", "-w", "-fPIC", "-DNDEBUG", "-fopenmp", "-I.", *flags]
    options += [*framework.compile_flags, f"-D{framework.name_macro}={name}"]
    objects = [folder / f"unit{index}.o" for index in range(len(units))]
    for text, output in zip(units, objects, strict=True):
        source = output.with_suffix(".cpp")
        source.write_text(text)
        files = ["-c", source, "-MD", "-MF", output.with_suffix(".d"), "-o", output]
        run([*_LAUNCHER, "g++", *options, *files], cwd=root, env=recorder.environment())
    for each in recorder.compilations():
        if not each.compiles:
            raise BuildError(f"does not build on {framework.package}: {each.first_error}")
    return link_module(framework, objects, library, ["-fopenmp"])


def including(paths: Sequence[str]) -> str:
    """One unit for several sources, which saves reading the framework again."""
    return "".join(f'#include "{path}"\n' for path in paths)
