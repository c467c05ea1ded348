"""The script's own functions and classes. interpreter.py adds modules."""

import ast
import functools
from typing import Any

from opferry.build_reader.choices import Run
from opferry.build_reader.scripts.statements import Return, Statements, last_name
from opferry.build_reader.scripts.values import Builtin, Class, Record, Scope, Unknown, items_of

_DEEPEST_CALL = 24


class Function:
    """One of the script's. Decorators are taken to leave it as it is."""

    def __init__(
        self, interpreter: "Objects", node: ast.FunctionDef | ast.Lambda, scope: Scope
    ) -> None:
        self.node = node
        self.scope = scope
        self.owner: Class | None = None
        self.decorators = set(map(last_name, getattr(node, "decorator_list", [])))
        self._interpreter = interpreter
        parameters = node.args
        self._positional = [each.arg for each in parameters.posonlyargs + parameters.args]
        defaults = [
            *zip(self._positional[::-1], parameters.defaults[::-1], strict=False),
            *zip([each.arg for each in parameters.kwonlyargs], parameters.kw_defaults, strict=True),
        ]
        self._defaults = {k: interpreter.evaluate(v, scope) for k, v in defaults if v is not None}

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        scope = Scope(self.scope.path, self.scope)
        scope.names = self._bind(arguments, keywords)
        if self.owner and arguments:
            scope.names["super"] = Builtin(lambda *_: Super(arguments[0], self.owner), True)
        return self._interpreter.enter(self.node, scope)

    def __repr__(self) -> str:
        return repr(Unknown())

    def _bind(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> dict[str, Any]:
        parameters = self.node.args
        names = self._positional + [each.arg for each in parameters.kwonlyargs]
        bound = {name: keywords.pop(name, self._defaults.get(name, Unknown())) for name in names}
        bound.update(zip(self._positional, arguments, strict=False))
        if parameters.vararg:
            bound[parameters.vararg.arg] = arguments[len(self._positional) :]
        if parameters.kwarg:
            bound[parameters.kwarg.arg] = keywords
        return bound


class Super:
    def __init__(self, instance: Any, below: Class | None) -> None:
        self.instance = instance
        self.below = below


class Objects(Statements):
    def __init__(self, run: Run, path: str) -> None:
        super().__init__(run, path)
        self.functions: list[Function] = []
        self._depth = 0

    def function(self, node: ast.FunctionDef | ast.Lambda, scope: Scope) -> Function:
        self.functions.append(Function(self, node, scope))
        return self.functions[-1]

    def define(self, node: ast.FunctionDef | ast.ClassDef, scope: Scope) -> Any:
        if isinstance(node, ast.FunctionDef):
            return self.function(node, scope)
        body = Scope(scope.path, scope)
        self.execute(node.body, body)
        defined = Class(body.names, self._items(node.bases, scope))
        for member in body.names.values():
            if isinstance(member, Function) and member.scope is body:
                member.scope, member.owner = scope, defined
        if {"dataclass", "NamedTuple"} & set(map(last_name, node.decorator_list + node.bases)):
            fields = [last_name(s.target) for s in node.body if isinstance(s, ast.AnnAssign)]
            defined.attributes["_fields"] = fields
        return defined

    def enter(self, node: ast.FunctionDef | ast.Lambda, scope: Scope) -> Any:
        if self._depth >= _DEEPEST_CALL:
            return Unknown()
        self._depth += 1
        try:
            if isinstance(node, ast.Lambda):
                return self.evaluate(node.body, scope)
            left = self.execute(node.body, scope)
        finally:
            self._depth -= 1
        if _is_generator(node):
            return scope.yielded or []
        return left.value if isinstance(left, Return) else None

    def call(self, function: Any, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        if isinstance(function, Class):
            fields = items_of(function.attributes.get("_fields", []))
            given = dict(zip(fields, arguments, strict=False)) | keywords if fields else {}
            instance = Record(given, [function])
            self.call(self.attribute(instance, "__init__"), arguments, keywords)
            return instance
        if isinstance(function, Function | Builtin):
            return function(*arguments, **keywords)
        return Unknown()

    def member_of_record(self, record: Record, name: str, lineage: list[Any]) -> Any:
        holder = next((r for r in lineage if isinstance(r, Record) and name in r.attributes), None)
        base = next((each for each in lineage if isinstance(each, Builtin)), None)
        if name == "__init__" and base and not holder:
            return Builtin(functools.partial(_initialise_as, base, record), tolerant=True)
        member = holder.attributes[name] if holder else Unknown()
        if not (isinstance(member, Function) and isinstance(holder, Class)):
            return member
        is_class = isinstance(record, Class)
        if "classmethod" in member.decorators:
            return Builtin(functools.partial(member, record if is_class else record.bases[0]), True)
        if is_class or "staticmethod" in member.decorators:
            return member
        if member.decorators & {"property", "cached_property"}:
            return member(record)
        return Builtin(functools.partial(member, record), tolerant=True)


def _initialise_as(base: Builtin, instance: Record, /, *arguments: Any, **keywords: Any) -> None:
    """For a subclass of Extension: the instance and the extension share their attributes."""
    made = base(*arguments, **keywords)
    if isinstance(made, Record):
        instance.attributes |= made.attributes
        made.attributes = instance.attributes


@functools.cache
def _is_generator(function: ast.FunctionDef) -> bool:
    pending: list[ast.AST] = list(function.body)
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Yield | ast.YieldFrom):
            return True
        if not isinstance(node, ast.FunctionDef | ast.Lambda):
            pending += ast.iter_child_nodes(node)
    return False
