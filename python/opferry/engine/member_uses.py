"""Converting methods and attributes, whose receivers' types are unknown.

`x.f(a)` becomes `helper(x, a)`. A helper passes on whatever is not a tensor.
"""

import ast

from opferry.engine.bindings import Bindings, Use
from opferry.engine.context import Context
from opferry.engine.import_plan import ImportPlan
from opferry.engine.member_edits import MemberEdits
from opferry.engine.member_scope import MemberScope
from opferry.engine.named_uses import Edit
from opferry.engine.operator_uses import OperatorUses
from opferry.engine.receivers import Receivers
from opferry.engine.views import Views
from opferry.rules.table import Kind, Rule
from opferry.syntax.nodes import is_string, is_within, last_name

_KINDS: dict[type, Kind] = {
    ast.Load: "python_attribute",
    ast.Store: "python_set",
    ast.Del: "python_del",
}
_SHAPES = ("torch.Tensor.shape", "torch.Tensor.size")


class MemberUses:
    def __init__(
        self, context: Context, bindings: Bindings, uses: list[Use], imports: ImportPlan
    ) -> None:
        self._context = context
        self._script = context.script
        self._rules = context.rules
        self._receivers = receivers = Receivers(context.script, bindings, context.project)
        self._scope = scope = MemberScope(context, bindings, uses)
        self._edits = edits = MemberEdits(context, scope, imports)
        self._views = Views(context, receivers, edits)
        self._operators = OperatorUses(context, uses, receivers, scope, edits, self._views)
        ours = (use for use in uses if is_within(use.meanings[0], "torch"))
        self._named = {link: name for use in ours for link, name in zip(*use[:2], strict=True)}

    def plan(self) -> list[Edit]:
        """Reports each use, and returns the edits, the outer ones first."""
        for attribute in self._script.tree.by_type[ast.Attribute]:
            if attribute.attr in self._rules.member_names and not attribute.attr.startswith("__"):
                self._member(attribute)
        if self._scope.may_have_operators:
            self._operators.plan()
        return self._edits.in_order()

    def _member(self, node: ast.Attribute) -> None:
        script = self._script
        call = script.call_of(node)
        rule = self._rules.for_member(
            "python_method" if call else _KINDS[type(node.ctx)], node.attr
        )
        if rule is None or self._is_harmless(rule, call or node) or not self._applies(rule, node):
            return
        whole, is_written = call or node, not isinstance(node.ctx, ast.Load)
        if isinstance(parent := script.parent(node), ast.AugAssign) and parent.target is node:
            return
        judged = self._context.judge(rule, node, is_guess=True)
        if judged is None:
            return
        name, placeholder = script.attribute_name(node), self._context.target.placeholder
        if judged.outcome.status == "unsupported" and placeholder:
            if guard := self._edits.take(
                name, judged._replace(replacement=f"{placeholder}.if_tensor"), whole
            ):
                self._edits.wrap(node.value, guard, whole)
        elif (helper := self._edits.take(name, judged, whole)) and is_written:
            self._edits.wrap(node.value, helper, node)
        elif helper:
            self._edits.pass_receiver(node, call, helper)
            if call and node.attr.endswith("_"):
                self._views.expose_bases(node.value)

    def _applies(self, rule: Rule, node: ast.Attribute) -> bool:
        if rule.api.startswith("torch.dtype."):
            owner = self._rules.for_name(self._named.get(node.value, ""))
            is_named_dtype = owner is not None and owner.api == self._named[node.value]
            may_apply = is_named_dtype or not self._receivers.is_foreign(node.value)
        else:
            may_apply = node not in self._named and self._receivers.may_be_tensor(node.value)
        return may_apply and self._scope.is_live(node, node.attr)

    def _is_harmless(self, rule: Rule, whole: ast.Attribute | ast.Call) -> bool:
        """Whether the use has a form that is a string's or a list's, or is the same anywhere."""
        if rule.is_users:
            return False
        is_call = isinstance(whole, ast.Call)
        values = (
            [*whole.args, *(each.value for each in whole.keywords)]
            if isinstance(whole, ast.Call)
            else []
        )
        if rule.api in _SHAPES:
            # The target's own `x.size()` may be slow, or fail while it builds a graph.
            return not is_call and self._needs_no_tuple(whole)
        if any(isinstance(value, ast.GeneratorExp) for value in values):
            return True
        match is_call and rule.api.rpartition(".")[2]:
            case "split":
                return not values or is_string(values[0])
            case "stride":
                return bool(values)
            case "sort":
                return isinstance(self._script.parent(whole), ast.Expr)
        return False

    def _needs_no_tuple(self, shape: ast.AST) -> bool:
        """Whether a list would do as well, where a shape or what is made of it is used."""
        match parent := self._script.parent(shape):
            case ast.Subscript(value=value, slice=index) if value is shape:
                return self._needs_no_tuple(parent) if isinstance(index, ast.Slice) else True
            case ast.BinOp(op=ast.Add()) | ast.keyword():
                return self._needs_no_tuple(parent)
            case ast.Assign(targets=[ast.Tuple() | ast.List()]):
                return True
            case ast.Compare(ops=[ast.Eq() | ast.NotEq()]) | ast.Starred() | ast.JoinedStr():
                return True
            case ast.Call(func=callee):
                is_method = (
                    isinstance(callee, ast.Attribute) and callee.attr in self._rules.member_names
                )
                return (
                    is_method
                    or callee in self._named
                    or last_name(callee) in ("len", "list", "tuple")
                )
        return False
