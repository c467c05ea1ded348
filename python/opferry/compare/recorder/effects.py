"""Notices when a call draws random numbers or reaches outside the process.

The second kind must not be made again: it could overwrite a checkpoint, or start a download.
"""

from __future__ import annotations

import functools
import os
import random
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from .wrappers import callers

_WRITING = {
    *("os.exec", "os.fork", "os.link", "os.mkdir", "os.posix_spawn", "os.remove", "os.rename"),
    *("os.rmdir", "os.symlink", "os.system", "os.truncate", "subprocess.Popen"),
    *("os.kill", "socket.connect", "socket.bind", "socket.sendto", "sqlite3.connect"),
}
# What these do on a first call leaves the call's result alone.
_HOUSEKEEPERS = ("<frozen importlib", "cpp_extension.py", "/numba/", "/triton/", "/linecache.py")
_SYSTEM_FOLDERS = ("/dev/", "/proc/", "/sys/")
_OWN_FOLDER = os.path.dirname(os.path.dirname(__file__))


@dataclass
class Effects:
    reads: int = 0
    writes: int = 0

    def watch(self) -> None:
        sys.addaudithook(self._audit)
        plain_save = torch.save

        @functools.wraps(plain_save)
        def save(*args: Any, **kwargs: Any) -> None:
            self.writes += 1  # It opens its file in C++, which raises no event.
            plain_save(*args, **kwargs)

        torch.save = torch.serialization.save = save

    def _audit(self, event: str, details: tuple[Any, ...]) -> None:
        if event != "open" and event not in _WRITING:
            return
        if event == "open" and str(details[0]).startswith(_SYSTEM_FOLDERS):
            return
        for file in callers():
            if file.endswith("/store.py") and file.startswith(_OWN_FOLDER):
                return
            if any(name in file for name in _HOUSEKEEPERS):
                return
            if file.endswith("/recorder.py") and file.startswith(_OWN_FOLDER):
                break
        if event == "open" and not details[2] & (os.O_WRONLY | os.O_RDWR):
            self.reads += 1
        else:
            self.writes += 1


EFFECTS = Effects()


def random_state() -> list[object]:
    """Of the generators that a function can use without being given one."""
    _, key, position, *_ = np.random.get_state()
    generators = [torch.default_generator]
    if torch.cuda.is_initialized():  # type: ignore[no-untyped-call]
        generators += torch.cuda.default_generators
    states = [each.get_state().numpy().tobytes() for each in generators]
    return [random.getstate(), np.asarray(key).tobytes(), position, *states]


def has_drawn_since(state: list[object]) -> bool:
    """A GPU that has come into use meanwhile does not count."""
    return random_state()[: len(state)] != state
