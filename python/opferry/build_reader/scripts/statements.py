"""The effect of a statement. interpreter.py adds functions, classes and imports."""

import ast
import builtins
import contextlib
import enum
import functools
from abc import abstractmethod
from typing import Any, NamedTuple

from opferry.build_reader.scripts import operators
from opferry.build_reader.scripts.expressions import Expressions
from opferry.build_reader.scripts.members import update
from opferry.build_reader.scripts.values import Raised, Record, Scope, Unknown, items_of

_ANY_EXCEPTION = {"BaseException", "Exception"}


class Jump(enum.Enum):
    BREAK = enum.auto()
    CONTINUE = enum.auto()


class Return(NamedTuple):
    value: Any


Exit = Jump | Return | None  # How a block was left.


def last_name(node: ast.AST | None) -> str:
    """`load` for `cpp_extension.load(...)`."""
    node = node.func if isinstance(node, ast.Call) else node
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")


@functools.cache
def called_names(node: ast.AST) -> set[str]:
    return {last_name(each) for each in ast.walk(node) if isinstance(each, ast.Call)}


def exception_classes(name: str) -> set[str]:
    standard = getattr(builtins, name, None)
    if isinstance(standard, type) and issubclass(standard, BaseException):
        return {each.__name__ for each in standard.__mro__}
    return {name, *_ANY_EXCEPTION}


def _caught_by(handler: ast.ExceptHandler) -> set[str]:
    listed = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
    names = {last_name(each) or "BaseException" for each in listed}
    return names | {"OSError"} if names & {"IOError", "EnvironmentError"} else names


