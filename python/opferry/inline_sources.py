"""The C++ and CUDA that a project hands to load_inline as text.

It is laid out as a project of its own for the program to convert, and then written back.
"""

import contextlib
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import libcst as cst
from libcst.helpers import get_full_name_for_node

from opferry.document import Document
from opferry.findings import Outcome, unanalysed
from opferry.project import Project
from opferry.result import Result
from opferry.script import Script, UnreadableScriptError
from opferry.torch_uses import find_bindings, find_uses

_API = "torch.utils.cpp_extension.load_inline"
_IMPLIED = '#include "opferry/tensor.h"\n'
_NOT_LITERAL = unanalysed(
    "this source is put together as the program runs, so it is not converted here",
    "make it a plain string, or read it from a C++ file of the project, which is converted",
)

_Literal = cst.SimpleString | cst.ConcatenatedString


@dataclass(frozen=True)
class _Parameter:
    position: int
    keyword: str
    suffixes: tuple[str, str]  # Of a whole source, and of a part.
    headers: tuple[str, ...]
    flags: str


_PARAMETERS = [
    _Parameter(1, "cpp_sources", (".cpp", ".h"), ("torch/extension.h",), "extra_cflags"),
    _Parameter(
        2,
        "cuda_sources",
        (".cu", ".cuh"),
        ("torch/types.h", "cuda.h", "cuda_runtime.h"),
        "extra_cuda_cflags",
    ),
]


class InlineSources:
    def __init__(self, project: Project) -> None:
        self._project = project
        paths = [path for path in project.modules() if b"load_inline" in project.read(path)]
        self._stems = {path: f"inline{index}" for index, path in enumerate(paths)}
        self._by_path = project.for_each(paths, self._files_of)
        self.files: dict[str, str] = {}
        for files in self._by_path.values():
            self.files |= files or {}

    def write_back(
        self, converted: Mapping[str, str], findings: Sequence[Mapping[str, Any]], result: Result
    ) -> None:
        """Edits what `result` has made of each file, and reports where the text was."""

        def write(path: str) -> Result:
            return self._read(path).write_back(converted, findings, result.changed.get(path))

        readable = [path for path, files in self._by_path.items() if files is not None]
        result.merge(self._project.for_each(readable, write).values())

    def _files_of(self, path: str) -> dict[str, str] | None:
        with contextlib.suppress(UnreadableScriptError):  # Reported with the file.
            return self._read(path).files
        return None

    def _read(self, path: str) -> "_ScriptSources":
        return _ScriptSources(Script(path, self._project.read(path)), self._stems[path])


class _ScriptSources:
    """The sources in one script, as files whose names start with `stem`."""

    def __init__(self, script: Script, stem: str) -> None:
        self.files: dict[str, str] = {}
        self._script = script
        self._stem = stem
        self._origins: dict[str, cst.CSTNode] = {}
        self._parts: dict[cst.CSTNode, str] = {}
        for use in find_uses(script, find_bindings(script)):
            call = script.parent(use.chain[-1])
            if use.meanings[-1] != _API:
                continue
            if not isinstance(call, cst.Call) or any(argument.star for argument in call.args):
                script.report(call, "inline source", _NOT_LITERAL)
                continue
            for parameter in _PARAMETERS:
                if (value := _argument(call, parameter)) is not None:
                    self._add_source(value, parameter, _macros(script, call, parameter))

    def _add_source(self, value: cst.CSTNode, parameter: _Parameter, macros: str) -> None:
        includes = [f"#include <{header}>\n" for header in parameter.headers]
        for part in _parts_of(self._script, value, frozenset()):
            if (text := _text_of(part)) is None:
                self._script.report(part, "inline source", _NOT_LITERAL)
                continue
            if part not in self._parts:
                self._parts[part] = self._add_file(part, parameter.suffixes[1], text)
            includes.append(f'#include "{self._parts[part]}"\n')
        if len(includes) > len(parameter.headers):
            self._add_file(value, parameter.suffixes[0], macros + "".join(includes))

    def _add_file(self, origin: cst.CSTNode, suffix: str, text: str) -> str:
        name = f"{self._stem}_{len(self.files)}{suffix}"
        self.files[name], self._origins[name] = text, origin
        return name

    def write_back(
        self,
        converted: Mapping[str, str],
        findings: Sequence[Mapping[str, Any]],
        edited: bytes | None,
    ) -> Result:
        for finding in findings:
            if finding["file"] in self.files:
                self._report(finding)
        texts = {
            self.files[name]: _without_implied(self.files[name], converted[name])
            for name in self._parts.values()
            if name in converted
        }
        document = self._script.document
        current = Script(document.path, edited or document.original)
        literals: list[_Literal] = [
            *current.find(cst.ConcatenatedString),
            *current.find(cst.SimpleString),
        ]
        for literal in literals:
            if (text := texts.get(_text_of(literal) or "")) is not None:
                spelling = _spell(literal, text, current.document)
                current.document.replace(current.span(literal), spelling)
        return Result(Result.of(current.document).changed, document.findings)

    def _report(self, finding: Mapping[str, Any]) -> None:
        script, origin = self._script, self._origins[finding["file"]]
        is_part = finding["file"] in self._parts.values()
        if not is_part and finding["status"] != "unanalysed":
            return  # The includes that load_inline adds are no use of the project's.
        document, offset = script.document, script.span(origin).start
        if (
            is_part
            and isinstance(origin, cst.SimpleString)
            and origin.raw_value == _text_of(origin)
        ):
            if finding["line"] == 1:
                offset += len(origin.prefix + origin.quote)
            else:
                offset = document.offset(document.line_number(offset) + finding["line"] - 1)
            line = self.files[finding["file"]].split("\n")[finding["line"] - 1]
            offset += len(line.encode()[: finding["column"] - 1].decode(errors="ignore"))
        outcome = Outcome(finding["status"], finding["code"], finding["message"], finding["hint"])
        document.report(offset, finding["api"], outcome)


