"""`scripts/plant-faults`: after scripts/scoreboard, plants faults in the ports of its packages."""

import argparse
import itertools
import pickle
import shutil
import sys
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from compare.planting.faults import Fault, python_faults, wire_cpp
from compare.planting.trial import HARMLESS, NAMED, Subject, drawn
from compare.running import ENVIRONMENT, compare
from corpus.public.cases import differences
from corpus.public.usages import USAGES
from scoreboard import comparing
from scoreboard.compiler import build_units, including
from scoreboard.packages import DEPENDENCIES, WORK
from support import ROOT, convert, paddle_framework, run
from support.installing import without_torch

PACKAGES = ["inplace-abn", "torch-discounted-cumsum", "torch-spline-conv", "torchsort"]


def prepare(name: str) -> tuple[Subject, list[Fault]]:
    """Converts afresh, and builds the CPU's code once, with all of its faults."""
    usage, scored, folder = USAGES[name], WORK / name, WORK / name / "planted"
    if not (scored / "torch-site").is_dir():
        sys.exit(f"run scripts/scoreboard {name} first")
    shutil.rmtree(folder, ignore_errors=True)
    original = comparing.built_in_place(
        scored / "original", scored / "torch-site", usage, folder / "a"
    )
    port = convert(scored / "original", folder / "b").output
    faults = wire_cpp(
        port, [s for units in usage.libraries.values() for unit in units for s in unit]
    )
    for module, units in usage.libraries.items():
        library = folder / "modules" / f"{Path(module).name}.so"
        flags = [*usage.flags, "-Iopferry_runtime"]
        build_units(paddle_framework(), port, list(map(including, units)), flags, library)
        shutil.copyfile(library, port / usage.folder / f"{module}.so")
    for path in sorted((port / usage.folder / usage.package).rglob("*.py")):
        faults += python_faults(port, str(path.relative_to(port)))

    recording, environment = folder / "calls.recording", comparing.environment_for(usage, original)
    command = comparing.command_for_cases(usage, folder)
    clean = compare(original, port, "--save", recording, "--", *command, env=environment)
    expected = pickle.loads((folder / "outcomes").read_bytes())

    def changes_result(variables: Mapping[str, str]) -> bool:
        search = without_torch(ROOT / "tests", port, port / usage.folder, DEPENDENCIES)
        words = [sys.executable, "-BP", *comparing.command_for_cases(usage, folder, "paddle")]
        if run(words, env={**ENVIRONMENT, **variables, **search}, status=None).returncode:
            return True
        actual = pickle.loads((folder / "outcomes").read_bytes())
        return any(any(differences(*t)) for t in zip(usage.cases(), expected, actual, strict=True))

    assert not changes_result({})
    subject = Subject(port, recording, clean, changes_result, comparing.ENVIRONMENT)
    return subject, subject.reached(faults)


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/plant-faults")
    parser.add_argument("names", nargs="*", metavar="PACKAGE", default=PACKAGES)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=12, help="faults in each package")
    options = parser.parse_args()
    if unknown := set(options.names) - USAGES.keys():
        parser.error(f"there is no package {min(unknown)}; choose from {', '.join(USAGES)}")
    totals: Counter[str] = Counter()
    for name in options.names:
        subject, faults = prepare(name)
        for fault in itertools.islice(drawn(faults, (options.seed, name)), options.count):
            verdict, named = subject.verdict_on(fault)
            totals[verdict] += 1
            cells = name, fault.language, fault.kind, fault.function, fault.what, verdict, named
            print(*cells, sep=" | ", flush=True)
    print(f"{totals.total()} faults:", ", ".join(f"{n} {verdict}" for verdict, n in totals.items()))
    return int(bool(totals.keys() - {NAMED, HARMLESS}))


if __name__ == "__main__":
    sys.exit(main())
