"""The runtime's second copy: the same source, run with `facades` for what it imports."""

from __future__ import annotations

import ast
import functools
import importlib
import importlib.util
import sys
import types
from collections.abc import Callable
from typing import Any

from . import facades, replacements
from .tensor import Traced

_RUNTIME = __name__.partition(".")[0]
# They hold settings, or classes that both copies must agree on, and compute nothing.
_SHARED = frozenset(
    [
        "_installed",
        "amp",
        "backends",
        "distributed",
        "nn.module",
        "nn.parameter",
        "settings",
        "unsupported",
    ]
)
_UNNEEDED = ("", "nn", "nn.modules", "nn.utils")  # These packages import all that they hold.


def _unchanged(function: Any) -> Any:
    return function


# In the second copy, an entry point just runs.
_ENTRIES = facades.Facade(
    sys.modules[__package__],
    mode=types.SimpleNamespace(_dygraph_tracer_=True),
    TENSORS=(Traced,),
    opaque=_unchanged,
    traced=_unchanged,
    is_entry=callable,
)
_modules: dict[str, Any] = {"_graph": _ENTRIES}


class _Conversions(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        if isinstance(node.func, ast.Name) and node.func.id in facades.CONVERSIONS:
            node.func.id = f"__{node.func.id}__"
        return self.generic_visit(node)


def _import(name: str, scope: Any = None, _: Any = None, names: Any = (), level: int = 0) -> Any:
    if not level:
        found = __import__(name, scope, None, names)
        return facades.MODULES.get(found.__name__, found)
    path = importlib.util.resolve_name("." * level + name, scope["__package__"]).partition(".")[2]
    found = module(path)
    for each in names:
        if not hasattr(found, each):
            setattr(found, each, module(f"{path}.{each}".lstrip(".")))
    return found


_BUILTINS = {
    **facades.BUILTINS,
    **{f"__{name}__": each for name, each in facades.CONVERSIONS.items()},
    "__import__": _import,
}


def module(path: str) -> Any:
    """The twin of a module, such as "nn.functional"."""
    if path not in _modules:
        original = importlib.import_module(f"{_RUNTIME}.{path}".rstrip("."))
        if path in _SHARED:
            return original
        twin = _modules[path] = types.ModuleType(original.__name__)
        vars(twin).update(__package__=original.__package__, __builtins__=_BUILTINS)
        if path not in _UNNEEDED:
            spec: Any = original.__spec__
            tree = _Conversions().visit(ast.parse(spec.loader.get_source(spec.name)))
            exec(compile(tree, spec.origin, "exec"), vars(twin))
        if path in replacements.BY_MODULE:
            vars(twin).update(replacements.BY_MODULE[path](original, twin))
    return _modules[path]


@functools.cache
def of(entry: Callable[..., Any]) -> tuple[str, Callable[..., Any]]:
    """An entry point's name, and its twin."""
    homes = [
        (name != entry.__module__, key != entry.__name__, name.partition(".")[2], key)
        for name, each in list(sys.modules.items())
        if name.startswith(f"{_RUNTIME}.")
        for key, value in list(vars(each).items())
        if value is entry
    ]
    *_, path, key = min(each for each in homes if each[2] not in _UNNEEDED)
    return key, getattr(module(path), key)
