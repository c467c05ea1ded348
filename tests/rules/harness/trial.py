"""Takes examples through conversion, both builds and both runs."""

import pickle
import shutil
import sys
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from support import Conversion, convert, run

from . import building, sources
from .compare import Outcome

Call = tuple[int, Mapping[str, Any]]

_WORKER = Path(__file__).with_name("worker.py")

# For each target: its name in messages, its Python package, and what builds against it.
_TARGETS = {
    "paddle": ("Paddle", "paddle", building.build_converted),
    "tvm-ffi": ("TVM FFI", "tvm_ffi", building.build_for_tvm_ffi),
}


def convert_source(source: str, folder: Path, *options: str | Path) -> Conversion:
    """Converts a file of examples from FOLDER/original into FOLDER/converted."""
    for name in ("original", "converted"):
        shutil.rmtree(folder / name, ignore_errors=True)
    (folder / "original").mkdir(parents=True)
    (folder / "original/examples.cpp").write_text(source)
    return convert(
        folder / "original",
        folder / "converted",
        *options,
        *("--", "-isystem", building.INCLUDE / "torch"),
        status=None,
        env={"OPFERRY_TRACE_RULES": "1"},
    )


def findings_by_example(conversion: Conversion) -> dict[int | None, list[dict[str, Any]]]:
    """Findings outside of every example are under None."""
    owner = sources.owners((conversion.source / "examples.cpp").read_text())
    found = defaultdict(list)
    for finding in conversion.findings():
        # example.h is not converted, but replaced by its twin for the target.
        if not (finding["code"] == "outside-project" and "example.h" in finding["message"]):
            found[owner.get(finding["line"])].append(finding)
    return found


def run_calls(framework: str, folder: Path, calls: Sequence[Call]) -> list[Outcome]:
    """Calls FOLDER/examples.so in a process of its own, and in another after each crash."""
    outcomes: list[Outcome] = []
    environment = {"OMP_NUM_THREADS": "1", "PYTHONPATH": str(folder.parent / "converted")}
    while len(outcomes) < len(calls):
        (folder / "calls").write_bytes(pickle.dumps(calls[len(outcomes) :]))
        (folder / "outcomes").unlink(missing_ok=True)
        worker = [sys.executable, "-P", _WORKER, framework, folder, "calls", "outcomes"]
        result = run(worker, cwd=folder, status=None, env=environment)
        assert (folder / "outcomes").exists(), f"cannot load the examples:\n{result.stderr}"
        with (folder / "outcomes").open("rb") as stream:
            while stream.peek(1):
                outcomes.append(pickle.load(stream))
        if len(outcomes) < len(calls):
            outcomes.append({"crash": f"status {result.returncode}: {result.stderr[-600:]}"})
    return outcomes


class Trial:
    """Examples, converted and built on both sides. One that falls at a step is left out of the
    later steps and listed in `problems`, so that it does not take the others with it."""

    def __init__(
        self,
        folder: Path,
        examples: Mapping[int, str],
        *,
        compile_only: Collection[int] = (),
        scope: Mapping[str, str] = sources.TENSORS,
        options: Sequence[str | Path] = (),
        target: str = "paddle",
    ) -> None:
        title, self._package, build = _TARGETS[target]
        options = [*options, "--target", target]
        self._folder = folder
        self.problems: dict[int, str] = {}
        runnable = {n: code for n, code in examples.items() if n not in compile_only}
        errors = building.build_original(
            sources.write_source(runnable, scope=scope), folder / "torch"
        )
        self._set_aside("does not compile against PyTorch", errors)

        at_file_scope = [n for n in compile_only if examples[n].startswith("#")]
        source = sources.write_source(examples, at_file_scope=at_file_scope, scope=scope)
        self.conversion = convert_source(sources.without(source, self.problems), folder, *options)
        self.findings = findings_by_example(self.conversion)
        self._set_aside("is not converted", self._leftovers())

        self.converted = (self.conversion.output / "examples.cpp").read_text()
        errors = build(
            sources.without(self.converted, self.problems),
            [self.conversion.runtime],
            folder / self._package,
        )
        self._set_aside(f"does not compile against {title}", errors)

    def run(self, calls: Sequence[Call]) -> list[tuple[Outcome, Outcome]]:
        """PyTorch's and the target's outcome of each call."""
        sides = [run_calls(name, self._folder / name, calls) for name in ("torch", self._package)]
        return list(zip(*sides, strict=True))

    def _set_aside(self, verdict: str, reasons: Mapping[int, str]) -> None:
        self.problems |= {number: f"{verdict}: {reason}" for number, reason in reasons.items()}

    def _leftovers(self) -> dict[int, str]:
        left = {}
        for number, findings in self.findings.items():
            for finding in findings:
                if finding["status"] not in ("converted", "caveat"):
                    assert number is not None, f"the frame of the examples is left over: {finding}"
                    left[number] = f"{finding['api']}: {finding['message']}"
        return left
