"""Dropping PyTorch from the requirements that a setup.py spells out."""

import ast
import re
from collections.abc import Iterator

from opferry.builds import requirements
from opferry.engine.context import Context
from opferry.syntax.nodes import Function, is_string
from opferry.syntax.scopes import Variable
from opferry.syntax.script import Script
from opferry.text.patterns import deferred_pattern

_GROWING_METHODS = {"add", "append", "extend", "insert", "update"}
_COPYING_FUNCTIONS = {"dict", "list", "set", "sorted", "tuple"}
_LATE_COMMA = deferred_pattern(r"[ \t]*[\r\n\\][\s\\]*,")


def drop_torch_requirements(context: Context) -> None:
    script = context.script
    strings = [
        string
        for string in requirement_strings(script)
        if any(map(requirements.names_torch, requirement_lines(script, string)))
        and not context.skips(string)
    ]
    single = {each for each in strings if not re.search(r"\n|\\n", script.string_text(each) or "")}
    for string in strings:
        is_dropped = string in single and (
            _drop_element(script, string, single) or _drop_append(script, string)
        )
        outcome = requirements.DROPPED if is_dropped else requirements.LEFT
        script.report(string, requirements.API, outcome, script.span(string))


def requirement_strings(script: Script) -> Iterator[ast.AST]:
    pending: list[ast.AST | Variable] = list(_requirement_lists(script))
    seen: set[ast.AST | Variable] = set()
    while pending:
        node = pending.pop()
        if node in seen:
            continue
        seen.add(node)
        if isinstance(node, Variable):
            pending += _values_of(script, node)
        elif is_string(node):
            yield node
        else:
            pending += _sources(script, node)


def requirement_lines(script: Script, string: ast.AST) -> list[str]:
    return (script.string_text(string) or "").replace("\\n", "\n").splitlines()


def _requirement_lists(script: Script) -> Iterator[ast.AST]:
    """The values of install_requires and its kin, as keywords or in a dictionary of them."""
    for argument in script.find(ast.keyword):
        if argument.arg in requirements.KEYWORDS:
            yield argument.value
    for table in script.find(ast.Dict):
        for key, value in zip(table.keys, table.values, strict=True):
            if script.string_text(key) in requirements.KEYWORDS:
                yield value
    for item in script.find(ast.Subscript):
        if script.string_text(item.slice) in requirements.KEYWORDS:
            yield from _stored_in(script, item)


def _sources(script: Script, node: ast.AST) -> Iterator[ast.AST | Variable]:
    """The expressions whose values may end up in the value of `node`."""
    match node:
        case ast.List() | ast.Tuple() | ast.Set():
            yield from node.elts
        case ast.Dict() | ast.BoolOp():
            yield from node.values
        case ast.BinOp():
            yield from (node.left, node.right)
        case ast.IfExp():
            yield from (node.body, node.orelse)
        case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
            yield node.generators[0].iter
        case ast.Subscript() | ast.Starred():
            yield node.value
        case ast.Call(func=ast.Attribute(value=receiver)):
            yield receiver
        case ast.Call(func=ast.Name(function)) if function in _COPYING_FUNCTIONS:
            yield from (argument.value for argument in script.arguments(node))
        case ast.Call():
            yield node.func
        case ast.Name():
            yield script.scopes.variable(node)


def _values_of(script: Script, variable: Variable) -> Iterator[ast.AST]:
    for definition in variable.definitions:
        if isinstance(definition, Function):
            returns = (each for each in ast.walk(definition) if isinstance(each, ast.Return))
            yield from (each.value for each in returns if each.value)
    for mention in script.scopes.mentions(variable):
        yield from _stored_in(script, mention)


def _stored_in(script: Script, place: ast.AST) -> Iterator[ast.AST]:
    """What the statement around `place` assigns or adds to it."""
    match parent := script.parent(place):
        case ast.Assign() if parent.value is not place:
            yield parent.value
        case ast.AugAssign() | ast.AnnAssign() if parent.target is place and parent.value:
            yield parent.value
        case ast.Subscript() if parent.value is place:
            yield from _stored_in(script, parent)
        case ast.Attribute(attr=method) if method in _GROWING_METHODS:
            if call := script.call_of(parent):
                yield from (argument.value for argument in script.arguments(call))


def _drop_element(script: Script, string: ast.AST, dropped: set[ast.AST]) -> bool:
    collection = script.parent(string)
    if not isinstance(collection, ast.List | ast.Tuple | ast.Set):
        return False
    others = [each for each in collection.elts if each not in dropped]
    if len(others) < 2 and not isinstance(collection, ast.List):
        return _respell_short(script, collection, others)
    item = script.outer_span(string)
    if _LATE_COMMA.match(script.code, item.end):
        return False
    script.document.discard(script.document.list_item(item))
    return True


def _respell_short(script: Script, collection: ast.Tuple | ast.Set, kept: list[ast.expr]) -> bool:
    """Merely deleting "torch" would make a string of ("torch", "a"), and a dict of {"torch"}."""
    is_plain = all(isinstance(each, ast.Constant) and is_string(each) for each in kept)
    if not is_plain or script.comments_in(collection):
        return False
    item = "".join(map(script.text, kept))
    if isinstance(collection, ast.Set):
        text = f"{{{item}}}" if kept else "set()"
    else:
        text = f"({item},)" if kept else "()"
    script.document.discard(script.span(collection), text)
    return True


def _drop_append(script: Script, string: ast.AST) -> bool:
    match script.parent(string):
        case ast.Call(func=ast.Attribute(attr="append")) as call:
            if isinstance(statement := script.parent(call), ast.Expr):
                script.document.discard(script.span(statement), "pass")
                return True
    return False
