"""The files of the project under conversion.

All that a result depends on is asked for here, so that the memory knows when it no longer holds.
"""

import functools
import importlib.util
import os
import posixpath
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

from opferry import RUNTIME
from opferry.project.isolation import Failure, run_isolated
from opferry.project.memory import Learned, Memory, observed
from opferry.syntax.parser import LARGEST_FILE

_T = TypeVar("_T")
_BYTES_FOR_A_PROCESS = 50_000  # Converting them takes ten times as long as starting it.


class _Report(NamedTuple):
    """What a worker has to tell besides its result."""

    learned: Learned
    unlisted: dict[str, bool]


class Project:
    """Paths are relative to the root. Only a file that the request lists is converted.

    `buffers` has the files that stand for those whose text is not saved. `origins` has a letter
    for each line of a file in a port, and with `assume_upstream` none is of unknown origin.
    """

    def __init__(
        self,
        root: Path,
        files: Iterable[str],
        *,
        buffers: Mapping[str, str] | None = None,
        vendored: Iterable[str] = (),
        unconverted: Iterable[str] = (),
        origins: Mapping[str, str] | None = None,
        assume_upstream: bool = False,
        seconds: float = 0,
        jobs: int = 0,
        progress: str = "",
    ) -> None:
        self._root = root
        self._buffers = buffers or {}
        self._origins = origins or {}
        self.assume_upstream = assume_upstream
        self._seconds = seconds
        self._progress = progress
        self._jobs = jobs or len(os.sched_getaffinity(0))
        self._scripts: dict[str, bytes] = {}
        self._newly_sought: dict[str, bool] = {}
        self.memory = Memory()
        self.given_up: dict[str, Failure] = {}
        self.unlisted: dict[str, bool] = {}  # The other files that were sought: whether each is.
        self.vendored = frozenset(vendored)
        self.unconverted = list(unconverted)
        # A link may lead to a folder, or nowhere.
        self.files = sorted(p for p in files if RUNTIME not in p.split("/") and self.exists(p))
        self._listed = set(self.files)

    @observed
    def __contains__(self, path: str) -> bool:
        return path in self._listed

    def exists(self, path: str) -> bool:
        """Whether the project has this file, be it listed or not."""
        return os.path.isfile(self.location(path))  # Unlike Path.is_file, it raises for no name.

    @observed
    def finds(self, path: str) -> bool:
        """Like `exists`, for a file that a result will depend on."""
        if path in self._listed:
            return True
        found = self.unlisted[path] = self._newly_sought[path] = self.exists(path)
        return found

    @observed
    def is_vendored(self, path: str) -> bool:
        return path in self.vendored

    @observed
    def origins(self, path: str) -> str:
        return self._origins.get(path, "")

    @observed
    def has_any_package(self) -> bool:
        return any(path.endswith("/__init__.py") for path in self.files)

    @observed
    def name(self) -> str:
        """That of the root folder."""
        return self._root.resolve().name

    def location(self, path: str) -> str:
        return self._buffers.get(path) or f"{self._root}/{path}"

    def read(self, path: str) -> bytes:
        """Of a Python file that is past the limit, only enough to tell so."""
        self._digest(path)
        return self._content(path)

    @observed
    def _digest(self, path: str) -> bytes:
        return importlib.util.source_hash(self._content(path))

    def _content(self, path: str) -> bytes:
        """A file that cannot be read is reported by the work on that file, and by no other."""
        if path not in self._scripts:
            is_readable = path not in self.given_up and os.access(self.location(path), os.R_OK)
            if not is_readable or not self.exists(path):
                return b""
            with open(self.location(path), "rb") as file:
                self._scripts[path] = file.read(LARGEST_FILE + 1 if path.endswith(".py") else -1)
        return self._scripts[path]

    def skim(self, path: str) -> bytes:
        """For a search of many files, within a question that is itself observed."""
        return self._content(path) if self.finds(path) else b""

    @observed
    def stamp(self, path: str) -> tuple[int, int, int]:
        """What to depend on for a file that is not read whole."""
        status = os.stat(self.location(path))
        return status.st_size, status.st_mtime_ns, status.st_ctime_ns

    def is_own_name(self, path: str) -> bool:
        """Whether this is a file, and no mere link to another that is listed."""
        return self.exists(path) and self._link_target(path) not in self._listed

    def is_link_to_other_folder(self, path: str) -> bool:
        """One that is not part of the project, and does not hold it either."""
        if not os.path.isdir(self.location(path)):
            return False
        real = Path(self.location(path)).resolve()
        return not self._link_target(path) and not self._root.resolve().is_relative_to(real)

    def _link_target(self, path: str) -> str:
        """Empty if this is no link, or leads out of the project."""
        if not os.path.islink(self.location(path)):
            return ""
        root, real = self._root.resolve(), Path(self.location(path)).resolve()
        return real.relative_to(root).as_posix() if real.is_relative_to(root) else ""

    @functools.cached_property
    def python_files(self) -> list[str]:
        """Each under one name, however many links lead to it."""
        return [
            path
            for path in self.files
            if path.endswith(".py")
            and not ((own := self._link_target(path)) in self._listed and own.endswith(".py"))
        ]

    @staticmethod
    def folders_above(path: str) -> Iterator[str]:
        """From the nearest to the root, which is empty."""
        while path:
            yield (path := posixpath.dirname(path))

    def for_each(
        self,
        paths: Iterable[str],
        work: Callable[[str], _T],
        remembered_as: Callable[[str], Hashable] | None = None,
    ) -> dict[str, _T]:
        """`work(path)` under the time limit. A file that fails is left out from then on.

        `remembered_as` gives all that a file's result depends on, besides what it asks the project.
        """
        sizes = {path: self._size(path) for path in paths}
        keys = {path: (path, remembered_as(path)) for path in sizes} if remembered_as else {}

        def run(path: str) -> tuple[list[_T], _Report]:
            if self.exists(path):
                open(self.location(path), "rb").close()  # If it cannot be read, this says why.
            compute = functools.partial(work, path)
            result = self.memory.recall(self, keys[path], compute) if keys else compute()
            sought, self._newly_sought = self._newly_sought, {}
            learned = self.memory.take_learned()
            is_saved = bool(keys) and keys[path] not in learned  # Then the parent has it too.
            return [] if is_saved else [result], _Report(learned, sought)

        results: dict[str, _T] = {}
        processes = max(1, min(self._jobs, sum(sizes.values()) // _BYTES_FOR_A_PROCESS))
        # The largest go first, so that the processes end together. A file that failed through the
        # fault of another is tried again without that one.
        pending = sorted(sizes, key=sizes.__getitem__, reverse=True)
        while pending := [p for p in pending if p not in results and p not in self.given_up]:
            is_whole = not self.given_up  # If not, the results lack what those files would add.
            answers = run_isolated(run, pending, self._seconds, processes, self._tell_progress)
            for path, answer in answers.items():
                if isinstance(answer, Failure):
                    self.given_up[answer.culprit] = answer
                    continue
                fresh, report = answer
                results[path] = fresh[0] if fresh else self.memory.saved(keys[path])
                self.unlisted |= report.unlisted
                self.memory.keep([keys[path]] if keys else [], report.learned if is_whole else {})
        return {path: results[path] for path in sizes if path in results}

    def _tell_progress(self, done: int, total: int, path: str) -> None:
        """For lib/python/progress_watch.cpp. What follows the first line is from earlier calls."""
        if self._progress:
            file = os.open(self._progress, os.O_WRONLY | os.O_CREAT, 0o600)
            os.write(file, f"{done} {total} {path}\n".encode())
            os.close(file)

    def _size(self, path: str) -> int:
        return os.path.getsize(self.location(path)) if self.exists(path) else 0
