"""Runs scenarios so that one that crashes or hangs costs only its own outcome."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

# Streams that share one of the default eight hardware queues would wait for each other.
ENVIRONMENT = {"CUDA_DEVICE_MAX_CONNECTIONS": "32", "PYTHONOPTIMIZE": "", "TRITON_INTERPRET": "0"}
_SECONDS_FOR_A_PROCESS = 300
_SCENARIO = re.compile(r"^(?:CASE\(|def )([a-z]\w*)", re.MULTILINE)


def names_in(source: Path) -> list[str]:
    return _SCENARIO.findall(source.read_text(encoding="utf-8"))


def worker(framework: str, file: Path, names: Sequence[str]) -> list[str]:
    return [
        sys.executable,
        str(Path(__file__).with_name("worker.py")),
        framework,
        str(file),
        *names,
    ]


def _attempt(command: list[str], environment: Mapping[str, str]) -> tuple[list[str], str]:
    """The outcomes that a worker gave, and how it ended if that was not well."""
    variables = {**os.environ, **ENVIRONMENT, **environment}
    try:
        done = subprocess.run(
            command, capture_output=True, env=variables, timeout=_SECONDS_FOR_A_PROCESS
        )
        output, errors = done.stdout, done.stderr.decode(errors="replace").strip()[-1000:]
        ending = f"crashed with status {done.returncode}\n{errors}" if done.returncode else ""
    except subprocess.TimeoutExpired as late:
        output, ending = late.stdout or b"", f"crashed by hanging for {late.timeout:.0f} s"
    return list(map(json.loads, re.findall(rb"^outcome (.*)", output, re.MULTILINE))), ending


def run_scenarios(
    framework: str, file: Path, names: Sequence[str], environment: Mapping[str, str] | None = None
) -> dict[str, str]:
    """A crash as the process ends is charged to the last scenario."""
    outcomes: list[str] = []
    while len(outcomes) < len(names):
        given, ending = _attempt(worker(framework, file, names[len(outcomes) :]), environment or {})
        outcomes += given
        if len(outcomes) < len(names):
            outcomes.append(ending or "crashed by exiting early")
        elif ending:
            outcomes[-1] = ending
    return dict(zip(names, outcomes))
