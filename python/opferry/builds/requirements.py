"""Dropping PyTorch from the requirements in pyproject.toml, setup.cfg and requirements files.

The target takes no place in the list. It has one distribution for CPUs and another for GPUs, which
install over each other, so asking for either could break a working installation.
"""

import re
from collections.abc import Iterator
from typing import Any

from opferry.text.document import Document
from opferry.text.findings import caveat, unanalysed, unsupported
from opferry.text.patterns import deferred_pattern
from opferry.text.span import Span
from opferry.text.suppressions import Suppressions

API = "torch requirement"
DROPPED = caveat(
    "PyTorch is no longer required, and the target is not listed in its place",
    "install the target's CPU or GPU build first, then use `pip install --no-build-isolation`",
)
# Where `check` does not insist on it: in a tool's own table, or a file in UTF-16.
_DROPPED_TOO = DROPPED._replace(code="dependency")
LEFT = unsupported(
    "this requirement would install PyTorch, and cannot be dropped safely",
    "remove it by hand",
    "build-script",
)

_TORCH = deferred_pattern(r"\s*torch\s*($|[\[(<>=!~;@#\\{%]|--)", re.IGNORECASE)
_TOML_STRING = deferred_pattern(r"""\"(?:[^"\\\r\n]|\\.)*\"|'[^'\r\n]*'""")
_TOML_ENTRY = deferred_pattern(
    r"""^[ \t]*["']?torch["']?[ \t]*=[ \t]*(?:\[[^\]]*(?:\](?=[^\n]*\})[^\]]*)*\])?.*\n?"""
    r"|^\[.*\.torch\].*(?:\n(?![\[\r\n]).*)*\n?",
    re.IGNORECASE | re.MULTILINE,
)
_CFG_SECTION = deferred_pattern(r"\s*\[(.+)\]")
_CFG_KEY = deferred_pattern(r"\s*([^\s=:#;][^=:]*?)\s*[=:][ \t]*")

_STANDARD_LISTS = [
    "build-system.requires",
    "project.dependencies",
    "project.optional-dependencies.*",
]
_LISTS_OF_TOOLS = [
    "dependency-groups.*",
    "tool.hatch.envs.*.dependencies",
    "tool.pdm.dev-dependencies.*",
    "tool.poetry.dependencies",
    "tool.poetry.dev-dependencies",
    "tool.poetry.extras.*",
    "tool.poetry.group.*.dependencies",
    "tool.uv.dev-dependencies",
    "tool.uv.extra-build-dependencies.*",
    "tool.uv.sources",
]

KEYWORDS = {"install_requires", "setup_requires", "tests_require", "extras_require"}


def names_torch(requirement: str) -> bool:
    return _TORCH.match(requirement) is not None


def convert_requirements_file(document: Document) -> None:
    suppressions = Suppressions(document)
    is_continued = is_dropped = False
    for line in document.lines():
        text = document[line]
        if not is_continued:
            is_dropped = names_torch(text) and not suppressions.take_at(line.start)
            if is_dropped:
                document.report(line.start, API, _DROPPED_TOO if document.is_wide else DROPPED)
        if is_dropped:
            document.replace(line, "")
        is_continued = text.rstrip("\r\n").endswith("\\")


def convert_setup_cfg(document: Document) -> None:
    suppressions = Suppressions(document)
    section = key = ""
    key_indent = 0
    for line in document.lines():
        text = document[line]
        value, indent = line, len(text) - len(text.lstrip())
        is_continued = bool(key) and indent > key_indent
        if not is_continued and (header := _CFG_SECTION.match(text)):
            section, key = header[1], ""
        elif not is_continued and (assignment := _CFG_KEY.match(text)):
            key, key_indent = assignment[1].replace("-", "_").lower(), indent
            value = Span(line.start + assignment.end(), line.start + len(text.rstrip("\r\n")))
        is_list = section == "options.extras_require" or (section == "options" and key in KEYWORDS)
        if is_list and not suppressions.take_at(line.start):
            _convert_cfg_value(document, value, shares_line=value != line)


def _convert_cfg_value(document: Document, value: Span, shares_line: bool) -> None:
    text = document[value]
    start = value.end - len(text.lstrip())
    # Beside its key, a value may be a list with semicolons, which markers use too.
    if shares_line and ";" in text:
        if any(map(names_torch, text.split(";"))):
            document.report(start, API, LEFT)
    elif names_torch(text):
        document.report(start, API, DROPPED)
        document.replace(value, "")


def convert_pyproject(document: Document) -> None:
    import tomllib  # Slow to import, and most runs do not get here.

    try:
        wanted, left, in_tools = _without_torch(document.text)
    except tomllib.TOMLDecodeError as error:
        outcome = unanalysed(f"this is not valid TOML: {error}", "correct it and convert again")
        document.report(0, "pyproject.toml", outcome)
        return
    # tomllib gives no positions. So try each likely place, and let the parser say if it was one.
    outcomes = {(left - 1, in_tools): DROPPED, (left, in_tools - 1): _DROPPED_TOO}
    suppressions = Suppressions(document)
    for start, span in _places_naming_torch(document):
        try:
            trial = _without_torch(document.text[: span.start] + document.text[span.end :])
        except tomllib.TOMLDecodeError:
            continue
        if trial[0] == wanted and (found := outcomes.get(trial[1:])):
            left -= found is DROPPED
            if not suppressions.take_at(start):
                document.replace(span, "")
                document.report(start, API, found)
    if left:
        document.report(max(document.text.lower().find("torch"), 0), API, LEFT)


def _places_naming_torch(document: Document) -> Iterator[tuple[int, Span]]:
    """Where each starts, and what would have to go."""
    for string in _TOML_STRING.finditer(document.text):
        if names_torch(string[0][1:-1]):
            yield string.start(), document.list_item(Span(*string.span()))
    yield from ((each.start(), Span(*each.span())) for each in _TOML_ENTRY.finditer(document.text))


def _without_torch(text: str) -> tuple[dict[str, Any], int, int]:
    """The settings less their requirements of PyTorch, and how many of those there were.

    The first count is of those that pip reads, and the second of those in the tables of tools.
    """
    import tomllib

    settings = tomllib.loads(text)
    counts = [
        sum(_remove_torch(each) for path in paths for each in _values_at(settings, path.split(".")))
        for paths in (_STANDARD_LISTS, _LISTS_OF_TOOLS)
    ]
    return settings, counts[0], counts[1]


def _values_at(table: object, keys: list[str]) -> Iterator[object]:
    if not keys:
        yield table
    elif isinstance(table, dict):
        for value in table.values() if keys[0] == "*" else [table.get(keys[0])]:
            yield from _values_at(value, keys[1:])


def _remove_torch(requirements: object) -> int:
    """From a list, or from a table by name. Returns how many there were."""
    if not isinstance(requirements, list | dict):
        return 0
    found = [each for each in requirements if names_torch(str(each))]
    for each in found:
        requirements.pop(each if isinstance(requirements, dict) else requirements.index(each))
    return len(found)
