"""The readers' only way to the disk. It stays inside the project, and notes what was asked."""

import fnmatch
import os
import posixpath
import re
from collections.abc import Iterator

_LARGEST_FILE = 2 << 20
_WILDCARD = re.compile(r"[*?[]")

Entries = tuple[list[str], list[str]]  # The names of folders, and those of files.


class Tree:
    """Paths are absolute. What is outside the root, by name or through a link, does not exist."""

    def __init__(self, root: str) -> None:
        self.root = posixpath.normpath(root)
        self.read: set[str] = set()
        self._real_root = os.path.realpath(root)
        self._readable: dict[str, bool] = {}
        self._entries: dict[str, Entries] = {}

    def contains(self, path: str) -> bool:
        return _is_under(posixpath.normpath(path), self.root)

    def relative(self, path: str) -> str:
        return posixpath.normpath(path)[len(self.root) :].lstrip("/") or "."

    def is_file(self, path: str) -> bool:
        return self._may_read(path) and os.path.isfile(posixpath.normpath(path))

    def is_folder(self, path: str) -> bool:
        return self._may_read(path) and os.path.isdir(posixpath.normpath(path))

    def exists(self, path: str) -> bool:
        return self.is_file(path) or self.is_folder(path)

    def content(self, path: str) -> bytes:
        if not self.is_file(path):
            raise FileNotFoundError(f"{self.relative(path)} is not a file of the project")
        self.read.add(self.relative(path))
        with open(posixpath.normpath(path), "rb") as file:
            content = file.read(_LARGEST_FILE + 1)
        if len(content) > _LARGEST_FILE:
            raise OSError(f"{self.relative(path)} is larger than {_LARGEST_FILE >> 20} MB")
        return content

    def entries(self, folder: str) -> Entries:
        folder = posixpath.normpath(folder)
        if folder not in self._entries:
            is_listable = self.is_folder(folder) and os.access(folder, os.R_OK | os.X_OK)
            found = sorted(os.scandir(folder), key=lambda each: each.name) if is_listable else []
            folders = [each.name for each in found if os.path.isdir(each)]
            self._entries[folder] = folders, [e.name for e in found if not os.path.isdir(e)]
        folders, files = self._entries[folder]
        return list(folders), list(files)

    def walk(self, folder: str) -> Iterator[tuple[str, list[str], list[str]]]:
        """As os.walk: links to folders are not entered, and the caller may prune."""
        folders, files = self.entries(folder)
        yield folder, folders, files
        for path in (posixpath.join(folder, name) for name in folders):
            if not os.path.islink(path):
                yield from self.walk(path)

    def glob(self, pattern: str, recursive: bool = False, hidden: bool = False) -> list[str]:
        """As glob.glob, in sorted order. With `hidden`, a wildcard matches a leading dot too."""
        paths = ["/"]
        for part in filter(None, pattern.split("/")):
            if part == "**" and recursive:
                paths = [below for path in paths for below in self._folders_from(path, hidden)]
            elif _WILDCARD.search(part) and not self._leads_to_root(paths, part):
                paths = [match for path in paths for match in self._matches(path, part, hidden)]
            else:
                paths = [posixpath.join(path, part) for path in paths]
        if recursive and pattern.endswith("/**"):
            paths += [match for path in paths for match in self._matches(path, "*", hidden)]
        exists = self.is_folder if pattern.endswith("/") else self.exists
        return sorted(filter(exists, set(paths)))

    def _leads_to_root(self, paths: list[str], part: str) -> bool:
        """The root's own path may hold brackets, which are no pattern."""
        return len(paths) == 1 and _is_under(self.root, posixpath.join(paths[0], part))

    def _folders_from(self, top: str, hidden: bool) -> Iterator[str]:
        for folder, folders, _ in self.walk(top):
            folders[:] = [name for name in folders if hidden or name[0] != "."]
            yield folder

    def _matches(self, folder: str, pattern: str, hidden: bool) -> list[str]:
        folders, files = self.entries(folder)
        names = fnmatch.filter(folders + files, pattern)
        return [
            posixpath.join(folder, n) for n in names if hidden or n[0] != "." or pattern[0] == "."
        ]

    def _may_read(self, path: str) -> bool:
        path = posixpath.normpath(path)
        if path not in self._readable:
            is_named_inside = "\0" not in path and _is_under(path, self.root)
            if is_named_inside:
                # That a file exists is a fact about its folder, which an edit does not change.
                is_plain_file = os.path.isfile(path) and not os.path.islink(path)
                self.read.add(self.relative(posixpath.dirname(path) if is_plain_file else path))
            self._readable[path] = is_named_inside and _is_under(
                os.path.realpath(path), self._real_root
            )
        return self._readable[path]


def _is_under(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")
