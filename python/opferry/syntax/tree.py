"""The nodes of a parsed text by kind, with their parents, from one walk."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Generic, TypeVar

from opferry.syntax.parser import DEEPEST_TREE, TOO_DEEP, ParsedText
from opferry.syntax.tokens import LimitError

_Node = TypeVar("_Node", bound=ast.AST)
_T = TypeVar("_T")
# These hold text, or nodes that the whole tree shares.
_LEAVES = {"arg", "asname", "attr", "ctx", "id", "kind", "op", "ops", "type_comment"}
_CHILD_FIELDS: dict[type, list[str]] = {
    kind: [name for name in kind._fields if name not in _LEAVES and kind is not ast.Constant]
    for kind in vars(ast).values()
    if isinstance(kind, type) and issubclass(kind, ast.AST)
}


class Tree:
    """Raises LimitError."""

    def __init__(self, parsed: ParsedText) -> None:
        self._parsed = parsed
        self.module = parsed.module
        self.parents: dict[ast.AST, ast.AST] = {}
        self.by_type: defaultdict[type, list[Any]] = defaultdict(list)  # Outer ones first.
        self._in_order: dict[tuple[type, ...], list[Any]] = {}
        level: list[ast.AST] = [self.module]
        for _ in range(DEEPEST_TREE):
            if not (level := self._descend(level)):
                return
        raise LimitError(TOO_DEEP)

    def _descend(self, level: list[ast.AST]) -> list[ast.AST]:
        parsed, parents, below = self._parsed, self.parents, []
        for node in level:
            if parsed.fields and type(node) is ast.Constant and isinstance(node.value, str):
                self._unmask(node)
            self.by_type[type(node)].append(node)
            for name in _CHILD_FIELDS[type(node)]:
                value = getattr(node, name)
                for child in value if type(value) is list else (value,):
                    if isinstance(child, ast.AST):
                        parents[child] = node
                        below.append(child)
            if parsed.hidden and isinstance(node, ast.stmt):
                for child in parsed.hidden.get(parsed.start(node), ()):
                    parents[child] = node
                    below.append(child)
        return below

    def _unmask(self, node: Any) -> None:
        """An f-string becomes a JoinedStr, whose `values` are just the code of its fields."""
        formatted = [each for each in self._parsed.literals(node) if each.is_formatted]
        if formatted:
            node.__class__ = ast.JoinedStr
            node.values = [code for each in formatted for code in self._parsed.fields[each]]

    def find(self, *kinds: type[_Node]) -> Sequence[_Node]:
        """Every node of these kinds, in the order of the text."""
        if kinds not in self._in_order:
            nodes = [node for kind in kinds for node in self.by_type[kind]]
            self._in_order[kinds] = sorted(nodes, key=self._parsed.start)
        return self._in_order[kinds]

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node


class Inherited(Generic[_T]):
    """A property that a node takes from those around it, found in constant time on average.

    `decide(child, parent)` gives it, or None to go further out.
    """

    def __init__(
        self, tree: Tree, decide: Callable[[ast.AST, ast.AST], _T | None], at_top: _T
    ) -> None:
        self._parents = tree.parents
        self._decide = decide
        self._known: dict[ast.AST, _T] = {tree.module: at_top}

    def __call__(self, node: ast.AST) -> _T:
        known, path = self._known, []
        while (value := known.get(node)) is None:
            path.append(node)
            child, node = node, self._parents[node]
            if (value := self._decide(child, node)) is not None:
                break
        for each in path:
            known[each] = value
        return value