def _argument(call: cst.Call, parameter: _Parameter) -> cst.BaseExpression | None:
    for position, argument in enumerate(call.args):
        keyword = argument.keyword.value if argument.keyword else None
        if keyword == parameter.keyword or (keyword is None and position == parameter.position):
            return argument.value
    return None


def _macros(script: Script, call: cst.Call, parameter: _Parameter) -> str:
    """The -D flags that the call spells out, as directives."""
    given = [
        each.value for each in call.args if each.keyword and each.keyword.value == parameter.flags
    ]
    flags = " ".join(
        _text_of(part) or "" for each in given for part in _parts_of(script, each, frozenset())
    )
    found = re.findall(r"(?<!\S)-D(\w+)(?:=(\S*))?", flags)
    return "".join(f"#define {name} {value or 1}\n" for name, value in found)


def _parts_of(
    script: Script, node: cst.CSTNode, seen: frozenset[cst.CSTNode]
) -> Iterator[cst.CSTNode]:
    """The expressions whose texts make up the value of `node`, in order."""
    inner: Sequence[cst.CSTNode] = []
    match node:
        case cst.Name(value="None"):
            return
        case cst.List() | cst.Tuple():
            if not (inner := [element.value for element in node.elements]):
                return
        case cst.BinaryOperation(operator=cst.Add()):
            inner = [node.left, node.right]
        case cst.Call(func=cst.Attribute(attr=cst.Name(value="strip"), value=receiver), args=[]):
            inner = [receiver]
        case cst.Call(args=[argument]) if (get_full_name_for_node(node) or "").endswith("dedent"):
            inner = [argument.value]
        case cst.Name() if node not in seen:
            values = [_assigned_to(script, target) for target in script.definitions(node)]
            inner = [] if None in values else [value for value in values if value is not None]
    if not inner:
        yield node
    for each in inner:
        yield from _parts_of(script, each, seen | {node})


def _assigned_to(script: Script, target: cst.CSTNode) -> cst.CSTNode | None:
    match [*script.ancestors(target)][:2]:
        case [cst.AssignTarget(), cst.Assign(value=value)] | [cst.AnnAssign(value=value), _]:
            return value
    return None


def _text_of(node: cst.CSTNode) -> str | None:
    if not isinstance(node, _Literal):
        return None
    with warnings.catch_warnings(action="ignore"):  # Of escapes that Python does not know.
        value = node.evaluated_value
    return (
        value
        if isinstance(value, str) and value.encode(errors="ignore").decode() == value
        else None
    )


def _without_implied(before: str, after: str) -> str:
    return after if before.startswith("#include") else after.removeprefix(_IMPLIED)


def _spell(literal: _Literal, text: str, document: Document) -> str:
    """In the literal's own quotes, where the text needs no escape in them."""
    if isinstance(literal, cst.SimpleString):
        own = cst.SimpleString(f"{literal.prefix}{literal.quote}{text}{literal.quote}")
        with contextlib.suppress(SyntaxError, ValueError):
            if literal.raw_value == _text_of(literal) and _text_of(own) == text:
                return own.value
    escaped = text.replace("\\", "\\\\").replace("\r", "\\r").replace('"""', r"\"\"\"")
    if escaped.endswith('"'):
        escaped += "\n"
    if document.text.isascii():
        escaped = escaped.encode("ascii", "backslashreplace").decode()
    return f'"""{escaped}"""'
