"""Where a tree defines its functions, read from the text of its files."""

from __future__ import annotations

import ast
import difflib
import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..calls import AUTOGRAD, CONSTRUCTOR, OPERATOR, Name
from ..recorder.instrument import definitions
from ..tree import NATIVE_HEADERS, NATIVE_SOURCES, files_of, is_foreign, is_harness
from .recording import Place

NOWHERE: Place = ("", 0)

_LARGEST = 4 << 20
_COMMENT_OR_STRING = re.compile(r'"(?:\\.|[^"\\\n])*"|//[^\n]*|/\*.*?\*/', re.DOTALL)
# A name that C++ gives to Python, and perhaps the function that it stands for.
_BINDING = re.compile(
    r'\b(?:def|impl|op)\s*\(\s*(?:\w+\s*\(\s*)?"(?:\w+::)?(?P<name>\w+)[^"]*"(?:\s*"[^"]*")*\s*\)?'
    r"(?:\s*,\s*(?:[\w:]+\s*,\s*(?=&))?(?:\w+\s*\(\s*)?&?\s*(?:\w+::)*(?P<callee>\w+))?"
)


@dataclass(frozen=True)
class Definition:
    name: str  # Within its module.
    file: str
    line: int
    first_line: int = 0  # Of its decorators.
    callee: str = ""


class Sources:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._files = [file for file in files_of(root) if not is_foreign(file)]
        self._defined = functools.cache(self._read_python)

    def place_of(self, name: Name, is_gradient: bool = False) -> Place:
        if name.is_native:
            return self._place_of_native(name)
        paths = [name.path + member_of(name, is_gradient), name.path, name.path.partition(".")[0]]
        stem = name.module.replace(".", "/")
        home = (name.file, f"{stem}.py", f"{stem}/__init__.py")
        homes = [file for file in self._files if f"/{file}".endswith(tuple(f"/{h}" for h in home))]
        homes.sort(key=lambda file: file != name.file)
        # A module may pass on what another defines, and a class may inherit a method.
        for files in (homes, self._python_files()):
            for path in paths:
                for each in (each for file in files for each in self._defined(file)):
                    if each.name == path:
                        return each.file, each.line
        return (homes[0], 1) if homes else NOWHERE

    def python_functions(self) -> Iterator[Definition]:
        for file in self._python_files():
            yield from (each for each in self._defined(file) if each.first_line)

    @functools.cached_property
    def bindings(self) -> list[Definition]:
        return [
            Definition(found["name"], file, _line(text, found), callee=found["callee"] or "")
            for file, text in self._native_texts.items()
            for found in _BINDING.finditer(text)
        ]

    def _python_files(self) -> list[str]:
        return [file for file in self._files if file.endswith(".py") and not is_harness(file)]

    def _read_python(self, file: str) -> list[Definition]:
        """Classes have no first line."""

        def within(scope: ast.AST, prefix: str) -> Iterator[Definition]:
            for node in definitions(scope):
                if isinstance(node, ast.ClassDef):
                    yield Definition(prefix + node.name, file, node.lineno)
                    yield from within(node, f"{prefix}{node.name}.")
                else:
                    first = next(iter(node.decorator_list), node).lineno
                    yield Definition(prefix + node.name, file, node.lineno, first)

        try:
            return list(within(ast.parse(self._read(file)), ""))
        except (SyntaxError, ValueError, RecursionError):
            return []

    def _read(self, file: str) -> bytes:
        path = self._root / file
        return path.read_bytes() if path.is_file() and path.stat().st_size <= _LARGEST else b""

    @functools.cached_property
    def _native_texts(self) -> dict[str, str]:
        def blank_comment(found: re.Match[str]) -> str:
            return found[0] if found[0].startswith('"') else "\n" * found[0].count("\n")

        return {
            file: _COMMENT_OR_STRING.sub(blank_comment, self._read(file).decode("latin-1"))
            for file in self._files
            if file.endswith(NATIVE_SOURCES + NATIVE_HEADERS)
        }

    def _place_of_native(self, name: Name) -> Place:
        """The function that is bound to the name, or else the line that has the name."""
        key = name.path.partition(".")[0] if name.kind == OPERATOR else name.path.rpartition(".")[2]

        def nearness(binding: Definition) -> tuple[bool, float]:
            likeness = difflib.SequenceMatcher(None, name.module, binding.file).ratio()
            return bool(binding.callee), likeness

        if bound := [each for each in self.bindings if each.name == key]:
            binding = max(bound, key=nearness)
            body = rf"\b{binding.callee}\s*\((?:[^;{{}}()]|\([^;()]*\))*\)\s*(?:->[^;{{]*)?\{{"
            files = [binding.file, *self._native_texts] if binding.callee else []
            texts = {file: self._native_texts[file] for file in files}
            return _first(body, texts) or (binding.file, binding.line)
        python = {file: self._read(file).decode("latin-1") for file in self._python_files()}
        quoted = rf"""["'](?:{re.escape(name.module)}::)?{re.escape(key)}["'(.]"""
        texts = {**self._native_texts, **python}
        anywhere = rf"\bdef {re.escape(key)}\b|\b{re.escape(key)}\s*\([^;{{]*\)\s*\{{"
        return _first(quoted, texts) or _first(anywhere, texts) or NOWHERE


def member_of(name: Name, is_gradient: bool) -> str:
    if name.kind == AUTOGRAD:
        return ".backward" if is_gradient else ".forward"
    return ".__init__" if name.kind == CONSTRUCTOR else ""


def label_of(name: Name, is_gradient: bool) -> str:
    """A gradient of an autograd function is its backward's doing."""
    return (
        f"{name.module}.{name.path}.backward"
        if name.kind == AUTOGRAD and is_gradient
        else str(name)
    )


def _first(pattern: str, texts: dict[str, str]) -> Place | None:
    for file, text in texts.items():
        if found := re.search(pattern, text):
            return file, _line(text, found)
    return None


def _line(text: str, found: re.Match[str]) -> int:
    return text.count("\n", 0, found.start()) + 1
