"""CMake's variables, and how they are put into the arguments of a command."""

import re
from collections.abc import Iterable

from opferry.build_reader.assumptions import HOLE
from opferry.build_reader.cmake.blocks import Argument

_LONGEST = 1 << 20
_PIECE = re.compile(r"\\.|\$(?:ENV|CACHE)?\{|\}|[^\\$}]+|.", re.DOTALL)
_ESCAPES = {"\\n": "\n", "\\r": "\r", "\\t": "\t", "\\;": "\\;", "\\\n": ""}
_SEPARATOR = re.compile(r"(?<!\\);")
_FALSE = {"", "0", "FALSE", "IGNORE", "N", "NO", "NOTFOUND", "OFF"}


class Quoted(str):
    """An argument that if() takes neither for a keyword nor for a variable's name."""


def items(text: str) -> list[str]:
    return _SEPARATOR.split(text) if text else []


def is_false(text: str) -> bool:
    return text.upper() in _FALSE or text.endswith("-NOTFOUND")


def sections(words: Iterable[str], keywords: str) -> dict[str, list[str]]:
    """The words after each keyword that is there. Those before the first are under ""."""
    found: dict[str, list[str]] = {"": []}
    current, known = found[""], keywords.split()
    for word in words:
        if word in known:
            current = found.setdefault(word, [])
        else:
            current.append(word)
    return found


class Variables:
    def __init__(self, cache: dict[str, str]) -> None:
        self.cache = cache
        self.scopes: list[dict[str, str]] = [{}]
        self.environment: dict[str, str] = {}
        self.packages: set[str] = set()  # Any variable that is named after one may have been set.

    def find(self, name: str) -> str | None:
        value = self.scopes[-1].get(name, self.cache.get(name))
        if value is None and (HOLE in name or self._is_of_a_package(name)):
            return HOLE
        return value

    def __getitem__(self, name: str) -> str:
        return self.find(name) or ""

    def __setitem__(self, name: str, value: str) -> None:
        self.scopes[-1][name] = value if len(value) <= _LONGEST else HOLE

    def expand(self, arguments: list[Argument]) -> list[str]:
        words: list[str] = []
        for text, quoting in arguments:
            value = text if quoting == "[" else self._substitute(text)
            if quoting:
                words.append(Quoted(value))
            else:
                words += [item.replace("\\;", ";") for item in items(value) if item]
        return words

    def note_match(self, match: re.Match[str] | None) -> None:
        groups = [match[0], *match.groups("")] if match else []
        for number in range(10):
            self[f"CMAKE_MATCH_{number}"] = groups[number] if number < len(groups) else ""

    def _is_of_a_package(self, name: str) -> bool:
        package, _, rest = name.lower().rpartition("_")
        package = package.removesuffix("_include").removesuffix("_source").removesuffix("_version")
        results = "definitions dir dirs flags found libraries major minor patch version"
        return package in self.packages and rest in results.split()

    def _substitute(self, text: str) -> str:
        if "$" not in text and "\\" not in text:
            return text
        # For each reference that is open, how it began and the name so far.
        stack = [["", ""]]
        for piece in _PIECE.findall(text):
            if piece in ("${", "$ENV{", "$CACHE{"):
                stack.append([piece, ""])
            elif piece == "}" and len(stack) > 1:
                opener, name = stack.pop()
                stack[-1][1] += self.environment.get(name, "") if "ENV" in opener else self[name]
            else:
                stack[-1][1] += _ESCAPES.get(piece, piece[1:]) if piece[0] == "\\" else piece
            if len(stack[-1][1]) > _LONGEST:
                return HOLE
        return stack[0][1] if len(stack) == 1 else HOLE
