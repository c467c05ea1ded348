"""The edits that put a helper's call in the place of a method, an attribute or an operator."""

import ast
import enum
import functools
from collections.abc import Callable

from opferry.engine.authorship import UNKNOWN_ORIGIN
from opferry.engine.context import Context
from opferry.engine.import_plan import ImportPlan
from opferry.engine.member_scope import MemberScope
from opferry.engine.named_uses import Edit
from opferry.rules.table import Rule
from opferry.text.patterns import deferred_pattern
from opferry.text.span import Span

_OPERATOR = deferred_pattern(r"[-+*/%&|^<>=!@]+?=?(?![*/=<>])")
# Parentheses around these say nothing once they are an argument.
_OPERATIONS = ast.BinOp | ast.BoolOp | ast.Compare | ast.IfExp | ast.UnaryOp


class _Depth(enum.IntEnum):
    """Of edits around the same text, which is further in."""

    WRAPPER = enum.auto()
    BASE = enum.auto()
    OWN = enum.auto()


class MemberEdits:
    def __init__(self, context: Context, scope: MemberScope, imports: ImportPlan) -> None:
        self._context = context
        self._script = context.script
        self._document = context.script.document
        self._scope = scope
        self._imports = imports
        self._planned: list[tuple[tuple[int, int, _Depth], Edit]] = []
        self._wrapped: set[ast.AST] = set()

    def in_order(self) -> list[Edit]:
        """Hands over the edits, the outer ones first."""
        planned, self._planned = self._planned, []
        return [edit for _, edit in sorted(planned, key=lambda each: each[0])]

    def take(self, name: Span, rule: Rule, whole: ast.AST) -> str | None:
        """Reports a use. Returns how its helper is spelled, if it has one."""
        if (rule.keeps and rule.outcome.status == "converted") or self._context.skips(name):
            return None
        if whole in self._scope.doubted:
            self._script.report(name, rule.api, UNKNOWN_ORIGIN)
            return None
        self._script.report(name, rule.api, rule.outcome, self._script.span(whole))
        return rule.replacement and self.spell(rule.replacement, whole)

    def spell(self, helper: str, where: ast.AST) -> str:
        return self._imports.spell(helper, where, [])

    def wrap(self, node: ast.expr, helper: str, whole: ast.AST) -> None:
        """`x` becomes `helper(x)`."""
        self._wrapped.add(node)
        self._plan(
            self._script.outer_span(node), whole, _Depth.WRAPPER, self._enclose, node, helper
        )

    def wrap_base(self, node: ast.expr, helper: str) -> None:
        """The same for a helper that needs the tensor itself, and not another's result."""
        self._plan(self._script.outer_span(node), node, _Depth.BASE, self._enclose, node, helper)

    def pass_receiver(self, node: ast.Attribute, call: ast.Call | None, helper: str) -> None:
        """`x.f(a)` becomes `helper(x, a)`, and `x.f` becomes `helper(x)`."""
        whole = call or node
        self._plan(
            self._script.span(whole), whole, _Depth.OWN, self._pass_receiver, node, call, helper
        )

    def call_instead(self, node: ast.expr, left: ast.expr, right: ast.expr, helper: str) -> None:
        """`x * y` becomes `helper(x, y)`."""
        self._plan(
            self._script.span(node), node, _Depth.OWN, self._call_instead, left, right, helper
        )

    def spell_out(self, node: ast.AugAssign, helper: str) -> None:
        """`x += y` becomes `x = helper(x, y)`."""
        self._plan(self._script.span(node), node, _Depth.OWN, self._spell_out, node, helper)

    def _plan(
        self, span: Span, whole: ast.AST, depth: _Depth, edit: Callable[..., None], *parts: object
    ) -> None:
        make = functools.partial(self._make, self._script.span(whole), edit, *parts)
        self._planned.append(((span.start, -span.end, depth), make))

    def _make(self, whole: Span, edit: Callable[..., None], *parts: object) -> None:
        with self._document.converting(whole):
            edit(*parts)

    def _enclose(self, node: ast.expr, helper: str) -> None:
        span = self._script.outer_span(node)
        self._document.insert(span.start, self._opening(span.start, helper))
        self._drop_parentheses(node, span)
        self._document.insert(span.end, ")")

    def _opening(self, offset: int, helper: str) -> str:
        """It must not run into a keyword, as in `return(a + b).max()`."""
        return " " * (offset > 0 and self._document.text[offset - 1].isalpha()) + f"{helper}("

    def _argument(self, node: ast.expr) -> Span:
        """Makes an operand an argument."""
        span = self._script.outer_span(node)
        if node not in self._wrapped:
            self._drop_parentheses(node, span)
        return span

    def _drop_parentheses(self, node: ast.expr, outer: Span) -> None:
        if isinstance(node, _OPERATIONS) and self._script.span(node) == (
            outer.start + 1,
            outer.end - 1,
        ):
            self._document.replace(Span(outer.start, outer.start + 1), "")
            self._document.replace(Span(outer.end - 1, outer.end), "")

    def _pass_receiver(self, node: ast.Attribute, call: ast.Call | None, helper: str) -> None:
        """Comments and line breaks ahead of the dot stay where they are."""
        script, document = self._script, self._document
        receiver, name = self._argument(node.value), script.attribute_name(node)
        dot = script.code.rindex(".", receiver.end, name.start)
        between = document.text[receiver.end : dot] + document.text[dot + 1 : name.start]
        between = between.replace("\r\n", "\n").replace("\r", "\n")
        start = script.start(call or node)
        document.insert(start, self._opening(start, helper))
        if call is None:
            document.replace(Span(receiver.end, name.end), f"{between})")
            return
        end = script.opening_of(call) + 1
        closing = ")" * script.code.count(")", name.end, end)  # Of `(x.max)(1)`.
        if call.args or call.keywords:
            between = "," + (between or ("" if document.text[end].isspace() else " "))
        document.replace(Span(receiver.end, end), closing + between)

    def _operator_after(self, left: Span) -> Span:
        found = _OPERATOR.search(self._script.code, left.end)
        assert found is not None
        return Span(*found.span())

    def _call_instead(self, first: ast.expr, second: ast.expr, helper: str) -> None:
        document, left, right = self._document, self._argument(first), self._argument(second)
        operator = self._operator_after(left)
        is_adjacent = not document.text[left.end : operator.start].strip(" ")
        document.insert(left.start, self._opening(left.start, helper))
        comma = "," if document.text[operator.end].isspace() else ", "
        document.replace(Span(left.end if is_adjacent else operator.start, operator.end), comma)
        document.insert(right.end, ")")

    def _spell_out(self, node: ast.AugAssign, helper: str) -> None:
        script, document = self._script, self._document
        value = script.outer_span(node.value)
        is_yield = isinstance(node.value, ast.Yield | ast.YieldFrom)
        is_bare = is_yield and value == script.span(node.value)
        document.replace(self._operator_after(script.outer_span(node.target)), "=")
        document.insert(value.start, f"{helper}({ast.unparse(node.target)}, {'(' * is_bare}")
        document.insert(value.end, ")" * (1 + is_bare))
