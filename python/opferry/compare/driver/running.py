"""Runs the user's command with the recorder in it."""

from __future__ import annotations

import contextlib
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from ..calls import Call
from ..errors import CannotRunError
from ..settings import PACKAGE_FOLDER, Settings, split_command
from .processes import Python, ending, started
from .progress import Progress, say
from .recording import Recording, by_id

# The calls inside a compiled graph could not be seen, and a port runs such code eagerly too.
EAGERLY = {"PYTORCH_JIT": "0", "TORCHDYNAMO_DISABLE": "1"}

_STARTUP = PACKAGE_FOLDER / "opferry/compare/recorder/startup"
_RUN_SCRIPT = "__import__('sys').modules['opferry.compare.recorder.hooks'].run_script()"


def record(python: Python, settings: Settings, scratch: Path, allow_failure: bool) -> Recording:
    options, rest = split_command(settings.command)
    if any(re.match(r"-[a-zBOP]*[EIS]", option) for option in options):
        raise CannotRunError("the recorder cannot get into a Python that has -E, -I or -S")
    if rest and not rest[0].startswith("-"):
        rest = ["-c", _RUN_SCRIPT, *rest]
    search = os.pathsep.join(filter(None, [str(_STARTUP), os.environ.get("PYTHONPATH")]))
    environment = {**os.environ, **EAGERLY, **settings.save(scratch / "recorder.json")}
    # A test within a package that had to be built is imported from the copy.
    environment |= {"PYTHONPATH": search, "PY_IGNORE_IMPORTMISMATCH": "1"}
    shown, folder = shlex.join(["python", *settings.command]), Path(settings.folder)

    with contextlib.ExitStack() as stack:
        progress = stack.enter_context(Progress("recording", shown))
        command = [python.program, *options, *rest]
        process = stack.enter_context(
            started(command, cwd=settings.tree.root, env=environment, stdout=sys.stderr)
        )
        while process.returncode is None:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(1)
            if progress.is_due():
                progress.show(f"{len(_lines(folder))} calls so far")
    if process.returncode:
        failure = f"in {settings.tree.root}, `{shown}` {ending(process.returncode)}"
        if not allow_failure:
            raise CannotRunError(f"{failure}; --allow-failure compares the calls that it made")
        say(f"warning: {failure}")

    entries = list(map(json.loads, _lines(folder)))
    calls = by_id(Call.from_json(entry["call"]) for entry in entries if "call" in entry)
    if not calls:
        raise CannotRunError(
            f"no call was recorded: `{shown}` imported no PyTorch, or called no function that is "
            f"defined in {settings.tree.root}, outside its tests"
        )
    passed_over = sum(entry.get("passed_over", 0) for entry in entries)
    return Recording(settings.command, calls, passed_over=passed_over)


def _lines(folder: Path) -> list[bytes]:
    """A process that is killed may leave half a line."""
    journals = sorted(folder.glob("*.journal"))
    return [line for path in journals for line in path.read_bytes().split(b"\n")[:-1]]
