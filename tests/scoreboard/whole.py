"""A package as its users get it: one command, pip, its Python API and its own tests."""

import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from corpus.public.cases import Usage
from corpus.public.trial import compare, lay_out_original, run_own_tests
from scoreboard.compiler import Compiler
from scoreboard.conversion import Converted
from support import convert, link_module
from support.installing import pip_install


@dataclass(frozen=True)
class Whole:
    installs: bool
    calls: int = 0
    differences: Sequence[str] = ()
    tests: Counter[str] = field(default_factory=Counter)
    notes: Sequence[str] = ()

    @property
    def is_sound(self) -> bool:
        return self.installs and not self.differences and set(self.tests) <= {"passed"}


def try_whole(converted: Converted, usage: Usage, torch: Compiler, slow_tests: bool) -> Whole:
    folder = converted.output.with_name("whole")
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "tests").mkdir(parents=True)
    try:
        output = convert(converted.original, folder / "output").output
        pip_install(output, folder / "site")
    except AssertionError as error:
        (folder / "install.log").write_text(str(error))
        return Whole(False, notes=[f"does not convert and install; see {folder}/install.log"])

    libraries = {
        name: _build(converted, Path(name).name, sources, torch)
        for name, sources in usage.libraries.items()
    }
    original = lay_out_original(usage, converted.original, libraries, folder / "original")
    results = compare(usage, original, folder / "site", folder)
    tests = Counter()
    if usage.tests and (slow_tests or not usage.tests_are_slow):
        tests, log = run_own_tests(usage, output, folder / "site", folder / "tests")
        (folder / "tests.log").write_text(log)
    differences = [f"{case}: {difference}" for case, difference in results if difference]
    notes = [f"{name} is not run: it {reason}" for name, reason in usage.tests_not_run.items()]
    return Whole(True, len(results), differences, tests, notes)


def _build(converted: Converted, name: str, sources: Sequence[str], torch: Compiler) -> Path:
    unit = converted.output.with_name("whole") / f"{name}.cpp"
    unit.write_text("".join(f'#include "{converted.original / path}"\n' for path in sources))
    flags = [*converted.package.include_flags(converted.original), f"-DTORCH_EXTENSION_NAME={name}"]
    verdict = torch.cxx(unit, flags)
    assert verdict.ok, verdict.messages
    return link_module(
        torch.framework, [Path(verdict.output)], unit.with_suffix(".so"), ["-fopenmp"]
    )
