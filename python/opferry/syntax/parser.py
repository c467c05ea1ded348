"""From the bytes of a Python file to a tree of the standard `ast` nodes, with exact offsets.

The interpreter's own parser does the work: it is fast, and nothing knows better what is valid. It
is given the text with each f-string masked, and the code in the fields is parsed apart. So the tree
is the same whichever Python runs this, and whichever the file is written for.
"""

import ast
import bisect
import contextlib
import functools
import itertools
import symtable
import sys
import tokenize
import warnings
from collections.abc import Iterator
from typing import Any

from opferry.syntax.newer_syntax import in_older_syntax
from opferry.syntax.tokens import (
    LimitError,
    Literal,
    UnreadableError,
    invalid_at,
    overwritten,
    scan,
)
from opferry.text.document import Document
from opferry.text.patterns import deferred_pattern
from opferry.text.span import Span

LARGEST_FILE = 8 << 20
DEEPEST_TREE = 5000
TOO_DEEP = f"its syntax nests deeper than Python allows, or more than {DEEPEST_TREE} levels"

_LONE_RETURN = deferred_pattern(r"\r(?!\n)")
_FIRST_LINES = deferred_pattern(rb"[^\r\n]*(?:\r\n?|\n|\Z)")
_DEFINITION = deferred_pattern(r"\n(?=def |class |@)")
_IMPORT = deferred_pattern(r"import\b")
_REFUSALS = SyntaxError, ValueError, RecursionError, MemoryError


def decode(path: str, content: bytes) -> Document:
    if len(content) > LARGEST_FILE:
        raise LimitError(f"it is larger than {LARGEST_FILE >> 20} MiB")
    # Unlike the interpreter, tokenize wants the lines up to the declaration to be UTF-8.
    lines = (line[0].decode("utf-8-sig", "replace") for line in _FIRST_LINES.finditer(content))
    try:
        encoding, _ = tokenize.detect_encoding(lambda: next(lines, "").encode())
        if content.decode(encoding).encode(encoding) != content:
            raise UnreadableError(f"its bytes would not survive being read as {encoding}")
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise UnreadableError(f"its encoding is wrong or undeclared ({error})") from error
    return Document(path, content, encoding)


