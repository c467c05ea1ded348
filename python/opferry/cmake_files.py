"""Pointing a CMake file at the runtime's OpferryConfig.cmake in place of PyTorch's."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass

from opferry.build_rules import RUNTIME
from opferry.document import Document, Span
from opferry.findings import Outcome, caveat, converted, unanalysed, unsupported

RUNTIME_FILES = ["OpferryConfig.cmake", "_cmake.py"]

_TOKEN = re.compile(
    r"""(?P<comment>\#\[(?P<hashes>=*)\[.*?\](?P=hashes)\]|\#[^\r\n]*)
      | \[(?P<equals>=*)\[.*?\](?P=equals)\]
      | "(?:\\.|[^"\\])*"
      | [()]
      | (?:\\.|[^\s()\#"\\])+
      | (?P<stray>\S)""",
    re.DOTALL | re.VERBOSE,
)
_PYTORCH_LIBRARIES = {"c10", "c10_cuda", "torch", "torch_cpu", "torch_cuda", "torch_python"}
_IMPORTS_TORCH = re.compile(r"\b(import|from)\s+([\w.]+\s*,\s*)*torch\b")
_SEARCH_PATH_QUERY = re.compile(
    r"import torch(\.utils)?\s*[;\n]\s*print\(torch\.utils\.cmake_prefix_path(, *end=['\\\"]+)?\)"
)
_BY_PATH = re.compile(r"\blib(torch|c10)\w*\.(so|a)\b|\bTorch(Config\.cmake|_DIR\})")

_TEMPLATE = caveat(
    "a project that uses this installed file has to find the runtime by itself",
    f"set Opferry_DIR to the {RUNTIME} folder there",
)
_OTHER_PYBIND = caveat(
    "converted code needs the pybind11 that the runtime's target brings, which this may hide",
    "if the build fails, use Python_add_library in place of pybind11_add_module",
)
_RUNS_TORCH = unsupported(
    "this asks PyTorch, which the build no longer has",
    "use the variables that find_package(Opferry) sets",
    "build-script",
)
_NAMES_FILE = unsupported(
    "this names one of PyTorch's own files", "link Opferry::runtime instead", "build-script"
)


class _SyntaxError(Exception):
    def __init__(self, offset: int) -> None:
        self.offset = offset


@dataclass(frozen=True)
class _Command:
    name: str
    span: Span
    arguments: list[Span]


def is_cmake_file(path: str) -> bool:
    return posixpath.basename(path) == "CMakeLists.txt" or path.endswith((".cmake", ".cmake.in"))


def needs_runtime(document: Document) -> bool:
    return re.search(r"\(\s*Opferry\b", document.edited_text()) is not None


def convert_cmake_file(document: Document) -> None:
    if "torch" not in document.text.lower():
        return
    try:
        commands = list(_commands(document.text))
    except _SyntaxError as error:
        outcome = unanalysed(
            "the file is copied unchanged: it is not valid CMake", "correct it and convert again"
        )
        document.report(error.offset, "CMake", outcome)
        return
    finds_torch = any(_package_of(document, command) == "Torch" for command in commands)
    for command in commands:
        package = _package_of(document, command)
        if package == "Torch":
            _convert_search(document, command)
        elif package == "pybind11" and finds_torch:
            document.report(command.span.start, "pybind11", _OTHER_PYBIND)
        elif command.name == "find_library":
            _convert_library(document, command)
        else:
            _convert_arguments(document, command)


def _commands(text: str) -> Iterator[_Command]:
    """A template's `@PACKAGE_INIT@`, like any word outside brackets, is passed over."""
    name: re.Match[str] | None = None
    arguments: list[Span] = []
    depth = 0
    for token in _TOKEN.finditer(text):
        if token["stray"] or (token[0] == ")" and not depth) or (token[0] == "(" and not name):
            raise _SyntaxError(token.start())
        if token["comment"]:
            continue
        if token[0] in ("(", ")"):
            depth += 1 if token[0] == "(" else -1
            if name and not depth:
                yield _Command(name[0].lower(), Span(name.start(), token.end()), arguments)
                name, arguments = None, []
        elif depth:
            arguments.append(Span(*token.span()))
        else:
            name = token
    if name and depth:
        raise _SyntaxError(name.start())


def _words(document: Document, command: _Command) -> list[str]:
    return [document[argument].strip('"') for argument in command.arguments]


def _package_of(document: Document, command: _Command) -> str | None:
    is_search = command.name in ("find_package", "find_dependency") and command.arguments
    return _words(document, command)[0] if is_search else None


def _replace_arguments(document: Document, arguments: list[Span], text: str) -> None:
    """The comments among them stay."""
    document.replace(arguments[0], text)
    for argument in arguments[1:]:
        before = document.text[: argument.start]
        document.replace(Span(len(before.rstrip(" \t")), argument.end), "")


def _convert_search(document: Document, command: _Command) -> None:
    words = ["Opferry", *(w for w in _words(document, command) if w in ("QUIET", "REQUIRED"))]
    outcome = _TEMPLATE
    if not document.path.endswith(".in"):
        up = "../" * document.path.count("/")
        words += ["PATHS", f'"${{CMAKE_CURRENT_LIST_DIR}}/{up}{RUNTIME}"', "NO_DEFAULT_PATH"]
        outcome = converted("converted to find_package(Opferry)")
    _replace_arguments(document, command.arguments, " ".join(words))
    document.report(command.span.start, "find_package(Torch)", outcome)


def _convert_library(document: Document, command: _Command) -> None:
    variable, *rest = _words(document, command) or [""]
    if names := _PYTORCH_LIBRARIES.intersection(rest[:2]):
        start = command.span.start
        document.replace(Span(start, start + len(command.name)), "set")
        _replace_arguments(document, command.arguments, f"{variable} Opferry::runtime")
        document.report(start, min(names), converted("converted to Opferry::runtime"))


def _convert_arguments(document: Document, command: _Command) -> None:
    if command.name == "message":
        return
    for argument in command.arguments:
        text = document[argument]
        query = _SEARCH_PATH_QUERY.search(text)
        if query and "torch" not in text.replace(query[0], ""):
            document.replace(Span(*(argument.start + end for end in query.span())), "print()")
            outcome = converted("the runtime is found without a search path")
            document.report(argument.start, "torch.utils.cmake_prefix_path", outcome)
        elif _IMPORTS_TORCH.search(text):
            _refuse(document, command, argument, _RUNS_TORCH)
        elif _BY_PATH.search(text):
            _refuse(document, command, argument, _NAMES_FILE)


def _refuse(document: Document, command: _Command, argument: Span, outcome: Outcome) -> None:
    document.report(argument.start, "torch", outcome)
    start = document.line_at(command.span.start).start
    marker = f"# opferry: unsupported torch; {outcome.hint}"
    if not document.text[:start].rstrip().endswith(marker):
        document.insert(start, f"{document.indentation(start)}{marker}\n")
