"""What can be told about a value without running the code.

A rewritten method call still works on whatever is not a tensor, so a wrong "may be a tensor" only
costs an edit, while a wrong "is none" would cost a conversion. In doubt the answer is the former.
"""

import sys
from collections.abc import Iterator

import libcst as cst
from libcst.helpers import get_full_name_for_node

from opferry.script import Script
from opferry.torch_uses import Binding

_PLAIN_TYPES = {"bool", "bytes", "complex", "float", "int", "ndarray", "str"}
_PLAIN_FUNCTIONS = {*_PLAIN_TYPES, "len", "open", "range", "repr"}
_PLAIN_MODULES = {"cv2", "math", "numpy", "os", "re", "sys", "time"}
_PLAIN_ATTRIBUTES = {"device", "dtype", "ndim", "shape"}
_PLAIN_METHODS = {"dim", "item", "numel", "numpy", "size", "stride", "tolist"}
_INTEGRAL_METHODS = {"arange", "bool", "byte", "eq", "ge", "gt", "int", "le", "long", "lt", "ne"}
_CONTAINER_TYPES = {"Dict", "List", "Set", "Tuple", "dict", "list", "set", "sorted", "tuple"}
_DISPLAYS = (cst.BaseList, cst.BaseSet, cst.BaseDict, cst.Tuple, cst.GeneratorExp)
_VIEWS = {
    "diagonal", "flatten", "movedim", "narrow", "permute", "reshape", "select", "squeeze", "t",
    "transpose", "unflatten", "unsqueeze", "view", "view_as",
}  # fmt: skip


