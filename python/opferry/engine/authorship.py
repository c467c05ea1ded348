"""Whose code a statement is, in a file that has the target's code already.

`x.split(2)` means one thing if it came from upstream and another if it was written for the target.
A port's record says which. Without one, a statement or its function has to name a framework.
"""

import ast
import builtins
import enum
import functools

from opferry import RUNTIME
from opferry.engine.bindings import Bindings, Use
from opferry.engine.context import Context
from opferry.engine.markers import markers_in
from opferry.syntax.nodes import Function, is_read, is_within
from opferry.syntax.tree import Inherited, Tree
from opferry.text.findings import Outcome

UNKNOWN_ORIGIN = Outcome(
    "caveat",
    "unknown-origin",
    "if this is PyTorch's code, it needs converting; it is left as it is",
    "If it came from upstream, run `opferry check --fix --assume-upstream` on this file. If it is "
    "your own, end the line with the comment `opferry: ignore`.",
)
_UNRESOLVED = Outcome(
    "unanalysed",
    "unresolved-name",
    "this line is upstream's, and the port does not define this name",
    "if the conversion dropped its import, put upstream's back and run opferry again",
)


class Origin(enum.Enum):
    """The letters are those of lib/python/engine.cpp."""

    PORT = "p"
    UPSTREAM = "u"
    UNKNOWN = "?"


class Authorship:
    """Each question gives None if its kind of evidence says nothing."""

    def __init__(self, context: Context, bindings: Bindings, uses: list[Use]) -> None:
        self._context = context
        self._script = script = context.script
        packages = context.target.module, RUNTIME
        imports = [b for b in bindings.all if b.imported.partition(".")[0] in packages]
        markers = markers_in(script)
        self.is_port = context.target.converts_python and bool(imports or markers)
        self._marked = {marker.statement for marker in markers}
        self._torchs = [use.chain[0] for use in uses if is_within(use.meanings[0], "torch")]
        names = {name for each in imports for name in script.scopes.names.get(each.name, ())}
        self._targets = names.difference(self._torchs)
        self._function_around: Inherited[ast.AST] = Inherited(
            script.tree, functools.partial(_outermost_function, script.tree), script.module
        )

    def by_record(self, offset: int) -> Origin | None:
        letter = self._context.origin_at(offset) if self.is_port else ""
        return Origin(letter) if letter else None

    def by_statement(self, offset: int) -> Origin | None:
        statement = self._script.logical_line(offset)
        if statement in self._marked:  # All else in it was converted then.
            return Origin.PORT
        return self._of_statements.get(statement)

    def by_function(self, node: ast.AST) -> Origin | None:
        """The statements outside all functions are too loose a group to vouch for each other."""
        function = self._function_around(node)
        return None if function is self._script.module else self._of_functions.get(function)

    def starts_at_target(self, node: ast.AST) -> bool:
        """Whether a chain of calls, attributes and subscripts starts at a name of the target's."""
        while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
            node = node.func if isinstance(node, ast.Call) else node.value
        return node in self._targets

    @functools.cached_property
    def _of_statements(self) -> dict[object, Origin]:
        script = self._script
        return _only_one(
            {script.logical_line(script.start(name)) for name in self._targets},
            {script.logical_line(script.start(name)) for name in self._torchs},
        )

    @functools.cached_property
    def _of_functions(self) -> dict[object, Origin]:
        script = self._script
        is_marked = (script.logical_line(script.start(n)) in self._marked for n in self._torchs)
        marked = [name for name, flag in zip(self._torchs, is_marked, strict=True) if flag]
        return _only_one(
            set(map(self._function_around, [*self._targets, *marked])),
            set(map(self._function_around, self._torchs)),
        )


def _outermost_function(tree: Tree, _: ast.AST, parent: ast.AST) -> ast.AST | None:
    if not isinstance(parent, Function):
        return None
    outer = [each for each in tree.ancestors(parent) if isinstance(each, Function)]
    return outer[-1] if outer else parent


def report_dropped_names(context: Context, bindings: Bindings) -> None:
    """A merged `F.relu(x)` is PyTorch's, but nothing says so once the port has no `F`."""
    script = context.script
    has_merged_lines = Origin.UPSTREAM.value in context.project.origins(script.document.path)
    if not has_merged_lines or any(each.name == "*" for each in bindings.all):
        return
    for word, names in script.scopes.names.items():
        if word == "torch" or word.startswith("__") or hasattr(builtins, word):
            continue
        for name in filter(is_read, names):
            is_merged = context.origin_at(script.start(name)) == Origin.UPSTREAM.value
            if (
                is_merged
                and not script.scopes.variable(name).is_defined
                and not context.skips(name)
            ):
                script.report(name, word, _UNRESOLVED)


def _only_one(targets: set[object], torchs: set[object]) -> dict[object, Origin]:
    """The parts of a file that name one framework and not the other."""
    return {part: Origin.PORT if part in targets else Origin.UPSTREAM for part in targets ^ torchs}
