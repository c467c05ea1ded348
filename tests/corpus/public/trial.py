"""Running a package's cases on both frameworks, and its own tests once converted."""

import pickle
import resource
import shutil
import sys
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from xml.etree import ElementTree

from corpus.public.cases import Case, Usage, differences
from support import ROOT, run
from support.installing import without_torch

_TESTS = ROOT / "tests"
_ONE_THREAD = {"OMP_NUM_THREADS": "1"}


def lay_out_original(usage: Usage, source: Path, libraries: Mapping[str, Path], site: Path) -> Path:
    """The original as it would be installed, given each of `usage.libraries`, built."""
    shutil.rmtree(site, ignore_errors=True)
    shutil.copytree(source / usage.folder / usage.package, site / usage.package)
    for name, library in libraries.items():
        shutil.copyfile(library, site / f"{name}.so")
    return site


def compare(
    usage: Usage, original: Path, converted: Path, scratch: Path, *dependencies: Path
) -> list[tuple[Case, str]]:
    """Each case with its first difference, or with "", given the folders of two installations."""
    cases = list(usage.cases())
    (scratch / "cases").write_bytes(pickle.dumps(cases))
    sides = {
        "torch": {"PYTHONPATH": ":".join(map(str, [_TESTS, original, *dependencies]))},
        "paddle": without_torch(_TESTS, converted, *dependencies),
    }
    outcomes = []
    for framework, environment in sides.items():
        runner = [sys.executable, "-P", "-m", "corpus.public.runner", framework, usage.package]
        run([*runner, "cases", "outcomes"], cwd=scratch, env={**environment, **_ONE_THREAD})
        outcomes.append(pickle.loads((scratch / "outcomes").read_bytes()))
    return [
        (case, next(differences(case, *pair), ""))
        for case, *pair in zip(cases, *outcomes, strict=True)
    ]


def run_own_tests(
    usage: Usage, output: Path, site: Path, scratch: Path, *dependencies: Path
) -> tuple[Counter[str], str]:
    """How many of the converted tests passed, failed or were skipped, and what pytest said."""
    for path in usage.tests:
        (scratch / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(output / path, scratch / path)
    for path, text in usage.absent_modules.items():
        (scratch / path).parent.mkdir(exist_ok=True)
        (scratch / path).write_text(text)
    (scratch / "pytest.ini").touch()
    wanted = " and ".join(f"not {name}" for name in usage.tests_not_run)
    command = [sys.executable, "-m", "pytest", "-q", "--junitxml=tests.xml", "-k", wanted]
    command += usage.tests
    # Paddle frees a graph by recursion, and a test's reference may take 65,536 steps.
    _, most = resource.getrlimit(resource.RLIMIT_STACK)
    stack = "unlimited" if most == resource.RLIM_INFINITY else most
    command = ["prlimit", f"--stack={stack}", *command]
    environment = {**without_torch(site, *dependencies), **_ONE_THREAD}
    result = run(command, cwd=scratch, env=environment, status=None)
    if not (scratch / "tests.xml").exists():
        return Counter(crashed=1), result.stdout + result.stderr
    tests = ElementTree.parse(scratch / "tests.xml").iter("testcase")
    return Counter(next((part.tag for part in test), "passed") for test in tests), result.stdout
