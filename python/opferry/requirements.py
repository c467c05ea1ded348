"""Dropping PyTorch from the requirements in pyproject.toml, setup.cfg and requirements files.

The target takes no place in the list. It has one distribution for CPUs and another for GPUs, which
install over each other, so asking for either could break a working installation.
"""

import re
import tomllib
from typing import Any

from opferry.document import Document, Span
from opferry.findings import caveat, unanalysed, unsupported

API = "torch requirement"
DROPPED = caveat(
    "PyTorch is no longer required, and the target is not listed in its place",
    "install the target's CPU or GPU build first, then use `pip install --no-build-isolation`",
)
LEFT = unsupported(
    "this requirement would install PyTorch, and cannot be dropped safely",
    "remove it by hand",
    "build-script",
)

_TORCH = re.compile(r"\s*torch\s*($|[\[(<>=!~;@#\\{%]|--)", re.IGNORECASE)
_TOML_STRING = re.compile(r"""\"(?:[^"\\\r\n]|\\.)*\"|'[^'\r\n]*'""")
_CFG_SECTION = re.compile(r"\[(.*)\]")
_CFG_KEY = re.compile(r"([^\s=:#;][^=:]*?)\s*[=:][ \t]*")

KEYWORDS = {"install_requires", "setup_requires", "tests_require", "extras_require"}


def names_torch(requirement: str) -> bool:
    return _TORCH.match(requirement) is not None


def convert_requirements_file(document: Document) -> None:
    is_continued = is_dropped = False
    for line in document.lines():
        text = document[line]
        if not is_continued and (is_dropped := names_torch(text)):
            document.report(line.start, API, DROPPED)
        if is_dropped:
            document.replace(line, "")
        is_continued = text.rstrip("\r\n").endswith("\\")


def convert_setup_cfg(document: Document) -> None:
    section = key = ""
    for line in document.lines():
        text = document[line]
        value = line
        if header := _CFG_SECTION.match(text):
            section, key = header[1], ""
        elif assignment := _CFG_KEY.match(text):
            key = assignment[1].replace("-", "_")
            value = Span(line.start + assignment.end(), line.start + len(text.rstrip("\r\n")))
        if section == "options.extras_require" or (section == "options" and key in KEYWORDS):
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
    try:
        wanted, count = _without_torch(document.text)
    except tomllib.TOMLDecodeError as error:
        outcome = unanalysed(f"this is not valid TOML: {error}", "correct it and convert again")
        document.report(0, "pyproject.toml", outcome)
        return
    # tomllib gives no positions. So try each likely string, and let the parser say if it was one.
    left = count
    for item in _strings_naming_torch(document):
        span = document.list_item(item)
        try:
            trial = _without_torch(document.text[: span.start] + document.text[span.end :])
        except tomllib.TOMLDecodeError:
            continue
        if trial == (wanted, count - 1):
            document.replace(span, "")
            document.report(item.start, API, DROPPED)
            left -= 1
    if left:
        document.report(max(document.text.lower().find("torch"), 0), API, LEFT)


def _strings_naming_torch(document: Document) -> list[Span]:
    strings = _TOML_STRING.finditer(document.text)
    return [Span(*string.span()) for string in strings if names_torch(string[0][1:-1])]


def _without_torch(text: str) -> tuple[dict[str, Any], int]:
    """The settings less their requirements of PyTorch, and how many of those there were."""
    settings = tomllib.loads(text)
    project = _table(settings, "project")
    lists = [
        _table(settings, "build-system").get("requires"),
        project.get("dependencies"),
        *_table(project, "optional-dependencies").values(),
    ]
    count = 0
    for requirements in lists:
        if isinstance(requirements, list):
            kept = [each for each in requirements if not names_torch(str(each))]
            count += len(requirements) - len(kept)
            requirements[:] = kept
    return settings, count


def _table(settings: dict[str, Any], name: str) -> dict[str, Any]:
    table = settings.get(name)
    return table if isinstance(table, dict) else {}
