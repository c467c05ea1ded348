"""What each variable of a file, and each member of `self`, is ever given."""

import ast
import functools
from collections import defaultdict
from dataclasses import dataclass, field

from opferry.syntax.caching import cached_method
from opferry.syntax.nodes import last_name
from opferry.syntax.scopes import Variable
from opferry.syntax.script import Script
from opferry.syntax.tree import Inherited

_AN_INTEGER = ast.Constant(0)


@dataclass(eq=False)
class Values:
    """Each is an expression, a parameter, a definition, or None for what is unknown."""

    first: list[ast.AST | None] = field(default_factory=list)
    added: list[ast.expr] = field(default_factory=list)  # By augmented assignments.


def is_shape(node: ast.AST | None) -> bool:
    match node:
        case ast.Subscript(slice=ast.Slice()):
            return is_shape(node.value)
        case ast.Attribute(attr="shape") | ast.Call(ast.Attribute(attr="size" | "stride"), [], []):
            return True
    return False


class Assignments:
    def __init__(self, script: Script) -> None:
        self._script = script
        self._class_around: Inherited[ast.AST] = Inherited(
            script.tree, lambda _, up: up if isinstance(up, ast.ClassDef) else None, script.module
        )

    def of(self, node: ast.Name | ast.Attribute) -> Values:
        if isinstance(node, ast.Name):
            return self._of_variable(self._script.scopes.variable(node))
        return self._of_members[self._class_around(node), node.attr]

    @cached_method
    def _of_variable(self, variable: Variable) -> Values:
        values = Values()
        for target in variable.all_definitions():
            self._add(values, target)
        return values

    @functools.cached_property
    def _of_members(self) -> defaultdict[tuple[ast.AST, str], Values]:
        members: defaultdict[tuple[ast.AST, str], Values] = defaultdict(Values)
        for node in self._script.tree.by_type[ast.Attribute]:
            if type(node.ctx) is ast.Store and getattr(node.value, "id", None) == "self":
                self._add(members[self._class_around(node), node.attr], node)
        return members

    def _add(self, values: Values, target: ast.AST) -> None:
        if not isinstance(target, ast.Name | ast.Attribute):
            is_known = isinstance(target, ast.arg | ast.FunctionDef | ast.ClassDef)
            values.first.append(target if is_known else None)
        elif isinstance(parent := self._script.parent(target), ast.AugAssign):
            values.added.append(parent.value)
        else:
            values.first.append(self._given_to(target))

    def _given_to(self, target: ast.AST) -> ast.AST | None:
        match parent := self._script.parent(target):
            case ast.Assign() | ast.AnnAssign() | ast.NamedExpr():
                return parent.value
            case ast.For(iter=source) | ast.comprehension(iter=source):
                is_range = isinstance(source, ast.Call) and last_name(source.func) == "range"
                return _AN_INTEGER if is_range or is_shape(source) else None
            case ast.Tuple() | ast.List():
                return self._unpacked(parent, parent.elts.index(target))  # type: ignore[arg-type]
        return None

    def _unpacked(self, targets: ast.Tuple | ast.List, index: int) -> ast.AST | None:
        match self._script.parent(targets):
            case (
                ast.For(iter=ast.Call(ast.Name("enumerate")))
                | ast.comprehension(iter=ast.Call(ast.Name("enumerate")))
            ):
                return None if index else _AN_INTEGER
        whole = self._given_to(targets)
        if isinstance(whole, ast.Tuple) and len(whole.elts) == len(targets.elts):
            is_aligned = not any(
                isinstance(each, ast.Starred) for each in whole.elts + targets.elts
            )
            return whole.elts[index] if is_aligned else None
        return _AN_INTEGER if is_shape(whole) else None
