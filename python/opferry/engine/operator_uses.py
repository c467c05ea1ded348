"""Converting operators, subscripts, and `float(x)`, where an operand may be a tensor.

Most arithmetic between a tensor and a number is left alone, as it means the same on every target.
"""

import ast
import functools

from opferry.engine.bindings import Use
from opferry.engine.context import Context
from opferry.engine.member_edits import MemberEdits
from opferry.engine.member_scope import MemberScope
from opferry.engine.proofs import unproved
from opferry.engine.receivers import Receivers
from opferry.engine.views import Views
from opferry.rules.table import Kind, Rule
from opferry.syntax.nodes import last_name, root_of
from opferry.syntax.tree import Inherited
from opferry.text.span import Span

_BITWISE: dict[type, str] = {ast.BitAnd: "and", ast.BitOr: "or", ast.BitXor: "xor"}
_OPERATORS: dict[type, str] = {
    **{ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv"},
    **{ast.FloorDiv: "floordiv", ast.Mod: "mod", ast.Pow: "pow", **_BITWISE},
    **{ast.LShift: "lshift", ast.RShift: "rshift", ast.MatMult: "matmul"},
    **{ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"},
}
# Their positional arguments are sizes.
_TAKING_SIZES = {
    "empty", "expand", "new_empty", "new_ones", "new_zeros", "ones", "rand", "randn", "range",
    "repeat", "reshape", "view", "zeros",
}  # fmt: skip
_PASSING_SIZES = {ast.BinOp, ast.UnaryOp, ast.Tuple, ast.List}
_DEFAULT_DTYPE_SETTERS = ("torch.set_default_dtype", "torch.set_default_tensor_type")
_DEEPEST = 60  # Python allows 200 brackets in each other.
_TOO_DEEP = unproved("this expression is too long to convert; its tensors need a common dtype")


class OperatorUses:
    def __init__(
        self,
        context: Context,
        uses: list[Use],
        receivers: Receivers,
        scope: MemberScope,
        edits: MemberEdits,
        views: Views,
    ) -> None:
        self._context = context
        self._script = context.script
        self._receivers = receivers
        self._scope = scope
        self._edits = edits
        self._views = views
        # Then the dtype of `integers / 2` is no longer the target's.
        self._numbers_matter = any(use.meanings[-1] in _DEFAULT_DTYPE_SETTERS for use in uses)
        self._is_size = Inherited(
            self._script.tree, functools.partial(_makes_size, receivers), False
        )
        self._depths: dict[ast.AST, int] = {}

    def plan(self) -> None:
        by_type = self._script.tree.by_type
        for statement in by_type[ast.AugAssign]:
            self._augmented(statement)
        for operation in by_type[ast.BinOp]:
            self._binary(operation, operation.op, operation.left, operation.right)
        for test in by_type[ast.Compare]:
            if len(test.ops) == 1 and not self._is_condition(test):
                self._binary(test, test.ops[0], test.left, test.comparators[0])
        for subscript in by_type[ast.Subscript]:
            self._subscript(subscript)
        for name in ("float", "int"):
            for mention in self._script.scopes.names.get(name, ()):
                self._number(mention)

    def _helper(self, kind: Kind, member: str, name: Span, whole: ast.AST) -> str | None:
        rule: Rule | None = self._context.rules.for_member(kind, member)
        if rule is None or not self._scope.is_live(whole, member):
            return None
        return self._edits.take(name, self._context.judge(rule, whole) or rule, whole)

    def _binary(self, node: ast.expr, operator: ast.AST, left: ast.expr, right: ast.expr) -> None:
        script, receivers = self._script, self._receivers
        depth = self._depths[node] = self._depths.get(script.parent(node), 0) + 1
        if type(operator) not in _OPERATORS or depth > _DEEPEST + 1 or self._is_size(node):
            return
        is_whole_division = isinstance(operator, ast.Mod | ast.FloorDiv) and not self._is_condition(
            node
        )
        takes_numbers = self._numbers_matter or is_whole_division or type(operator) in _BITWISE
        are_tensors = map(receivers.may_be_tensor, (right, left))
        if not (any if takes_numbers else all)(are_tensors) or receivers.is_sequence(node):
            return
        member = f"__{_OPERATORS[type(operator)]}__"
        if depth <= _DEEPEST:
            if helper := self._helper("python_method", member, script.span(node), node):
                self._edits.call_instead(node, left, right, helper)
        elif self._scope.is_live(node, member) and not self._context.skips(node):
            script.report(node, f"torch.Tensor.{member}", _TOO_DEEP)

    def _is_condition(self, node: ast.AST) -> bool:
        """There only single elements are compared."""
        match parent := self._script.parent(node):
            case ast.If() | ast.While() | ast.Assert() | ast.IfExp():
                return parent.test is node
            case ast.BoolOp() | ast.UnaryOp(op=ast.Not()) | ast.comprehension():
                return True
            case ast.Compare():
                return self._is_condition(parent)
        return False

    def _augmented(self, node: ast.AugAssign) -> None:
        """A target may have no in-place operators, so that `x += y` leaves x's tensor alone."""
        target, receivers = node.target, self._receivers
        if type(node.op) not in _OPERATORS or receivers.is_sequence(node.value):
            return
        if not receivers.may_be_tensor(target, at_first=True):
            return
        name, member = self._script.span(target), f"__i{_OPERATORS[type(node.op)]}__"
        if not isinstance(target, ast.Name) and self._cannot_be_repeated(target):
            assert isinstance(target, ast.Attribute | ast.Subscript)
            if helper := self._helper("python_set", "__setitem__", name, node):
                self._edits.wrap(target.value, helper, node)
                self._views.expose_bases(target.value)
        elif helper := self._helper("python_method", member, name, node):
            self._edits.spell_out(node, helper)
            self._views.expose_bases(target)

    def _cannot_be_repeated(self, target: ast.expr) -> bool:
        """Whether evaluating it has effects, or it needs an edit of its own."""
        if not isinstance(root_of(target), ast.Name):
            return True
        rules = self._context.rules
        while isinstance(target, ast.Attribute):
            if rules.for_member("python_attribute", target.attr) and self._receivers.may_be_tensor(
                target.value
            ):
                return True
            target = target.value
        return False

    def _subscript(self, node: ast.Subscript) -> None:
        script, receivers = self._script, self._receivers
        parts = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        is_read = isinstance(node.ctx, ast.Load)
        if is_read and (all(map(receivers.is_basic_index, parts)) or script.call_of(node)):
            return
        is_updated = (
            isinstance(parent := script.parent(node), ast.AugAssign) and parent.target is node
        )
        if is_updated or isinstance(node.ctx, ast.Del) or any(map(receivers.is_text, parts)):
            return
        if isinstance(parent, ast.ClassDef) or not receivers.may_be_tensor(node.value):
            return
        if is_read:
            helper = self._helper("python_attribute", "__getitem__", script.span(node), node)
        elif helper := self._helper("python_method", "__setitem__", script.span(node), node):
            self._views.expose_bases(node.value)
        if helper:
            self._edits.wrap(node.value, helper, node)

    def _number(self, name: ast.Name) -> None:
        call = self._script.call_of(name)
        if call is None or len(call.args) != 1 or self._script.scopes.variable(name).is_defined:
            return
        (value,), span = call.args, self._script.span(name)
        if isinstance(value, ast.Starred) or not self._receivers.may_be_tensor(value):
            return
        if helper := self._helper("python_method", f"__{name.id}__", span, call):
            self._edits.wrap(value, helper, call)


def _makes_size(receivers: Receivers, child: ast.AST, parent: ast.AST) -> bool | None:
    if type(parent) in _PASSING_SIZES:
        return None
    if type(parent) is ast.Call and (callee := parent.func) is not child:
        return last_name(callee) in _TAKING_SIZES or receivers.is_layer(callee)
    return isinstance(parent, ast.Slice)
