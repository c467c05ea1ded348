"""Builds each project by its own setup.py, as it was and as converted, for one architecture."""

import functools
import importlib.util
import json
import shlex
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType

from support.paths import BUILD, cuda_home
from support.process import run

# STAGE/PROJECT/SIDE holds the sources, and STAGE/PROJECT/built/SIDE what would be installed.
STAGE = BUILD / "gpu-ffi"
SIDES = ("original", "converted")
SAMPLE = "sample"
EXAMPLES = "rule_examples"

# Some scripts name nine architectures themselves.
_NVCC = """#!/bin/bash
kept=()
while (($#)); do
  case $1 in
    -gencode) shift ;;
    -gencode=*) ;;
    *) kept+=("$1") ;;
  esac
  shift
done
exec {nvcc} "${{kept[@]}}" -gencode=arch=compute_{number},code=sm_{number} --split-compile=4
"""


def installed(project: str, side: str) -> Path:
    return STAGE / project / "built" / side


def _record(project: str, side: str) -> Path:
    return installed(project, side).with_suffix(".json")


def build_seconds(project: str, side: str) -> float:
    return json.loads(_record(project, side).read_text())["seconds"]


def _build(project: str, side: str, nvcc: Path) -> None:
    if _record(project, side).exists():
        return
    command = [sys.executable, "setup.py", "build", "--build-lib", installed(project, side)]
    start = time.monotonic()
    run(command, cwd=STAGE / project / side, env={"PYTORCH_NVCC": str(nvcc)})
    seconds = time.monotonic() - start
    _record(project, side).write_text(json.dumps({"seconds": seconds}))
    print(f"built {project}, {side}, in {seconds:.0f} s", flush=True)


def build_all(projects: Sequence[str], architecture: str) -> list[str]:
    """Returns what went wrong. The originals, which take longest, all start at once.

    The others take turns, so that on 16 cores no compiler waits for one and the times compare.
    """
    nvcc = STAGE / "nvcc"
    nvcc.write_text(
        _NVCC.format(nvcc=shlex.quote(str(cuda_home() / "bin/nvcc")), number=architecture)
    )
    nvcc.chmod(0o755)
    with ThreadPoolExecutor(len(projects)) as originals, ThreadPoolExecutor(1) as conversions:
        jobs = [originals.submit(_build, name, "original", nvcc) for name in projects]
        jobs += [
            conversions.submit(_build, each, "converted", nvcc) for each in (*projects, SAMPLE)
        ]
    return [str(job.exception())[-4000:] for job in jobs if job.exception()]


@functools.cache
def load(project: str, side: str, module: str) -> ModuleType:
    """The module stays out of sys.modules, since both sides have its name."""
    (library,) = installed(project, side).glob(f"{module.replace('.', '/')}.*so")
    spec = importlib.util.spec_from_file_location(module, library)
    loaded = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(loaded)
    return loaded
