"""Small questions about single nodes of a Python syntax tree."""

import ast
from collections.abc import Iterator

Function = ast.FunctionDef | ast.AsyncFunctionDef
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
ImportStatement = ast.Import | ast.ImportFrom


def is_within(name: str, package: str) -> bool:
    return name == package or name.startswith(f"{package}.")


def is_string(node: ast.AST | None) -> bool:
    """Of bytes too, and formatted or not."""
    if type(node) is ast.Constant:
        return isinstance(node.value, (str, bytes))
    return type(node) is ast.JoinedStr


def is_none(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def is_read(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Load)


def is_annotation(child: ast.AST, parent: ast.AST) -> bool:
    return child is getattr(parent, "returns" if isinstance(parent, Function) else "annotation", 0)


def last_name(node: ast.AST | None) -> str | None:
    """Of `name` or `anything.name`."""
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else None


def root_of(node: ast.expr) -> ast.expr:
    """What a chain of attributes starts at."""
    while isinstance(node, ast.Attribute):
        node = node.value
    return node


def dotted_name(node: ast.AST, longest: int = 16) -> str:
    """The last names of a chain, through its calls and subscripts: `a.c` of `a(b).c[d]`."""
    names: list[str] = []
    while isinstance(node, ast.Attribute | ast.Call | ast.Subscript) and len(names) < longest:
        if isinstance(node, ast.Attribute):
            names.append(node.attr)
        node = node.func if isinstance(node, ast.Call) else node.value
    return ".".join([node.id if isinstance(node, ast.Name) else "", *reversed(names)])


def import_statements(module: ast.Module) -> Iterator[ImportStatement]:
    """At any depth, without a walk over the expressions."""
    pending: list[ast.AST] = [module]
    for node in pending:
        if isinstance(node, ImportStatement):
            yield node
        elif hasattr(node, "body") or type(node) is ast.Match:
            for block in ("body", "orelse", "finalbody", "handlers", "cases"):
                pending += getattr(node, block, ())
