"""A range of a decoded text, by which edits, findings and syntax trees refer to it."""

from typing import NamedTuple


class Span(NamedTuple):
    start: int
    end: int

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end
