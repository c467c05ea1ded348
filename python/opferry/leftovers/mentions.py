"""Where a file that is not converted names PyTorch, as code or as a dependency.

These files are in many languages, some of them templates, so they are searched and not parsed.
Comments are blanked first, which keeps every offset.
"""

import contextlib
import functools
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from opferry.leftovers.file_kinds import Kind
from opferry.rules.dependents import Dependents
from opferry.syntax.nodes import is_within
from opferry.text.findings import Outcome
from opferry.text.patterns import deferred_pattern

_HASH_COMMENT = r"(?<!\S)#(?![ \t]*include\b).*"
_TRIPLE_QUOTED = r"""(?:\"{3}(?s:.*?)(?:\"{3}|\Z)|'{3}(?s:.*?)(?:'{3}|\Z))"""
_COMMENTS = {
    Kind.SOURCE: r"(?<!:)//.*|(?<![\w/.*\"'])/\*(?s:.*?)(?:\*/|\Z)"
    rf"|(?<!\S)\{{#(?s:.*?)(?:#\}}|\Z)|{_HASH_COMMENT}",
    Kind.PYTHON: rf"^[ \t]*r?{_TRIPLE_QUOTED}|(?P<kept>{_TRIPLE_QUOTED})|{_HASH_COMMENT}",
}
# What only prints or labels is prose too.
_OTHER_COMMENTS = (
    rf"{_HASH_COMMENT}|^[ \t@-]*(?:echo|printf|REM|LABEL|name:|description:) [^$`>|&\n]*$"
)

_CPP = deferred_pattern(
    r"""#[ \t]*include[ \t]*[<"](?:torch|ATen|c10|THC?)/|(?<![\w:])(?:::)?(?:at|torch|c10)::\w"""
    r"|\b(?:TORCH_(?:CHECK|LIBRARY)|AT_DISPATCH_)"
)
_LINKED = deferred_pattern(
    r"(?<![\w-])-l(?:torch|c10)|\blibtorch|\bTorch_DIR\b|\btorch/(?:include|lib)\b"
)
_BUILD_QUERY = deferred_pattern(
    r"\btorch\.utils\b[. ](?:import )?(?:cpp_extension|cmake_prefix_path)"
)
_NAMED = deferred_pattern(r"""(?:["'@(]|\bpackages\.)(?:py)?torch(?=["'/) \t\n])""", re.IGNORECASE)
_ATTRIBUTE = deferred_pattern(r"(?<![\w./-])torch\.[A-Za-z_]")
_RUN_MODULE = deferred_pattern(r"(?<![\w./-])(?:torchrun\b|-m +torch\.)")
_IMAGE = deferred_pattern(r"(?:^FROM|\bimage:|^ARG \w+=).{0,200}\bpytorch[/:]", re.MULTILINE)
_CONFIGURED = deferred_pattern(r"""(?:\b_target_|\bclass_path|\btarget|\btype): ["']?torch\.\w""")
# Outside a command that installs: a pin, the address of a wheel, a variable in a conda recipe.
_PINNED = deferred_pattern(
    r"(?<![\w./$-])torch[=>]=|/torch-\d[^/\s]*\.whl|^ *- *\{\{.*PYTORCH_", re.MULTILINE
)
_IMPORT = deferred_pattern(
    r"""(?:^|[;"':])[ \t]*(?:from[ \t]+(?P<source>[\w.]+)[ \t]+c?import[ \t(]+(?P<member>\w*)"""
    r"|c?import[ \t]+(?P<names>[\w.]+(?:(?: as \w+)?, *[\w.]+)*))",
    re.MULTILINE,
)
_INSTALL = deferred_pattern(r"\b(?:pip3?|conda|\w*mamba|uv|poetry|pdm|pixi) +(?:\\\r?\n|[^\n;&|])*")
_INSTALLS = {"install", "add", "create"}
_OPTIONS_WITH_VALUE = {"-c", "--channel", "-n", "--name", "--extra", "--group", "--source"}
_WORD = deferred_pattern(r"""[^\s"'\\]+""")

_LINE = deferred_pattern(r"^[ \t]*(?P<requirement>\w.*)", re.MULTILINE)
_YAML_LIST = deferred_pattern(
    r"^(?P<indent> *)(?:dependencies|requirements|additional_dependencies):[ \t\r]*\n"
    r"(?:(?P=indent)[ -].*\n?|[ \t\r]*\n)*",
    re.MULTILINE,
)
_YAML_ITEM = deferred_pattern(
    r"""^ *- +["']?(?:[\w-]+::)?(?P<requirement>[\w.\[\]-]+)""", re.MULTILINE
)
_INI_LIST = deferred_pattern(
    r"^(?:\w*[_-]requires?|deps)[ \t]*[=:].*\n?(?:[ \t\r].*\n?|\n)*"
    r"|^\[options\.extras_require\](?:.*\n?(?!\[))*",
    re.MULTILINE,
)
_INI_ITEM = deferred_pattern(
    r"(?:^[\w-]+[ \t]*[=:]|^[ \t])[ \t]*(?P<requirement>\w.*)", re.MULTILINE
)
_LOCKED = deferred_pattern(
    r"""^(?:name = "|[ \t]*")(?P<requirement>(?:py)?torch)\"""", re.MULTILINE
)
_TOML_KEY = deferred_pattern(r"dependenc|requires|^deps$|^(dev-)?packages$|^sources$")
_OFFSET_TAG = deferred_pattern(r"__at(\d+)")

_LEFT = Outcome(
    "caveat",
    "leftover",
    "this file names PyTorch, and is copied as it is",
    "port it by hand, or exclude it",
)


