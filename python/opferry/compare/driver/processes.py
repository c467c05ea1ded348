"""The user's Pythons, and starting them so that they do not outlive us."""

from __future__ import annotations

import contextlib
import os
import shutil
import signal
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import CannotRunError

# Prints where each package is, and when it was installed, without importing it.
_PROBE = """
import importlib.util, os, sys
sys.path[:] = filter(None, sys.path)
if sys.version_info < (3, 9):
    sys.exit("is older than Python 3.9")
for name in sys.argv[1:]:
    spec = importlib.util.find_spec(name)
    if spec is None or spec.origin is None:
        sys.exit("has no " + name)
    print(sys.version, spec.origin, os.stat(spec.origin).st_mtime_ns)
"""


@dataclass(frozen=True)
class Python:
    program: str
    identity: str  # Changes with its framework, so that what was built for it is built again.


def find_python(name: str, package: str, remedy: str) -> Python:
    program = shutil.which(name)
    if program is None:
        raise CannotRunError(f"there is no program {name}; {remedy}")
    program = os.path.abspath(program)
    probe = subprocess.run(
        [program, "-Bc", _PROBE, package, "numpy"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
        check=False,
    )
    if probe.returncode or not probe.stdout:
        problem = probe.stderr.strip().rpartition("\n")[2] or "is not a Python"
        raise CannotRunError(f"{program} {problem}; {remedy}")
    return Python(program, probe.stdout.partition("\n")[0])


@contextlib.contextmanager
def started(command: Sequence[str], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """In a session of its own, which is ended afterwards with all that it has started."""
    options.setdefault("stdin", subprocess.DEVNULL)
    process = subprocess.Popen(command, start_new_session=True, **options)
    try:
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def ending(status: int) -> str:
    if status >= 0:
        return f"ended with status {status}"
    return f"was ended by signal {-status} ({signal.strsignal(-status)})"


def work_of_children(process: subprocess.Popen[bytes]) -> dict[str, str]:
    """The processor time of each other process in its session."""
    times = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError), open(f"/proc/{name}/stat", errors="replace") as file:
            fields = file.read().rpartition(")")[2].split()
            if fields and int(fields[3]) == process.pid != int(name):
                times[name] = fields[11]
    return times
