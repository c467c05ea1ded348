"""Which imports a name may hold where it is read, when it is also given other values.

`import torch.utils.data as data` is often followed by `for data in loader`. The statements of the
variable's scope are followed in order, through branches, loops and handlers. Only those that
mention the variable or leave a block are visited, and each once.
"""

import ast
import enum
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from opferry.syntax.nodes import Comprehension, Function, is_none
from opferry.syntax.parser import ParsedText
from opferry.syntax.scopes import Scopes, Variable
from opferry.syntax.tree import Tree


class _Other(enum.Enum):
    UNBOUND = enum.auto()
    STAND_IN = enum.auto()  # None, or what a handler puts in place of an import that failed.
    VALUE = enum.auto()


_State = frozenset[ast.alias | _Other]  # Empty where no path leads.
_NOWHERE: _State = frozenset()
_UNBOUND: _State = frozenset([_Other.UNBOUND])
_LEAVING = (ast.Return, ast.Raise, ast.Break, ast.Continue)


class Holding(NamedTuple):
    """What a name may hold at some place."""

    imports: tuple[ast.alias, ...]
    has_rival: bool = False  # It may also hold a value that is no import.
    is_rebound_later: bool = False  # That happens only after the function around it is defined.


class Flow:
    def __init__(self, parsed: ParsedText, tree: Tree, scopes: Scopes) -> None:
        self._parsed = parsed
        self._tree = tree
        self._scopes = scopes
        self._walks: dict[Variable, _Walk] = {}

    def held_by(self, name: ast.Name) -> Holding:
        variable = self._scopes.variable(name)
        fallback = variable.fallback
        if not variable.imports and not (fallback and fallback.imports):
            return Holding(())
        if len(variable.definitions) == 1 and not fallback:
            return Holding((variable.imports[0],))
        now, later = self._walk(variable).at(name)
        if fallback and _Other.UNBOUND in now:
            outer_now, outer_later = self._walk(fallback).at(name)
            now, later = now | outer_now, later | outer_later
        return self._holding(now, later)

    def may_be_unbound(self, name: ast.Name) -> bool:
        """Whether a global name may have no value from this file there, and so one from a star."""
        variable = self._scopes.variable(name)
        if variable.scope is not self._tree.module or not variable.definitions:
            return not variable.definitions
        now, later = self._walk(variable).at(name)
        return _Other.UNBOUND in now and not later

    def held_at_end(self, variable: Variable) -> Holding:
        if len(variable.definitions) == 1 or not variable.imports:
            return Holding(tuple(variable.imports))
        return self._holding(self._walk(variable).final, _NOWHERE)

    def _holding(self, now: _State, later: _State) -> Holding:
        imports = [each for each in now | later if isinstance(each, ast.alias)]
        has_rival = _Other.VALUE in now or (_Other.VALUE in later and now.isdisjoint(imports))
        is_rebound_later = _Other.VALUE in later and not has_rival
        return Holding(tuple(sorted(imports, key=self._parsed.start)), has_rival, is_rebound_later)

    def _walk(self, variable: Variable) -> "_Walk":
        if variable not in self._walks:
            self._walks[variable] = _Walk(self._parsed, self._tree, self._scopes, variable)
        return self._walks[variable]