class Receivers:
    def __init__(self, script: Script, bindings: list[Binding]) -> None:
        self._script = script
        self._bindings = bindings

    def may_be_tensor(self, node: cst.BaseExpression, *, at_first: bool = False) -> bool:
        """With `at_first`, what augmented assignments may have made of a name does not count."""
        if isinstance(node, cst.Call) and _name_of(node.func) == "super":
            return False
        if isinstance(node, cst.Name) and node.value in ("self", "cls"):
            return False
        return not self._is_plain(node, frozenset(), at_first, deeply=False)

    def seems_integral(self, node: cst.CSTNode | None, depth: int = 0) -> bool:
        """Whether a value looks like a tensor of booleans or of integers."""
        if not isinstance(node, cst.BaseExpression) or depth > 6:
            return False
        match node:
            case cst.Comparison():
                return self.may_be_tensor(node.left)
            case cst.UnaryOperation(operator=cst.BitInvert()):
                return self.may_be_tensor(node.expression)
            case cst.BinaryOperation(operator=cst.BitAnd() | cst.BitOr()):
                return self.seems_integral(node.left, depth + 1)
            case cst.BinaryOperation(operator=cst.Add() | cst.Subtract(), right=cst.Integer()):
                return self.seems_integral(node.left, depth + 1)
            case cst.Call(func=cst.Attribute() as method) if method.attr.value in _INTEGRAL_METHODS:
                return not any(_name_of(each.keyword) == "dtype" for each in node.args)
            case cst.Name() | cst.Attribute() if "mask" in str(_name_of(node)):
                return True
            case cst.Name():
                return any(
                    self.seems_integral(each, depth + 1) for each in self._values(node, True)
                )
        return self.seems_integral(_operand_of_view(node), depth + 1)

    def is_quotient(self, node: cst.BaseExpression) -> bool:
        """Paddle keeps the result of a division for its gradient, and PyTorch does not."""
        values = self._values(node, True) if isinstance(node, cst.Name) else ()
        return any(
            isinstance(value, cst.BinaryOperation)
            and isinstance(value.operator, cst.Divide)
            and self.may_be_tensor(value)
            for value in values
        )

    def imports_behind(self, node: cst.BaseExpression) -> list[Binding]:
        """The imports that a name, or a chain of attributes, starts at."""
        while isinstance(node, cst.Attribute):
            node = node.value
        if not isinstance(node, cst.Name):
            return []
        named = [binding for binding in self._bindings if binding.name == node.value]
        definitions = self._script.definitions(node) if named else []
        return [binding for binding in named if binding.statement in definitions]

    def viewed(self, node: cst.BaseExpression) -> list[cst.BaseExpression]:
        """The variables of which a value may be a view, at the places where it is taken."""
        found: list[cst.BaseExpression] = []
        pending, seen = [node], set()
        while pending:
            if (start := pending.pop()) in seen:
                continue
            seen.add(start)
            base = start
            while inner := _operand_of_view(base):
                base = inner
            if isinstance(base, cst.Name | cst.Attribute) and base is not start:
                if self.imports_behind(base) or not self.may_be_tensor(base):
                    continue
                found.append(base)
            if isinstance(base, cst.Name):
                values = self._values(base, at_first=True)
                pending += [value for value in values if isinstance(value, cst.BaseExpression)]
        return found

    def _is_plain(
        self, node: cst.CSTNode | None, seen: frozenset[cst.CSTNode], at_first: bool, deeply: bool
    ) -> bool:
        """Whether a value is no tensor; `deeply`, whether it holds and yields none either."""
        if node in seen:
            return True
        if node is None or len(seen) > 12:
            return False

        def plain(inner: cst.CSTNode | None, deeply: bool = True) -> bool:
            return self._is_plain(inner, seen | {node}, at_first, deeply)

        match node:
            case cst.BaseNumber() | cst.BaseString() | cst.Name("None" | "True" | "False"):
                return True
            case cst.Annotation(annotation=kind):
                outer = _name_of(kind.value if isinstance(kind, cst.Subscript) else kind)
                return outer in _PLAIN_TYPES or (not deeply and outer in _CONTAINER_TYPES)
            case cst.Name() | cst.Attribute(value=cst.Name("self")):
                if imports := self.imports_behind(node):
                    return all(each.imported.split(".")[0] in _PLAIN_MODULES for each in imports)
                # What starts as None, or is only added to, gets its value somewhere else.
                starts = [each for each in self._values(node, True) if _name_of(each) != "None"]
                values = list(self._values(node, at_first))
                is_known = bool(starts) and len(values) <= 8
                return is_known and all(plain(value, deeply) for value in values)
            case cst.Attribute():
                return node.attr.value in _PLAIN_ATTRIBUTES or plain(node.value)
            case cst.Subscript():
                return plain(node.value)
            case cst.Call(func=cst.Name(name)) if name in _PLAIN_FUNCTIONS | _CONTAINER_TYPES:
                return name in _PLAIN_FUNCTIONS or not deeply
            case cst.Call(func=cst.Attribute() as method):
                return method.attr.value in _PLAIN_METHODS or plain(method.value)
            case cst.BinaryOperation():
                return plain(node.left, deeply) and plain(node.right, deeply)
            case cst.UnaryOperation():
                return plain(node.expression)
            case cst.IfExp():
                return plain(node.body, deeply) and plain(node.orelse, deeply)
        return not deeply and isinstance(node, _DISPLAYS)

    def _class_around(self, node: cst.CSTNode) -> cst.CSTNode | None:
        return next((e for e in self._script.ancestors(node) if isinstance(e, cst.ClassDef)), None)

    def _values(self, node: cst.BaseExpression, at_first: bool) -> Iterator[cst.CSTNode | None]:
        """What a name or `self.name` is given: a value, an annotation, or None for unknown."""
        script = self._script
        if isinstance(node, cst.Name):
            targets = script.definitions(node)
        else:
            name, owner = get_full_name_for_node(node), self._class_around(node)
            named = (each for each in script.stored_attributes if _dotted(each) == name)
            targets = [each for each in named if self._class_around(each) is owner]
        for target in targets:
            match target if isinstance(target, cst.Param) else script.parent(target):
                case cst.AugAssign() as statement:
                    yield from () if at_first else (statement.value,)
                case cst.Param(annotation=annotation):
                    yield annotation
                case cst.AnnAssign() as statement:
                    yield statement.value
                case cst.AssignTarget() as part if isinstance(
                    whole := script.parent(part), cst.Assign
                ):
                    yield whole.value
                case cst.For(iter=cst.Call(func=cst.Name("range")) as numbers):
                    yield numbers
                case _:
                    yield None


def is_standard(binding: Binding) -> bool:
    return binding.imported.partition(".")[0] in sys.stdlib_module_names


def _name_of(node: cst.CSTNode | None) -> str | None:
    if isinstance(node, cst.Attribute):
        return node.attr.value
    return node.value if isinstance(node, cst.Name) else None


def _dotted(node: cst.Attribute) -> str | None:
    return f"{node.value.value}.{node.attr.value}" if isinstance(node.value, cst.Name) else None


def _operand_of_view(node: cst.BaseExpression) -> cst.BaseExpression | None:
    match node:
        case cst.Subscript(slice=[cst.SubscriptElement(cst.Index(cst.BaseString()))]):
            return None
        case cst.Subscript() | cst.Attribute(attr=cst.Name("T" | "mT")):
            return node.value
        case cst.Call(func=cst.Attribute() as method) if method.attr.value in _VIEWS:
            return method.value
    return None