class Mention(NamedTuple):
    offset: int
    api: str
    outcome: Outcome


@dataclass
class Search:
    path: str
    dependents: Dependents
    only_build: bool  # The target's Python goes on using PyTorch.

    def mentions(self, kind: Kind, text: str) -> list[Mention]:
        """In the order of the text."""
        comments = re.compile(_COMMENTS.get(kind, _OTHER_COMMENTS), re.MULTILINE)
        code = comments.sub(_blanked, re.sub(r"\r(?!\n)", "\n", text))
        found = [
            Mention(match.start(), "torch", _LEFT)
            for pattern in self._patterns(kind)
            for match in pattern.finditer(code)
        ]
        if not self.only_build:
            found += self._imports(code)
            found += self._requirements(kind, code, text)
        return sorted(found, key=lambda mention: mention.offset)

    def _patterns(self, kind: Kind) -> list[re.Pattern[str]]:
        build = [_CPP, _LINKED, _BUILD_QUERY]
        match kind, self.only_build:
            case Kind.SOURCE, _:
                return [_CPP]
            case Kind.BUILD, _:
                return [*build, _NAMED]
            case Kind.COMMANDS, True:
                return build
            case Kind.COMMANDS, False:
                return [*build, _RUN_MODULE, _IMAGE]
            case Kind.PYTHON | Kind.NOTEBOOK, False:
                return [_CPP, _ATTRIBUTE]
            case Kind.YAML, False:
                return [_LINKED, _BUILD_QUERY, _RUN_MODULE, _IMAGE, _CONFIGURED]
        return []

    def _imports(self, code: str) -> Iterator[Mention]:
        for found in _IMPORT.finditer(code):
            group = "source" if found["source"] else "names"
            modules = [f"{found['source']}.{found['member']}"]
            if found["names"]:
                modules = [name.split()[0] for name in found["names"].split(",")]
            for module in modules:
                if is_within(module, "torch"):
                    yield Mention(found.start(group), "torch", _LEFT)
                elif entry := self.dependents.for_module(module, self.path):
                    yield Mention(found.start(group), entry.name, entry.outcome())

    def _requirements(self, kind: Kind, code: str, text: str) -> Iterator[Mention]:
        dependent = functools.partial(self.dependents.for_requirement, path=self.path)
        found = [*(_in_toml(text, dependent) if kind is Kind.TOML else _listed(kind, code))]
        found += _installed(code)
        if kind in (Kind.COMMANDS, Kind.REQUIREMENTS, Kind.YAML):
            found += [(pin.start(), "torch") for pin in _PINNED.finditer(code)]
        for offset, requirement in dict(reversed(found)).items():
            if entry := dependent(requirement):
                yield Mention(offset, entry.name, entry.outcome())


def notebook_code(text: str) -> str:
    """The code cells. A notebook that is not valid JSON cannot be run either."""
    with contextlib.suppress(ValueError, LookupError, TypeError):
        cells = [cell for cell in json.loads(text)["cells"] if cell["cell_type"] == "code"]
        return "\n".join("".join(cell["source"]) for cell in cells)
    return ""


def _blanked(comment: re.Match[str]) -> str:
    return comment[0] if comment.lastgroup == "kept" else re.sub(r"[^\r\n]", " ", comment[0])


def _installed(code: str) -> Iterator[tuple[int, str]]:
    """What commands such as `pip install` are given."""
    for command in _INSTALL.finditer(code):
        is_installing, previous = False, ""
        for word in _WORD.finditer(code, *command.span()):
            if is_installing and previous not in _OPTIONS_WITH_VALUE:
                yield word.start(), word[0].rpartition("::")[2].partition("$")[0]
            is_installing |= word[0] in _INSTALLS
            previous = word[0]


def _listed(kind: Kind, code: str) -> Iterator[tuple[int, str]]:
    whole = re.compile(r"(?s).+")
    patterns = {
        Kind.REQUIREMENTS: (whole, _LINE),
        Kind.LOCK: (whole, _LOCKED),
        Kind.YAML: (_YAML_LIST, _YAML_ITEM),
        Kind.INI: (_INI_LIST, _INI_ITEM),
    }
    if kind in patterns:
        lists, items = patterns[kind]
        for each in lists.finditer(code):
            for item in items.finditer(code, *each.span()):
                yield item.start("requirement"), item["requirement"].strip()


def _in_toml(text: str, is_wanted: Callable[[str], object]) -> Iterator[tuple[int, str]]:
    """tomllib gives no positions. So each wanted name has its offset added, and is parsed again."""
    import tomllib  # Slow to import, and most runs do not get here.

    with contextlib.suppress(tomllib.TOMLDecodeError):
        wanted = filter(is_wanted, _toml_requirements(tomllib.loads(text)))
        names = "|".join(re.findall(r"[\w-]+", each)[0] for each in wanted) or "(?!)"
        tagged = re.sub(
            rf"(?<![\w-])(?:{names})(?![\w-])", lambda name: f"{name[0]}__at{name.start()}", text
        )
        for requirement in _toml_requirements(tomllib.loads(tagged)):
            if tag := _OFFSET_TAG.search(requirement):
                yield int(tag[1]), _OFFSET_TAG.sub("", requirement)


def _toml_requirements(table: dict[str, Any], is_listing: bool = False) -> Iterator[str]:
    """The items of lists, and keys such as that of Poetry's `timm = "^1"`."""
    for key, value in table.items():
        lists = is_listing or _TOML_KEY.search(key) is not None
        if isinstance(value, list) and (items := [v for v in value if isinstance(v, str)]):
            yield from items if lists else []
        elif is_listing and value:
            yield key
        elif isinstance(value, dict):
            yield from _toml_requirements(value, lists)
