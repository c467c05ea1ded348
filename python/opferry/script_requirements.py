"""Dropping PyTorch from the requirements that a setup.py spells out."""

from collections.abc import Iterator

import libcst as cst

from opferry import requirements
from opferry.script import Script, string_value

_GROWING_METHODS = {"add", "append", "extend", "insert", "update"}
_COPYING_FUNCTIONS = {"dict", "list", "set", "sorted", "tuple"}


def drop_torch_requirements(script: Script) -> None:
    for string in requirement_strings(script):
        if any(map(requirements.names_torch, requirement_lines(string))):
            _drop(script, string, string_value(string) or "")


def requirement_strings(script: Script) -> Iterator[cst.CSTNode]:
    pending = list(_requirement_lists(script))
    seen: set[cst.CSTNode] = set()
    while pending:
        node = pending.pop()
        if node in seen:
            continue
        seen.add(node)
        if string_value(node) is None:
            pending += _sources(script, node)
        else:
            yield node


def requirement_lines(string: cst.CSTNode) -> list[str]:
    return (string_value(string) or "").replace("\\n", "\n").splitlines()


def _requirement_lists(script: Script) -> Iterator[cst.CSTNode]:
    """The values of install_requires and its kin, as keywords or in a dictionary of them."""
    for argument in script.find(cst.Arg):
        if argument.keyword and argument.keyword.value in requirements.KEYWORDS:
            yield argument.value
    for entry in script.find(cst.DictElement):
        if string_value(entry.key) in requirements.KEYWORDS:
            yield entry.value
    for index in script.find(cst.Index):
        if string_value(index.value) in requirements.KEYWORDS:
            yield from _stored_in(script, script.parent(script.parent(index)))


def _sources(script: Script, node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """The expressions whose values may end up in the value of `node`."""
    match node:
        case cst.List() | cst.Tuple() | cst.Set() | cst.Dict():
            yield from (element.value for element in node.elements)
        case cst.BinaryOperation() | cst.BooleanOperation():
            yield from (node.left, node.right)
        case cst.IfExp():
            yield from (node.body, node.orelse)
        case cst.ListComp() | cst.SetComp() | cst.GeneratorExp():
            yield node.for_in.iter
        case cst.Subscript():
            yield node.value
        case cst.Call(func=cst.Attribute(value=receiver)):
            yield receiver
        case cst.Call(func=cst.Name(value=function)) if function in _COPYING_FUNCTIONS:
            yield from (argument.value for argument in node.args)
        case cst.Call():
            yield node.func
        case cst.Name():
            yield from _values_of(script, node)


def _values_of(script: Script, name: cst.Name) -> Iterator[cst.CSTNode]:
    definitions = script.definitions(name)
    for definition in definitions:
        if isinstance(definition, cst.FunctionDef):
            yield from (each.value for each in script.find(cst.Return, definition) if each.value)
    for mention in script.find(cst.Name):
        if mention.value == name.value and script.definitions(mention) == definitions:
            yield from _stored_in(script, mention)


def _stored_in(script: Script, place: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """What the statement around `place` assigns or adds to it."""
    match parent := script.parent(place):
        case cst.AssignTarget():
            yield cst.ensure_type(script.parent(parent), cst.Assign).value
        case cst.AugAssign() | cst.AnnAssign() if parent.target is place and parent.value:
            yield parent.value
        case cst.Subscript():
            yield from _stored_in(script, parent)
        case cst.Attribute(attr=cst.Name(value=method)) if method in _GROWING_METHODS:
            if isinstance(call := script.parent(parent), cst.Call):
                yield from (argument.value for argument in call.args)


def _drop(script: Script, string: cst.CSTNode, text: str) -> None:
    is_single = "\n" not in text and "\\n" not in text
    dropped = is_single and (_drop_element(script, string) or _drop_append(script, string))
    script.report(string, requirements.API, requirements.DROPPED if dropped else requirements.LEFT)


def _drop_element(script: Script, string: cst.CSTNode) -> bool:
    element = script.parent(string)
    if not isinstance(element, cst.Element):
        return False
    collection = script.parent(element)
    if isinstance(collection, cst.Tuple | cst.Set):
        others = [each for each in collection.elements if not _is_torch(each.value)]
        if len(others) < 2:
            return _respell_short(script, collection, others)
    item = script.span(string, parentheses=True)
    span = script.document.list_item(item)
    if isinstance(element.comma, cst.Comma) and script.span(element.comma).start > span.end:
        return False  # Its comma is on a later line.
    script.document.replace(span, "")
    return True


def _is_torch(node: cst.CSTNode) -> bool:
    return requirements.names_torch(string_value(node) or "")


def _respell_short(
    script: Script, collection: cst.Tuple | cst.Set, kept: list[cst.BaseElement]
) -> bool:
    """Merely deleting "torch" would make a string of ("torch", "a"), and a dict of {"torch"}."""
    is_plain = all(isinstance(element.value, cst.SimpleString) for element in kept)
    if not is_plain or script.find(cst.Comment, collection):
        return False
    item = "".join(script.document[script.span(element.value)] for element in kept)
    if isinstance(collection, cst.Set):
        text = f"{{{item}}}" if kept else "set()"
    else:
        text = f"({item},)" if kept else "()"
    script.document.replace(script.span(collection, parentheses=True), text)
    return True


def _drop_append(script: Script, string: cst.CSTNode) -> bool:
    argument, call, statement, *_ = script.ancestors(string)
    match argument, call, statement:
        case cst.Arg(), cst.Call(func=cst.Attribute(attr=cst.Name(value="append"))), cst.Expr():
            script.document.replace(script.span(statement), "pass")
            return True
    return False
