"""What importing one module always runs, and at which of its findings that fails.

Code under a condition or a handler may not run, so it stops nothing. Nor does code in a function,
unless the module itself calls that.
"""

import ast
import bisect
from collections.abc import Callable, Iterator, Sequence

from opferry.syntax.imports import Import
from opferry.syntax.nodes import Comprehension, Function, ImportStatement, is_read, root_of
from opferry.syntax.script import Script
from opferry.text.findings import Finding

_LEAVES = ast.Name | ast.Constant | ImportStatement | ast.Lambda | ast.expr_context


def always_imported(module: ast.Module) -> Iterator[str]:
    for node in _always_run(module, lambda node: isinstance(node, ast.stmt)):
        if isinstance(node, ImportStatement):
            yield from (Import.of(node, alias).imported for alias in node.names)


def failing_on_import(script: Script, findings: Sequence[Finding]) -> set[int]:
    imports, uses, lines = set(), set(), sorted({each.line for each in findings})
    last_line = script.document.line_number(len(script.document.text))

    def may_hold_one(node: ast.AST) -> bool:
        # The code in an f-string is parsed apart, and numbered from beyond the last line.
        if not isinstance(node, ast.expr) or node.lineno > last_line:
            return True
        last = node.end_lineno or last_line
        return bisect.bisect_left(lines, node.lineno) < bisect.bisect_right(lines, last)

    for node in filter(may_hold_one, _always_run(script.module, may_hold_one)):
        if isinstance(node, ImportStatement):
            imports.add(_bytes_of(script, node))
        elif isinstance(node, ast.Name | ast.Attribute) and _is_put_to_use(script, node):
            start, end = _bytes_of(script, node)
            if isinstance(node, ast.Attribute) and not isinstance(root_of(node), ast.Name):
                start = end - len(node.attr)  # What it is a member of is judged by itself.
            uses.add((start, end))
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            uses.add(_bytes_of(script, node))
    dependencies = [each for each in findings if each.code == "dependency"]
    others = [each for each in findings if each.code != "dependency"]
    return _offsets_within(imports, dependencies) | _offsets_within(uses, others)


def _offsets_within(spans: set[tuple[int, int]], findings: Sequence[Finding]) -> set[int]:
    offsets = sorted(each.offset for each in findings)
    return {
        offset
        for start, end in spans
        for offset in offsets[bisect.bisect_left(offsets, start) : bisect.bisect_left(offsets, end)]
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


def _always_run(module: ast.Module, matters: Callable[[ast.AST], bool]) -> Iterator[ast.AST]:
    """What does not matter is passed over, unless it may call one of the module's functions."""
    definitions = [each for each in module.body if isinstance(each, ast.FunctionDef)]
    uncalled = {each.name: each for each in definitions if not each.decorator_list}
    pending: list[ast.AST] = [module]
    for node in pending:
        yield node
        parts = _parts_always_run(node)
        pending += parts if uncalled else filter(matters, parts)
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
    if isinstance(node, _LEAVES):
        return ()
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
    return list(ast.iter_child_nodes(node))
