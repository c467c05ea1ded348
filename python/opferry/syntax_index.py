"""The parents, contexts and scopes of a syntax tree.

LibCST's providers of these take five times as long as parsing, which a large project feels. Here
one light walk finds the parents, and the rest is worked out for the nodes that are asked about.
"""

import dataclasses
import functools
from collections import defaultdict
from collections.abc import Iterator

import libcst as cst
from libcst.metadata import ExpressionContext

_NODES = frozenset(
    kind for kind in vars(cst).values() if isinstance(kind, type) and issubclass(kind, cst.CSTNode)
) - {cst.SimpleWhitespace, cst.Newline}
_COMPREHENSIONS = (cst.ListComp, cst.SetComp, cst.DictComp, cst.GeneratorExp)
_DEFINITIONS = (cst.FunctionDef, cst.ClassDef, cst.Param)
_UNPACKING = (cst.Tuple, cst.List, cst.Element, cst.StarredElement)
# The field in which each kind of node has what it assigns to.
_TARGETS: dict[type, str] = {
    **dict.fromkeys((cst.AssignTarget, cst.AnnAssign, cst.AugAssign, cst.NamedExpr), "target"),
    **dict.fromkeys((cst.For, cst.CompFor), "target"),
    **dict.fromkeys((*_DEFINITIONS, cst.AsName, cst.MatchAs, cst.MatchStar), "name"),
    cst.MatchMapping: "rest",
}
_LABELS: dict[type, str] = {
    cst.Attribute: "attr",
    cst.Arg: "keyword",
    cst.MatchKeywordElement: "key",
    cst.NameItem: "name",
}


@functools.cache
def _fields(kind: type) -> list[str]:
    return [field.name for field in dataclasses.fields(kind)]


class SyntaxIndex:
    def __init__(self, module: cst.Module) -> None:
        self._module = module
        self.parents: dict[cst.CSTNode, cst.CSTNode] = {}
        self.by_type: defaultdict[type, list[cst.CSTNode]] = defaultdict(list)  # Outer ones first.
        pending: list[cst.CSTNode] = [module]
        for node in pending:
            self.by_type[type(node)].append(node)
            for name in _fields(type(node)):
                value = getattr(node, name)
                for child in value if isinstance(value, list | tuple) else (value,):
                    if type(child) in _NODES:
                        self.parents[child] = node
                        pending.append(child)

    def context(self, node: cst.CSTNode) -> ExpressionContext | None:
        """Whether a name is read, assigned or deleted; None for an attribute's or a keyword's."""
        parent = self.parents[node]
        if getattr(parent, _LABELS.get(type(parent), ""), None) is node:
            return None
        while isinstance(parent, _UNPACKING):
            node, parent = parent, self.parents[parent]
        if isinstance(parent, cst.Del):
            return ExpressionContext.DEL
        is_target = getattr(parent, _TARGETS.get(type(parent), ""), None) is node
        return ExpressionContext.STORE if is_target else ExpressionContext.LOAD

    def definitions(self, name: cst.Name) -> list[cst.CSTNode]:
        """The imports, assigned names, parameters and definitions that `name` may refer to."""
        for depth, scope in enumerate(self._scopes(name)):
            if depth and isinstance(scope, cst.ClassDef):
                continue
            if self._declared.get((scope, name.value)) is cst.Global:
                break
            if found := self._bound.get((scope, name.value)):
                # Until a class's body has assigned a name, it reads the module's.
                is_open = isinstance(scope, cst.ClassDef)
                return found + self._bound.get((self._module, name.value), []) * is_open
        return self._bound.get((self._module, name.value), [])

    def _scopes(self, node: cst.CSTNode) -> Iterator[cst.CSTNode]:
        """Those around a node, from the inside. Defaults and decorators are evaluated outside."""
        path = [node]
        while (outer := self.parents.get(path[-1])) is not None:
            if isinstance(outer, cst.FunctionDef | cst.Lambda | cst.ClassDef):
                is_parameter = len(path) == 3 and getattr(path[1], "name", None) is node
                if path[-1] is outer.body or (is_parameter and isinstance(path[1], cst.Param)):
                    yield outer
            elif isinstance(outer, _COMPREHENSIONS) and outer.for_in.iter not in path:
                yield outer
            path.append(outer)
        yield self._module

    @functools.cached_property
    def _declared(self) -> dict[tuple[cst.CSTNode, str], type]:
        return {
            (next(self._scopes(item)), item.name.value): type(self.parents[item])
            for item in self.by_type[cst.NameItem]
            if isinstance(item, cst.NameItem)
        }

    @functools.cached_property
    def _bound(self) -> dict[tuple[cst.CSTNode, str], list[cst.CSTNode]]:
        bound: dict[tuple[cst.CSTNode, str], list[cst.CSTNode]] = {}
        for place, name, definition in self._bindings():
            scopes = self._scopes(place)
            scope, is_walrus = next(scopes), isinstance(self.parents[place], cst.NamedExpr)
            while scope is not self._module:
                declared = self._declared.get((scope, name))
                if declared is None and not (is_walrus and isinstance(scope, _COMPREHENSIONS)):
                    break
                scope = self._module if declared is cst.Global else next(scopes)
            bound.setdefault((scope, name), []).append(definition)
        return bound

    def _bindings(self) -> Iterator[tuple[cst.CSTNode, str, cst.CSTNode]]:
        """Where each name is bound, the name, and what `definitions` gives for it."""
        for node in [*self.by_type[cst.Name], *self.by_type[cst.ImportAlias]]:
            parent = self.parents[node]
            if isinstance(node, cst.ImportAlias):
                yield node, node.evaluated_alias or node.evaluated_name.partition(".")[0], parent
            elif (
                isinstance(node, cst.Name)
                and self.context(node) is ExpressionContext.STORE
                and not isinstance(self.parents.get(parent), cst.ImportAlias)
            ):
                yield node, node.value, parent if isinstance(parent, _DEFINITIONS) else node
