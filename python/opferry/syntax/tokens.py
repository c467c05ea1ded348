"""The comments and string literals of a Python text, of which `ast` says too little.

It drops comments, and joins adjacent literals. Before Python 3.12 it also misplaces the fields of
f-strings and refuses some, so their bounds are found here, by the rules of the newest Python.
"""

import functools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from opferry.text.patterns import deferred_pattern
from opferry.text.span import Span

_DEEPEST_STRINGS = 150  # As in Python.
_PREFIX = deferred_pattern(r"(?<!\w)(?:[bft]r?|r[bft]?|u)\Z", re.IGNORECASE)
_OPENING = r"""\#[^\r\n]*|"(?:"")?|'(?:'')?"""
_IN_CODE = deferred_pattern(_OPENING)
_IN_FIELD = deferred_pattern(rf"{_OPENING}|[=!<>]=|[][(){{}}:!=]")
_AFTER_EXPRESSION = deferred_pattern(r"=?(?:\s|\\|\#[^\n]*\n)*(?:![sra](?:\s|\#[^\n]*\n)*)?[:}]")


class UnreadableError(Exception):
    """`offset` is where reading stopped."""

    def __init__(self, reason: str, offset: int = 0) -> None:
        super().__init__(reason)
        self.offset = offset


class LimitError(UnreadableError):
    """The text may be valid, but it is more than we take on."""


def invalid_at(offset: int) -> UnreadableError:
    return UnreadableError("it is not valid Python 3", offset)


class Literal(NamedTuple):
    """One pair of quotes."""

    span: Span
    prefix: str
    quote: str
    holes: tuple[Span, ...]  # Of an f-string: its fields with their braces,
    expressions: tuple[Span, ...]  # and the code in those.

    @property
    def is_formatted(self) -> bool:
        return bool(self.prefix.strip("bruBRU"))

    @property
    def body(self) -> Span:
        size = len(self.quote)
        return Span(self.span.start + len(self.prefix) + size, self.span.end - size)


def scan(text: str, part: Span) -> Iterator[Literal | Span]:
    """The literals and the comments in a part of `text`, but not those within f-strings."""
    position = part.start
    while found := _IN_CODE.search(text, position, part.end):
        if found[0][0] == "#":
            position = found.end()
            yield Span(*found.span())
        else:
            literal = _literal(text, found, 0)
            position = literal.span.end
            yield literal


def overwritten(text: str, part: Span, changes: Iterable[tuple[Span, str]]) -> str:
    """A part of `text` with changes, in order. Each is padded with spaces, so offsets stay."""
    pieces, copied = [], part.start
    for span, new in changes:
        pieces += [text[copied : span.start], new.ljust(span.end - span.start)]
        copied = span.end
    return "".join([*pieces, text[copied : part.end]])


def _literal(text: str, opening: re.Match[str], depth: int) -> Literal:
    quote, start = opening[0], opening.start()
    prefix = found[0] if (found := _PREFIX.search(text, max(start - 2, 0), start)) else ""
    if prefix.strip("bruBRU"):
        if depth >= _DEEPEST_STRINGS:
            raise LimitError(f"its f-strings nest more than {_DEEPEST_STRINGS} deep", start)
        reader = _FormattedString(text, quote, "r" in prefix.lower(), depth)
        span = Span(start - len(prefix), reader.read_text(opening.end()))
        return Literal(span, prefix, quote, tuple(reader.holes), tuple(reader.expressions))
    if not (rest := _rest_of_string(quote).match(text, opening.end())):
        raise invalid_at(start)
    return Literal(Span(start - len(prefix), rest.end()), prefix, quote, (), ())


@functools.cache
def _rest_of_string(quote: str) -> re.Pattern[str]:
    if len(quote) == 1:
        plain, special = rf"[^{quote}\\\n]*", r"\\(?:\r\n|[^\r])"
    else:
        plain, special = rf"[^{quote[0]}\\]*", rf"\\.|{quote[0]}(?!{quote[1:]})"
    return re.compile(f"{plain}(?:(?:{special}){plain})*{quote}", re.DOTALL)


@functools.cache
def _in_formatted_text(quote: str, is_raw: bool) -> re.Pattern[str]:
    named_character = "" if is_raw else r"\\N\{[^}\n]*\}|"
    return re.compile(rf"{named_character}\\(?:\r\n|[^{{}}])|[{{}}\n]|{quote}")


class _FormattedString:
    def __init__(self, text: str, quote: str, is_raw: bool, depth: int) -> None:
        self._text = text
        self._quote = quote
        self._special = _in_formatted_text(quote, is_raw)
        self._depth = depth
        self.holes: list[Span] = []
        self.expressions: list[Span] = []

    def read_text(self, position: int, *, is_format: bool = False) -> int:
        """Returns the offset after the closing quote, or after the brace that ends a format."""
        while found := self._special.search(self._text, position):
            token, position = found[0], found.end()
            if token == ("}" if is_format else self._quote):
                return position
            if token in "{}" and not is_format and self._text.startswith(token, position):
                position += 1
            elif token == "{":
                position = self._read_field(position)
                if not is_format:
                    self.holes.append(Span(found.start(), position))
            elif token in ("}", self._quote) or (
                token == "\n" and len(self._quote) == 1 and not is_format
            ):
                break
        raise invalid_at(position)

    def _read_field(self, start: int) -> int:
        position, brackets = start, 0
        while found := _IN_FIELD.search(self._text, position):
            token, position = found[0], found.end()
            if token[0] in "\"'":
                position = _literal(self._text, found, self._depth + 1).span.end
            elif not brackets and token in ("}", ":", "!", "="):
                if not (end := _AFTER_EXPRESSION.match(self._text, found.start())):
                    break
                self.expressions.append(Span(start, found.start()))
                has_format = end[0].endswith(":")
                return self.read_text(end.end(), is_format=True) if has_format else end.end()
            else:
                brackets += (token in "([{") - (token in ")]}")
        raise invalid_at(start)
