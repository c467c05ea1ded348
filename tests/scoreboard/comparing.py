"""`opferry compare` on a package and its port, driven by its own tests and by our cases."""

import pickle
import shutil
from collections.abc import Iterator
from pathlib import Path

from compare.running import Comparison, compare, write_files
from corpus.public.cases import Usage
from scoreboard.packages import DEPENDENCIES
from support import ROOT

# With Numba's threads, torchlpc's tests take many times as long on a busy machine.
ENVIRONMENT = {"PYTHONPATH": f"{ROOT / 'tests'}:{DEPENDENCIES}", "NUMBA_NUM_THREADS": "1"}

# The originals are built without CUDA, and the ports with it.
OPTIONS = ["--skip", "*::cuda_version"]


def built_in_place(source: Path, site: Path, usage: Usage, tree: Path) -> Path:
    """A copy of the project with the libraries that are installed in `site`."""
    shutil.rmtree(tree, ignore_errors=True)
    shutil.copytree(source, tree, ignore=shutil.ignore_patterns("build", "__pycache__"))
    for library in site.rglob("*.so"):
        shutil.copyfile(library, tree / usage.folder / library.relative_to(site))
    return tree


def command_for_cases(usage: Usage, scratch: Path, framework: str = "torch") -> list[str | Path]:
    (scratch / "cases").write_bytes(pickle.dumps(list(usage.cases())))
    files = scratch / "cases", scratch / "outcomes"
    return ["-m", "corpus.public.runner", framework, usage.package, *files]


def environment_for(usage: Usage, original: Path) -> dict[str, str]:
    return ENVIRONMENT | {"PYTHONPATH": f"{ENVIRONMENT['PYTHONPATH']}:{original / usage.folder}"}


def compare_package(
    usage: Usage, folder: Path, slow_tests: bool
) -> Iterator[tuple[str, Comparison]]:
    """`folder` is the package's on the scoreboard. Gives each comparison with what drove it."""
    original = built_in_place(folder / "original", folder / "torch-site", usage, folder / "a")
    port = built_in_place(folder / "output", folder / "site", usage, folder / "b")
    commands = {"cases": command_for_cases(usage, folder)}
    environment = environment_for(usage, original)
    if usage.tests and (slow_tests or not usage.tests_are_slow):
        environment["PYTHONPATH"] += f":{write_files(folder / 'absent', usage.absent_modules)}"
        wanted = " and ".join(f"not {name}" for name in usage.tests_not_run)
        # Without its own pytest.ini, the package would get the settings of this checkout.
        (original / "pytest.ini").touch()
        commands["tests"] = ["-m", "pytest", "-q", "-k", wanted, *usage.tests]
    for driver, command in commands.items():
        result = compare(original, port, *OPTIONS, "--", *command, status=None, env=environment)
        (folder / f"compare-{driver}.log").write_text(result.stderr + result.stdout)
        yield driver, result
