"""Converting a package, and setting aside its registration and autograd code."""

import shutil
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scoreboard.declarations import blank_marked, declarations_on
from scoreboard.packages import Package
from support import convert

Finding = dict[str, Any]

AWAITING_RULES = {"unsupported.registration", "unsupported.autograd", "unsupported.dispatcher"}
_CXX_SUFFIXES = {".c", ".cc", ".cpp", ".cxx", ".cu", ".h", ".hpp", ".cuh", ".inl"}


@dataclass(frozen=True)
class Converted:
    package: Package
    original: Path
    output: Path
    # The output less each declaration with a finding of AWAITING_RULES; `output` if it has none.
    reduced: Path
    awaiting_lines: dict[str, set[int]]  # Where those declarations are in the original.
    findings: list[Finding]  # In C++ and CUDA files.

    def flags(self, root: Path) -> list[str]:
        """The include folders for one of the three copies."""
        return [*self.package.include_flags(root), f"-I{root / 'opferry_runtime'}"]


def convert_package(package: Package, folder: Path, jobs: int) -> Converted:
    original, output = package.unpack(folder), folder / "output"
    for stale in (output, folder / "reduced", folder / "errors"):
        shutil.rmtree(stale, ignore_errors=True)
    excludes = [word for glob in package.exclude for word in ("--exclude", glob)]
    flags = [*package.include_flags(original), *package.define_flags()]
    conversion = convert(original, output, f"-j{jobs}", *excludes, "--", *flags, status=None)
    (folder / "convert.log").write_text(conversion.stdout + conversion.stderr)
    findings = [f for f in conversion.findings() if Path(f["file"]).suffix in _CXX_SUFFIXES]

    awaiting = defaultdict(list)
    for finding in findings:
        if finding.get("rule") in AWAITING_RULES:
            awaiting[finding["file"]].append(finding)
    reduced = shutil.copytree(output, folder / "reduced") if awaiting else output
    lines = {}
    for file, found in awaiting.items():
        lines[file] = declarations_on(_read(original / file), {f["line"] for f in found})
        rest = blank_marked(_read(output / file), {f["api"] for f in found})
        (reduced / file).write_bytes(rest.encode("latin-1"))
    return Converted(package, original, output, reduced, lines, findings)


def _read(path: Path) -> str:
    return path.read_bytes().decode("latin-1")
