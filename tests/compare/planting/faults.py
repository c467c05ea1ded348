"""The faults that a port can be given: edits of its Python, and switches in its C++."""

import ast
import copy
import itertools
import re
import shutil
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

KINDS = ("value", "dtype", "strides", "gradient", "lost write", "lost error")

_HEADER = Path(__file__).with_name("planted.h")
_BINDING = re.compile(r'(\.(?:def|op|impl)\(\s*"(?:\w+::)?(\w+)",\s*)&(\w+)(?=\s*[,)])')
_SWAPPED = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Add, ast.Div: ast.Mult}
# Changes the first tensor of a value, if it has one.
_HELPER = """
def _planted(kind, value):
    import paddle
    if isinstance(value, tuple):
        return (_planted(kind, value[0]), *value[1:])
    if not isinstance(value, paddle.Tensor) or not value.is_floating_point():
        return value
    if kind == "strides":
        dense = paddle.empty(value.shape).strides
        is_safe = value.ndim > 1 and 0 not in (*value.shape, *value.strides)
        return paddle.as_strided(value, value.shape, dense, value.offset) if is_safe else value
    if kind == "dtype":
        return value.astype("float64")
    if value.element_size() < 4:
        return value
    return value * 1.001 if kind == "value" else value.detach() + (value - value.detach()) * 0.9
"""


@dataclass(frozen=True)
class Fault:
    language: str
    kind: str
    function: str  # The end of the name that the report must give first.
    what: str
    switch: str = ""  # Of C++: the value of PLANTED_FAULT.
    file: str = ""  # Of Python: the file, and what it becomes.
    edited: Callable[[], str] | None = None


def wire_cpp(port: Path, sources: Collection[str]) -> list[Fault]:
    """Edits the sources, so that each function that they bind has every fault behind a switch."""
    faults, numbers = [], itertools.count()

    def wrapped(binding: re.Match[str]) -> str:
        number = next(numbers)
        faults.extend(Fault("C++", k, binding[2], "its wrapper", f"{number} {k}") for k in KINDS)
        return f"{binding[1]}&planted::Wrapper<{number}, &{binding[3]}>::call"

    shutil.copy(_HEADER, port / "opferry_runtime")
    for path in (port / source for source in sources):
        text, count = _BINDING.subn(wrapped, path.read_text())
        path.write_text(f'#include "{_HEADER.name}"\n{text}' if count else text)
    return faults


def python_faults(port: Path, file: str) -> Iterator[Fault]:
    module = ast.parse((port / file).read_text())
    positions = {node: position for position, node in enumerate(ast.walk(module))}

    def with_replaced(old: ast.AST, new: ast.AST) -> str:
        twin = copy.deepcopy(module)
        target = next(itertools.islice(ast.walk(twin), positions[old], None))

        class Replacer(ast.NodeTransformer):
            def visit(self, node: ast.AST) -> ast.AST:
                return new if node is target else self.generic_visit(node)

        return ast.unparse(ast.fix_missing_locations(Replacer().visit(twin))) + "\n" + _HELPER

    for name, function in _functions(module):
        for kind, old, new in _edits(function):
            what = f"line {old.lineno}: {ast.unparse(old).splitlines()[0][:50]}"
            edited = lambda old=old, new=new: with_replaced(old, new)  # noqa: E731
            yield Fault("Python", kind, name, what, file=file, edited=edited)


def _functions(scope: ast.Module | ast.ClassDef, prefix: str = "") -> Iterator[tuple[str, ast.AST]]:
    for node in scope.body:
        if isinstance(node, ast.ClassDef):
            yield from _functions(node, f"{node.name}.")
        elif isinstance(node, ast.FunctionDef):
            yield prefix + node.name, node


def _edits(function: ast.FunctionDef) -> Iterator[tuple[str, ast.AST, ast.AST]]:
    """Each kind, with a node and what takes its place."""

    def through_helper(kind: str, value: ast.expr) -> ast.expr:
        return ast.Call(ast.Name("_planted"), [ast.Constant(kind), value], [])

    parameters = {each.arg for each in function.args.args} - {"self", "ctx"}
    is_backward = function.name == "backward"
    for node in (node for statement in function.body for node in ast.walk(statement)):
        if "cuda" in ast.unparse(node).lower():
            continue  # It would not run here.
        if isinstance(node, ast.Return) and node.value is not None:
            for kind in ("value",) if is_backward else ("value", "dtype", "gradient"):
                yield (
                    "gradient" if is_backward else kind,
                    node.value,
                    through_helper(kind, node.value),
                )
        elif isinstance(node, ast.BinOp) and type(node.op) in _SWAPPED:
            swapped = ast.BinOp(node.left, _SWAPPED[type(node.op)](), node.right)
            yield "gradient" if is_backward else "value", node, swapped
        elif isinstance(node, ast.Raise | ast.Assert):
            yield "lost error", node, ast.Pass()
        elif _writes(node):
            yield "lost write", node, ast.Pass()
        elif isinstance(node, ast.Call) and node.args:
            first = node.args[0]
            if isinstance(first, ast.Name) and first.id in parameters:
                yield "strides", first, through_helper("strides", first)


def _writes(node: ast.AST) -> bool:
    if isinstance(node, ast.Assign):
        return isinstance(node.targets[0], ast.Subscript)
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
