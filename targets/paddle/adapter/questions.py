"""Asking PaConvert about one use at a time.

It is shown the use alone, with a placeholder for each argument that is not a literal. So it cannot
reprint a file, drop a comment or delete a class, and what it does to each argument can be seen.
"""

import ast
import collections
import functools
import hashlib
import importlib
import importlib.util
import logging
import os
import re
import sys
import textwrap
import warnings
from collections.abc import Callable
from dataclasses import dataclass

VERSION = "3.3.1"
RECEIVER = "receiver"
HOLE = re.compile(r"\b_hole(\d+)\b")

_FILE = "/no/such/folder/use.py"  # PaConvert looks for the project's own modules beside it.
# Those for custom operators are left out: they delete autograd classes.
_PASSES = [
    ("ImportTransformer", "paconvert.transformer.import_transformer"),
    ("BasicTransformer", "paconvert.transformer.basic_transformer"),
]
_RENAMING = {"ChangePrefixMatcher", "ChangeAPIMatcher"}
# Whose methods it converts, with what they are in Paddle.
_CLASSES = {
    "torch.Tensor": "paddle.Tensor",
    "torch.nn.Module": "paddle.nn.Layer",
    "torch.optim.Optimizer": "paddle.optimizer.Optimizer",
}


@dataclass(frozen=True)
class Argument:
    prefix: str  # "", "*", "**" or "keyword="
    text: str  # A literal or a hole.

    def __str__(self) -> str:
        return self.prefix + self.text


@dataclass(frozen=True)
class Answer:
    """What PaConvert wrote for one use."""

    setup: tuple[str, ...]  # Imports and definitions.
    statements: tuple[str, ...]  # What has to run first.
    result: str

    @property
    def is_expression(self) -> bool:
        return not self.setup and not self.statements


@dataclass(frozen=True)
class Helper:
    """A module of the runtime's folder that holds what does not fit in an expression."""

    name: str
    text: str


@functools.cache
def load() -> bool:
    """Whether the release that this is written for is installed."""
    spec = importlib.util.find_spec("paconvert")
    if spec is None or spec.origin is None:
        return False
    # importlib.metadata would take as long to import as all the rest.
    if not os.path.isdir(f"{os.path.dirname(spec.origin)}-{VERSION}.dist-info"):
        return False
    # Its __init__.py only brings its command line, with two formatters: two thirds of the time.
    sys.modules.setdefault("paconvert", importlib.util.module_from_spec(spec))
    try:
        with warnings.catch_warnings(action="ignore"):
            for _, module in _PASSES:
                importlib.import_module(module)
    except ImportError:
        return False
    return True


def _mapping(api: str) -> dict[str, object] | None:
    tables = importlib.import_module("paconvert.global_var").GlobalManager
    row: dict[str, object] | None = tables.API_MAPPING.get(tables.ALIAS_MAPPING.get(api, api))
    return row


def changes_arguments(api: str) -> bool:
    """Whether calls of `api` need more than another name."""
    row = _mapping(api)
    return row is not None and row.get("Matcher") not in _RENAMING


@functools.cache
def method_api(name: str) -> str | None:
    """The method of PyTorch's that PaConvert takes `anything.name(...)` for."""
    return next((api for owner in _CLASSES if _mapping(api := f"{owner}.{name}") is not None), None)


def call_text(callee: str, arguments: tuple[Argument, ...]) -> str:
    return f"{callee}({', '.join(map(str, arguments))})"


