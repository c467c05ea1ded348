"""A process that replays calls. One that crashes or hangs is a result, and another is started."""

from __future__ import annotations

import contextlib
import json
import os
import re
import socket
import subprocess
from collections.abc import Mapping
from pathlib import Path

from opferry import RUNTIME

from ..calls import Json
from ..errors import CannotRunError
from ..settings import PACKAGE_FOLDER, Settings
from .processes import Python, ending, started, work_of_children

_START = (
    "import runpy, sys; sys.path[:] = filter(None, sys.path); sys.path.insert(0, sys.argv.pop(1));"
    "runpy.run_module('opferry.compare.replay', run_name='__main__')"
)
_SECONDS_TO_START = 600
_LOADING_FACTOR = 6  # Importing a project may take so much longer than a call.
_SHOWN_BYTES = 1500


class CasualtyError(Exception):
    def __init__(self, kind: str, message: str, was_loading: bool) -> None:
        super().__init__(message)
        self.kind = kind  # "crash" or "timeout"
        self.was_loading = was_loading


class Worker:
    def __init__(
        self, python: Python, settings: Settings, scratch: Path, environment: Mapping[str, str]
    ) -> None:
        self._python, self._tree = python, settings.tree
        self._log = scratch / f"{settings.target or 'original'}.log"
        self._environment = {**os.environ, **environment}
        self._environment |= settings.save(self._log.with_suffix(".json"))
        self._resources = contextlib.ExitStack()
        self._process: subprocess.Popen[bytes] | None = None
        self._received = b""

    def __enter__(self) -> Worker:
        return self

    def __exit__(self, *exception: object) -> None:
        self._resources.close()
        self._process = None

    def ask(self, request: Json, seconds: float) -> Json:
        """`seconds` is the limit for the call itself."""
        if self._process is None:
            self._start()
        os.truncate(self._log, 0)
        with contextlib.suppress(ConnectionError):  # Reading tells why.
            self._channel.sendall(json.dumps(request).encode() + b"\n")
        reply = self._receive(seconds * _LOADING_FACTOR, is_loading=True)
        while "event" in reply:
            reply = self._receive(seconds, is_loading=False)
        return reply

    def _start(self) -> None:
        self._channel, theirs = socket.socketpair()
        self._resources.enter_context(self._channel)
        self._received = b""
        command = [self._python.program, "-c", _START, str(PACKAGE_FOLDER), str(theirs.fileno())]
        with theirs, self._log.open("ab") as log:
            streams = {"stdout": log, "stderr": log, "pass_fds": [theirs.fileno()]}
            self._process = self._resources.enter_context(
                started(command, cwd=self._tree.root, env=self._environment, **streams)
            )
        try:
            self._receive(_SECONDS_TO_START, is_loading=True)
        except CasualtyError as error:
            raise CannotRunError(
                f"{self._python.program} cannot load its framework: {error}"
            ) from None

    def _receive(self, seconds: float, is_loading: bool) -> Json:
        assert self._process is not None
        self._channel.settimeout(seconds)
        children: dict[str, str] = {}
        while b"\n" not in self._received:
            try:
                chunk = self._channel.recv(1 << 20)
            except ConnectionError:
                chunk = b""
            except socket.timeout:
                # While a compiler is at work, it is an extension that is being built, and no hang.
                before, children = children, work_of_children(self._process)
                if children and children != before:
                    continue
                self.__exit__()
                raise CasualtyError(
                    "timeout", f"it did not end in {seconds:.0f} s", is_loading
                ) from None
            if not chunk:
                raise CasualtyError("crash", self._cause_of_crash(self._process), is_loading)
            self._received += chunk
        line, _, self._received = self._received.partition(b"\n")
        return json.loads(line)

    def _cause_of_crash(self, process: subprocess.Popen[bytes]) -> str:
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(10)
        self.__exit__()
        output = self._log.read_text(errors="replace")
        # Python's fault handler lists the frames, the innermost first.
        roots = "|".join(map(re.escape, filter(None, (self._tree.copy, self._tree.root))))
        frame = re.search(rf'File "(?:{roots})/(?!{RUNTIME})(.*)", line (\d+) in', output)
        said = output.partition("Fatal Python error")[0].strip().rpartition("\n")[2][-_SHOWN_BYTES:]
        place = f" at {frame[1]}:{frame[2]}" if frame else ""
        return f"the process {ending(process.returncode)}{place}" + (f": {said}" if said else "")
