"""Which methods and operators in a file are PyTorch's.

Many of a target's methods have the same names as PyTorch's, and other meanings.
"""

import ast

from opferry import RUNTIME
from opferry.engine.authorship import Authorship, Origin
from opferry.engine.bindings import Bindings, Use
from opferry.engine.context import Context
from opferry.engine.target import Target
from opferry.syntax.nodes import Function, dotted_name, is_annotation
from opferry.syntax.tree import Inherited

# Decorators that hand a function's source to another compiler, such as Triton's or Numba's.
_COMPILERS = {"guvectorize", "jit", "kernel", "njit", "prim_func", "vectorize"}
# Of the libraries of arrays, only PyTorch and those that imitate it have these.
TELLING_METHODS = frozenset(
    [
        "contiguous",
        "expand_as",
        "masked_fill",
        "new_ones",
        "new_zeros",
        "numel",
        "permute",
        "type_as",
        "unsqueeze",
        "view_as",
    ]
)
_TELLING_KEYWORDS = ("dim", "keepdim")


def is_distinctive(member: str, target: Target) -> bool:
    """Whether a name says by itself that its receiver is most likely PyTorch's."""
    return member in target.foreign_members or (member.endswith("_") and not member.endswith("__"))


class MemberScope:
    """`uses` are those of PyTorch's names, which tell whose the members in a file are."""

    def __init__(self, context: Context, bindings: Bindings, uses: list[Use]) -> None:
        self._context = context
        self._script = script = context.script
        uses = [use for use in uses if not use.stands_in]
        tops = {binding.imported.partition(".")[0] for binding in bindings.all}
        self._imports_torch = "torch" in tops or any(use.through for use in uses)
        self._is_ported = not tops.isdisjoint({"torch", context.target.module, RUNTIME})
        is_free = context.target.converts_python and not self._is_ported
        self._imports_torch |= is_free and any(
            map(self._shows_tensors, script.tree.by_type[ast.Call])
        )
        # A merge brings statements that name torch into a port that no longer imports it.
        unbound = [use.chain[0] for use in uses if not use.served_by]
        self._merged = {script.logical_line(script.start(name)) for name in unbound}
        self._authorship = Authorship(context, bindings, uses)
        self._is_inert = Inherited(script.tree, _makes_inert, False)
        self.may_have_operators = self._imports_torch or bool(unbound) or self._authorship.is_port
        self.doubted: set[ast.AST] = set()  # Live, but nothing says whose they are.

    def _shows_tensors(self, call: ast.Call) -> bool:
        """A file of helpers may work on tensors, and yet import nothing."""
        callee = call.func
        if (
            not isinstance(callee, ast.Attribute)
            or callee.attr not in self._context.rules.member_names
        ):
            return False
        is_telling = callee.attr in TELLING_METHODS or any(
            each.arg in _TELLING_KEYWORDS for each in call.keywords
        )
        return is_telling and self._context.origin_at(self._start(callee)) != Origin.PORT.value

    def is_live(self, node: ast.AST, member: str) -> bool:
        """Whether the interpreter runs this as it stands, in code that is PyTorch's."""
        script, target = self._script, self._context.target
        if self._is_inert(node):
            return False
        if self._authorship.is_port and (origin := self._origin_in_port(node, member)):
            if origin is Origin.UNKNOWN and not self._context.project.assume_upstream:
                self.doubted |= {node, script.call_of(node) or node}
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
        return origin or authorship.by_function(node) or Origin.UNKNOWN

    def _start(self, node: ast.AST) -> int:
        if isinstance(node, ast.Attribute):
            return self._script.attribute_name(node).start
        return self._script.start(node)


def _makes_inert(child: ast.AST, parent: ast.AST) -> bool | None:
    """Whether Python does not run `child` as code. None if that depends on what is further out."""
    if isinstance(parent, Function):
        decorators = (dotted_name(each).rpartition(".")[2] for each in parent.decorator_list)
        if not _COMPILERS.isdisjoint(decorators):
            return True
    return is_annotation(child, parent) or isinstance(parent, ast.pattern) or None
