"""What os, glob, pathlib and open() answer: the project's own files, and unknown for the rest."""

import functools
import posixpath
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import Any

from opferry.build_reader.assumptions import CUDA_HOME, HOLE
from opferry.build_reader.scripts.values import Builtin, Record, Unknown, is_unknown, text_of
from opferry.build_reader.tree import Tree

_PARTS_OF_THE_TOOLKIT = {CUDA_HOME + part for part in ("", "/bin", "/bin/nvcc", "/include")}


class TextFile(Record):
    def __init__(self, text: str) -> None:
        self.lines = text.splitlines(keepends=True)
        methods: dict[str, Callable[[], Any]] = {
            "read": lambda: text,
            "readline": lambda: self.lines.pop(0) if self.lines else "",
            "readlines": lambda: list(self.lines),
        }
        super().__init__({name: Builtin(method) for name, method in methods.items()})


class Walk:
    """os.walk's result, which is not a list so that a loop can prune it."""

    def __init__(self, steps: Iterator[tuple[str, list[str], list[str]]]) -> None:
        self.steps = steps


class FileAccess:
    def __init__(self, tree: Tree, folder: str) -> None:
        self._tree = tree
        self.folder = folder  # The current one.

    def functions(self) -> dict[str, Any]:
        tolerant: dict[str, Callable[..., Any]] = {
            "os.fspath": text_of,
            "os.path.abspath": self.absolute,
            "os.path.expanduser": lambda path: text_of(path).replace("~", HOLE),
            "os.path.join": lambda *parts: posixpath.join(*map(text_of, parts)),
            "os.path.realpath": self.absolute,
        }
        strict: dict[str, Callable[..., Any]] = {
            "builtins.open": self._open,
            "codecs.open": self._open,
            "glob.glob": self._glob,
            "glob.iglob": self._glob,
            "io.open": self._open,
            "os.chdir": lambda path: setattr(self, "folder", self.absolute(path)),
            "os.getcwd": lambda: self.folder,
            "os.listdir": self._list,
            "os.path.basename": posixpath.basename,
            "os.path.dirname": posixpath.dirname,
            "os.path.exists": functools.partial(self._test, self._tree.exists),
            "os.path.isabs": posixpath.isabs,
            "os.path.isdir": functools.partial(self._test, self._tree.is_folder),
            "os.path.isfile": functools.partial(self._test, self._tree.is_file),
            "os.path.normpath": posixpath.normpath,
            "os.path.relpath": self._relative,
            "os.path.split": posixpath.split,
            "os.path.splitext": posixpath.splitext,
            "os.walk": self._walk,
            "pathlib.Path.cwd": lambda: PurePosixPath(self.folder),
        }
        path_class = Builtin(PurePosixPath, tolerant=True, kind=PurePosixPath)
        return {
            **{name: Builtin(function, tolerant=True) for name, function in tolerant.items()},
            **{name: Builtin(function) for name, function in strict.items()},
            **{f"pathlib.{name}": path_class for name in ("Path", "PosixPath", "PurePath")},
        }

    def path_method(self, path: PurePosixPath, name: str) -> Any:
        """A method of Path that needs the disk or the current folder, or None."""
        methods: dict[str, Callable[..., Any]] = {
            "absolute": lambda: PurePosixPath(self.absolute(path)),
            "exists": lambda: self._test(self._tree.exists, path),
            "expanduser": lambda: PurePosixPath(str(path).replace("~", HOLE)),
            "glob": lambda pattern: self._glob_below(path, pattern),
            "is_dir": lambda: self._test(self._tree.is_folder, path),
            "is_file": lambda: self._test(self._tree.is_file, path),
            "iterdir": lambda: self._glob_below(path, "*"),
            "open": lambda *mode, **more: self._open(path, *mode, **more),
            "read_text": lambda *_, **__: self._text(path),
            "resolve": lambda **_: PurePosixPath(self.absolute(path)),
            "rglob": lambda pattern: self._glob_below(path, f"**/{pattern}"),
        }
        return Builtin(methods[name]) if name in methods else None

    def absolute(self, path: Any) -> str:
        text = text_of(path)
        return text if HOLE in text else posixpath.normpath(posixpath.join(self.folder, text))

    def _is_ours(self, path: Any) -> bool:
        return not is_unknown(path) and self._tree.contains(self.absolute(path))

    def _relative(self, path: Any, start: Any = ".") -> str:
        return posixpath.relpath(self.absolute(path), self.absolute(start))

    def _test(self, test: Callable[[str], bool], path: Any) -> bool | Unknown:
        if self._is_ours(path):
            return path != "" and test(self.absolute(path))
        return self.absolute(path) in _PARTS_OF_THE_TOOLKIT or Unknown()

    def _text(self, path: Any) -> str | Unknown:
        if not self._is_ours(path):
            return Unknown()
        text = self._tree.content(self.absolute(path)).decode(errors="replace")
        return text.replace("\r\n", "\n")

    def _open(self, file: Any, mode: str = "r", *_: Any, **__: Any) -> TextFile | Unknown:
        text = self._text(file) if mode.startswith("r") else Unknown()
        return TextFile(text) if isinstance(text, str) else text

    def _list(self, path: Any = ".") -> list[str] | Unknown:
        if not self._is_ours(path):
            return Unknown()
        if not self._tree.is_folder(self.absolute(path)):
            raise FileNotFoundError(path)
        folders, files = self._tree.entries(self.absolute(path))
        return sorted(folders + files)

    def _walk(self, top: Any, *_: Any, **__: Any) -> Walk | Unknown:
        if not self._is_ours(top):
            return Unknown()
        start, spelling = self.absolute(top), text_of(top)
        steps = self._tree.walk(start) if self._tree.is_folder(start) else iter([])
        return Walk(
            (spelling.rstrip("/") + folder[len(start) :], folders, files)
            for folder, folders, files in steps
        )

    def _glob(
        self,
        pathname: Any,
        recursive: bool = False,
        root_dir: Any = ".",
        include_hidden: bool = False,
    ) -> Any:
        start, pattern = self.absolute(root_dir), text_of(pathname)
        if not self._is_ours(posixpath.join(start, pattern)):
            return Unknown()
        paths = self._tree.glob(posixpath.join(start, pattern), recursive, include_hidden)
        return paths if pattern.startswith("/") else [path[len(start) + 1 :] for path in paths]

    def _glob_below(self, folder: PurePosixPath, pattern: str) -> Any:
        if not self._is_ours(folder):
            return Unknown()
        paths = self._glob(pattern, recursive=True, root_dir=folder, include_hidden=True)
        return [folder / path for path in paths] if isinstance(paths, list) else paths
