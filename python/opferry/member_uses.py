"""Converting methods, attributes and in-place operators, whose receivers' types are unknown.

`x.f(a)` becomes `helper(x, a)`. A helper passes on whatever is not a tensor.
"""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import libcst as cst
from libcst.helpers import get_full_name_for_node
from libcst.metadata import ExpressionContext

from opferry.build_rules import RUNTIME
from opferry.delegated_uses import Delegate
from opferry.document import Span
from opferry.import_plan import ImportPlan
from opferry.python_rules import Rule, RuleTable
from opferry.receivers import Receivers, is_standard
from opferry.script import Script
from opferry.suppressions import Suppressions

Edit = Callable[[], None]

_OPERATORS: dict[type[cst.CSTNode], str] = {
    cst.Add: "__add__",
    cst.Subtract: "__sub__",
    cst.Multiply: "__mul__",
    cst.Divide: "__truediv__",
    cst.AddAssign: "__iadd__",
    cst.SubtractAssign: "__isub__",
    cst.MultiplyAssign: "__imul__",
    cst.DivideAssign: "__itruediv__",
    cst.FloorDivideAssign: "__ifloordiv__",
    cst.ModuloAssign: "__imod__",
    cst.PowerAssign: "__ipow__",
    cst.BitAndAssign: "__iand__",
    cst.BitOrAssign: "__ior__",
    cst.BitXorAssign: "__ixor__",
}
# Decorators that hand a function's source to another compiler, such as Triton's or Numba's.
_COMPILERS = {"guvectorize", "jit", "kernel", "njit", "prim_func", "vectorize"}
_BUILT_IN_METHODS = {name for kind in (str, list, dict, set, int) for name in dir(kind)}
_FRAMEWORKS = {"torch", "paddle", RUNTIME}


