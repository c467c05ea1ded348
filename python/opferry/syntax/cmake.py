"""Splitting a CMake file into commands, for converting it and for reading its build."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from opferry.text.patterns import deferred_pattern
from opferry.text.span import Span

_TOKEN = deferred_pattern(
    r"""(?P<comment>\#\[(?P<hashes>=*)\[.*?\](?P=hashes)\]|\#[^\r\n]*)
      | \[(?P<equals>=*)\[.*?\](?P=equals)\]
      | "(?:\\.|[^"\\])*"
      | [()]
      | (?:\\.|[^\s()\#"\\])+
      | (?P<stray>\S)""",
    re.DOTALL | re.VERBOSE,
)
_LINE_END = deferred_pattern(r"[\r\n]")


class CMakeSyntaxError(Exception):
    def __init__(self, offset: int) -> None:
        self.offset = offset


class Command(NamedTuple):
    name: str
    span: Span
    arguments: list[Span]


def parse_commands(text: str) -> Iterator[Command]:
    """A template's `@PACKAGE_INIT@`, like any word outside brackets, is passed over."""
    name: re.Match[str] | None = None
    arguments: list[Span] = []
    depth = 0
    end = None  # Of the last command.
    for token in _TOKEN.finditer(text):
        if token["stray"] or (token[0] == ")" and not depth) or (token[0] == "(" and not name):
            raise CMakeSyntaxError(token.start())
        if token["comment"]:
            continue
        if token[0] in ("(", ")"):
            depth += 1 if token[0] == "(" else -1
            if name and not depth:
                yield Command(name[0].lower(), Span(name.start(), token.end()), arguments)
                name, arguments, end = None, [], token.end()
            elif depth > 1 or token[0] == ")":
                arguments.append(Span(*token.span()))  # Brackets within, as in a condition.
        elif depth:
            arguments.append(Span(*token.span()))
        elif end is not None and not _LINE_END.search(text, end, token.start()):
            raise CMakeSyntaxError(token.start())  # A command has its line to itself.
        else:
            name = token
    if name and depth:
        raise CMakeSyntaxError(name.start())
