"""Running `opferry compare` as a user would."""

import json
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support import run_opferry
from support.process import Argument
from support.program import own_python_first

SAMPLE = Path(__file__).with_name("sample")
ENVIRONMENT = {**own_python_first(), "OMP_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Comparison:
    status: int
    stdout: str
    stderr: str
    report: dict[str, Any]

    @property
    def causes(self) -> dict[str, dict[str, Any]]:
        """The first innermost difference of each function."""
        found = [each for each in self.report["differences"] if each["is_innermost"]]
        return {each["function"]: each for each in reversed(found)}

    def calls_of(self, function: str) -> list[dict[str, Any]]:
        return [each for each in self.report["calls"] if each["function"] == function]


def compare(
    *arguments: Argument, status: int | None = 0, env: Mapping[str, str] | None = None
) -> Comparison:
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "report.json")
        # A later --scripts takes the place of this one.
        options = ["--report", report, "--scripts", scratch]
        environment = {**ENVIRONMENT, **(env or {})}
        result = run_opferry("compare", *options, *arguments, status=status, env=environment)
        content = json.loads(report.read_text()) if report.exists() else {}
    return Comparison(result.returncode, result.stdout, result.stderr, content)


def write_files(root: Path, files: Mapping[str, str]) -> Path:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root
