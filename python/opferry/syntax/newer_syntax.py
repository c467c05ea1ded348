"""Lets the interpreter's parser read what later releases of Python added.

Each new form is overwritten with an old one of the same length, which names the same things at the
same offsets. The forms are sought in a skeleton: the text with its strings and comments blanked.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from opferry.text.patterns import deferred_pattern
from opferry.text.span import Span

_GAP = r"(?:[ \t\f]|\\\r?\n)"
_NAME = r"[^\s\\()[\]:=,.]+"
_GENERIC = deferred_pattern(rf"\b(?:(?:async{_GAP}+)?def|class){_GAP}+{_NAME}{_GAP}*(?=\[)")
_ALIAS = deferred_pattern(
    rf"(?:^|(?<=[;:])){_GAP}*(type{_GAP}+({_NAME})){_GAP}*(?=[\[=])", re.MULTILINE
)
_LAZY_IMPORT = deferred_pattern(
    rf"(?:^|(?<=[;:])){_GAP}*(lazy{_GAP}+(import|from))\b", re.MULTILINE
)
_EXCEPT = deferred_pattern(r"\bexcept\b")
_UNPACKING = deferred_pattern(r"(?<=[([{])[\s\\]*(\*\*?)")
_ASSIGNS = deferred_pattern(rf"{_GAP}*=(?!=)")
_PUNCTUATION = deferred_pattern(r"[=!<>]=|[][(){},:=]|\bfor\b")


@dataclass
class OlderSpelling:
    """Offsets are into the skeleton."""

    changes: list[tuple[Span, str]] = field(default_factory=list)
    # The bounds and defaults of type parameters, by the start of their statement.
    hidden: dict[int, list[Span]] = field(default_factory=dict)


def in_older_syntax(skeleton: str) -> OlderSpelling:
    older = OlderSpelling()
    for found in _GENERIC.finditer(skeleton):  # def f[T](x)
        _hide_type_parameters(older, found.start(), skeleton, found.end())
    for found in _ALIAS.finditer(skeleton):  # type Pair[T] = tuple[T, T]
        is_generic = skeleton[found.end()] == "["
        end = _end_of_brackets(skeleton, found.end()) if is_generic else found.end()
        if _ASSIGNS.match(skeleton, end):
            older.changes.append((Span(*found.span(1)), found[2]))
            if is_generic:
                _hide_type_parameters(older, found.start(1), skeleton, found.end())
    for found in _LAZY_IMPORT.finditer(skeleton):  # lazy import torch
        older.changes.append((Span(*found.span(1)), found[2]))
    for found in _EXCEPT.finditer(skeleton):  # except KeyError, ValueError:
        older.changes += _commas_between_exceptions(skeleton, found.end())
    for found in _UNPACKING.finditer(skeleton):  # [*row for row in rows]
        marks = (mark[0] for mark in _outer_marks(skeleton, found.end()))
        if next(marks, "") == "for":
            older.changes.append((Span(*found.span(1)), ""))
    older.changes = list(_outermost(older.changes))
    return older


def _outer_marks(skeleton: str, start: int) -> Iterator[re.Match[str]]:
    """The punctuation outside inner brackets, up to and with the one that closes around `start`."""
    depth = 0
    for mark in _PUNCTUATION.finditer(skeleton, start):
        if mark[0] in "([{":
            depth += 1
        elif depth:
            depth -= mark[0] in ")]}"
        else:
            yield mark
            if mark[0] in ")]}":
                return


def _end_of_brackets(skeleton: str, opening: int) -> int:
    return max((mark.end() for mark in _outer_marks(skeleton, opening + 1)), default=opening)


def _hide_type_parameters(older: OlderSpelling, statement: int, skeleton: str, start: int) -> None:
    older.changes.append((Span(start, _end_of_brackets(skeleton, start)), ""))
    hidden = older.hidden[statement] = []
    expression = None
    for mark in _outer_marks(skeleton, start + 1):
        if mark[0] in (":", "=", ",", "]"):
            if expression is not None:
                text = skeleton[expression : mark.start()]
                is_unpacked = text.lstrip().startswith("*")
                hidden.append(Span(expression + is_unpacked * (text.find("*") + 1), mark.start()))
            expression = mark.end() if mark[0] in (":", "=") else None


def _commas_between_exceptions(skeleton: str, start: int) -> Iterator[tuple[Span, str]]:
    for mark in _outer_marks(skeleton, start):
        if mark[0] != ",":
            return
        is_last = skeleton[mark.end() : skeleton.find(":", mark.end())].isspace()
        yield Span(*mark.span()), "" if is_last or skeleton.startswith(":", mark.end()) else "|"


def _outermost(changes: list[tuple[Span, str]]) -> Iterator[tuple[Span, str]]:
    """What is hidden is read on its own, and changed then."""
    end = 0
    for change in sorted(changes):
        if change[0].start >= end:
            end = change[0].end
            yield change
