"""Running a command so that its failure explains itself."""

import os
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

Argument = str | Path

TIMEOUT_SECONDS = 1800
_SHOWN_CHARACTERS = 12_000


def run(
    command: Sequence[Argument],
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    status: int | None = 0,
    stdin: str = "",
    timeout: float = TIMEOUT_SECONDS,
) -> subprocess.CompletedProcess[str]:
    """Runs `command` with `env` added, and fails unless it ends with `status` (None: any)."""
    words = [str(word) for word in command]
    result = subprocess.run(
        words,
        cwd=cwd,
        env={**os.environ, **(env or {})},
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=timeout,
        check=False,
    )
    if status is not None and result.returncode != status:
        raise AssertionError(
            f"status {result.returncode}, expected {status}: {shlex.join(words)}\n"
            f"{_shorten(result.stdout)}\n{_shorten(result.stderr)}"
        )
    return result


def _shorten(output: str) -> str:
    """Keeps both ends: a compiler explains itself first, and pip last."""
    if len(output) <= _SHOWN_CHARACTERS:
        return output
    half = _SHOWN_CHARACTERS // 2
    return f"{output[:half]}\n[...]\n{output[-half:]}"