class _Walk:
    """The values of one variable, at each mention of its name within its scope."""

    def __init__(self, parsed: ParsedText, tree: Tree, scopes: Scopes, variable: Variable) -> None:
        self._parsed = parsed
        self._tree = tree
        self._scopes = scopes
        self._scope = variable.scope
        self._states: dict[ast.AST, _State] = {}
        self._last_given: dict[ast.alias | _Other, int] = {}
        self._given: dict[ast.AST, _State] = {}  # By each definition,
        self._given_within: defaultdict[ast.AST, _State] = defaultdict(frozenset)  # and around it.
        self._children: dict[ast.AST, list[ast.AST]] = {self._scope: []}  # That lead to a mention.
        self._around_imports = {up for each in variable.imports for up in tree.ancestors(each)}
        self._at_any_time = _NOWHERE  # What other functions assign, through `global`.
        state = _UNBOUND
        for definition in variable.definitions:
            if isinstance(definition, ast.arg):
                state = frozenset([_Other.VALUE])
            elif self._is_deferred(definition):
                self._at_any_time |= {self._value_of(definition)}
            else:
                self._add_definition(definition)
        for name in scopes.names[variable.name]:
            self._mark_path_to(name)
        self.final = self._visit_all(self._children[self._scope], state) | self._at_any_time

    def at(self, name: ast.Name) -> tuple[_State, _State]:
        """What it holds there; and within a function, what it may be given before the call."""
        now = self._states.get(name) or frozenset(self._last_given)
        later = set(self._at_any_time)
        if self._is_deferred(name):
            start = self._parsed.start(name)
            later |= {value for value, offset in self._last_given.items() if offset > start}
        return now, frozenset(later)

    def _is_deferred(self, node: ast.AST) -> bool:
        """Whether it is in a function, which runs at some other time than the scope around it."""
        while node is not self._tree.module:
            if (node := self._scopes.scope_of(node)) is self._scope:
                return False
            if isinstance(node, Function | ast.Lambda):
                return True
        return False

    def _value_of(self, definition: ast.AST) -> ast.alias | _Other:
        if isinstance(definition, ast.alias):
            return definition
        statement = definition if isinstance(definition, ast.stmt) else self._parent(definition)
        if isinstance(statement, ast.Assign | ast.AnnAssign) and is_none(statement.value):
            return _Other.STAND_IN
        block = self._tree.parents.get(statement)
        if isinstance(block, ast.ExceptHandler) and self._parent(block) in self._around_imports:
            return _Other.STAND_IN
        return _Other.VALUE

    def _parent(self, node: ast.AST) -> ast.AST:
        return self._tree.parents[node]

    def _add_definition(self, definition: ast.AST) -> None:
        parent = self._parent(definition)
        if isinstance(parent, ast.AnnAssign) and parent.value is None:
            return
        value, offset = self._value_of(definition), self._parsed.start(definition)
        self._given[definition] = frozenset([value])
        self._last_given[value] = max(offset, self._last_given.get(value, 0))
        self._mark_path_to(definition)
        for outer in self._tree.ancestors(definition):
            if value in self._given_within[outer]:
                break
            self._given_within[outer] |= {value}

    def _mark_path_to(self, node: ast.AST) -> None:
        child = None
        while True:
            is_known = node in self._children
            self._children.setdefault(node, []).extend([child] if child else [])
            if is_known or node is self._tree.module:
                return
            child, node = node, self._parent(node)

    def _visit_all(self, nodes: Iterable[ast.AST], state: _State) -> _State:
        for node in sorted(nodes, key=self._position):
            state = self._visit(node, state)
        return state

    def _position(self, node: ast.AST) -> int:
        """Some kinds of node have none of their own."""
        while not hasattr(node, "lineno"):
            node = self._children[node][0]
        return self._parsed.start(node)

    def _run(self, parts: Iterable[ast.AST | None], state: _State) -> _State:
        """In the order given. Nothing goes on from a block that ends by leaving."""
        last = None
        for last in parts:
            if last is not None and last in self._children:
                state = self._visit(last, state)
        return _NOWHERE if isinstance(last, _LEAVING) else state

    def _visit(self, node: ast.AST, state: _State) -> _State:
        match node:
            case ast.Name(ctx=ast.Load() | ast.Del()):
                self._states[node] = state
                is_own = isinstance(node.ctx, ast.Del) and not self._is_deferred(node)
                return _UNBOUND if is_own else state
            case ast.Assign():
                return self._run([node.value, *node.targets], state)
            case ast.AugAssign() | ast.AnnAssign() | ast.NamedExpr():
                annotation = getattr(node, "annotation", None)
                return self._run([node.value, annotation, node.target], state)
            case ast.If():
                state = self._run([node.test], state)
                return self._run(node.body, state) | self._run(node.orelse, state)
            case ast.For() | ast.AsyncFor():
                state = self._run([node.iter], state) | self._given_within[node]
                return self._loop(node, self._run([node.target], state), state)
            case ast.While():
                state = self._run([node.test], state | self._given_within[node])
                return self._loop(node, state, state)
            case ast.Try() | ast.TryStar():
                return self._try(node, state)
            case ast.ExceptHandler():
                state = self._run([node.type], state)
                return self._run(node.body, self._given.get(node, state))
            case ast.Match():
                state = self._run([node.subject], state)
                arms = [self._run([arm.pattern, arm.guard, *arm.body], state) for arm in node.cases]
                return state.union(*arms)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
                self._visit_all(self._children[node], state)
                return self._given.get(node, state)
        after = self._visit_all(self._children[node], state)
        if isinstance(node, ast.BoolOp | ast.IfExp | Comprehension):  # Parts of it may not run.
            after |= state
        return self._given.get(node, after)

    def _loop(
        self, loop: ast.For | ast.AsyncFor | ast.While, entry: _State, head: _State
    ) -> _State:
        self._run(loop.body, entry)
        return head | self._run(loop.orelse, head)

    def _try(self, node: ast.Try | ast.TryStar, state: _State) -> _State:
        midway = state.union(*(self._given.get(each, _NOWHERE) for each in node.body))
        midway = midway.union(*(self._given_within[each] for each in node.body))
        state = self._run(node.orelse, self._run(node.body, state))
        for handler in node.handlers:
            is_marked = handler in self._children
            state |= self._visit(handler, midway) if is_marked else self._run(handler.body, midway)
        if any(each in self._children for each in node.finalbody):
            state |= midway | self._given_within[node]
        return self._run(node.finalbody, state)
