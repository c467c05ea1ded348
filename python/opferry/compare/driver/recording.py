"""All the calls of one run, and the file that keeps them: a ZIP archive of JSON and raw data."""

from __future__ import annotations

import json
import os
import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ..calls import Call
from ..errors import CannotRunError, IncomparableError
from ..store import NAME, TOO_LARGE, Store

_FORMAT, _VERSION = "opferry recording", 1
_INDEX = "recording.json"
_FOR_A_CALL = 512  # The bytes that stay of one that is left out.
_FOR_AN_ENTRY = 160  # The bytes that the archive itself takes.

Place = tuple[str, int]  # A file and a line. Where neither is known, "" and 0.


@dataclass
class Recording:
    command: list[str]
    calls: dict[str, Call]  # By id. As a rule, a call comes after those that it made.
    places: dict[str, Place] = field(default_factory=dict)  # In the original, by function.
    passed_over: int = 0  # Calls that were repeats, or not in the sample.

    def keep_within(self, limit: int, store: Store) -> None:
        """Leaves out the calls that do not fit."""
        kept: set[str] = set()
        limit -= _FOR_A_CALL * len(self.calls)
        for call in self.calls.values():
            text = json.dumps(call.to_json())
            new = _data_in(text, store) - kept
            size = len(text) + sum((store.folder / n).stat().st_size + _FOR_AN_ENTRY for n in new)
            if size > limit:
                call.leave_out(call.reason or TOO_LARGE)
            else:
                limit -= size
                kept |= new

    def save(self, path: Path, store: Store) -> int:
        """Gives the file's size. An earlier file stays until the new one is whole."""
        calls = [call.to_json() for call in self.calls.values()]
        index = json.dumps({"format": _FORMAT, "version": _VERSION, **vars(self), "calls": calls})
        draft = path.with_name(f".{path.name}.{os.getpid()}")
        try:
            with zipfile.ZipFile(draft, "w") as archive:
                archive.writestr(zipfile.ZipInfo(_INDEX), index, zipfile.ZIP_DEFLATED)
                for name in sorted(_data_in(index, store)):
                    archive.writestr(zipfile.ZipInfo(name), store.get(name))
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
        return path.stat().st_size

    @classmethod
    def load(cls, path: Path, store: Store) -> Recording:
        try:
            with zipfile.ZipFile(path) as archive:
                if sum(entry.file_size for entry in archive.infolist()) > store.limit:
                    raise CannotRunError(f"{path} holds more than --max-size allows")
                index = json.loads(archive.read(_INDEX))
                if (index["format"], index["version"]) != (_FORMAT, _VERSION):
                    raise CannotRunError(
                        f"{path} is a recording of version {index['version']!r}, and this release "
                        f"of opferry reads version {_VERSION}"
                    )
                for name in filter(NAME.fullmatch, archive.namelist()):
                    if store.put(archive.read(name)) != name:
                        raise ValueError(f"{name} has been changed")
            calls = by_id(map(Call.from_json, index["calls"]))
            places = {
                name: (str(file), int(line)) for name, (file, line) in index["places"].items()
            }
            return cls(list(map(str, index["command"])), calls, places, int(index["passed_over"]))
        except _DAMAGE as error:
            raise CannotRunError(f"{path} is not a recording, or is damaged: {error}") from error


_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, IncomparableError),
    *(AttributeError, KeyError, TypeError, ValueError),
)


def by_id(calls: Iterable[Call]) -> dict[str, Call]:
    found: dict[str, Call] = {}
    for call in calls:
        found.setdefault(call.id, call)
    return found


def _data_in(text: str, store: Store) -> set[str]:
    return {name for name in NAME.findall(text) if (store.folder / name).exists()}
