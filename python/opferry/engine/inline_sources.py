"""The C++ and CUDA that a file hands to load_inline as text.

The program first asks for them as `files`, and converts those as C++. When the Python file's own
turn comes, the `Answer` is written back into its strings.
"""

import ast
import contextlib
import re
import warnings
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from opferry.engine.bindings import Use
from opferry.engine.context import Context
from opferry.syntax.nodes import dotted_name, is_none
from opferry.syntax.script import Script
from opferry.text.document import Report
from opferry.text.findings import Finding, Outcome, unanalysed
from opferry.text.span import Span

_API = "torch.utils.cpp_extension.load_inline"
_IMPLIED = '#include "opferry/tensor.h"\n'
_NOT_LITERAL = unanalysed(
    "this source is put together as the program runs, so it is not converted here",
    "make it a plain string, or read it from a C++ file of the project, which is converted",
)
_NOT_ASKED_FOR = unanalysed(
    "this file calls load_inline by another name, so its source is not converted",
    "import load_inline under its own name",
)


class Answer(NamedTuple):
    """What has become of one Python file's sources."""

    texts: tuple[tuple[str, str], ...]  # Those that have changed, by name.
    findings: tuple[Finding, ...]


class _Parameter(NamedTuple):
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
    def __init__(self, context: Context, uses: list[Use]) -> None:
        self.files: dict[str, str] = {}
        self._context = context
        self._script = script = context.script
        self._origins: dict[str, ast.expr] = {}
        self._parts: dict[ast.expr, str] = {}
        self._unreadable: list[ast.AST] = []
        for use in uses:
            if use.meanings[-1] != _API or context.would_skip(use.chain[0]):
                continue
            call = script.call_of(use.chain[-1])
            if call is None or any("*" in each.prefix for each in script.arguments(call)):
                self._unreadable.append(call or use.chain[-1])
                continue
            for parameter in _PARAMETERS:
                if (value := _argument(call, parameter)) is not None:
                    self._add_source(value, parameter, _macros(script, call, parameter))

    def _add_source(self, value: ast.expr, parameter: _Parameter, macros: str) -> None:
        includes = [f"#include <{header}>\n" for header in parameter.headers]
        for part in _parts_of(self._script, value):
            if (text := _text_of(part)) is None:
                self._unreadable.append(part)
                continue
            if part not in self._parts:
                self._parts[part] = self._add_file(part, parameter.suffixes[1], text)
            includes.append(f'#include "{self._parts[part]}"\n')
        if len(includes) > len(parameter.headers):
            self._add_file(value, parameter.suffixes[0], macros + "".join(includes))

    def _add_file(self, origin: ast.expr, suffix: str, text: str) -> str:
        name = f"inline_{len(self.files)}{suffix}"
        self.files[name], self._origins[name] = text, origin
        return name

    def write_back(self, answer: Answer | None) -> None:
        """Edits the strings, and reports each finding where its text is."""
        script, skips = self._script, self._context.skips
        for node in self._unreadable:
            if not skips(node):
                script.report(node, "inline source", _NOT_LITERAL)
        if answer is None:
            for part in self._parts:
                script.report(part, "inline source", _NOT_ASKED_FOR)
            return
        skipped = {name for part, name in self._parts.items() if skips(part)}
        for finding in answer.findings:
            if finding.file in self.files and finding.file not in skipped:
                self._report(finding)
        names_of_parts = set(self._parts.values())
        for name, text in answer.texts:
            if name not in skipped and name in names_of_parts:
                part = self._origins[name]
                if not self.files[name].startswith("#include"):
                    text = text.removeprefix(_IMPLIED)
                script.document.replace(script.span(part), _spell(script, part, text))

    def _report(self, finding: Finding) -> None:
        script, origin = self._script, self._origins[finding.file]
        is_part = self._parts.get(origin) == finding.file
        if not is_part and finding.status != "unanalysed":
            return  # The includes that load_inline adds are no use of the project's.
        document, name = script.document, script.span(origin)
        if is_part and _is_verbatim(script, origin):
            start = script.literals(origin)[0].body.start
            if finding.line > 1:
                start = document.offset(document.line_number(start) + finding.line - 1)
            lines = self.files[finding.file].split("\n")
            line = lines[min(finding.line, len(lines)) - 1].encode()
            edges = finding.column - 1, finding.column - 1 + finding.length
            name = Span(*(start + len(line[:edge].decode(errors="ignore")) for edge in edges))
        outcome = Outcome(finding.status, finding.code, finding.message, finding.hint, finding.rule)
        report = Report(name, finding.api, outcome, None, False, finding.replacement)
        document.reports.append(report)


def _argument(call: ast.Call, parameter: _Parameter) -> ast.expr | None:
    if parameter.position < len(call.args):
        return call.args[parameter.position]
    return next((each.value for each in call.keywords if each.arg == parameter.keyword), None)


def _macros(script: Script, call: ast.Call, parameter: _Parameter) -> str:
    """The -D flags that the call spells out, as directives."""
    given = [each.value for each in call.keywords if each.arg == parameter.flags]
    flags = " ".join(_text_of(part) or "" for each in given for part in _parts_of(script, each))
    found = re.findall(r"(?<!\S)-D(\w+)(?:=(\S*))?", flags)
    return "".join(f"#define {name} {value or 1}\n" for name, value in found)


def _parts_of(script: Script, value: ast.expr) -> Iterator[ast.expr]:
    """The expressions whose texts make up a value, in order."""
    pending, followed = [value], set()
    while pending:
        node = pending.pop()
        inner: Sequence[ast.expr | None] = [None]
        match node:
            case ast.List() | ast.Tuple():
                inner = [
                    each.value if isinstance(each, ast.Starred) else each for each in node.elts
                ]
            case ast.BinOp(op=ast.Add()):
                inner = [node.left, node.right]
            case ast.Call(func=ast.Attribute(attr="strip", value=receiver), args=[]):
                inner = [receiver]
            case ast.Call(args=[argument]) if dotted_name(node).endswith("dedent"):
                inner = [argument]
            case ast.Name() if node not in followed:
                followed.add(node)
                targets = sorted(script.scopes.definitions(node), key=script.start)
                inner = [_assigned_to(script, target) for target in targets] or [None]
        if None not in inner:
            pending += filter(None, reversed(inner))
        elif not is_none(node):
            yield node


def _assigned_to(script: Script, target: ast.AST) -> ast.expr | None:
    parent = script.parent(target)
    return parent.value if isinstance(parent, ast.Assign | ast.AnnAssign) else None


def _text_of(node: ast.AST) -> str | None:
    value = node.value if isinstance(node, ast.Constant) else None
    is_text = isinstance(value, str) and value.encode(errors="ignore").decode() == value
    return str(value) if is_text else None


def _is_verbatim(script: Script, string: ast.expr) -> bool:
    return len(script.literals(string)) == 1 and script.string_text(string) == _text_of(string)


def _spell(script: Script, string: ast.expr, text: str) -> str:
    """In the literal's own quotes, where the text needs no escape in them."""
    if _is_verbatim(script, string):
        (literal,) = script.literals(string)
        own = f"{literal.prefix}{literal.quote}{text}{literal.quote}"
        with contextlib.suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            if ast.literal_eval(own) == text:
                return own
    escaped = text.replace("\\", "\\\\").replace("\r", "\\r").replace('"""', r"\"\"\"")
    if escaped.endswith('"'):
        escaped += "\n"
    if script.document.text.isascii():
        escaped = escaped.encode("ascii", "backslashreplace").decode()
    return f'"""{escaped}"""'
