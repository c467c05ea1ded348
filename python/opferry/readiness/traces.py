"""What importing one module always runs, and at which of its findings that fails.

Code under a condition or a handler may not run, so it stops nothing. Nor does code in a function,
unless the module itself calls that.
"""

import ast
import posixpath
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from opferry.project.files import Project
from opferry.project.modules import find_module
from opferry.syntax.imports import Import
from opferry.syntax.nodes import (
    Comprehension,
    Function,
    ImportStatement,
    is_read,
    is_within,
    root_of,
)
from opferry.syntax.parser import ParsedText, decode
from opferry.syntax.script import Script
from opferry.syntax.tokens import UnreadableError

# With these, the text at hand is not what the port will have.
_OPEN = frozenset(["delegated", "ported-by-hand"])
_GIVEN_UP = frozenset(["limit", "timeout", "crash"])


class Finding(NamedTuple):
    offset: int  # In the original, in bytes.
    api: str
    code: str


class Trace(NamedTuple):
    """As in lib/report/causes.h."""

    file: str
    imports: list[str]
    obstacles: list[int]
    imports_torch: bool


def unread(path: str, findings: Sequence[Finding]) -> Trace:
    """Of a file that was copied unchanged, which its findings say."""
    return Trace(path, [], [each.offset for each in findings], imports_torch=False)


def trace_of(project: Project, path: str, original: bytes, findings: Sequence[Finding]) -> Trace:
    left = [each for each in findings if each.code not in _OPEN]
    if any(each.code in _GIVEN_UP for each in left):
        return unread(path, left)
    try:
        text = decode(path, project.read(path)).text
        names = list(_always_imported(ParsedText(text).module))
        obstacles = _failing_on_import(Script(path, original), left) if left else set()
    except UnreadableError:
        return unread(path, left)
    imports_torch = len(left) == len(findings) and any(is_within(name, "torch") for name in names)
    if imports_torch:
        obstacles |= {each.offset for each in left if _keeps_the_import(each, text)}
    return Trace(path, _files_run(project, path, names), sorted(obstacles), imports_torch)


def _keeps_the_import(finding: Finding, converted: str) -> bool:
    """A name that has a placeholder is written as a member of that, and a method needs none."""
    is_name = is_within(finding.api, "torch") and not finding.api.startswith("torch.Tensor.")
    return (is_name and f".{finding.api}" not in converted) or finding.code == "conflict"


def _always_imported(module: ast.Module) -> Iterator[str]:
    for node in _always_run(module):
        if isinstance(node, ImportStatement):
            yield from (Import.of(node, alias).imported for alias in node.names)


def _files_run(project: Project, path: str, names: list[str]) -> list[str]:
    """Importing `a.b.c` runs `a` and `a.b` first, and that goes for the file itself too."""
    files = {posixpath.join(folder, "__init__.py") for folder in project.folders_above(path)}
    for name in names:
        dots = name[: len(name) - len(name.lstrip("."))]
        parts = name.removeprefix(dots).split(".")
        for count in range(0 if dots else 1, len(parts) + 1):
            module = find_module(project, dots + ".".join(parts[:count]), posixpath.dirname(path))
            if module and module.file:
                files.add(module.file)
    return sorted(file for file in files - {path} if file in project)


def _failing_on_import(script: Script, findings: Sequence[Finding]) -> set[int]:
    imports, uses = set(), set()
    for node in _always_run(script.module):
        if isinstance(node, ImportStatement):
            imports.add(_bytes_of(script, node))
        elif isinstance(node, ast.Name | ast.Attribute) and _is_put_to_use(script, node):
            start, end = _bytes_of(script, node)
            if isinstance(node, ast.Attribute) and not isinstance(root_of(node), ast.Name):
                start = end - len(node.attr)  # What it is a member of is judged by itself.
            uses.add((start, end))
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            uses.add(_bytes_of(script, node))
    return {
        each.offset
        for each in findings
        for start, end in (imports if each.code == "dependency" else uses)
        if start <= each.offset < end
    }


def _bytes_of(script: Script, node: ast.AST) -> tuple[int, int]:
    span = script.span(node)
    return script.document.byte_offset(span.start), script.document.byte_offset(span.end)


def _is_put_to_use(script: Script, name: ast.expr) -> bool:
    """A placeholder may be mentioned: as a base class, in an annotation, or as an argument."""
    parent = script.parent(name)
    match parent:
        case ast.Call(ast.Name("getattr"), [owner, *_]) if owner is name:
            return _is_put_to_use(script, parent)
        case ast.Call(func):
            return func is name
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return name in parent.decorator_list
        case ast.If() | ast.While() | ast.Assert() | ast.For() | ast.UnaryOp() | ast.BoolOp():
            return True
        case ast.BinOp(op=operator):
            return not isinstance(operator, ast.BitOr)
    return isinstance(name, ast.Attribute) and not is_read(name)


def _always_run(module: ast.Module) -> Iterator[ast.AST]:
    definitions = [each for each in module.body if isinstance(each, ast.FunctionDef)]
    uncalled = {each.name: each for each in definitions if not each.decorator_list}
    pending: list[ast.AST] = [module]
    for node in pending:
        yield node
        pending += _parts_always_run(node)
        match node:
            case ast.Call(ast.Name(name)) if name in uncalled:
                pending += _statements_always_run(uncalled.pop(name))


def _statements_always_run(function: ast.FunctionDef) -> Iterator[ast.stmt]:
    """Up to the first that may return. Calling a generator runs none."""
    if any(isinstance(each, ast.Yield | ast.YieldFrom) for each in ast.walk(function)):
        return
    for statement in function.body:
        yield statement
        if any(isinstance(each, ast.Return) for each in ast.walk(statement)):
            return


def _parts_always_run(node: ast.AST) -> Sequence[ast.AST]:
    if isinstance(node, Function):
        defaults = [*node.args.defaults, *filter(None, node.args.kw_defaults)]
        return [*node.decorator_list, *defaults]
    if isinstance(node, Comprehension):
        return [node.generators[0].iter]
    match node:
        case ast.If(test) | ast.IfExp(test) | ast.While(test) | ast.Assert(test):
            return [test]
        case ast.For(iter=first) | ast.Match(first) | ast.BoolOp(values=[first, *_]):
            return [first]
        case ast.Try(handlers=[_, *_]) | ast.TryStar():
            return node.finalbody
        case ast.With(items) if any("suppress" in ast.unparse(item) for item in items):
            return []
        case ast.AnnAssign(value=value):
            return [value] if value else []
        case ast.Lambda():
            return []
    return list(ast.iter_child_nodes(node))
