"""A Python file under edit: its syntax tree and scopes, tied to offsets in its text."""

import ast
import bisect
import functools
from collections.abc import Iterator
from typing import NamedTuple

from opferry.syntax.flow import Flow
from opferry.syntax.nodes import is_string
from opferry.syntax.parser import ParsedText, decode
from opferry.syntax.scopes import Scopes
from opferry.syntax.tokens import Literal
from opferry.syntax.tree import Tree
from opferry.text.document import Document, Report
from opferry.text.findings import Outcome
from opferry.text.patterns import deferred_pattern
from opferry.text.span import Span
from opferry.text.suppressions import Suppressions

_BLANK = " \t\f\r\n\\"
_ROUND_BRACKETS = str.maketrans("[]{}", "()()")
_END_OF_LINE = deferred_pattern(r"[ \t\f]*;?[ \t\f]*(?:\r?\n|\Z)")
_LAZY = deferred_pattern(r"lazy\b")


class Argument(NamedTuple):
    prefix: str  # "", "*", "**" or "keyword="
    value: ast.expr
    node: ast.AST  # With the prefix.


class Script:
    """Raises UnreadableError."""

    def __init__(self, path: str, content: bytes) -> None:
        self.document: Document = decode(path, content)
        self._parsed = ParsedText(self.document.text)
        self.tree = Tree(self._parsed)
        self.module = self.tree.module
        self.parent = self.tree.parents.__getitem__
        self.find = self.tree.find
        self.ancestors = self.tree.ancestors
        self.start = self._parsed.start
        self.span = self._parsed.span
        self.has_markers = True
        self._comments_above: dict[int, set[str]] = {}

    @functools.cached_property
    def scopes(self) -> Scopes:
        return Scopes(self.tree)

    @functools.cached_property
    def flow(self) -> Flow:
        return Flow(self._parsed, self.tree, self.scopes)

    @functools.cached_property
    def suppressions(self) -> Suppressions:
        comments = self._parsed.comments if "opferry:" in self.document.text else []
        return Suppressions(self.document, [(c.start, self.document[c]) for c in comments])

    @functools.cached_property
    def code(self) -> str:
        """The text with its comments blanked."""
        return self._parsed.code

    def call_of(self, callee: ast.AST) -> ast.Call | None:
        parent = self.parent(callee)
        return parent if isinstance(parent, ast.Call) and parent.func is callee else None

    def arguments(self, call: ast.Call) -> list[Argument]:
        """In the order of the text."""
        found = [
            Argument("*", each.value, each)
            if isinstance(each, ast.Starred)
            else Argument("", each, each)
            for each in call.args
        ]
        found += [Argument(f"{k.arg}=" if k.arg else "**", k.value, k) for k in call.keywords]
        return sorted(found, key=lambda each: self.start(each.node))

    def outer_span(self, node: ast.AST) -> Span:
        """With the parentheses around an expression."""
        span, parent, code = self.span(node), self.parent(node), self.code
        first = self.start(parent) if hasattr(parent, "lineno") else 0
        if isinstance(parent, ast.Call) and parent.func is not node:
            first = self.opening_of(parent) + 1
        while True:
            before, after = span.start - 1, span.end
            while before >= first and code[before] in _BLANK:
                before -= 1
            while after < len(code) and code[after] in _BLANK:
                after += 1
            if before < first or code[before] != "(" or not code.startswith(")", after):
                return span
            span = Span(before, after + 1)

    def opening_of(self, call: ast.Call) -> int:
        """The parenthesis that starts its arguments."""
        return self.code.index("(", self.span(call.func).end)

    def attribute_name(self, node: ast.Attribute) -> Span:
        end = self.span(node).end
        after_dot = self.code[self.code.rindex(".", 0, end) + 1 : end]
        return Span(end - len(after_dot.lstrip(_BLANK)), end)

    def text(self, node: ast.AST) -> str:
        return self.document[self.span(node)]

    def comments_in(self, node: ast.AST) -> list[str]:
        span, comments = self.span(node), self._parsed.comments
        first, last = (bisect.bisect_left(comments, (offset,)) for offset in span)
        return [self.document[comment] for comment in comments[first:last]]

    def strings(self) -> list[ast.expr]:
        return list(filter(is_string, self.find(ast.Constant, ast.JoinedStr)))

    def literals(self, string: ast.AST) -> list[Literal]:
        return list(self._parsed.literals(string))

    def string_text(self, node: ast.AST | None) -> str | None:
        """A string as it is spelled, which will do for names and paths. A field is "{}"."""
        if node is None or not is_string(node):
            return None
        pieces = []
        for literal in self.literals(node):
            edges = [literal.body.start, *(end for hole in literal.holes for end in hole)]
            spans = map(Span, edges[::2], [*edges[1::2], literal.body.end])
            pieces.append("{}".join(self.code[each.start : each.end] for each in spans))
        return "".join(pieces).replace("\r\n", "\n")

    def logical_line(self, offset: int) -> Span:
        """The lines that brackets, strings and backslashes join to the one at `offset`."""
        starts = self._logical_starts
        index = bisect.bisect_right(starts, offset)
        end = starts[index] if index < len(starts) else len(self.document.text)
        return Span(starts[index - 1], end)

    @functools.cached_property
    def _logical_starts(self) -> list[int]:
        starts, end, depth = [0], 0, 0
        for line in self._parsed.skeleton.translate(_ROUND_BRACKETS).split("\n")[:-1]:
            end += len(line) + 1
            depth += line.count("(") - line.count(")")
            if not depth and not line.endswith(("\\", "\\\r")):
                starts.append(end)
        return starts

    def starts_line(self, statement: ast.AST) -> bool:
        start = self.start(statement)
        return not self.code[self.logical_line(start).start : start].strip(" \t\f")

    def is_alone(self, statement: ast.AST) -> bool:
        """Whether a simple statement has its line to itself."""
        is_last = _END_OF_LINE.match(self.code, self.span(statement).end) is not None
        return is_last and self.starts_line(statement)

    def start_with_decorators(self, statement: ast.AST) -> int:
        decorators = getattr(statement, "decorator_list", None)
        return self.logical_line(self.start(decorators[0] if decorators else statement)).start

    def separator_after(self, statement: ast.stmt) -> str:
        """What puts another statement after this one: on a line of its own if this one has."""
        indentation = self.document.indentation(self.start(statement))
        separator = f"\n{indentation}" if self.is_alone(statement) else "; "
        return separator + self.laziness_of(statement)

    def laziness_of(self, statement: ast.stmt) -> str:
        return "lazy " if _LAZY.match(self.code, self.start(statement)) else ""

    def report(
        self,
        where: ast.AST | Span,
        api: str,
        outcome: Outcome,
        use: Span | None = None,
        *,
        mark: bool = True,
        can_go_alone: bool = True,
    ) -> None:
        """An unsupported use gets a marker comment too. `use` and the rest are as in Report."""
        name = where if isinstance(where, Span) else self.span(where)
        self.document.reports.append(Report(name, api, outcome, use, can_go_alone))
        if mark and self.has_markers and outcome.status == "unsupported":
            marker = " ".join(f"# opferry: unsupported {api}; {outcome.hint}".split())
            # A hint may quote a path, which the script's encoding need not be able to spell.
            self.comment_above(name.start, marker.encode("ascii", "backslashreplace").decode())

    def comment_above(self, offset: int, comment: str) -> None:
        """Puts a comment line above the statement at `offset`, unless it is there already."""
        start = self.logical_line(offset).start
        if start not in self._comments_above:
            self._comments_above[start] = set(self._comments_before(start))
        if comment not in self._comments_above[start]:
            self._comments_above[start].add(comment)
            self.document.insert(start, f"{self.document.indentation(start)}{comment}\n")

    def _comments_before(self, start: int) -> Iterator[str]:
        while start > 0:
            line = self.document.line_at(start - 1)
            if not (text := self.document[line].strip()).startswith("#"):
                return
            yield text
            start = line.start