class Statements(Expressions):
    building: frozenset[str] = frozenset()  # The names of the functions that lead to load().

    @abstractmethod
    def define(self, node: ast.FunctionDef | ast.ClassDef, scope: Scope) -> Any: ...

    @abstractmethod
    def import_names(self, node: ast.Import | ast.ImportFrom, scope: Scope) -> None: ...

    @abstractmethod
    def throw(self, exception: str) -> None: ...

    def execute(self, block: list[ast.stmt], scope: Scope) -> Exit:
        for statement in block:
            self.place = scope.path, statement.lineno
            self.run.spend()
            if (left := self._execute(statement, scope)) is not None:
                return left
        return None

    def assign(self, target: ast.expr, value: Any, scope: Scope) -> None:
        match target:
            case ast.Name(id=name):
                scope.bind(name, value)
            case ast.Tuple(elts=targets) | ast.List(elts=targets):
                for each, item in zip(targets, _unpack(targets, value), strict=True):
                    self.assign(each, item, scope)
            case ast.Starred(value=inner):
                self.assign(inner, value, scope)
            case ast.Attribute(value=owner, attr=name):
                self.set_attribute(self.evaluate(owner, scope), name, value)
            case ast.Subscript():
                container, key = self._items([target.value, target.slice], scope)
                if isinstance(container, list | dict):
                    with contextlib.suppress(LookupError, TypeError, ValueError):
                        container[key] = items_of(value) if isinstance(key, slice) else value

    def set_attribute(self, owner: Any, name: str, value: Any) -> None:
        if isinstance(owner, Record):
            owner.attributes[name] = value

    def _execute(self, node: ast.stmt, scope: Scope) -> Exit:
        match node:
            case ast.Expr(value=value):
                self.evaluate(value, scope)
            case ast.Assign(targets=targets, value=value):
                result = self.evaluate(value, scope)
                for target in targets:
                    self.assign(target, result, scope)
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                self.assign(target, self.evaluate(value, scope), scope)
            case ast.AugAssign():
                self.assign(node.target, self._augmented(node, scope), scope)
            case ast.If(test=test, body=body, orelse=other):
                return self.execute(body if self.test(test, scope) else other, scope)
            case ast.For():
                return self._for(node, scope)
            case ast.While():
                return self._while(node, scope)
            case ast.Try():
                return self._try(node, scope)
            case ast.With():
                return self._with(node, scope)
            case ast.Match():
                return self._match(node, scope)
            case ast.Return(value=returned):
                return Return(returned and self.evaluate(returned, scope))
            case ast.Break():
                return Jump.BREAK
            case ast.Continue():
                return Jump.CONTINUE
            case ast.Raise(exc=exception):
                self.throw(last_name(exception) or "Exception")
            case ast.FunctionDef() | ast.ClassDef():
                scope.bind(node.name, self.define(node, scope))
            case ast.Import() | ast.ImportFrom():
                self.import_names(node, scope)
            case ast.Global(names=names):
                scope.owners |= dict.fromkeys(names, scope.module)
            case ast.Nonlocal(names=names):
                scope.owners |= {name: scope.holder_of(name) or scope for name in names}
            case ast.Delete(targets=[ast.Subscript() as target]):
                container, key = self._items([target.value, target.slice], scope)
                with contextlib.suppress(LookupError, TypeError, ValueError):
                    del container[key]
        return None

    def _augmented(self, node: ast.AugAssign, scope: Scope) -> Any:
        """A container changes in place, as its other names must see."""
        left, right = self._items([node.target, node.value], scope)
        try:
            match left, node.op:
                case list(), ast.Add():
                    left.extend(items_of(right))
                case set(), ast.BitOr():
                    left.update(items_of(right))
                case dict(), ast.BitOr():
                    update(left, right)
                case _:
                    return operators.binary(type(node.op), left, right)
        except (ArithmeticError, LookupError, TypeError, ValueError):
            return Unknown()
        return left

    def _for(self, node: ast.For, scope: Scope) -> Exit:
        for item in self.iterate(node.iter, scope):
            self.assign(node.target, item, scope)
            left = self.execute(node.body, scope)
            if left is Jump.BREAK or isinstance(left, Return):
                return None if left is Jump.BREAK else left
        return self.execute(node.orelse, scope)

    def _while(self, node: ast.While, scope: Scope) -> Exit:
        """A round that rests on a choice is the last, since the next would choose the same."""
        while True:
            choices = self.run.choices
            if not self.test(node.test, scope):
                return self.execute(node.orelse, scope)
            left = self.execute(node.body, scope)
            if isinstance(left, Return):
                return left
            if left is Jump.BREAK or self.run.choices > choices:
                return None

    def _with(self, node: ast.With, scope: Scope) -> Exit:
        suppressed: set[str] = set()
        for item in node.items:
            manager = item.context_expr
            if isinstance(manager, ast.Call) and last_name(manager) == "suppress":
                suppressed.update(map(last_name, manager.args))
            value = self.evaluate(manager, scope)
            if item.optional_vars:
                self.assign(item.optional_vars, value, scope)
        left = self._guarded(node.body, suppressed, scope)
        return None if isinstance(left, Raised) else left

    def _try(self, node: ast.Try, scope: Scope) -> Exit:
        try:
            left = self._handle(node, scope)
        except Raised:
            self.execute(node.finalbody, scope)
            raise
        return self.execute(node.finalbody, scope) or left

    def _handle(self, node: ast.Try, scope: Scope) -> Exit:
        # Building is often the answer to a failure that cannot be foreseen here.
        fallback = next((h for h in node.handlers if called_names(h) & self.building), None)
        if fallback and not self.choose(node, scope):
            return self.execute(fallback.body, scope)
        caught = {name for handler in node.handlers for name in _caught_by(handler)}
        left = self._guarded(node.body, caught, scope)
        if not isinstance(left, Raised):
            return left or self.execute(node.orelse, scope)
        handler = next(each for each in node.handlers if _caught_by(each) & left.classes)
        if handler.name:
            scope.bind(handler.name, Unknown())
        return self.execute(handler.body, scope)

    def _guarded(self, block: list[ast.stmt], caught: set[str], scope: Scope) -> Exit | Raised:
        self.handled.append(caught)
        try:
            return self.execute(block, scope)
        except Raised as raised:
            if raised.classes & caught:
                return raised
            raise
        finally:
            self.handled.pop()

    def _match(self, node: ast.Match, scope: Scope) -> Exit:
        subject = self.evaluate(node.subject, scope)
        for case in node.cases:
            if self._fits(subject, case.pattern, scope) and (
                case.guard is None or self.test(case.guard, scope)
            ):
                return self.execute(case.body, scope)
        return None

    def _fits(self, subject: Any, pattern: ast.pattern, scope: Scope) -> bool:
        match pattern:
            case ast.MatchValue(value=value):
                is_equal = operators.compare(ast.Eq, subject, self.evaluate(value, scope))
                return self.is_true(is_equal, value, scope)
            case ast.MatchOr(patterns=patterns):
                return any(self._fits(subject, each, scope) for each in patterns)
            case ast.MatchAs(pattern=None, name=name):
                scope.bind(name or "_", subject)
                return True
        return self.choose(pattern, scope)


def _unpack(targets: list[ast.expr], value: Any) -> list[Any]:
    items = items_of(value)
    star = next((i for i, each in enumerate(targets) if isinstance(each, ast.Starred)), None)
    if star is not None and len(items) >= len(targets) - 1 and not isinstance(value, Unknown):
        end = len(items) - (len(targets) - star - 1)
        items[star:end] = [items[star:end]]
    return items if len(items) == len(targets) else [Unknown() for _ in targets]
