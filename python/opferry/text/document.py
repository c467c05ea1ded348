"""A text file under edit. Every byte outside an edit is kept."""

import bisect
import codecs
import functools
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from opferry.text.edits import Edit, Edits
from opferry.text.findings import Finding, Outcome
from opferry.text.patterns import deferred_pattern
from opferry.text.span import Span

_NEWLINE = deferred_pattern(r"\r\n?|\n")
_INDENTATION = deferred_pattern(r"(?:[ \t]*\f)*([ \t]*)")  # A form feed starts the count again.
_COMMA = deferred_pattern(r"[ \t]*,[ \t]*")
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",  # Ahead of UTF-16's, which it starts with.
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
_LONGEST_REPLACED = 200  # As for C++.
_BLOCK = 256  # Characters between the offsets whose counts of bytes are kept.


class Report(NamedTuple):
    """A finding, while the edits are still being made."""

    name: Span  # What it points at.
    api: str
    outcome: Outcome
    use: Span | None = None  # What its edits cover, such as a call with its arguments.
    can_go_alone: bool = True  # If not, it is converted only with the rest of the file.
    replacement: str = ""  # If that is known beforehand.


class _Converting:
    """It is entered for each use, and a generator would take five times as long."""

    use: Span | None = None

    def __enter__(self) -> None:
        pass

    def __exit__(self, *error: object) -> None:
        self.use = None


class Document:
    """Collects edits and findings, both by offset into the decoded text."""

    def __init__(self, path: str, content: bytes, encoding: str = "utf-8") -> None:
        self.path = path
        self.original = content
        self.edits = Edits()
        self.reports: list[Report] = []
        self.suppressed = 0  # How many findings its comments turn off.
        self._bom = next(filter(content.startswith, _BYTE_ORDER_MARKS), b"")
        self.is_wide = self._bom not in (b"", codecs.BOM_UTF8)
        self._encoding = _BYTE_ORDER_MARKS[self._bom] if self.is_wide else encoding
        self._errors = "replace" if self.is_wide else "surrogateescape"
        self._converting = _Converting()
        self.text = content[len(self._bom) :].decode(self._encoding, self._errors)
        self._is_byte_for_byte = len(self.text) == len(content)
        first_newline = _NEWLINE.search(self.text)
        self.newline = first_newline[0] if first_newline else "\n"

    @functools.cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in _NEWLINE.finditer(self.text))]

    def offset(self, line: int, column: int = 0) -> int:
        """Lines count from 1 and columns from 0; past the last line is the end of the text."""
        if line > len(self._line_starts):
            return len(self.text)
        return self._line_starts[line - 1] + column

    def line_number(self, offset: int) -> int:
        return bisect.bisect_right(self._line_starts, offset)

    def line_at(self, offset: int) -> Span:
        """The line around `offset`, with its line ending."""
        number = self.line_number(offset)
        return Span(self.offset(number), self.offset(number + 1))

    def lines(self) -> Iterator[Span]:
        return (self.line_at(start) for start in self._line_starts if start < len(self.text))

    def indentation(self, offset: int) -> str:
        found = _INDENTATION.match(self.text, self.line_at(offset).start)
        return found[1] if found else ""

    def __getitem__(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def converting(self, use: Span) -> "_Converting":
        """The edits made meanwhile give the replacement of the report that has this `use`."""
        self._converting.use = use
        return self._converting

    def replace(self, span: Span, text: str) -> None:
        self._add(span, text)

    def insert(self, offset: int, text: str, *, first: bool = False) -> None:
        """Insertions at one offset stay in order, but with `first` this goes ahead."""
        self._add(Span(offset, offset), text, is_first=first)

    def discard(self, span: Span, text: str = "") -> None:
        """Takes out some code, whatever else was to become of it, and leaves `text`."""
        self._add(span, text, discards=True)

    def _add(self, span: Span, text: str, is_first: bool = False, discards: bool = False) -> None:
        text = text.replace("\n", self.newline)
        self.edits.add(Edit(span, text, self._converting.use, is_first, discards))

    def list_item(self, item: Span) -> Span:
        """What has to go to take `item` out of a list that allows a trailing comma."""
        if comma := _COMMA.match(self.text, item.end):
            span = Span(item.start, comma.end())
        else:
            before = self.text[self.line_at(item.start).start : item.start]
            start = item.start - len(before) + len(before.rstrip(" \t"))
            span = Span(start - 1, item.end) if self.text.endswith(",", 0, start) else item
        lines = Span(self.line_at(span.start).start, self.line_at(span.end).end)
        rest = self.text[lines.start : span.start] + self.text[span.end : lines.end]
        return span if rest.strip() else lines

    def report(self, where: int | Span, api: str, outcome: Outcome) -> None:
        name = Span(where, where) if isinstance(where, int) else where
        self.reports.append(Report(name, api, outcome))

    def checkpoint(self) -> tuple[int, int]:
        return len(self.edits), len(self.reports)

    def go_back_to(self, checkpoint: tuple[int, int]) -> None:
        """Takes back the edits and findings since then."""
        self.edits.keep_first(checkpoint[0])
        del self.reports[checkpoint[1] :]

    def findings(self) -> list[Finding]:
        return [self._finding(report) for report in self.reports]

    def _finding(self, report: Report) -> Finding:
        name, use, replacement = report.name, report.use, report.replacement
        line, offset = self.line_number(name.start), self.byte_offset(name.start)
        if use and use.end - use.start <= _LONGEST_REPLACED:
            replacement = self.edits.rewritten(self.text, use) or ""
        column = offset - self.byte_offset(self.offset(line)) + 1
        length = self.byte_offset(name.end) - offset
        return Finding(
            self.path, line, column, report.api, *report.outcome, offset, length, replacement
        )

    def byte_offset(self, offset: int) -> int:
        """Where a character of the text is in the file."""
        if self._is_byte_for_byte:
            return offset
        block = offset // _BLOCK
        return self._block_offsets[block] + len(self._encode(self.text[block * _BLOCK : offset]))

    @functools.cached_property
    def _block_offsets(self) -> list[int]:
        blocks = (self.text[start : start + _BLOCK] for start in range(0, len(self.text), _BLOCK))
        sizes = (len(self._encode(block)) for block in blocks)
        return list(itertools.accumulate(sizes, initial=len(self._bom)))

    def edited_text(self) -> str:
        return self.edits.applied_to(self.text)

    def content(self) -> bytes:
        return self._bom + self._encode(self.edited_text()) if self.edits else self.original

    def _encode(self, text: str) -> bytes:
        return text.encode(self._encoding, self._errors)
