"""Running the opferry program as a user would."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support.paths import BUILD
from support.process import Argument, run


def program() -> Path:
    path = Path(os.environ.get("OPFERRY", BUILD / "bin" / "opferry")).resolve()
    if not path.is_file():
        raise FileNotFoundError(f"{path} is not built; run scripts/setup, or set OPFERRY")
    return path


def shared_cache() -> dict[str, str]:
    """The variable that lets all tests share their precompiled headers."""
    folder = Path(os.environ.get("OPFERRY_CACHE_DIR", BUILD / "test-cache")).resolve()
    return {"OPFERRY_CACHE_DIR": str(folder)}


def own_python_first() -> dict[str, str]:
    """The variable that makes `python3` the tests' own, even if its environment is not active."""
    return {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}


def run_opferry(
    *arguments: Argument,
    status: int | None = 0,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: str = "",
) -> subprocess.CompletedProcess[str]:
    """Runs the program, by default from an empty folder, and checks its status (None: any)."""
    with tempfile.TemporaryDirectory() as elsewhere:
        return run(
            [program(), *arguments],
            cwd=cwd or Path(elsewhere),
            env={**shared_cache(), **own_python_first(), **(env or {})},
            status=status,
            stdin=stdin,
        )


@dataclass(frozen=True)
class Conversion:
    """What one `opferry convert` left behind."""

    source: Path
    output: Path
    status: int
    stdout: str
    stderr: str
    report: dict[str, Any]

    @property
    def runtime(self) -> Path:
        """The one include folder that the output needs."""
        return self.output / "opferry_runtime"

    @property
    def summary(self) -> dict[str, int]:
        return self.report["summary"]

    def findings(self, *statuses: str) -> list[dict[str, Any]]:
        """The findings that have one of `statuses`, or all of them."""
        return [f for f in self.report["findings"] if not statuses or f["status"] in statuses]


def convert(
    source: Path,
    output: Path,
    *options: Argument,
    status: int | None = 0,
    env: Mapping[str, str] | None = None,
) -> Conversion:
    """Runs `opferry convert SOURCE -o OUTPUT OPTIONS...` and reads its JSON report."""
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch) / "report.json"
        arguments = ["convert", source, "-o", output, "--report", report, *options]
        result = run_opferry(*arguments, status=status, env=env)
        if not report.exists():
            raise AssertionError(f"status {result.returncode} and no report:\n{result.stderr}")
        content = json.loads(report.read_text(encoding="utf-8"))
    return Conversion(source, output, result.returncode, result.stdout, result.stderr, content)
