"""The values of the interpreter.

Numbers, strings, containers and paths are Python's own. A script reaches their attributes only
through the lists in members.py, so it can never get hold of anything else.
"""

import re
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath
from typing import Any

from opferry.build_reader.assumptions import HOLE

LONGEST = 1 << 21  # Of a string or a container.


class Unknown:
    """What only running the script would tell. In a list, it stands for any number of items."""

    def __init__(self) -> None:
        self.truth: bool | None = None  # Once it is chosen, later tests agree.

    def __repr__(self) -> str:
        return HOLE

    def __format__(self, specification: str) -> str:
        return HOLE

    def __fspath__(self) -> str:
        return HOLE


class Builtin:
    """A function that the interpreter supplies. Unless it is `tolerant`, unknown in gives
    unknown out. With a `kind`, it is also a class for isinstance."""

    def __init__(
        self, function: Callable[..., Any], tolerant: bool = False, kind: type | None = None
    ) -> None:
        self.function = function
        self.tolerant = tolerant
        self.kind = kind

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        if not self.tolerant and any(map(has_unknown, [*arguments, *keywords.values()])):
            return Unknown()
        return self.function(*arguments, **keywords)


class Library:
    """A module from outside the project that the interpreter knows, such as os.path."""

    def __init__(self, name: str) -> None:
        self.name = name


class Scope:
    def __init__(self, path: str, parent: "Scope | None" = None) -> None:
        self.path = path
        self.parent = parent
        self.names: dict[str, Any] = {}
        self.owners: dict[str, Scope] = {}  # From `global` and `nonlocal`.
        self.module: Scope = parent.module if parent else self
        self.yielded: list[Any] | None = None

    def holder_of(self, name: str) -> "Scope | None":
        scope: Scope | None = self.owners.get(name, self)
        while scope and name not in scope.names:
            scope = scope.parent
        return scope

    def bind(self, name: str, value: Any) -> None:
        self.owners.get(name, self).names[name] = value


class Record:
    """An object of the script's: a class, an instance, or an extension."""

    def __init__(self, attributes: dict[str, Any], bases: Iterable[Any] = ()) -> None:
        self.attributes = attributes
        self.bases = list(bases)

    def lineage(self) -> list[Any]:
        """Where attributes are looked for, in order."""
        above = [base.lineage() if isinstance(base, Record) else [base] for base in self.bases]
        return list(dict.fromkeys([self, *(each for line in above for each in line)]))

    def __repr__(self) -> str:
        return HOLE


class Class(Record):
    pass


class Lazy:
    """An import, put off until it is used: a script needs little of the package that it is in."""

    def __init__(self, load: Callable[[], Any]) -> None:
        self.load = load


class Raised(Exception):
    """An exception of the script's, on its way to a handler that is known to catch it."""

    def __init__(self, classes: set[str]) -> None:
        self.classes = classes


class Version(str):
    """Compares by release, as torch.__version__ and the packaging library do."""

    @property
    def release(self) -> tuple[int, ...]:
        found = re.match(r"v?(\d+(?:\.\d+)*)", self)
        return tuple(map(int, found[1].split("."))) if found else ()


def is_unknown(value: Any) -> bool:
    if isinstance(value, str | PurePosixPath):
        return HOLE in str(value)
    return isinstance(value, Unknown)


def has_unknown(value: Any) -> bool:
    if isinstance(value, list | tuple | set | dict):
        return any(map(is_unknown, value))
    return is_unknown(value)


def text_of(value: Any) -> str:
    """As str(), with a hole for what has no text that the script could count on."""
    is_plain = isinstance(value, str | int | float | PurePosixPath | list | tuple | dict)
    return str(value) if is_plain or value is None else HOLE


def items_of(value: Any) -> list[Any]:
    if isinstance(value, set | frozenset):
        return sorted(value, key=text_of)
    if isinstance(value, list | tuple | dict | str | range) and not is_unknown(value):
        return list(value) if len(value) <= LONGEST else [Unknown()]
    return [Unknown()]
