"""What can be told about a value without running the code.

A rewritten method call still works on whatever is not a tensor, so a wrong "may be a tensor" only
costs an edit, while a wrong "is none" would cost a conversion. In doubt the answer is the former.

What is found out about a variable is kept, so that its uses times its assignments are no burden.
"""

import ast
import functools
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from opferry.engine.bindings import Binding, Bindings
from opferry.syntax.nodes import is_none, is_string, last_name, root_of
from opferry.syntax.scopes import Variable
from opferry.syntax.script import Script
from opferry.syntax.tree import Inherited

_PLAIN_TYPES = {"bool", "bytes", "complex", "float", "int", "ndarray", "str"}
_PLAIN_FUNCTIONS = {*_PLAIN_TYPES, "len", "open", "range", "repr"}
_PLAIN_MODULES = {"cv2", "math", "numpy", "os", "re", "sys", "time"}
_PLAIN_ATTRIBUTES = {"device", "dtype", "ndim", "shape"}
_PLAIN_METHODS = {"dim", "item", "numel", "numpy", "size", "stride", "tolist"}
_INTEGRAL_METHODS = {"arange", "bool", "byte", "eq", "ge", "gt", "int", "le", "long", "lt", "ne"}
_CONTAINER_TYPES = {"Dict", "List", "Set", "Tuple", "dict", "list", "set", "sorted", "tuple"}
_VIEWS = {
    "diagonal", "flatten", "movedim", "narrow", "permute", "reshape", "select", "squeeze", "t",
    "transpose", "unflatten", "unsqueeze", "view", "view_as",
}  # fmt: skip
_MOST_VALUES = 8  # Of a variable that is still looked into.
_DEEPEST_PLAIN = 12
_DEEPEST_INTEGRAL = 6

Display = ast.List | ast.ListComp | ast.Set | ast.SetComp | ast.Dict | ast.DictComp | ast.Tuple


@dataclass(eq=False)
class _Values:
    """What a name or `self.name` is given: a value, a parameter, or None for what is unknown."""

    first: list[ast.AST | None] = field(default_factory=list)
    added: list[ast.expr] = field(default_factory=list)  # By augmented assignments.


_Assumed = frozenset[tuple[_Values, bool]]  # Variables that are taken to be plain, or deeply so.


