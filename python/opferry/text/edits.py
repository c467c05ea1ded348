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


class _Sorted(NamedTuple):
    edits: list[Edit]
    starts: list[int]  # Of those.
    overlaps: list[Span]


_USE = operator.attrgetter("use")


class Edits:
    def __init__(self) -> None:
        self._all: list[Edit] = []
        self._sorted: _Sorted | None = None

    def __len__(self) -> int:
        return len(self._all)

    def add(self, edit: Edit) -> None:
        self._all.append(edit)
        self._sorted = None

    def keep_first(self, count: int) -> None:
        del self._all[count:]
        self._sorted = None

    def overlaps(self) -> list[Span]:
        """For each edit that collides with an earlier one, the text that the two cover."""
        return self._in_order().overlaps

    def applied_to(self, text: str) -> str:
        """There must be no overlaps."""
        return _apply(self._in_order().edits, text, Span(0, len(text)))

    def rewritten(self, text: str, use: Span) -> str | None:
        """What becomes of one use, with those in its arguments. None if it stays as it is."""
        edits, starts, _ = self._in_order()
        first = bisect.bisect_left(starts, use.start)
        near = edits[first : bisect.bisect_right(starts, use.end, first)]
        own = [edit for edit in near if edit.use and use.holds(edit.use)]
        return _apply(own, text, use) if use in map(_USE, own) else None

    def _in_order(self) -> _Sorted:
        if self._sorted is None:
            edits = [edit for edit in reversed(self._all) if edit.is_first]
            edits += [edit for edit in self._all if not edit.is_first]
            edits.sort(key=_place)
            self._sorted = _Sorted(edits, [edit.span.start for edit in edits], _overlaps(edits))
        return self._sorted


def _place(edit: Edit) -> tuple[int, bool, int]:
    """At one offset, insertions come first and in their order, and then the widest edit."""
    start, end = edit.span
    return start, end > start, -end


def _overlaps(edits: list[Edit]) -> list[Span]:
    found = []
    reach, reached = None, -1  # The edit that ends last so far, and its end.
    for edit in edits:
        start, end = edit.span
        if start < reached and reach and not _agree(reach, edit):
            found.append(Span(reach.span.start, max(reached, end)))
        if end > reached:
            reach, reached = edit, end
    return found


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
