"""Which of the runtime's Python modules a converted project needs."""

import ast
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

from opferry.build_rules import RUNTIME


def imported_by(content: bytes, *, is_runtime: bool = False) -> Iterator[str]:
    """The names of the runtime's modules that a file imports, anywhere in it."""
    if not is_runtime and RUNTIME.encode() not in content:
        return
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(content)
    except (SyntaxError, ValueError, RecursionError):
        return
    for node in ast.walk(tree):
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and (is_runtime or not node.level):
            start = [RUNTIME] * bool(node.level) + [node.module] * bool(node.module)
            names = [".".join([*map(str, start), alias.name]) for alias in node.names]
        yield from (name.split(".")[1] for name in names if name.startswith(f"{RUNTIME}."))


def closure(files: Iterable[str], folder: Path) -> list[str]:
    """Those of `files` that are in the runtime's `folder`, and all that they import."""
    pending, found = list(files), set()
    if pending:
        pending.append("__init__.py")
    while pending:
        if (name := pending.pop()) not in found and (folder / name).is_file():
            found.add(name)
            imports = imported_by((folder / name).read_bytes(), is_runtime=True)
            pending += [f"{module}.py" for module in imports]
    return sorted(found)
