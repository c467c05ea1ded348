"""A text file under edit. Every byte outside an edit is kept."""

import bisect
import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass

from opferry.findings import Finding, Outcome

_NEWLINE = re.compile(r"\r\n?|\n")
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",  # Ahead of UTF-16's, which it starts with.
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}


@dataclass(frozen=True)
class Span:
    start: int
    end: int


class Document:
    """Collects edits and findings, both by offset into the decoded text."""

    def __init__(self, path: str, content: bytes, encoding: str = "utf-8") -> None:
        self.path = path
        self.original = content
        self.findings: list[Finding] = []
        self.suppressed = 0  # How many findings its comments turn off.
        self._bom = next(filter(content.startswith, _BYTE_ORDER_MARKS), b"")
        self.is_wide = self._bom not in (b"", codecs.BOM_UTF8)
        self._encoding = _BYTE_ORDER_MARKS[self._bom] if self.is_wide else encoding
        self._errors = "replace" if self.is_wide else "surrogateescape"
        self._edits: list[tuple[Span, str]] = []
        self.text = content[len(self._bom) :].decode(self._encoding, self._errors)
        self._line_starts = [0, *(match.end() for match in _NEWLINE.finditer(self.text))]
        first_newline = _NEWLINE.search(self.text)
        self.newline = first_newline[0] if first_newline else "\n"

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
        line = self[self.line_at(offset)]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def __getitem__(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def replace(self, span: Span, text: str) -> None:
        """Insertions at one offset stay in order. An edit inside a replaced span is dropped."""
        self._edits.append((span, text.replace("\n", self.newline)))

    def insert(self, offset: int, text: str, *, first: bool = False) -> None:
        """With `first`, the text goes ahead of earlier insertions at the same offset."""
        self.replace(Span(offset, offset), text)
        if first:
            self._edits.insert(0, self._edits.pop())

    def list_item(self, item: Span) -> Span:
        """What has to go to take `item` out of a list that allows a trailing comma."""
        comma = re.compile(r"[ \t]*,[ \t]*").match(self.text, item.end)
        if comma is None:
            before = self.text[: item.start].rstrip(" \t")
            span = Span(len(before) - 1, item.end) if before.endswith(",") else item
        else:
            span = Span(item.start, comma.end())
        lines = Span(self.line_at(span.start).start, self.line_at(span.end).end)
        rest = self.text[lines.start : span.start] + self.text[span.end : lines.end]
        return span if rest.strip() else lines

    def report(self, offset: int, api: str, outcome: Outcome) -> None:
        before = self.text[self.line_at(offset).start : offset]
        self.findings.append(
            Finding(
                file=self.path,
                line=self.line_number(offset),
                column=len(self._encode(before)) + 1,
                api=api,
                status=outcome.status,
                code=outcome.code,
                message=outcome.message,
                hint=outcome.hint,
                rule=outcome.rule,
            )
        )

    def checkpoint(self) -> tuple[int, int]:
        return len(self._edits), len(self.findings)

    def go_back_to(self, checkpoint: tuple[int, int]) -> None:
        """Takes back the edits and findings since then. None may have been put `first`."""
        del self._edits[checkpoint[0] :], self.findings[checkpoint[1] :]

    def edited_text(self) -> str:
        pieces, copied = [], 0
        for span, text in sorted(self._edits, key=_outermost_first):
            if span.start >= copied:
                pieces += [self.text[copied : span.start], text]
            copied = max(copied, span.end)
        return "".join([*pieces, self.text[copied:]])

    def content(self) -> bytes:
        return self._bom + self._encode(self.edited_text()) if self._edits else self.original

    def _encode(self, text: str) -> bytes:
        return text.encode(self._encoding, self._errors)


def _outermost_first(edit: tuple[Span, str]) -> tuple[int, bool, int]:
    span = edit[0]
    return span.start, span.end > span.start, -span.end
