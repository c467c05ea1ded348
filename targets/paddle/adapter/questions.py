"""Asking PaConvert about one use at a time.

It is shown the use alone, with a placeholder for each argument that is not a literal. So it cannot
reprint a file, drop a comment or delete a class, and what it does to each argument can be seen.
"""

import ast
import collections
import functools
import importlib
import importlib.util
import os
import re
import sys
import warnings
from typing import Any, NamedTuple

VERSION = "3.3.1"
HOLE = re.compile(r"\b_hole(\d+)\b")

_FILE = "/no/such/folder/use.py"  # PaConvert looks for the project's own modules beside it.
# Those for custom operators are left out: they delete autograd classes.
_PASSES = [
    ("ImportTransformer", "transformer.import_transformer"),
    ("BasicTransformer", "transformer.basic_transformer"),
]
_RENAMING = {"ChangePrefixMatcher", "ChangeAPIMatcher"}


class Argument(NamedTuple):
    prefix: str  # "", "*", "**" or "keyword="
    text: str  # A literal or a hole.

    def __str__(self) -> str:
        return self.prefix + self.text


@functools.cache
def is_installed() -> bool:
    """In the release that this is written for."""
    spec = importlib.util.find_spec("paconvert")
    # importlib.metadata would take as long to import as all the rest.
    return bool(
        spec
        and spec.origin
        and os.path.isdir(f"{os.path.dirname(spec.origin)}-{VERSION}.dist-info")
    )


@functools.cache
def _module(name: str) -> Any:
    """Most projects need nothing of PaConvert, so it is loaded when it is first asked."""
    spec = importlib.util.find_spec("paconvert") if "paconvert" not in sys.modules else None
    if spec is not None:
        # Its __init__.py only brings its command line, with two formatters: two thirds of the time.
        sys.modules["paconvert"] = importlib.util.module_from_spec(spec)
    with warnings.catch_warnings(action="ignore"):
        return importlib.import_module(f"paconvert.{name}")


def _silent_logger() -> object:
    import logging  # Slow to import, and only PaConvert needs it.

    return logging.Logger("paconvert", logging.CRITICAL)


def _mapping(api: str) -> dict[str, object] | None:
    tables = _module("global_var").GlobalManager
    row: dict[str, object] | None = tables.API_MAPPING.get(tables.ALIAS_MAPPING.get(api, api))
    return row


def known_names() -> list[str]:
    return list(_module("global_var").GlobalManager.API_MAPPING)


def changes_arguments(api: str) -> bool:
    """Whether calls of `api` need more than another name."""
    row = _mapping(api)
    return row is not None and row.get("Matcher") not in _RENAMING


def call_text(callee: str, arguments: tuple[Argument, ...]) -> str:
    return f"{callee}({', '.join(map(str, arguments))})"


@functools.cache
def ask(expression: str) -> str | None:
    """None unless PaConvert converts the expression to another, which needs no helper."""
    imports: dict[str, dict[str, object]] = collections.defaultdict(dict)
    refused: dict[str, int] = collections.defaultdict(int)
    try:
        if _mapping(expression.partition("(")[0]) is None:
            return None
        logger = _silent_logger()
        definitions = _module("utils").UtilsFileHelper(_FILE).code_map
        definitions.clear()
        tree = ast.parse(f"import torch\n{expression}")
        for name, module in _PASSES:
            seen: dict[str, dict[str, object]] = collections.defaultdict(dict)
            getattr(_module(module), name)(tree, _FILE, imports, logger, seen, refused).transform()
        lines = [
            line for line in ast.unparse(tree).splitlines() if line not in ("", "import paddle")
        ]
        (answer,) = lines
        answer = ast.unparse(ast.parse(answer, mode="eval"))
    except Exception:  # It fails in many ways on forms that it does not expect.
        return None
    return None if refused or definitions or re.search(r"\btorch\.", answer) else answer


def dropped(callee: str, arguments: tuple[Argument, ...]) -> list[str]:
    """The keywords that make no difference to what PaConvert writes."""
    answer = ask(call_text(callee, arguments)) or ""
    return [
        each.prefix.removesuffix("=")
        for each in arguments
        if each.prefix.endswith("=")
        and each.text not in ("None", "False")
        and str(each) not in answer
        and answer == ask(call_text(callee, tuple(a for a in arguments if a is not each)))
    ]


def is_dotted(text: str) -> bool:
    return all(part.isidentifier() for part in text.split("."))
