"""Converting methods, attributes and in-place operators, whose receivers' types are unknown.

`x.f(a)` becomes `helper(x, a)`. A helper passes on whatever is not a tensor.
"""

import ast
import functools
import re
from collections.abc import Callable

from opferry import RUNTIME
from opferry.engine.authorship import UNKNOWN_ORIGIN, Authorship, Origin
from opferry.engine.bindings import Bindings, Use
from opferry.engine.context import Context
from opferry.engine.import_plan import ImportPlan
from opferry.engine.named_uses import Edit
from opferry.engine.receivers import Display, Receivers, is_standard
from opferry.engine.target import Delegate, Target
from opferry.rules.table import Rule
from opferry.syntax.nodes import (
    Function,
    dotted_name,
    is_annotation,
    is_string,
    is_within,
    root_of,
)
from opferry.syntax.tree import Inherited
from opferry.text.span import Span

_OPERATORS: dict[type[ast.operator], str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
}
_AUGMENTED = {
    **_OPERATORS,
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
}
_OPERATOR = re.compile(r"[-+*/%&|^]+?(?:=|(?![*/=]))")
# Decorators that hand a function's source to another compiler, such as Triton's or Numba's.
_COMPILERS = {"guvectorize", "jit", "kernel", "njit", "prim_func", "vectorize"}
_BUILT_IN_METHODS = {name for kind in (str, list, dict, set, int) for name in dir(kind)}


def is_distinctive(member: str, target: Target) -> bool:
    """Whether a name says by itself that its receiver is most likely PyTorch's."""
    return member in target.foreign_members or (member.endswith("_") and not member.endswith("__"))


