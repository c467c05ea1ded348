"""Which variable a name refers to, and where that variable is given its values."""

import ast
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import get_args

from opferry.syntax.nodes import Comprehension, Function
from opferry.syntax.tree import Inherited, Tree

# The field in which each kind of node has the name that it binds.
_BINDERS = {
    **dict.fromkeys((ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef), "name"),
    **dict.fromkeys((ast.ExceptHandler, ast.MatchAs, ast.MatchStar), "name"),
    ast.MatchMapping: "rest",
    ast.arg: "arg",
}
_AROUND_SCOPES = {*get_args(Function | Comprehension), ast.ClassDef, ast.Lambda, ast.comprehension}


@dataclass(eq=False)
class Variable:
    scope: ast.AST
    name: str
    # Assigned names, aliases of imports, parameters, definitions, handlers and patterns.
    definitions: list[ast.AST] = field(default_factory=list)
    imports: list[ast.alias] = field(default_factory=list)  # Those among the definitions.
    # Until a class's body has assigned a name, it reads the module's.
    fallback: "Variable | None" = None

    @property
    def is_defined(self) -> bool:
        return bool(self.definitions)

    def all_definitions(self) -> list[ast.AST]:
        return self.definitions + self.fallback.definitions if self.fallback else self.definitions


def _scope_finder(tree: Tree) -> Inherited[ast.AST]:
    def scope_entered(child: ast.AST, parent: ast.AST) -> ast.AST | None:
        """Decorators, defaults, annotations and a first iterable are evaluated outside."""
        if type(parent) not in _AROUND_SCOPES:
            return None
        if isinstance(parent, Function | ast.ClassDef):
            return parent if isinstance(child, ast.stmt) else None
        if isinstance(parent, ast.Lambda):
            return parent if child is parent.body else None
        if isinstance(parent, ast.comprehension) and child is parent.iter:
            whole = tree.parents[parent]
            is_first = isinstance(whole, Comprehension) and whole.generators[0] is parent
            return scope_of(whole) if is_first else None
        return parent if isinstance(parent, Comprehension) else None

    finder: Inherited[ast.AST] = Inherited(tree, scope_entered, tree.module)
    scope_of: Callable[[ast.AST], ast.AST] = weakref.proxy(finder)  # No cycle; see caching.py.
    return finder


class Scopes:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._variables: dict[tuple[ast.AST, str], Variable] = {}
        self._of_names: dict[ast.Name, Variable] = {}
        self.scope_of = _scope_finder(tree)
        self.names: defaultdict[str, list[ast.Name]] = defaultdict(list)
        self._declared = {
            (self.scope_of(statement), name): type(statement)
            for statement in (*tree.by_type[ast.Global], *tree.by_type[ast.Nonlocal])
            for name in statement.names
        }
        for name in tree.by_type[ast.Name]:
            self.names[name.id].append(name)
        bindings = [(self._binding_scope(node), name, node) for name, node in self._bindings()]
        self._bound_names = {name for _, name, _ in bindings}
        # What `nonlocal` refers to is known once the functions' own names are.
        for scope, name, node in sorted(bindings, key=lambda each: each[:2] in self._declared):
            variable = self._find(scope, name) if (scope, name) in self._declared else None
            variable = variable or self._variable(scope, name)
            variable.definitions.append(node)
            if isinstance(node, ast.alias):
                variable.imports.append(node)

    def variable(self, name: ast.Name) -> Variable:
        """A built-in name is a variable of the module that has no definition."""
        if name not in self._of_names:
            self._of_names[name] = self._find(self.scope_of(name), name.id)
        return self._of_names[name]

    def definitions(self, name: ast.Name) -> list[ast.AST]:
        return self.variable(name).all_definitions()

    def of_module(self) -> list[Variable]:
        found = self._variables.values()
        return [each for each in found if each.scope is self._tree.module and each.definitions]

    def mentions(self, variable: Variable) -> list[ast.Name]:
        return [name for name in self.names[variable.name] if self.variable(name) is variable]

    def is_taken(self, name: str) -> bool:
        """Whether the file has a meaning of its own for a name, anywhere."""
        return bool(self.names.get(name)) or name in self._bound_names

    def _find(self, scope: ast.AST, name: str) -> Variable:
        module, is_innermost = self._tree.module, True
        while scope is not module:
            if is_innermost or not isinstance(scope, ast.ClassDef):
                declared = self._declared.get((scope, name))
                if declared is ast.Global:
                    break
                if declared is None and (found := self._variables.get((scope, name))):
                    return found
            scope, is_innermost = self.scope_of(scope), False
        return self._variable(module, name)

    def _variable(self, scope: ast.AST, name: str) -> Variable:
        if (scope, name) not in self._variables:
            is_open = isinstance(scope, ast.ClassDef)
            fallback = self._variable(self._tree.module, name) if is_open else None
            self._variables[scope, name] = Variable(scope, name, fallback=fallback)
        return self._variables[scope, name]

    def _binding_scope(self, definition: ast.AST) -> ast.AST:
        parent = self._tree.parents[definition]
        if isinstance(definition, ast.arg):
            return self._tree.parents[parent]
        scope = self.scope_of(definition)
        while isinstance(parent, ast.NamedExpr) and isinstance(scope, Comprehension):
            scope = self.scope_of(scope)
        return scope

    def _bindings(self) -> Iterator[tuple[str, ast.AST]]:
        by_type = self._tree.by_type
        yield from ((each.id, each) for each in by_type[ast.Name] if type(each.ctx) is ast.Store)
        for alias in by_type[ast.alias]:
            yield alias.asname or alias.name.partition(".")[0], alias
        for kind, name in _BINDERS.items():
            yield from (
                (getattr(each, name), each) for each in by_type[kind] if getattr(each, name)
            )
