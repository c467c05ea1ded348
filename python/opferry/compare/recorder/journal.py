"""Where a process leaves its calls as they end, so that no way of exiting loses them."""

from __future__ import annotations

import atexit
import json
import os
from pathlib import Path

from ..calls import Call, Json


class Journal:
    """A line for each call. Forked processes share it, which is safe for appended lines."""

    def __init__(self, folder: str) -> None:
        path = Path(folder, f"{os.getpid()}.journal")
        self._file = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        self.passed_over = 0  # Calls that were repeats, or not in the sample.
        atexit.register(lambda: self._write({"passed_over": self.passed_over}))

    def add(self, call: Call) -> None:
        self._write({"call": call.to_json()})

    def _write(self, entry: Json) -> None:
        os.write(self._file, json.dumps(entry).encode() + b"\n")