@dataclass
class MemberUses:
    script: Script
    rules: RuleTable
    receivers: Receivers
    imports: ImportPlan
    suppressions: Suppressions
    delegate: Delegate | None
    is_wanted: Callable[[cst.CSTNode, str], bool]
    _edits: list[tuple[Span, Edit]] = field(default_factory=list)
    _bases: set[cst.BaseExpression] = field(default_factory=set)

    def plan(self) -> list[Edit]:
        """Reports each use, and returns the edits, the outer ones first."""
        for attribute in self.script.find(cst.Attribute):
            self._attribute(attribute)
        for statement in self.script.find(cst.AugAssign):
            self._augmented(statement)
        for operation in self.script.find(cst.BinaryOperation):
            self._mixed(operation)
        for subscript in self.script.find(cst.Subscript):
            if self.script.context(subscript) is ExpressionContext.STORE:
                self._item_assignment(subscript)
        self._edits.sort(key=lambda each: (each[0].start, -each[0].end))
        return [edit for _, edit in self._edits]

    def _attribute(self, node: cst.Attribute) -> None:
        script, name = self.script, node.attr.value
        call, context = script.parent(node), script.context(node)
        if name.startswith("__"):
            return
        if isinstance(call, cst.Call) and call.func is node:
            self._method(node, call)
        elif context is ExpressionContext.LOAD:
            rule = self.rules.for_member("python_attribute", name)
            if rule and self._applies(node, name) and (helper := self._take(node.attr, rule)):
                self._add(script.span(node), self._pass_receiver, node, None, helper)
        elif context is ExpressionContext.DEL:
            rule = self.rules.for_member("python_del", name)
            if rule and self._applies(node, name) and (helper := self._take(node.attr, rule)):
                self._wrap(node.value, helper)

    def _method(self, node: cst.Attribute, call: cst.Call) -> None:
        name = node.attr.value
        rule = self.rules.for_member("python_method", name)
        is_delegated = rule is None and name not in _BUILT_IN_METHODS
        if rule is None and not (is_delegated and self.delegate and self.delegate.knows(name)):
            return
        if node.lpar or self._is_harmless(call, name) or not self._applies(node, name):
            return
        if rule is None and self.delegate:
            rule = self.delegate.method(name, call)
        elif rule and rule.keeps and self.delegate:
            delegated = self.delegate.method(name, call)
            rule = replace(rule, replacement=delegated.replacement) if delegated else rule
        if rule and (helper := self._take(node.attr, rule)):
            self._add(self.script.span(call), self._pass_receiver, node, call, helper)
            if name.endswith("_"):
                self._expose_bases(node.value)

    def _is_harmless(self, call: cst.Call, name: str) -> bool:
        """Whether the call has a form that is a string's or a list's, or is the same in Paddle."""
        values = [argument.value for argument in call.args]
        if name == "split":
            return not values or isinstance(values[0], cst.BaseString)
        if name == "stride":
            return bool(values)
        if name == "sort":
            return isinstance(self.script.parent(call), cst.Expr)
        return any(isinstance(value, cst.GeneratorExp) for value in values)

    def _augmented(self, node: cst.AugAssign) -> None:
        """Paddle has no in-place operators: its `x += y` leaves the tensor that x was alone."""
        name = _OPERATORS.get(type(node.operator), "")
        rule = self.rules.for_member("python_method", name)
        if not rule or not _is_variable(node.target) or _is_sequence(node.value):
            return
        if not self._is_live(node, name) or not self.receivers.may_be_tensor(
            node.target, at_first=True
        ):
            return
        if helper := self._take(node.target, rule):
            self._add(self.script.span(node), self._spell_out, node, helper)
            self._expose_bases(node.target)

    def _mixed(self, node: cst.BinaryOperation) -> None:
        """Paddle refuses arithmetic between floats and a mask or an index."""
        name, operands = _OPERATORS.get(type(node.operator), ""), (node.left, node.right)
        rule = self.rules.for_member("python_method", name)
        if not rule or not any(map(self.receivers.seems_integral, operands)):
            return
        is_between_tensors = all(map(self.receivers.may_be_tensor, operands))
        if is_between_tensors and self._is_live(node, name) and (helper := self._take(node, rule)):
            self._add(self.script.span(node), self._call_instead, node, helper)

    def _item_assignment(self, node: cst.Subscript) -> None:
        rule = self.rules.for_member("python_method", "__setitem__")
        first = node.slice[0].slice
        if not rule or (isinstance(first, cst.Index) and isinstance(first.value, cst.BaseString)):
            return
        is_delicate = self.receivers.viewed(node.value) or self.receivers.is_quotient(node.value)
        if not is_delicate or not self._is_live(node, "__setitem__"):
            return
        if helper := self._take(node, rule):
            self._wrap(node.value, helper)
            self._expose_bases(node.value)

    def _expose_bases(self, written: cst.BaseExpression) -> None:
        """Paddle's views do not know their bases, whose gradients a write has to reach too."""
        rule = self.rules.for_member("python_method", "__getitem__")
        if rule is None or rule.replacement is None:
            return
        for base in self.receivers.viewed(written):
            if base not in self._bases:
                self._bases.add(base)
                self._wrap(base, self.imports.spell(rule.replacement, base, []))

    def _applies(self, node: cst.Attribute, name: str) -> bool:
        imports = self.receivers.imports_behind(node.value)
        if any(each.imported.partition(".")[0] in _FRAMEWORKS for each in imports):
            return False
        if get_full_name_for_node(_root(node)) == "torch" and _is_variable(node):
            return False
        # What is imported is most likely a module, unless it is named like a constant.
        is_module = imports and not (imports[0].name.isupper() or name.endswith("_"))
        if is_module or any(map(is_standard, imports)):
            return False
        if not self._is_live(node, name):
            return False
        return _ends_with(node.value, "dtype") or self.receivers.may_be_tensor(node.value)

    def _is_live(self, node: cst.CSTNode, name: str) -> bool:
        """Whether the interpreter runs this as it stands, in code that is PyTorch's."""
        ancestors = list(self.script.ancestors(node))
        inert = (cst.Annotation, cst.Import, cst.ImportFrom, cst.MatchPattern)
        if any(isinstance(each, inert) for each in ancestors):
            return False
        functions = [each for each in ancestors if isinstance(each, cst.FunctionDef)]
        return self.is_wanted(node, name) and not any(map(_is_compiled, functions))

    def _take(self, node: cst.CSTNode, rule: Rule) -> str | None:
        """Reports a use. Returns how its helper is spelled, if it has one."""
        if (rule.keeps and rule.outcome.status == "converted") or self.suppressions.take(node):
            return None
        self.script.report(node, rule.api, rule.outcome)
        return rule.replacement and self.imports.spell(rule.replacement, node, [])

    def _add(self, span: Span, edit: Callable[..., None], *arguments: object) -> None:
        self._edits.append((span, functools.partial(edit, *arguments)))

    def _wrap(self, node: cst.BaseExpression, helper: str) -> None:
        document, span = self.script.document, self.script.span(node, parentheses=True)

        def wrap() -> None:
            document.insert(span.start, f"{helper}(")
            document.insert(span.end, ")")

        self._add(span, wrap)

    def _pass_receiver(self, node: cst.Attribute, call: cst.Call | None, helper: str) -> None:
        """Comments and line breaks ahead of the dot stay where they are."""
        document = self.script.document
        receiver, name = self.script.span(node.value, parentheses=True), self.script.span(node.attr)
        dot = document.text.rindex(".", receiver.end, name.start)
        between = document.text[receiver.end : dot] + document.text[dot + 1 : name.start]
        between = between.replace("\r\n", "\n").replace("\r", "\n")
        document.insert(receiver.start, f"{helper}(")
        if call is None:
            document.replace(Span(receiver.end, name.end), f"{between})")
            return
        end = document.text.index("(", name.end) + 1
        if call.args:
            between = "," + (between or ("" if document.text[end].isspace() else " "))
        document.replace(Span(receiver.end, end), between)

    def _call_instead(self, node: cst.BinaryOperation, helper: str) -> None:
        script, document = self.script, self.script.document
        left, right = (script.span(each, parentheses=True) for each in (node.left, node.right))
        operator = script.span(node.operator)
        is_adjacent = not document.text[left.end : operator.start].strip(" ")
        document.insert(left.start, f"{helper}(")
        comma = "," if document.text[operator.end].isspace() else ", "
        document.replace(Span(left.end if is_adjacent else operator.start, operator.end), comma)
        document.insert(right.end, ")")

    def _spell_out(self, node: cst.AugAssign, helper: str) -> None:
        script, document = self.script, self.script.document
        value = script.span(node.value, parentheses=True)
        operator = script.span(node.operator)
        is_bare = isinstance(node.value, cst.Yield) and not node.value.lpar
        document.replace(operator, "=")
        document.insert(
            value.start, f"{helper}({get_full_name_for_node(node.target)}, {'(' * is_bare}"
        )
        document.insert(value.end, ")" * (1 + is_bare))


def _links(node: cst.BaseExpression) -> Iterator[cst.BaseExpression]:
    yield node
    while isinstance(node, cst.Attribute):
        yield (node := node.value)


def _root(node: cst.BaseExpression) -> cst.BaseExpression:
    return list(_links(node))[-1]


def _is_variable(node: cst.BaseExpression) -> bool:
    return isinstance(_root(node), cst.Name)


def _ends_with(node: cst.BaseExpression, name: str) -> bool:
    return (get_full_name_for_node(node) or "").endswith(name)


def _is_sequence(node: cst.BaseExpression) -> bool:
    return isinstance(node, cst.BaseString | cst.BaseList | cst.BaseSet | cst.BaseDict | cst.Tuple)


def _is_compiled(function: cst.FunctionDef) -> bool:
    names = [get_full_name_for_node(each.decorator) or "" for each in function.decorators]
    return any(name.rpartition(".")[2] in _COMPILERS for name in names)
