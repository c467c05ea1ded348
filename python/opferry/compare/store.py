"""The bytes of a recording's tensors, kept once each, in files named after their content."""

from __future__ import annotations

import base64
import hashlib
import os
import re
import threading
from pathlib import Path

from .errors import IncomparableError

NAME = re.compile(r"data/[0-9a-f]{32}")
TOO_LARGE = "the recording would pass its size limit; see --max-size"

# A file costs more than a small tensor's whole call, so such bytes stand in the name itself.
_INLINE, _LARGEST_INLINE = "base64:", 2048


def name_of(data: bytes) -> str:
    return f"data/{hashlib.sha256(data).hexdigest()[:32]}"


class Store:
    """Several processes may write to one folder. Each keeps to the limit by itself."""

    def __init__(self, folder: str | Path, limit: int = 0) -> None:
        self.folder, self.limit, self.written = Path(folder), limit, 0
        self._known: set[str] = set()
        (self.folder / "data").mkdir(parents=True, exist_ok=True)

    def expect(self, size: int) -> None:
        """Refuses what is too large before it is copied. One tensor must not crowd out the rest."""
        if size > self.limit // 2:
            raise IncomparableError("its tensors pass a quarter of the size limit; see --max-size")

    def put(self, data: bytes) -> str:
        if len(data) <= _LARGEST_INLINE:
            return _INLINE + base64.b64encode(data).decode()
        name = name_of(data)
        path = f"{self.folder}/{name}"  # pathlib would take longer than the writing.
        if name not in self._known and not os.path.exists(path):
            if self.written + len(data) > self.limit:
                raise IncomparableError(TOO_LARGE)
            draft = f"{path}.{os.getpid()}.{threading.get_ident()}"
            with open(draft, "wb") as file:
                file.write(data)
            os.replace(draft, path)
            self.written += len(data)
        self._known.add(name)
        return name

    def get(self, name: str) -> bytes:
        if name.startswith(_INLINE):
            return base64.b64decode(name[len(_INLINE) :])
        if not NAME.fullmatch(name):
            raise ValueError(f"{name!r} names no data")
        with open(f"{self.folder}/{name}", "rb") as file:
            return file.read()
