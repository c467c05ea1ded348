"""Loads a script's definitions without doing its work.

Many scripts train at their top level, under no test of `__name__`. Only the statements run that
define things, load libraries, or give a value to a name that the definitions use.
"""

from __future__ import annotations

import ast
import re
import symtable
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

_DEFINING = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
# The callees of statements that prepare the process.
_PREPARING = re.compile(
    r"sys\.path|os\.environ|seed|library|Library|register|set_default|(^|extension\.)load(_inline)?$"
)


def load_script(name: str, path: Path) -> ModuleType:
    """`name` is dotted as if the script could be imported."""
    text = path.read_bytes()
    tree = ast.parse(text, str(path))
    used = set(_globals_used(symtable.symtable(ast.unparse(tree), str(path), "exec")))
    tree.body = _needed(tree.body, used)
    module = ModuleType(f"{name}_script")
    module.__file__, module.__package__ = str(path), name.rpartition(".")[0]
    sys.modules[module.__name__] = module
    sys.path.insert(0, str(path.parent))
    exec(compile(tree, str(path), "exec", dont_inherit=True), vars(module))
    return module


def _globals_used(table: symtable.SymbolTable) -> Iterator[str]:
    for scope in table.get_children():
        yield from (each.get_name() for each in scope.get_symbols() if each.is_global())
        yield from _globals_used(scope)


def _needed(statements: list[ast.stmt], used: set[str]) -> list[ast.stmt]:
    """Goes backwards, and adds to `used` what each statement that is kept reads."""
    nodes = [node for statement in statements for node in _outside_definitions(statement)]
    variables = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    kept: list[ast.stmt] = []
    while True:
        count = len(kept)
        for statement in reversed(statements):
            if statement not in kept and _is_needed(statement, used & variables):
                kept.append(statement)
                used |= {n.id for n in _outside_definitions(statement) if isinstance(n, ast.Name)}
        if len(kept) == count:
            return [statement for statement in statements if statement in kept]


def _is_needed(statement: ast.stmt, variables: set[str]) -> bool:
    if isinstance(statement, (ast.For, ast.While)):
        return False
    if isinstance(statement, ast.If) and "__main__" in ast.unparse(statement.test):
        return False
    for node in _outside_definitions(statement):
        if isinstance(node, _DEFINING):
            return True
        if isinstance(node, ast.Call) and _PREPARING.search(ast.unparse(node.func)):
            return True
        # It binds the name, stores in its object, or calls one of its methods for the effect.
        changed = node.value.func if _is_bare_call(node) else node  # type: ignore[attr-defined]
        is_stored = isinstance(getattr(node, "ctx", None), ast.Store)
        is_method = changed is not node and isinstance(changed, ast.Attribute)
        if (is_stored or is_method) and _root(changed) in variables:
            return True
    return False


def _is_bare_call(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)


def _root(node: ast.AST) -> str:
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _outside_definitions(node: ast.AST) -> Iterator[ast.AST]:
    """What runs when the statement does, but for the bodies of functions and classes."""
    yield node
    body = node.body if isinstance(node, (ast.FunctionDef, ast.ClassDef)) else []
    for child in ast.iter_child_nodes(node):
        if child not in body:
            yield from _outside_definitions(child)
