"""Converting a package with its build's macros and include folders."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scoreboard.packages import Package
from support import convert

Finding = dict[str, Any]

_CXX_SUFFIXES = {".c", ".cc", ".cpp", ".cxx", ".cu", ".h", ".hpp", ".cuh", ".inl"}


@dataclass(frozen=True)
class Converted:
    package: Package
    original: Path
    output: Path
    findings: list[Finding]  # In C++ and CUDA files.
    other_findings: list[Finding]  # In Python and build files.

    def flags(self, root: Path) -> list[str]:
        """The include folders for the original or the output."""
        return [*self.package.include_flags(root), f"-I{root / 'opferry_runtime'}"]


def convert_package(package: Package, folder: Path, jobs: int) -> Converted:
    original, output = package.unpack(folder), folder / "output"
    for stale in (output, folder / "errors"):
        shutil.rmtree(stale, ignore_errors=True)
    excludes = [word for glob in package.exclude for word in ("--exclude", glob)]
    flags = [*package.include_flags(original), *package.define_flags()]
    conversion = convert(original, output, f"-j{jobs}", *excludes, "--", *flags, status=None)
    (folder / "convert.log").write_text(conversion.stdout + conversion.stderr)
    cxx, others = [], []
    for finding in conversion.findings():
        (cxx if Path(finding["file"]).suffix in _CXX_SUFFIXES else others).append(finding)
    return Converted(package, original, output, cxx, others)
