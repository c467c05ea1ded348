"""Running compilers: in parallel, and only for objects that are out of date."""

from __future__ import annotations

import os
import re
import shlex
import subprocess
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from setuptools.errors import CompileError


def run(command: Sequence[str], subject: str) -> None:
    """Runs a compiler, and prints its messages in one piece so that parallel ones do not mix."""
    print(shlex.join(command), flush=True)
    try:
        result = subprocess.run(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
        )
    except OSError as error:
        raise CompileError(f"cannot run {command[0]} for {subject}: {error.strerror}") from error
    print(result.stdout, end="", file=sys.stderr, flush=True)
    if result.returncode != 0:
        raise CompileError(f"{subject} failed to compile (status {result.returncode}); see above")


@dataclass(frozen=True)
class Job:
    """One source file on its way to an object file."""

    compiler: Sequence[str]
    source: str
    output: Path

    @property
    def _dependency_file(self) -> Path:
        return self.output.with_suffix(".d")

    @property
    def _command_file(self) -> Path:
        return self.output.with_suffix(".command")

    @property
    def _command(self) -> list[str]:
        outputs = ["-MD", "-MF", str(self._dependency_file), "-o", str(self.output)]
        return [*self.compiler, "-c", self.source, *outputs]

    def is_current(self) -> bool:
        try:
            built = self.output.stat().st_mtime_ns
            return self._command_file.read_bytes() == self._fingerprint() and all(
                os.stat(path).st_mtime_ns <= built for path in self.dependencies()
            )
        except OSError:
            return False

    def run(self) -> None:
        self.output.parent.mkdir(parents=True, exist_ok=True)
        # The record goes first and comes back last, so an interrupted compile is repeated.
        self._command_file.unlink(missing_ok=True)
        run(self._command, self.source)
        self._command_file.write_bytes(self._fingerprint())

    def _fingerprint(self) -> bytes:
        return os.fsencode(shlex.join(self._command))

    def dependencies(self) -> list[str]:
        rule = os.fsdecode(self._dependency_file.read_bytes()).replace("\\\n", " ")
        words = re.findall(r"(?:\\.|\S)+", rule.partition(": ")[2])
        return [self.source, *(re.sub(r"\\(.)", r"\1", word) for word in words)]


def _worker_count() -> int:
    limit = os.environ.get("MAX_JOBS", "")
    return int(limit) if limit.isdigit() and int(limit) > 0 else len(os.sched_getaffinity(0))


def run_all(jobs: Sequence[Job]) -> None:
    """Starts no further job once one has failed."""
    failed = threading.Event()

    def attempt(job: Job) -> None:
        try:
            if not failed.is_set():
                job.run()
        except BaseException:
            failed.set()
            raise

    with ThreadPoolExecutor(_worker_count()) as pool:
        list(pool.map(attempt, jobs))
