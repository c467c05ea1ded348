"""Says on standard error how a long step is going."""

from __future__ import annotations

import sys
import time

_SECONDS_BETWEEN_LINES = 10  # In a log.
_SECONDS_BETWEEN_REDRAWS = 0.2  # On a terminal.


def say(text: str) -> None:
    print(f"opferry: {text}", file=sys.stderr, flush=True)


class Progress:
    def __init__(self, step: str, command: str = "") -> None:
        """A step that shares the terminal with a command's output gets whole lines."""
        self._step, self._last = step, time.monotonic()
        self._redraws = sys.stderr.isatty() and not command
        say(f"{step} {command}".rstrip())

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *exception: object) -> None:
        self._redraw("")

    def is_due(self) -> bool:
        pause = _SECONDS_BETWEEN_REDRAWS if self._redraws else _SECONDS_BETWEEN_LINES
        return time.monotonic() - self._last >= pause

    def show(self, state: str) -> None:
        if self.is_due():
            self._last = time.monotonic()
            self._redraw(f"  {state}") if self._redraws else say(f"{self._step}: {state}")

    def _redraw(self, text: str) -> None:
        if self._redraws:
            print(f"\r\033[K{text}", end="", file=sys.stderr, flush=True)
