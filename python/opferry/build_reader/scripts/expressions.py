"""The value of an expression. statements.py adds the rest of the language."""

import ast
import functools
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any

from opferry.build_reader.assumptions import HOLE
from opferry.build_reader.choices import Run
from opferry.build_reader.scripts import operators
from opferry.build_reader.scripts.extensions import UNKNOWN_KEYWORDS, Place
from opferry.build_reader.scripts.file_access import TextFile, Walk
from opferry.build_reader.scripts.members import update
from opferry.build_reader.scripts.values import (
    LONGEST,
    Lazy,
    Raised,
    Scope,
    Unknown,
    has_unknown,
    is_unknown,
    items_of,
)

_Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp
_Sized = str | list | tuple | dict | set  # type: ignore[type-arg]
_ITEMS_IN_A_STEP = 256


class Expressions(ABC):
    def __init__(self, run: Run, path: str) -> None:
        self.run = run
        self.place: Place = (path, 1)
        self.handled: list[set[str]] = []  # The exceptions that each open `try` catches.

    @abstractmethod
    def attribute(self, value: Any, name: str) -> Any: ...

    @abstractmethod
    def assign(self, target: ast.expr, value: Any, scope: Scope) -> None: ...

    @abstractmethod
    def call(self, function: Any, arguments: list[Any], keywords: dict[str, Any]) -> Any: ...

    @abstractmethod
    def builtin(self, name: str, scope: Scope) -> Any: ...

    @abstractmethod
    def function(self, node: ast.Lambda, scope: Scope) -> Any: ...

    def evaluate(self, node: ast.expr, scope: Scope) -> Any:
        self.run.spend()
        try:
            value = self._evaluate(node, scope)
        except (LookupError, OSError, ValueError, ZeroDivisionError) as error:
            # The script's own failure, which it may be waiting for.
            self.raise_if_handled({each.__name__ for each in type(error).__mro__})
            return Unknown()
        except Raised:
            raise
        except Exception:  # Python's own operation could not work with what is known.
            return Unknown()
        if isinstance(value, _Sized):
            self.run.spend(len(value) // _ITEMS_IN_A_STEP // (64 if isinstance(value, str) else 1))
            return value if len(value) <= LONGEST else Unknown()
        return value

    def raise_if_handled(self, classes: set[str]) -> None:
        if any(classes & caught for caught in self.handled):
            raise Raised(classes)

    def choose(self, node: ast.expr | ast.stmt | ast.pattern, scope: Scope) -> bool:
        return self.run.choose((scope.path, node.lineno, node.col_offset, node.end_col_offset))

    def is_true(self, value: Any, node: ast.expr, scope: Scope) -> bool:
        if isinstance(value, Unknown):
            if value.truth is None:
                value.truth = self.choose(node, scope)
            return value.truth
        is_only_holes = isinstance(value, str) and value and not value.strip(HOLE)
        return self.choose(node, scope) if is_only_holes else bool(value)

    def test(self, node: ast.expr, scope: Scope) -> bool:
        return self.is_true(self.evaluate(node, scope), node, scope)

    def iterate(self, node: ast.expr, scope: Scope) -> Iterable[Any]:
        value = self.evaluate(node, scope)
        if isinstance(value, Walk):
            return value.steps
        if isinstance(value, Unknown) and not self.choose(node, scope):
            return []
        return list(value.lines) if isinstance(value, TextFile) else items_of(value)

    def look_up(self, name: str, scope: Scope) -> Any:
        holder = scope.holder_of(name)
        if holder is None:
            return self.builtin(name, scope)
        if isinstance(lazy := holder.names[name], Lazy):
            holder.names[name] = Unknown()  # In case the import leads back here.
            holder.names[name] = lazy.load()
        return holder.names[name]

    def _evaluate(self, node: ast.expr, scope: Scope) -> Any:
        value_of = functools.partial(self.evaluate, scope=scope)
        match node:
            case ast.Constant(value=value):
                return value.decode("latin-1") if isinstance(value, bytes) else value
            case ast.Name(id=name):
                return self.look_up(name, scope)
            case ast.Attribute(value=owner, attr=name):
                return self.attribute(value_of(owner), name)
            case ast.Call():
                return self._call(node, scope)
            case ast.List(elts=items):
                return self._items(items, scope)
            case ast.Tuple(elts=items):
                return tuple(self._items(items, scope))
            case ast.Set(elts=items):
                return set(self._items(items, scope))
            case ast.Dict():
                return self._dictionary(node, scope)
            case ast.JoinedStr(values=parts):
                return "".join(str(value_of(part)) for part in parts)
            case ast.FormattedValue(value=inner, format_spec=specification):
                value = repr(value_of(inner)) if node.conversion == ord("r") else value_of(inner)
                return operators.format_value(
                    value, value_of(specification) if specification else ""
                )
            case ast.BinOp(left=left, op=kind, right=right):
                return operators.binary(type(kind), value_of(left), value_of(right))
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return not self.test(operand, scope)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return -value_of(operand)
            case ast.BoolOp():
                return self._short_circuit(node, scope)
            case ast.Compare():
                return self._compare(node, scope)
            case ast.IfExp(test=test, body=body, orelse=other):
                return value_of(body if self.test(test, scope) else other)
            case ast.Subscript(value=container, slice=key):
                return operators.subscript(value_of(container), value_of(key))
            case ast.Slice():
                return slice(*(b and value_of(b) for b in (node.lower, node.upper, node.step)))
            case ast.ListComp() | ast.GeneratorExp():
                return [self.evaluate(node.elt, inner) for inner in self._rounds(node, scope)]
            case ast.SetComp():
                return {self.evaluate(node.elt, inner) for inner in self._rounds(node, scope)}
            case ast.DictComp():
                pair = [node.key, node.value]
                return dict(self._items(pair, inner) for inner in self._rounds(node, scope))
            case ast.NamedExpr(target=target, value=inner):
                self.assign(target, value := value_of(inner), scope)
                return value
            case ast.Lambda():
                return self.function(node, scope)
            case ast.Yield(value=ast.expr() as inner):
                scope.yielded = [*(scope.yielded or []), value_of(inner)]
            case ast.YieldFrom(value=inner):
                scope.yielded = [*(scope.yielded or []), *self.iterate(inner, scope)]
        return Unknown()

    def _items(self, nodes: list[ast.expr], scope: Scope) -> list[Any]:
        items: list[Any] = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                items += items_of(self.evaluate(node.value, scope))
            else:
                items.append(self.evaluate(node, scope))
        return items

    def _dictionary(self, node: ast.Dict, scope: Scope) -> dict[Any, Any]:
        mapping: dict[Any, Any] = {}
        for key, value in zip(node.keys, node.values, strict=True):
            update(
                mapping, [self._items([key, value], scope)] if key else self.evaluate(value, scope)
            )
        return mapping

    def _call(self, node: ast.Call, scope: Scope) -> Any:
        function = self.evaluate(node.func, scope)
        arguments = self._items(node.args, scope)
        keywords: dict[Any, Any] = {}
        for keyword in node.keywords:
            value = self.evaluate(keyword.value, scope)
            update(keywords, {keyword.arg: value} if keyword.arg else value)
        if has_unknown(keywords):
            keywords = {UNKNOWN_KEYWORDS if is_unknown(k) else k: v for k, v in keywords.items()}
        self.place = scope.path, node.lineno
        return self.call(function, arguments, keywords)

    def _short_circuit(self, node: ast.BoolOp, scope: Scope) -> Any:
        for operand in node.values[:-1]:
            value = self.evaluate(operand, scope)
            if self.is_true(value, operand, scope) == isinstance(node.op, ast.Or):
                return value
        return self.evaluate(node.values[-1], scope)

    def _compare(self, node: ast.Compare, scope: Scope) -> bool | Unknown:
        left = self.evaluate(node.left, scope)
        result: bool | Unknown = True
        for kind, operand in zip(node.ops, node.comparators, strict=True):
            right = self.evaluate(operand, scope)
            holds = operators.compare(type(kind), left, right)
            if holds is False:
                return False
            left, result = right, result if holds is True else holds
        return result

    def _rounds(self, node: _Comprehension, scope: Scope) -> Iterator[Scope]:
        """The scope of a comprehension, once for each item."""
        inner = Scope(scope.path, scope)

        def loop(clauses: list[ast.comprehension]) -> Iterator[Scope]:
            if not clauses:
                yield inner
                return
            for item in self.iterate(clauses[0].iter, inner):
                self.assign(clauses[0].target, item, inner)
                if all(self.test(condition, inner) for condition in clauses[0].ifs):
                    yield from loop(clauses[1:])

        return loop(node.generators)
