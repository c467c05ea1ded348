"""Compiles a project's Python with one more decorator on each top-level function and class.

A decorator, unlike a patch after the import, is there before anything takes a reference.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from types import CodeType

DECORATOR = "__opferry_compare__"  # Among the builtins.

Definition = (ast.FunctionDef, ast.ClassDef)
# These read a function's byte code or its source, so they must be given the function itself.
_COMPILERS = {"jit", "njit", "vectorize", "guvectorize", "stencil", "cfunc", "jitclass", "kernel"}


def instrumented(module: ast.Module, path: str) -> CodeType:
    compiled_elsewhere = set(_given_to_compilers(module))
    for node in list(definitions(module)):
        if node.name not in compiled_elsewhere:
            first = next(iter(node.decorator_list), node)
            decorator = ast.Call(ast.Name(DECORATOR, ast.Load()), [ast.Constant(node.name)], [])
            node.decorator_list.insert(0, ast.copy_location(decorator, first))
            ast.fix_missing_locations(decorator)
    return compile(module, path, "exec", dont_inherit=True)


def definitions(parent: ast.AST) -> Iterator[ast.FunctionDef | ast.ClassDef]:
    """Those of one scope, also under `if`, `try` and the like."""
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, Definition):
            yield node
        elif not isinstance(node, (ast.expr, ast.AsyncFunctionDef)):
            yield from definitions(node)


def _given_to_compilers(module: ast.Module) -> Iterator[str]:
    for node in ast.walk(module):
        if isinstance(node, ast.Call) and node.args and isinstance(node.args[0], ast.Name):
            callee = node.func.func if isinstance(node.func, ast.Call) else node.func
            if getattr(callee, "attr", getattr(callee, "id", "")) in _COMPILERS:
                yield node.args[0].id
