"""Telling what runs whenever a project is built or imported from what runs only on request.

A need of PyTorch in the first is unsupported, and in the second a caveat.
"""

import ast
import posixpath
import re

from opferry.project.files import Project
from opferry.project.modules import files_always_run_by
from opferry.syntax.nodes import Comprehension
from opferry.syntax.script import Script
from opferry.text.patterns import deferred_pattern

_BESIDE_THE_LIBRARY = deferred_pattern(
    r"(?:\b|_)(?:conftest|test(?:ing)?|example|bench(?:mark)?|demo|doc|sample|script|tool"
    r"|tutorial|notebook|experiment)s?(?:\b|_)",
    re.IGNORECASE,
)
_MAIN_GUARD = deferred_pattern(rb"^if __name__\b", re.MULTILINE)
_LAZY = ast.Lambda | ast.IfExp | ast.BoolOp | Comprehension


def is_always_run(script: Script, node: ast.AST, project: Project) -> bool:
    for outer in script.ancestors(node):
        is_in_block = isinstance(node, ast.stmt) and not isinstance(
            outer, ast.ClassDef | ast.Module
        )
        if is_in_block or isinstance(outer, _LAZY) or node in getattr(outer, "decorator_list", ()):
            return False
        node = outer
    return _is_always_imported(script.document.path, project)


def _is_always_imported(path: str, project: Project) -> bool:
    if posixpath.basename(path) == "setup.py":
        return not _BESIDE_THE_LIBRARY.search(path)
    packages = [
        init
        for folder in project.folders_above(path)
        if project.finds(init := posixpath.join(folder, "__init__.py"))
    ]
    if packages and not _BESIDE_THE_LIBRARY.search(posixpath.dirname(packages[-1])):
        imported = files_always_run_by(project, packages[-1])
        # Where __init__.py imports none of its modules, users import each by name.
        if path in imported or len(imported) > 1:
            return path in imported
    if _BESIDE_THE_LIBRARY.search(path) or _MAIN_GUARD.search(project.read(path)):
        return False
    return bool(packages) or _is_installed_alone(path, project)


def _is_installed_alone(path: str, project: Project) -> bool:
    """Whether a file outside any package is one of the project's modules, and not a script."""
    builds = [name for name in ("setup.py", "setup.cfg", "pyproject.toml") if project.finds(name)]
    if not builds:
        return "/" not in path and not project.has_any_package()
    stem = re.escape(posixpath.basename(path).removesuffix(".py"))
    listed = re.compile(rf"py[_-]modules\s*=[^\]=]*\b{stem}\b".encode())
    return any(listed.search(project.read(name)) for name in builds)
