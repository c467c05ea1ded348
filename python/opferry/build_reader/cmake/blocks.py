"""A CMake file as nested blocks of commands."""

import bisect
import functools
import re
from typing import NamedTuple

from opferry.syntax.cmake import CMakeSyntaxError, Command, parse_commands

_OPENERS = {"block", "foreach", "function", "if", "macro", "while"}


class Argument(NamedTuple):
    text: str
    quoting: str  # Its first character: a quotation mark, "[", or nothing.


class Statement(NamedTuple):
    name: str
    path: str
    line: int
    arguments: list[Argument]
    body: list["Statement"]
    otherwise: list["Statement"]  # The elseif or else that follows an if or an elseif.


class Malformed(Exception):
    def __init__(self, line: int) -> None:
        self.line = line


@functools.cache
def parse(path: str, content: bytes) -> list[Statement]:
    text = content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    breaks = [found.start() for found in re.finditer("\n", text)]
    try:
        commands = list(parse_commands(text))
    except CMakeSyntaxError as error:
        raise Malformed(bisect.bisect_left(breaks, error.offset) + 1) from error
    stack = [Statement("", path, 1, [], [], [])]
    for command in commands:
        line = bisect.bisect_left(breaks, command.span.start) + 1
        _nest(Statement(command.name, path, line, _arguments(text, command), [], []), stack)
    if len(stack) > 1:
        raise Malformed(stack[-1].line)
    return stack[0].body


def _nest(statement: Statement, stack: list[Statement]) -> None:
    is_in_condition = stack[-1].name in ("if", "elseif", "else")
    if statement.name in ("elseif", "else"):
        if not is_in_condition:
            raise Malformed(statement.line)
        stack.pop().otherwise.append(statement)
        stack.append(statement)
    elif statement.name.startswith("end") and statement.name[3:] in _OPENERS:
        if statement.name[3:] != ("if" if is_in_condition else stack[-1].name):
            raise Malformed(statement.line)
        stack.pop()
    else:
        stack[-1].body.append(statement)
        if statement.name in _OPENERS:
            stack.append(statement)


def _arguments(text: str, command: Command) -> list[Argument]:
    arguments: list[Argument] = []
    end = -1
    for span in command.arguments:
        word = text[span.start : span.end]
        touches = span.start == end and not {word, arguments[-1].text} & {"(", ")"}
        if touches and not arguments[-1].quoting:  # As in -DNAME="a b", which keeps its quotes.
            arguments[-1] = Argument(arguments[-1].text + word, "")
        elif word.startswith('"'):
            arguments.append(Argument(word[1:-1], '"'))
        elif bracket := re.fullmatch(r"\[(=*)\[\n?(.*)\]\1\]", word, re.DOTALL):
            arguments.append(Argument(bracket[2], "["))
        else:
            arguments.append(Argument(word, ""))
        end = span.end
    return arguments