@functools.cache
def ask(expression: str) -> Answer | None:
    """None if PaConvert cannot convert the expression."""
    utils = importlib.import_module("paconvert.utils")
    utils.Generator.ids.clear()  # Its temporaries are numbered, and the output must be repeatable.
    definitions = utils.UtilsFileHelper(_FILE).code_map
    definitions.clear()
    imports: dict[str, dict[str, object]] = collections.defaultdict(dict)
    refused: dict[str, int] = collections.defaultdict(int)
    logger = logging.Logger("paconvert", logging.CRITICAL)
    try:
        tree = ast.parse(f"import torch\n{expression}")
        for name, module in _PASSES:
            passes = importlib.import_module(module)
            seen: dict[str, dict[str, object]] = collections.defaultdict(dict)
            getattr(passes, name)(tree, _FILE, imports, logger, seen, refused).transform()
        body = ast.parse(ast.unparse(tree)).body
        setup = [ast.unparse(ast.parse(textwrap.dedent(code))) for code in definitions.values()]
    except Exception:  # It fails in many ways on forms that it does not expect.
        return None
    names = {node.id for each in body for node in ast.walk(each) if isinstance(node, ast.Name)}
    needed = [ast.unparse(each) for each in body if isinstance(each, ast.Import | ast.ImportFrom)]
    rest = [each for each in body if not isinstance(each, ast.Import | ast.ImportFrom)]
    if refused or "torch" in names or not rest:
        return None
    # A few of its rules use a module and leave the import to chance.
    needed += [f"import {name}" for name in ("math", "os", "re") if name in names]
    needed += ["import numpy as np"] if "np" in names else []
    result = ast.unparse(rest.pop()) if isinstance(rest[-1], ast.Expr) else "None"
    setup = sorted(set(needed) - {"import paddle"}) + setup
    return Answer(tuple(setup), tuple(map(ast.unparse, rest)), result)


def dropped(callee: str, arguments: tuple[Argument, ...]) -> list[str]:
    """The keywords that make no difference to what PaConvert writes."""
    answer = ask(call_text(callee, arguments))
    return [
        each.prefix.removesuffix("=")
        for each in arguments
        if each.prefix.endswith("=")
        and each.text not in ("None", "False")
        and answer == ask(call_text(callee, tuple(a for a in arguments if a is not each)))
    ]


def function_helper(api: str, arguments: tuple[Argument, ...], answer: Answer) -> Helper | None:
    """A function `call` that takes the arguments as they were written, each evaluated once."""
    owner, _, name = api.rpartition(".")
    lines = ["def call(*args, **kwargs):"]
    if RECEIVER in _names_in(answer):
        lines = [
            f"def call({RECEIVER}, /, *args, **kwargs):",
            f"    if not isinstance({RECEIVER}, {_CLASSES[owner]}):",
            f"        return {RECEIVER}.{name}(*args, **kwargs)",
        ]
    body = [*_unpacking(arguments), *answer.statements, f"return {answer.result}"]
    lines += [textwrap.indent(statement, "    ") for statement in body]
    return _helper(api, [*answer.setup, "\n".join(lines)])


def name_helper(api: str, answer: Answer) -> Helper | None:
    """A module in which the start of a dotted result is defined, or else `value` is the result."""
    value = [] if is_dotted(answer.result) else [*answer.statements, f"value = {answer.result}"]
    return _helper(api, [*answer.setup, *value])


def is_dotted(text: str) -> bool:
    return all(part.isidentifier() for part in text.split("."))


def calls_method(answer: Answer, is_listed: Callable[[str], object]) -> bool:
    """Whether the result has a method call, which another conversion might take for PyTorch's."""
    return any(
        isinstance(node, ast.Attribute)
        and is_listed(node.attr)
        and not (is_dotted(text := ast.unparse(node)) and text.startswith("paddle."))
        for node in ast.walk(ast.parse(answer.result))
    )


def _names_in(answer: Answer) -> set[str]:
    tree = ast.parse("\n".join([*answer.statements, answer.result]))
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def _unpacking(arguments: tuple[Argument, ...]) -> list[str]:
    def name(argument: Argument) -> str:
        return argument.text if HOLE.fullmatch(argument.text) else "_"

    positional = [each.prefix + name(each) for each in arguments if each.prefix in ("", "*")]
    lines = [f"[{', '.join(positional)}] = args"] if positional else []
    for each in arguments:
        if each.prefix.endswith("="):
            lines.append(f"{name(each)} = kwargs.pop({each.prefix[:-1]!r})")
    return lines + [f"{each.text} = kwargs" for each in arguments if each.prefix == "**"]


def _helper(api: str, parts: list[str]) -> Helper | None:
    head = f'"""{api}, as PaConvert {VERSION} converts it."""\n\nimport paddle'
    text = HOLE.sub(r"argument\1", "\n\n\n".join([head, *parts])) + "\n"
    try:
        compile(text, api, "exec")
    except SyntaxError:  # Two starred arguments cannot be told apart.
        return None
    digest = hashlib.sha256(text.encode()).hexdigest()[:6]
    return Helper(f"{api.rpartition('.')[2].strip('_').lower()}_{digest}", text)