class MemberUses:
    """`uses` are those of PyTorch's names, which tell whose the members in a file are."""

    def __init__(
        self,
        context: Context,
        bindings: Bindings,
        uses: list[Use],
        imports: ImportPlan,
        delegate: Delegate | None,
    ) -> None:
        self._context = context
        self._script = script = context.script
        self._rules = context.rules
        self._imports = imports
        self._receivers = Receivers(script, bindings)
        self._frameworks = {"torch", context.target.module, RUNTIME}
        tops = {binding.imported.partition(".")[0] for binding in bindings.all}
        self._imports_torch = "torch" in tops or any(use.through for use in uses)
        self._is_ported = not tops.isdisjoint(self._frameworks)
        # A merge brings statements that name torch into a port that no longer imports it.
        unbound = [use.chain[0] for use in uses if not use.served_by]
        self._merged = {script.logical_line(script.start(name)) for name in unbound}
        self.is_pytorchs = self._imports_torch or bool(unbound)
        self._delegate = delegate if self.is_pytorchs else None
        ours = (use for use in uses if is_within(use.meanings[0], "torch"))
        self._named = {link for use in ours for link in use.chain}
        self._authorship = Authorship(context, bindings, uses)
        self._doubted: set[ast.AST] = set()
        self._is_inert = Inherited(script.tree, _makes_inert, False)
        self._edits: list[tuple[Span, Edit]] = []

    def plan(self) -> list[Edit]:
        """Reports each use, and returns the edits, the outer ones first."""
        by_type = self._script.tree.by_type
        for attribute in by_type[ast.Attribute]:
            self._attribute(attribute)
        for statement in by_type[ast.AugAssign]:
            self._augmented(statement)
        for operation in by_type[ast.BinOp]:
            self._mixed(operation)
        for subscript in by_type[ast.Subscript]:
            if isinstance(subscript.ctx, ast.Store):
                self._item_assignment(subscript)
        self._edits.sort(key=lambda each: (each[0].start, -each[0].end))
        return [edit for _, edit in self._edits]

    def _attribute(self, node: ast.Attribute) -> None:
        script, name = self._script, node.attr
        if name.startswith("__") or node in self._named:
            return
        if call := script.call_of(node):
            self._method(node, call)
        elif isinstance(node.ctx, ast.Load):
            rule = self._rules.for_member("python_attribute", name)
            if rule and self._applies(node) and (helper := self._take(node, rule, node)):
                self._add(script.span(node), self._pass_receiver, node, None, helper)
        elif isinstance(node.ctx, ast.Del):
            rule = self._rules.for_member("python_del", name)
            if rule and self._applies(node) and (helper := self._take(node, rule, node)):
                self._wrap(node.value, helper, script.span(node))

    def _method(self, node: ast.Attribute, call: ast.Call) -> None:
        name, delegate = node.attr, self._delegate
        rule = self._rules.for_member("python_method", name)
        is_delegated = rule is None and name not in _BUILT_IN_METHODS
        if rule is None and not (is_delegated and delegate and delegate.knows(name)):
            return
        if self._is_harmless(call, name) or not self._applies(node):
            return
        if rule is None and delegate:
            rule = delegate.method(name, call)
        elif rule and rule.keeps and delegate:
            delegated = delegate.method(name, call)
            rule = rule._replace(replacement=delegated.replacement) if delegated else rule
        if rule and (helper := self._take(node, rule, call)):
            self._add(self._script.span(call), self._pass_receiver, node, call, helper)
            if name.endswith("_"):
                self._expose_bases(node.value)

    def _is_harmless(self, call: ast.Call, name: str) -> bool:
        """Whether the call has a form that is a string's or a list's, or is the same anywhere."""
        values = [argument.value for argument in self._script.arguments(call)]
        if name == "split":
            return not values or is_string(values[0])
        if name == "stride":
            return bool(values)
        if name == "sort":
            return isinstance(self._script.parent(call), ast.Expr)
        return any(isinstance(value, ast.GeneratorExp) for value in values)

    def _augmented(self, node: ast.AugAssign) -> None:
        """A target may have no in-place operators, so that `x += y` leaves x's tensor alone."""
        name, target = f"__i{_AUGMENTED.get(type(node.op))}__", node.target
        rule = self._rules.for_member("python_method", name)
        if not rule or not isinstance(root_of(target), ast.Name) or target in self._named:
            return
        if is_string(node.value) or isinstance(node.value, Display):
            return
        if not self._is_live(node, name) or not self._receivers.may_be_tensor(
            target, at_first=True
        ):
            return
        if helper := self._take(self._script.span(target), rule, node):
            self._add(self._script.span(node), self._spell_out, node, helper)
            self._expose_bases(target)

    def _mixed(self, node: ast.BinOp) -> None:
        """A target may refuse arithmetic between floats and a mask or an index."""
        name, operands = f"__{_OPERATORS.get(type(node.op))}__", (node.left, node.right)
        rule = self._rules.for_member("python_method", name)
        if not rule or not any(map(self._receivers.seems_integral, operands)):
            return
        if all(map(self._receivers.may_be_tensor, operands)) and self._is_live(node, name):
            span = self._script.span(node)
            if helper := self._take(span, rule, node):
                self._add(span, self._call_instead, node, helper)

    def _item_assignment(self, node: ast.Subscript) -> None:
        rule, index = self._rules.for_member("python_method", "__setitem__"), node.slice
        if not rule or is_string(
            index.elts[0] if isinstance(index, ast.Tuple) and index.elts else index
        ):
            return
        is_delicate = self._receivers.is_view(node.value) or self._receivers.is_quotient(node.value)
        if not is_delicate or not self._is_live(node, "__setitem__"):
            return
        span = self._script.span(node)
        if helper := self._take(span, rule, node):
            self._wrap(node.value, helper, span)
            self._expose_bases(node.value)

    def _expose_bases(self, written: ast.expr) -> None:
        """A target's views may not know their bases, whose gradients a write has to reach too."""
        rule = self._rules.for_member("python_method", "__getitem__")
        if rule is None or rule.replacement is None:
            return
        for base in self._receivers.new_bases(written):
            helper = self._imports.spell(rule.replacement, base, [])
            self._wrap(base, helper, self._script.outer_span(base))

    def _applies(self, node: ast.Attribute) -> bool:
        imports = self._receivers.imports_behind(node.value)
        if any(each.imported.partition(".")[0] in self._frameworks for each in imports):
            return False
        if isinstance(root := root_of(node), ast.Name) and root.id == "torch":
            return False
        # What is imported is most likely a module, unless it is named like a constant.
        is_module = imports and not (imports[0].name.isupper() or node.attr.endswith("_"))
        if is_module or any(map(is_standard, imports)) or not self._is_live(node, node.attr):
            return False
        is_dtype = dotted_name(node.value, longest=1).endswith("dtype")
        return is_dtype or self._receivers.may_be_tensor(node.value)

    def _is_live(self, node: ast.AST, member: str) -> bool:
        """Whether the interpreter runs this as it stands, in code that is PyTorch's.

        Many of a target's methods have the same names as PyTorch's, and other meanings.
        """
        script, target = self._script, self._context.target
        if self._is_inert(node):
            return False
        if self._authorship.is_port and (origin := self._origin_in_port(node, member)):
            if origin is Origin.UNKNOWN and not self._context.project.assume_upstream:
                self._doubted |= {node, script.call_of(node) or node}
            # The comment that a user was told to write must not seem useless once it is committed.
            return origin is not Origin.PORT or script.suppressions.covers(self._start(node))
        if self._imports_torch:
            return True
        if self._merged and script.logical_line(script.start(node)) in self._merged:
            return True
        return (
            member in target.foreign_members if self._is_ported else is_distinctive(member, target)
        )

    def _origin_in_port(self, node: ast.AST, member: str) -> Origin | None:
        authorship, start = self._authorship, self._start(node)
        recorded = authorship.by_record(start)
        origin = recorded or (
            Origin.PORT if authorship.starts_at_target(node) else authorship.by_statement(start)
        )
        if member in self._context.target.foreign_members:  # Converting these does no harm.
            return origin if origin is Origin.PORT else Origin.UPSTREAM
        if recorded or not self._imports_torch:
            return origin
        origin = origin or authorship.by_function(node) or Origin.UNKNOWN
        # `check --fix` leaves methods among the target's names, for `convert` to delegate.
        is_delegated = member not in self._rules.member_names and not authorship.was_converted_whole
        return Origin.UNKNOWN if is_delegated and origin is Origin.PORT else origin

    def _start(self, node: ast.AST) -> int:
        script = self._script
        if isinstance(node, ast.Attribute):
            return script.attribute_name(node).start
        return script.start(node)

    def _take(self, name: ast.Attribute | Span, rule: Rule, whole: ast.AST) -> str | None:
        """Reports a use. Returns how its helper is spelled, if it has one."""
        span = name if isinstance(name, Span) else self._script.attribute_name(name)
        if (rule.keeps and rule.outcome.status == "converted") or self._context.skips(span):
            return None
        if whole in self._doubted:
            self._script.report(span, rule.api, UNKNOWN_ORIGIN)
            return None
        self._script.report(span, rule.api, rule.outcome, self._script.span(whole))
        return rule.replacement and self._imports.spell(rule.replacement, whole, [])

    def _add(self, span: Span, edit: Callable[..., None], *arguments: object) -> None:
        self._edits.append((span, functools.partial(self._make, span, edit, *arguments)))

    def _make(self, whole: Span, edit: Callable[..., None], *arguments: object) -> None:
        with self._script.document.converting(whole):
            edit(*arguments)

    def _wrap(self, node: ast.expr, helper: str, whole: Span) -> None:
        span = self._script.outer_span(node)
        self._edits.append(
            (span, functools.partial(self._make, whole, self._enclose, span, helper))
        )

    def _enclose(self, span: Span, helper: str) -> None:
        self._script.document.insert(span.start, self._opening(span.start, helper))
        self._script.document.insert(span.end, ")")

    def _opening(self, offset: int, helper: str) -> str:
        """It must not run into a keyword, as in `return(a + b).max()`."""
        text = self._script.document.text
        return " " * (offset > 0 and text[offset - 1].isalpha()) + f"{helper}("

    def _pass_receiver(self, node: ast.Attribute, call: ast.Call | None, helper: str) -> None:
        """Comments and line breaks ahead of the dot stay where they are."""
        script, document = self._script, self._script.document
        receiver, name = script.outer_span(node.value), script.attribute_name(node)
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

    def _call_instead(self, node: ast.BinOp, helper: str) -> None:
        script, document = self._script, self._script.document
        left, right = script.outer_span(node.left), script.outer_span(node.right)
        operator = self._operator_after(left)
        is_adjacent = not document.text[left.end : operator.start].strip(" ")
        document.insert(left.start, self._opening(left.start, helper))
        comma = "," if document.text[operator.end].isspace() else ", "
        document.replace(Span(left.end if is_adjacent else operator.start, operator.end), comma)
        document.insert(right.end, ")")

    def _spell_out(self, node: ast.AugAssign, helper: str) -> None:
        script, document = self._script, self._script.document
        value = script.outer_span(node.value)
        is_yield = isinstance(node.value, ast.Yield | ast.YieldFrom)
        is_bare = is_yield and value == script.span(node.value)
        document.replace(self._operator_after(script.span(node.target)), "=")
        document.insert(value.start, f"{helper}({ast.unparse(node.target)}, {'(' * is_bare}")
        document.insert(value.end, ")" * (1 + is_bare))


def _makes_inert(child: ast.AST, parent: ast.AST) -> bool | None:
    """Whether Python does not run `child` as code. None if that depends on what is further out."""
    if isinstance(parent, Function):
        decorators = (dotted_name(each).rpartition(".")[2] for each in parent.decorator_list)
        if not _COMPILERS.isdisjoint(decorators):
            return True
    return is_annotation(child, parent) or isinstance(parent, ast.pattern) or None
