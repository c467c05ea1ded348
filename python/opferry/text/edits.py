"""The edits to one text, which are collected in any order and applied at once.

Two edits to the same characters cannot both be made. That is never settled here by dropping one:
the caller asks for the `overlaps`, and reports them.
"""

import bisect
import operator
from collections.abc import Iterable
from typing import NamedTuple

from opferry.text.span import Span


class Edit(NamedTuple):
    span: Span
    text: str
    use: Span | None  # The whole of the use that it converts.
    is_first: bool  # It goes ahead of earlier insertions at its offset.
    discards: bool  # The code in its span is gone, and needs no other edit.


_USE = operator.attrgetter("use")


class Edits:
    def __init__(self) -> None:
        self._all: list[Edit] = []
        self._ordered: list[Edit] = []
        self._starts: list[int] = []  # Of those.

    def __len__(self) -> int:
        return len(self._all)

    def add(self, edit: Edit) -> None:
        self._all.append(edit)
        self._ordered = []

    def keep_first(self, count: int) -> None:
        del self._all[count:]
        self._ordered = []

    def overlaps(self) -> list[Span]:
        """For each edit that collides with an earlier one, the text that the two cover."""
        found = []
        reach = None  # The edit that ends last, so far.
        for edit in self._in_order():
            if reach and edit.span.start < reach.span.end and not _agree(reach, edit):
                found.append(Span(reach.span.start, max(reach.span.end, edit.span.end)))
            if reach is None or edit.span.end > reach.span.end:
                reach = edit
        return found

    def applied_to(self, text: str) -> str:
        """There must be no overlaps."""
        return _apply(self._in_order(), text, Span(0, len(text)))

    def rewritten(self, text: str, use: Span) -> str | None:
        """What becomes of one use, with those in its arguments. None if it stays as it is."""
        ordered = self._in_order()
        first = bisect.bisect_left(self._starts, use.start)
        near = ordered[first : bisect.bisect_right(self._starts, use.end, first)]
        own = [edit for edit in near if edit.use and use.holds(edit.use)]
        return _apply(own, text, use) if use in map(_USE, own) else None

    def _in_order(self) -> list[Edit]:
        """At one offset, insertions come first and in their order, and then the widest edit."""
        if not self._ordered:
            edits = [edit for edit in reversed(self._all) if edit.is_first]
            edits += [edit for edit in self._all if not edit.is_first]
            self._ordered = sorted(
                edits, key=lambda edit: (edit.span.start, _has_width(edit), -edit.span.end)
            )
            self._starts = [edit.span.start for edit in self._ordered]
        return self._ordered


def _has_width(edit: Edit) -> bool:
    return edit.span.end > edit.span.start


def _agree(outer: Edit, inner: Edit) -> bool:
    """Whether making `outer` leaves nothing for `inner` to do within it."""
    if outer.discards and outer.span.holds(inner.span):
        return True
    return outer.text == inner.text and (outer.span == inner.span or not outer.text)


def _apply(edits: Iterable[Edit], text: str, part: Span) -> str:
    pieces: list[str] = []
    copied = part.start
    for edit in edits:
        start, end = edit.span
        if start >= copied:
            pieces += text[copied:start], edit.text
        copied = end if end > copied else copied
    return "".join([*pieces, text[copied : part.end]])