class Receivers:
    def __init__(self, script: Script, bindings: Bindings) -> None:
        self._script = script
        self._bindings = bindings
        self._class_around: Inherited[ast.AST] = Inherited(
            script.tree, lambda _, up: up if isinstance(up, ast.ClassDef) else None, script.module
        )
        self._of_variable = functools.cache(self._values_of_variable)
        self._is_integral = functools.cache(self._has_integral_value)
        self._is_quotient = functools.cache(self._has_quotient)
        self._is_plain_variable = functools.cache(self._has_plain_values)
        self._views: dict[_Values, bool] = {}
        self._exposed: set[ast.AST | _Values] = set()

    def may_be_tensor(self, node: ast.expr, *, at_first: bool = False) -> bool:
        """With `at_first`, what augmented assignments may have made of a name does not count."""
        if isinstance(node, ast.Call) and last_name(node.func) == "super":
            return False
        if isinstance(node, ast.Name) and node.id in ("self", "cls"):
            return False
        return not self._is_plain(node, frozenset(), 0, at_first, deeply=False)

    def seems_integral(self, node: ast.AST | None, depth: int = 0) -> bool:
        """Whether a value looks like a tensor of booleans or of integers."""
        if not isinstance(node, ast.expr) or depth > _DEEPEST_INTEGRAL:
            return False
        match node:
            case ast.Compare():
                return self.may_be_tensor(node.left)
            case ast.UnaryOp(op=ast.Invert()):
                return self.may_be_tensor(node.operand)
            case ast.BinOp(op=ast.BitAnd() | ast.BitOr()):
                return self.seems_integral(node.left, depth + 1)
            case ast.BinOp(op=ast.Add() | ast.Sub(), right=ast.Constant(n)) if type(n) is int:
                return self.seems_integral(node.left, depth + 1)
            case ast.Call(func=ast.Attribute(attr=method)) if method in _INTEGRAL_METHODS:
                return not any(keyword.arg == "dtype" for keyword in node.keywords)
            case ast.Name() | ast.Attribute() if "mask" in str(last_name(node)):
                return True
            case ast.Name():
                return self._is_integral(self._values(node), depth + 1)
        return self.seems_integral(_operand_of_view(node), depth + 1)

    def _has_integral_value(self, values: _Values, depth: int) -> bool:
        return any(self.seems_integral(each, depth) for each in values.first)

    def is_quotient(self, node: ast.expr) -> bool:
        """A target may keep the result of a division for its gradient, which PyTorch does not."""
        return isinstance(node, ast.Name) and self._is_quotient(self._values(node))

    def _has_quotient(self, values: _Values) -> bool:
        return any(
            isinstance(each, ast.BinOp)
            and isinstance(each.op, ast.Div)
            and self.may_be_tensor(each)
            for each in values.first
        )

    def imports_behind(self, node: ast.expr) -> list[Binding]:
        """The imports that a name, or a chain of attributes, starts at, if it is no other value."""
        if not isinstance(name := root_of(node), ast.Name):
            return []
        held = self._bindings.held_by(name)
        return [] if held and self._script.flow.held_by(name).has_rival else held

    def is_view(self, node: ast.expr) -> bool:
        """Whether a value may be a view of some variable."""
        visited: set[_Values] = set()

        def search(value: ast.AST | None) -> bool:
            base, values = self._base_of(value)
            if base or values is None or values in visited:
                return base is not None
            if values not in self._views:
                visited.add(values)
                for each in values.first:
                    if search(each):
                        self._views[values] = True
                        break
            return self._views.get(values, False)

        if not (found := search(node)):
            self._views.update(dict.fromkeys(visited, False))
        return found

    def new_bases(self, node: ast.expr) -> Iterator[ast.expr]:
        """The variables of which a value may be a view, where it is taken. Each is given once."""
        pending: list[ast.AST | None] = [node]
        while pending:
            base, values = self._base_of(pending.pop())
            if base and base not in self._exposed:
                self._exposed.add(base)
                yield base
            if values and values not in self._exposed:
                self._exposed.add(values)
                pending += values.first

    def _base_of(self, value: ast.AST | None) -> tuple[ast.expr | None, _Values | None]:
        """The variable of which `value` takes a view, and the values that may be views in turn."""
        if not isinstance(value, ast.expr):
            return None, None
        base = value
        while inner := _operand_of_view(base):
            base = inner
        is_taken = isinstance(base, ast.Name | ast.Attribute) and base is not value
        if is_taken and (self.imports_behind(base) or not self.may_be_tensor(base)):
            return None, None
        return base if is_taken else None, self._values(base) if isinstance(
            base, ast.Name
        ) else None

    def _is_plain(
        self,
        node: ast.AST | None,
        assumed: _Assumed,
        depth: int,
        at_first: bool,
        deeply: bool,
    ) -> bool:
        """Whether a value is no tensor; `deeply`, whether it holds and yields none either."""
        if node is None or depth > _DEEPEST_PLAIN:
            return False

        def plain(inner: ast.AST, deeply: bool = True) -> bool:
            return self._is_plain(inner, assumed, depth + 1, at_first, deeply)

        match node:
            case ast.Constant() | ast.JoinedStr():
                return not (isinstance(node, ast.Constant) and node.value is Ellipsis)
            case ast.arg(annotation=kind):
                outer = last_name(kind.value if isinstance(kind, ast.Subscript) else kind)
                return outer in _PLAIN_TYPES or (not deeply and outer in _CONTAINER_TYPES)
            case ast.Name() | ast.Attribute(value=ast.Name("self")):
                if imports := self.imports_behind(node):
                    return all(each.imported.split(".")[0] in _PLAIN_MODULES for each in imports)
                values = self._values(node)
                if (values, deeply) in assumed:
                    return True
                return self._is_plain_variable(values, assumed, depth + 1, at_first, deeply)
            case ast.Attribute():
                return node.attr in _PLAIN_ATTRIBUTES or plain(node.value)
            case ast.Subscript():
                return plain(node.value)
            case ast.Call(func=ast.Name(name)) if name in _PLAIN_FUNCTIONS | _CONTAINER_TYPES:
                return name in _PLAIN_FUNCTIONS or not deeply
            case ast.Call(func=ast.Attribute() as method):
                return method.attr in _PLAIN_METHODS or plain(method.value)
            case ast.BinOp():
                return plain(node.left, deeply) and plain(node.right, deeply)
            case ast.UnaryOp():
                return plain(node.operand)
            case ast.IfExp():
                return plain(node.body, deeply) and plain(node.orelse, deeply)
        return not deeply and isinstance(node, Display | ast.GeneratorExp)

    def _has_plain_values(
        self, values: _Values, assumed: _Assumed, depth: int, at_first: bool, deeply: bool
    ) -> bool:
        """`x = x + 1` is plain if the other values of x are, so meanwhile x is assumed to be."""
        added = [] if at_first else values.added
        # What starts as None, or is only added to, gets its value somewhere else.
        if len(values.first) + len(added) > _MOST_VALUES or all(map(is_none, values.first)):
            return False
        assumed |= {(values, deeply), (values, False)}
        return all(
            self._is_plain(each, assumed, depth, at_first, deeply)
            for each in (*values.first, *added)
        )

    def _values(self, node: ast.Name | ast.Attribute) -> _Values:
        if isinstance(node, ast.Name):
            return self._of_variable(self._script.scopes.variable(node))
        return self._of_members[self._class_around(node), node.attr]

    def _values_of_variable(self, variable: Variable) -> _Values:
        values = _Values()
        for target in variable.all_definitions():
            self._add(values, target)
        return values

    @functools.cached_property
    def _of_members(self) -> defaultdict[tuple[ast.AST, str], _Values]:
        """Those of `self`, by class."""
        members: defaultdict[tuple[ast.AST, str], _Values] = defaultdict(_Values)
        for node in self._script.tree.by_type[ast.Attribute]:
            match node:
                case ast.Attribute(value=ast.Name("self"), ctx=ast.Store()):
                    self._add(members[self._class_around(node), node.attr], node)
        return members

    def _add(self, values: _Values, target: ast.AST) -> None:
        is_assigned = isinstance(target, ast.Name | ast.Attribute)
        match self._script.parent(target) if is_assigned else target:
            case ast.AugAssign(value=value):
                values.added.append(value)
            case ast.Assign(value=given) | ast.AnnAssign(value=given):
                values.first.append(given)
            case ast.For(iter=ast.Call(func=ast.Name("range")) as numbers):
                values.first.append(numbers)
            case _:
                values.first.append(target if isinstance(target, ast.arg) else None)


def is_standard(binding: Binding) -> bool:
    return binding.imported.partition(".")[0] in sys.stdlib_module_names


def _operand_of_view(node: ast.expr) -> ast.expr | None:
    match node:
        case ast.Subscript():
            return None if is_string(node.slice) else node.value
        case ast.Attribute(attr="T" | "mT"):
            return node.value
        case ast.Call(func=ast.Attribute() as method) if method.attr in _VIEWS:
            return method.value
    return None