class ParsedText:
    """Raises UnreadableError.

    Each piece that is parsed apart gets line numbers of its own, after those of the module.
    """

    def __init__(self, text: str) -> None:
        # Building the tree is recursive, and so are some of the walks over it.
        sys.setrecursionlimit(max(sys.getrecursionlimit(), 4 * DEEPEST_TREE))
        self._text = _LONE_RETURN.sub("\n", text)
        self._is_ascii = text.isascii()
        self._lines = [""]
        self._line_starts = [0]
        self._wide_lines: dict[int, list[int]] = {}
        self._spans: dict[ast.AST, Span] = {}
        self._comments: set[Span] = set()
        self._literals: dict[int, tuple[list[Literal], int]] = {}  # Each with its neighbours.
        self.fields: dict[Literal, list[ast.expr]] = {}
        self.hidden: dict[int, list[ast.expr]] = {}  # By the start of their statement.
        self._tokens = list(scan(self._text, Span(0, len(text))))
        with warnings.catch_warnings(action="ignore"):  # Of escapes that Python does not know.
            self.module: ast.Module = self._parse(Span(0, len(text)), self._tokens, "exec")
        self.comments = sorted(self._comments)

    def start(self, node: Any) -> int:
        if self._is_ascii:
            return self._line_starts[node.lineno] + node.col_offset  # type: ignore[no-any-return]
        return self._offset(node.lineno, node.col_offset)

    def span(self, node: Any) -> Span:
        if (span := self._spans.get(node)) is None:
            end = self._offset(node.end_lineno, node.end_col_offset)
            span = self._spans[node] = Span(self.start(node), end)
        return span

    def literals(self, string: ast.AST) -> Iterator[Literal]:
        """The pairs of quotes that make up a string."""
        span = self.span(string)
        literals, index = self._literals[span.start]
        while index < len(literals) and literals[index].span.end <= span.end:
            yield literals[index]
            index += 1

    @functools.cached_property
    def code(self) -> str:
        """The text with its comments blanked, and with no line that ends in a lone return."""
        whole = Span(0, len(self._text))
        return overwritten(self._text, whole, ((comment, "") for comment in self.comments))

    @functools.cached_property
    def skeleton(self) -> str:
        """The same with its strings filled in too, line breaks and all."""
        return self._skeleton(Span(0, len(self._text)), self._tokens)

    def _skeleton(self, part: Span, tokens: list[Literal | Span]) -> str:
        changes = ((t.span, "0") if isinstance(t, Literal) else (t, "") for t in tokens)
        return overwritten(self._text, part, changes)

    def _offset(self, line: int, column: int) -> int:
        """Python counts columns in bytes of UTF-8."""
        if not self._is_ascii and not self._lines[line].isascii():
            if line not in self._wide_lines:
                sizes = (len(character.encode()) for character in self._lines[line])
                self._wide_lines[line] = list(itertools.accumulate(sizes, initial=0))
            column = bisect.bisect_left(self._wide_lines[line], column)
        return self._line_starts[line] + column

    def _expression(self, part: Span) -> ast.expr:
        tree: ast.Expression = self._parse(part, list(scan(self._text, part)), "eval")
        return tree.body

    def _parse(self, part: Span, tokens: list[Literal | Span], mode: str) -> Any:
        literals = [token for token in tokens if isinstance(token, Literal)]
        self._comments.update(token for token in tokens if isinstance(token, Span))
        self._literals |= {each.span.start: (literals, i) for i, each in enumerate(literals)}
        formatted = [each for each in literals if each.is_formatted]
        source = overwritten(self._text, part, ((each.span, _mask(each)) for each in formatted))
        hidden: dict[int, list[Span]] = {}
        try:
            tree = self._parse_source(source, part.start, mode)
        except LimitError:
            raise
        except UnreadableError:
            older = in_older_syntax(self._skeleton(part, tokens))
            if not older.changes:
                raise
            source = overwritten(source, Span(0, len(source)), older.changes)
            tree, hidden = self._parse_source(source, part.start, mode), older.hidden
        for each in formatted:
            self.fields[each] = list(map(self._expression, each.expressions))
        for statement, spans in hidden.items():  # Only a module has statements, and it starts at 0.
            self.hidden[statement] = list(map(self._expression, spans))
        return tree

    def _parse_source(self, source: str, start: int, mode: str) -> ast.AST:
        if mode == "eval":
            source, start = f"({source})", start - 1
        lines = source.split("\n")
        starts = list(itertools.accumulate([len(line) + 1 for line in lines[:-1]], initial=start))
        try:
            tree = ast.parse(source, mode=mode)
        except (RecursionError, MemoryError) as error:
            raise LimitError(TOO_DEEP) from error
        except (SyntaxError, ValueError) as error:
            offset = starts[min(getattr(error, "lineno", None) or 1, len(starts)) - 1]
            if str(error).startswith(("too many nested", "too many levels")):
                raise LimitError(TOO_DEEP, offset) from error
            raise invalid_at(offset) from error
        if len(self._lines) > 1:
            ast.increment_lineno(tree, len(self._lines) - 1)
        self._lines += lines
        self._line_starts += starts
        return tree


def parse_imports(text: str) -> ast.Module:
    """Checks the whole text. Its tree has no offsets, and may end after the last import.

    Raises UnreadableError.
    """
    with warnings.catch_warnings(action="ignore"):
        definition = _DEFINITION.search(text)
        if definition and not _IMPORT.search(text, definition.start()):
            with contextlib.suppress(*_REFUSALS):
                head = ast.parse(text[: definition.start()])
                symtable.symtable(text, "", "exec")  # It parses, and makes no objects of the nodes.
                return head
        with contextlib.suppress(*_REFUSALS):
            return ast.parse(text)
    return ParsedText(text).module  # It may be for a newer Python. If not, this says why.


def _mask(literal: Literal) -> str:
    """A plain string of the same length."""
    quote = literal.quote[0]
    return f"r{quote}".ljust(literal.span.end - literal.span.start - 1) + quote
