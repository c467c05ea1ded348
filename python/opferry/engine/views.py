"""A target's views may not know their bases, whose gradients a write has to reach too."""

import ast

from opferry.engine.context import Context
from opferry.engine.member_edits import MemberEdits
from opferry.engine.receivers import Receivers
from opferry.engine.values import Values
from opferry.syntax.nodes import is_string

_VIEWS = {
    "diagonal", "flatten", "movedim", "narrow", "permute", "reshape", "select", "squeeze", "t",
    "transpose", "unflatten", "unsqueeze", "view", "view_as",
}  # fmt: skip


class Views:
    def __init__(self, context: Context, receivers: Receivers, edits: MemberEdits) -> None:
        self._rule = context.rules.for_member("python_method", "__getitem__")
        self._receivers = receivers
        self._edits = edits
        self._exposed: set[ast.AST | Values] = set()

    def expose_bases(self, written: ast.expr) -> None:
        """Wraps each variable of which a value may be a view, where that view is taken."""
        if self._rule is None or self._rule.replacement is None:
            return
        pending: list[ast.AST | None] = [written]
        while pending:
            base, values = self._base_of(pending.pop())
            if base and base not in self._exposed:
                self._exposed.add(base)
                self._edits.wrap_base(base, self._edits.spell(self._rule.replacement, base))
            if values and values not in self._exposed:
                self._exposed.add(values)
                pending += values.first

    def _base_of(self, value: ast.AST | None) -> tuple[ast.expr | None, Values | None]:
        """The variable of which `value` takes a view, and the values that may be views in turn."""
        if not isinstance(value, ast.expr):
            return None, None
        base, receivers = value, self._receivers
        while inner := _operand_of_view(base):
            base = inner
        is_taken = isinstance(base, ast.Name | ast.Attribute) and base is not value
        if is_taken and (receivers.imports_behind(base) or not receivers.may_be_tensor(base)):
            return None, None
        values = receivers.assignments.of(base) if isinstance(base, ast.Name) else None
        return base if is_taken else None, values


def _operand_of_view(node: ast.expr) -> ast.expr | None:
    match node:
        case ast.Subscript():
            return None if is_string(node.slice) else node.value
        case ast.Attribute(attr="T" | "mT"):
            return node.value
        case ast.Call(func=ast.Attribute() as method) if method.attr in _VIEWS:
            return method.value
    return None
