"""Runs the runtime's GPU scenarios on the installed framework. `opferry selftest` writes this out.

The status is 0 if none failed, 1 if one did, 2 if they could not be run, and 77 with no GPU.
"""

from __future__ import annotations

import contextlib
import importlib
import importlib.metadata
import json
import os
import platform
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from running import names_in, run_scenarios
from table import FAILED, PASSED, SKIPPED, Row, facts_table, results

SCENARIOS = Path(__file__).resolve().with_name("scenarios")
CPP_SCENARIOS = SCENARIOS / "runtime.cu"
PYTHON_SCENARIOS = {"Python": "streams_and_graphs.py", "Triton": "triton_kernels.py"}
NO_GPU = 77
_LINES_OF_A_BUILD_LOG = 30


def runtime_module(name: str) -> ModuleType:
    return importlib.import_module(f"opferry_runtime.{name}")


def first_line(*command: str, having: str = "") -> str:
    with contextlib.suppress(OSError, subprocess.CalledProcessError, StopIteration):
        output = subprocess.check_output(command, text=True, errors="replace")
        return next(line for line in output.splitlines() if having in line)
    return "not found"


def facts(written_for: dict[str, str], target: ModuleType) -> dict[str, str]:
    toolkit = runtime_module("_toolkit").find_toolkit()
    gpus = [
        f"{target.gpu_name(index)} (sm_{major}{minor})"
        for index, (major, minor) in enumerate(target.gpu_capabilities())
    ]
    beside = importlib.metadata.distributions(path=[str(target.ROOT.parent)])
    stems = written_for["package"].replace("_", "-"), "triton"
    packages = {f"{each.metadata['Name']} {each.version}".replace("_", "-") for each in beside}
    return {
        "opferry": f"{written_for['version']}, for {written_for['target']}",
        "Packages": ", ".join(sorted(p for p in packages if any(stem in p for stem in stems))),
        "Framework's CUDA": target.CUDA_VERSION or "none",
        "GPUs": ", ".join(gpus) or "none",
        "Driver": first_line("nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"),
        "nvcc": first_line(str(toolkit.nvcc) if toolkit else "nvcc", "--version", having="release"),
        "C++ compiler": first_line(*os.environ.get("CXX", "c++").split(), "--version"),
        "Python": f"{platform.python_version()} on {platform.platform()}",
    }


def build_cpp(folder: str) -> tuple[Path | None, str]:
    """The library, or else the outcome of each of its scenarios. It is built as a port would be."""
    try:
        path = runtime_module("cpp_extension").load(
            "selftest", [str(CPP_SCENARIOS)], build_directory=folder, is_python_module=False
        )
    except ModuleNotFoundError as error:
        return None, f"{SKIPPED} {error}"
    except OSError as error:
        has_toolkit = runtime_module("_toolkit").find_toolkit() is not None
        return None, f"raised {error}" if has_toolkit else f"{SKIPPED} there is no CUDA toolkit"
    except RuntimeError as error:
        lines = str(error).splitlines()[-_LINES_OF_A_BUILD_LOG:]
        return None, "\n".join(["raised a build error", *lines])
    return Path(path), ""


def run_all(framework: str, folder: str) -> Iterator[Row]:
    print("Building the C++ scenarios, which takes about a minute", file=sys.stderr, flush=True)
    library, obstacle = build_cpp(folder)
    names = names_in(CPP_SCENARIOS)
    if library is None:
        yield from (Row("C++", name, obstacle) for name in names)
    else:
        yield from (Row("C++", *each) for each in run_scenarios(framework, library, names).items())

    environment = {"OPFERRY_SELFTEST_LIBRARY": str(library)} if library else {}
    for part, file in PYTHON_SCENARIOS.items():
        if (module := SCENARIOS / file).exists():
            print(f"Running the {part} scenarios", file=sys.stderr, flush=True)
            outcomes = run_scenarios(framework, module, names_in(module), environment)
            yield from (Row(part, *each) for each in outcomes.items())


def main() -> int:
    sys.path.insert(0, str(SCENARIOS))  # It has the runtime, as a port does.
    written_for = json.loads(SCENARIOS.with_name("selftest.json").read_bytes())
    try:
        target = runtime_module("_target")
    except ImportError as error:
        print(f"opferry: error: {error}", file=sys.stderr)
        return 2
    print(facts_table(facts(written_for, target)), end="\n\n", flush=True)
    if not target.gpu_capabilities():
        print(f"skipped: {written_for['package']} can use no GPU here")
        return NO_GPU
    with tempfile.TemporaryDirectory() as folder:
        rows = list(run_all(written_for["package"], folder))
    print(results(rows))
    verdicts = {row.verdict for row in rows}
    return 1 if FAILED in verdicts else 0 if PASSED in verdicts else 2


if __name__ == "__main__":
    sys.exit(main())
