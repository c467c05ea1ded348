"""What counts towards a package's score."""

import json
import sys
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

from corpus.public.cases import Usage
from corpus.public.trial import compare, lay_out_original, run_own_tests
from corpus.public.usages import USAGES
from scoreboard.calls import CPU_CODE
from scoreboard.comparing import compare_package
from scoreboard.compiler import build_units, including
from scoreboard.models import MODELS
from scoreboard.packages import DEPENDENCIES
from scoreboard.port import Port
from scoreboard.results import compare_functions
from support import ROOT, run, torch_framework
from support.installing import without_torch

_CXX_SUFFIXES = {".c", ".cc", ".cpp", ".cxx", ".cu", ".h", ".hpp", ".cuh", ".inl"}


@dataclass
class Score:
    status: int  # Of `opferry convert`.
    shares: dict[str, tuple[int, int]] = field(default_factory=dict)  # How many, of how many.
    faults: list[str] = field(default_factory=list)  # These fail the command.
    notes: list[str] = field(default_factory=list)

    def count(self, column: str, problems: Mapping[str, str]) -> None:
        """`problems` has "" for each thing that is right."""
        wrong = [f"{thing}: {problem}" for thing, problem in problems.items() if problem]
        self.shares[column] = len(problems) - len(wrong), len(problems)
        self.faults += wrong

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1))

    @classmethod
    def read(cls, path: Path) -> "Score":
        return cls(**json.loads(path.read_text()))


def score_of(port: Port, slow_tests: bool) -> Score:
    score = Score(port.conversion.status)
    _count_uses(port, score)
    _count_build(port, score)
    if code := CPU_CODE.get(port.package.name):
        score.count("functions", compare_functions(port, code))
        score.notes += [f"{name}: {reason}" for name, reason in code.not_compared.items()]
    if usage := USAGES.get(port.package.name):
        if port.import_error:
            score.faults.append("its Python API could not be compared")
        else:
            _count_calls(port, usage, score)
            if usage.tests and (slow_tests or not usage.tests_are_slow):
                _count_own_tests(port, usage, score)
            _count_compared(port, usage, slow_tests, score)
    if port.package.name in MODELS:
        score.count("exports", export_problems(port.package.name, port.site, port.folder))
    return score


def export_problems(package: str, site: Path, folder: Path) -> dict[str, str]:
    command = [sys.executable, "-P", "-m", "scoreboard.exporter", package, site, folder]
    result = run(command, env=without_torch(site, DEPENDENCIES, ROOT / "tests"), status=None)
    (folder / "export.log").write_text(result.stdout + result.stderr)
    if result.returncode != 0:
        crash = f"status {result.returncode}; see export.log"
        return {model.__name__: crash for model in MODELS[package]}
    problems: dict[str, str] = json.loads((folder / "exports.json").read_text())
    return problems


def _count_uses(port: Port, score: Score) -> None:
    """A header counts as compiled if a source that includes it does."""
    compiled = {port.in_project(p) for c in port.compilations if c.compiles for p in c.reads}
    totals, kept, lost = Counter(), Counter(), Counter()
    for finding in port.conversion.findings():
        column = "cxx uses" if Path(finding["file"]).suffix in _CXX_SUFFIXES else "other uses"
        totals[column] += 1
        if finding["status"] in ("unsupported", "unanalysed"):
            lost[f"{finding['api'] or finding['file']} is {finding['status']}"] += 1
        elif column == "cxx uses" and finding["file"] not in compiled:
            lost[f"no source that compiles reads {finding['file']}"] += 1
        else:
            kept[column] += 1
    score.shares |= {column: (kept[column], total) for column, total in totals.items()}
    score.notes += [f"{count} lost: {reason}" for reason, count in lost.most_common()]


def _count_build(port: Port, score: Score) -> None:
    cuda = {path: error for path, error in port.sources.items() if path.endswith(".cu")}
    score.count("cxx files", {path: e for path, e in port.sources.items() if path not in cuda})
    score.count("cuda files", cuda)
    # A module that was linked with the empty object of a failed file is not the package's.
    incomplete = "" if all(each.compiles for each in port.compilations) else "a source failed"
    score.count("modules", {path.name: error or incomplete for path, error in port.modules.items()})
    if port.build_error or not port.modules:
        score.faults.append(f"the build fails: {port.build_error or 'it made no module'}")
    score.shares["builds"] = int(not score.faults), 1
    score.shares["imports"] = int(not port.import_error), 1
    if port.import_error:
        score.notes.append(f"`import {port.package.python}` fails: {port.import_error}")


def _count_calls(port: Port, usage: Usage, score: Score) -> None:
    source = port.conversion.source
    libraries = {
        name: build_units(
            torch_framework(),
            source,
            [including(paths) for paths in units],
            usage.flags,
            port.folder / "torch-modules" / f"{Path(name).name}.so",
        )
        for name, units in usage.libraries.items()
    }
    original = lay_out_original(usage, source, libraries, port.folder / "torch-site")
    results = compare(usage, original, port.site, port.folder, DEPENDENCIES)
    score.count("calls", {f"{i}. {case}": problem for i, (case, problem) in enumerate(results, 1)})


def _count_own_tests(port: Port, usage: Usage, score: Score) -> None:
    scratch = port.folder / "tests"
    scratch.mkdir()
    counts, log = run_own_tests(usage, port.conversion.output, port.site, scratch, DEPENDENCIES)
    (port.folder / "tests.log").write_text(log)
    score.shares["tests"] = counts["passed"], counts.total()
    score.faults += [f"{n} of its tests: {end}" for end, n in counts.items() if end != "passed"]
    score.notes += [f"{name} is not run: it {why}" for name, why in usage.tests_not_run.items()]


def _count_compared(port: Port, usage: Usage, slow_tests: bool, score: Score) -> None:
    totals = Counter()
    for driver, result in compare_package(usage, port.folder, slow_tests):
        if result.status == 2:
            score.faults.append(f"opferry compare cannot run its {driver}: {result.stderr[-300:]}")
            continue
        totals.update(result.report["summary"])
        score.faults += [f"{name}: {each['message']}" for name, each in result.causes.items()]
    score.shares["compared"] = totals["same"], totals["same"] + totals["different"]
