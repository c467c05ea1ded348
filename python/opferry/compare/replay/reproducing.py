"""What a reproducing script runs: one call on the port, in the script's own process."""

from __future__ import annotations

import faulthandler
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..driver.building import built
from ..driver.processes import find_python
from ..driver.recording import Recording
from ..errors import CannotRunError
from ..settings import Criteria, Settings, known_targets, script_arguments
from ..store import Store
from .port import Port


def reproduce(
    file: Path,
    port: Path,
    make_call: Callable[..., Any],
    *,
    target: str,
    cache: str,
    timeout: int,
    **criteria: Any,
) -> int:
    def limit_time() -> None:
        if sys.gettrace() is None:  # A debugger takes as long as it likes.
            faulthandler.dump_traceback_later(timeout + 20 * call.seconds, exit=True)

    faulthandler.enable()
    [package] = [each.package for each in known_targets() if each.name == target]
    try:
        python = find_python(sys.executable, package, "run this with the port's Python")
        with (
            tempfile.TemporaryDirectory() as folder,
            built(port, python, Path(cache), True) as tree,
        ):
            recording = Recording.load(file, Store(folder, sys.maxsize))
            [call] = recording.calls.values()
            sys.argv[:] = script_arguments(recording.command)
            os.chdir(port)
            settings = Settings(tree, folder, recording.command, target, Criteria(**criteria))
            replayer = Port(settings, limit_time)
            replayer.runner.make_call = make_call
            verdict = replayer.verdict(call)
            faulthandler.cancel_dump_traceback_later()
    except CannotRunError as error:
        verdict = {"reason": str(error)}
    if "reason" in verdict:
        print(f"not compared: {verdict['reason']}", file=sys.stderr)
        return 2
    messages = [each["message"] for each in verdict["differences"]]
    print(f"{call.function} {'differs' if messages else 'is the same'}", *messages, sep="\n  ")
    return int(bool(messages))
