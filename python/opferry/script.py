"""A Python file under edit: its syntax tree and scopes, tied to offsets in its text."""

import functools
import io
import tokenize
from collections.abc import Iterator, Sequence
from typing import TypeVar, cast

import libcst as cst
from libcst.metadata import ExpressionContext, MetadataWrapper, PositionProvider

from opferry.document import Document, Span
from opferry.findings import Outcome
from opferry.syntax_index import SyntaxIndex

_Node = TypeVar("_Node", bound=cst.CSTNode)


class UnreadableScriptError(Exception):
    def __init__(self, reason: str, line: int = 1) -> None:
        super().__init__(reason)
        self.line = line


def _decode(path: str, content: bytes) -> Document:
    # Unlike the interpreter, tokenize wants the lines up to the declaration to be UTF-8.
    head = content.decode("utf-8-sig", "replace").encode()
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(head).readline)
        if content.decode(encoding).encode(encoding) != content:
            raise UnreadableScriptError(f"its bytes would not survive being read as {encoding}")
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise UnreadableScriptError(f"its encoding is wrong or undeclared ({error})") from error
    return Document(path, content, encoding)


class Script:
    def __init__(self, path: str, content: bytes) -> None:
        self.document = _decode(path, content)
        try:
            # LibCST reproduces neither of these exactly, and neither moves a line or a column.
            text = self.document.text.replace("\r\n", "\n").replace("\r", "\n").replace("\f", " ")
            tree = MetadataWrapper(cst.parse_module(text), unsafe_skip_copy=True)
            self._positions = tree.resolve(PositionProvider)
        except cst.ParserSyntaxError as error:
            raise UnreadableScriptError("it is not valid Python 3", error.raw_line) from error
        except (cst.CSTValidationError, RecursionError) as error:
            raise UnreadableScriptError(f"it cannot be analysed ({error})") from error
        if tree.module.code.rstrip() != text.rstrip():
            raise UnreadableScriptError("its layout cannot be reproduced exactly")
        self.module = tree.module
        self._index = SyntaxIndex(self.module)
        self._parents = self._index.parents
        self._by_kind: dict[type, list[cst.CSTNode]] = {}
        self._comments_added: set[tuple[int, str]] = set()

    def find(self, kind: type[_Node], within: cst.CSTNode | None = None) -> Sequence[_Node]:
        """Every node of a kind, in the order of the text."""
        if kind not in self._by_kind:
            groups = [
                nodes for each, nodes in self._index.by_type.items() if issubclass(each, kind)
            ]
            nodes = [node for group in groups for node in group]
            self._by_kind[kind] = sorted(nodes, key=lambda node: self.span(node).start)
        found = cast(Sequence[_Node], self._by_kind[kind])
        if within is None:
            return found
        return [node for node in found if node is within or within in self.ancestors(node)]

    @functools.cached_property
    def stored_attributes(self) -> list[cst.Attribute]:
        nodes = self.find(cst.Attribute)
        return [node for node in nodes if self.context(node) is ExpressionContext.STORE]

    def text(self, node: cst.CSTNode) -> str:
        return self.document[self.span(node, parentheses=True)]

    def span(self, node: cst.CSTNode, *, parentheses: bool = False) -> Span:
        first = last = node
        if parentheses and isinstance(node, cst.BaseExpression) and node.lpar:
            first, last = node.lpar[0], node.rpar[-1]
        start, end = self._positions[first].start, self._positions[last].end
        offset = self.document.offset
        return Span(offset(start.line, start.column), offset(end.line, end.column))

    def parent(self, node: cst.CSTNode) -> cst.CSTNode:
        return self._parents[node]

    def ancestors(self, node: cst.CSTNode) -> Iterator[cst.CSTNode]:
        while node in self._parents:
            node = self._parents[node]
            yield node

    def context(self, node: cst.CSTNode) -> ExpressionContext | None:
        return self._index.context(node)

    def definitions(self, name: cst.Name) -> list[cst.CSTNode]:
        return sorted(set(self._index.definitions(name)), key=lambda node: self.span(node).start)

    def replace_statement(self, statement: cst.BaseSmallStatement, texts: list[str]) -> None:
        """Each new statement gets a line of its own if the old one had."""
        span = self.span(statement)
        line = self.parent(statement)
        is_alone = isinstance(line, cst.SimpleStatementLine) and len(line.body) == 1
        separator = f"\n{self.document.indentation(span.start)}" if is_alone else "; "
        self.document.replace(span, separator.join(texts))

    def report(self, node: cst.CSTNode, api: str, outcome: Outcome, *, mark: bool = True) -> None:
        self.document.report(self.span(node).start, api, outcome)
        if mark and outcome.status == "unsupported":
            marker = " ".join(f"# opferry: unsupported {api}; {outcome.hint}".split())
            # A hint may quote a path, which the script's encoding need not be able to spell.
            self.comment_above(node, marker.encode("ascii", "backslashreplace").decode())

    def comment_above(self, node: cst.CSTNode, comment: str) -> None:
        """Puts a comment line above the statement around `node`, unless it is there already."""
        clauses = (cst.BaseStatement, cst.ExceptHandler, cst.Decorator, cst.Else, cst.Finally)
        statement = next(each for each in self.ancestors(node) if isinstance(each, clauses))
        start = self.document.line_at(self.span(statement).start).start
        if (start, comment) not in self._comments_added and comment not in self._above(start):
            self._comments_added.add((start, comment))
            self.document.insert(start, f"{self.document.indentation(start)}{comment}\n")

    def _above(self, start: int) -> Iterator[str]:
        while start > 0:
            line = self.document.line_at(start - 1)
            if not (text := self.document[line].strip()).startswith("#"):
                return
            yield text
            start = line.start


def string_value(node: cst.CSTNode) -> str | None:
    """The text of a string literal, with "{}" for each field of an f-string."""
    match node:
        case cst.SimpleString():
            # The raw text will do for names and paths, and evaluating it can warn.
            return node.raw_value
        case cst.FormattedString():
            return "".join(
                part.value if isinstance(part, cst.FormattedStringText) else "{}"
                for part in node.parts
            )
        case cst.ConcatenatedString():
            return f"{string_value(node.left)}{string_value(node.right)}"
    return None
