"""Pointing a CMake file at the runtime's OpferryConfig.cmake in place of PyTorch's."""

import itertools
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from opferry import RUNTIME
from opferry.rules.dependents import Dependents
from opferry.syntax.cmake import CMakeSyntaxError, Command, parse_commands
from opferry.text.document import Document
from opferry.text.findings import Outcome, caveat, converted, unanalysed, unsupported
from opferry.text.patterns import deferred_pattern
from opferry.text.span import Span
from opferry.text.suppressions import Suppressions

RUNTIME_FILES = ["OpferryConfig.cmake", "_cmake.py"]

_PYTORCH_LIBRARIES = {"c10", "c10_cuda", "torch", "torch_cpu", "torch_cuda", "torch_python"}
_IMPORTS_TORCH = deferred_pattern(r"\b(import|from)\s+([\w.]+\s*,\s*)*torch\b")
_SEARCH_PATH_QUERY = deferred_pattern(
    r"import torch(\.utils)?\s*[;\n]\s*print\(torch\.utils\.cmake_prefix_path(, *end=['\\\"]+)?\)"
)
_BY_PATH = deferred_pattern(r"\blib(torch|c10)\w*\.(so|a)\b|\bTorch(Config\.cmake|_DIR\})")
_PARTS_OF_PYTORCH = {"aten", "c10", "caffe2", "libtorch", "pytorch", "torch"}
_LINKED = deferred_pattern(r"(?<![\w-])-l(torch|c10)")
_LOCATION = deferred_pattern(r"(\b|-D)(Torch|Caffe2)_(DIR|ROOT)\b|\blibtorch\b")
_PREFIX_PATH = "torch.utils.cmake_prefix_path"
_MARKER = "# opferry: unsupported "
_VARIABLE = deferred_pattern(r"\$\{(\w+)\}")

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
_OTHER_SEARCH = unsupported(
    "this may look for PyTorch, in a way that is not converted",
    "write find_package(Torch), which is",
    "leftover",
)
_LOCATES = Outcome(
    "caveat", "leftover", "this says where PyTorch is, which the port does not need", "remove it"
)


def is_cmake_file(path: str) -> bool:
    return posixpath.basename(path) == "CMakeLists.txt" or path.endswith((".cmake", ".cmake.in"))


def needs_runtime(document: Document) -> bool:
    return re.search(r"\(\s*Opferry\b", document.edited_text()) is not None


def convert_cmake_file(document: Document, dependents: Dependents) -> None:
    if not re.search(r"torch|\b(?:aten|c10|caffe2)\b", document.text, re.IGNORECASE):
        return
    try:
        commands = list(parse_commands(document.text))
    except CMakeSyntaxError as error:
        outcome = unanalysed(
            "the file is copied unchanged: it is not valid CMake", "correct it and convert again"
        )
        if "torch" in document.text.lower():
            document.report(error.offset, "CMake", outcome)
        return
    searches = _Searches(document, commands, dependents)
    finds_torch = any(map(searches.is_for_torch, commands))
    suppressions = Suppressions(document)
    for command in commands:
        before = document.checkpoint()
        if searches.is_for_torch(command):
            _convert_search(document, command)
        elif _package_of(document, command) == "pybind11" and finds_torch:
            document.report(command.span.start, "pybind11", _OTHER_PYBIND)
        elif command.name == "find_library":
            _convert_library(document, command)
        else:
            _convert_arguments(document, command)
        is_open = all(each.api == _PREFIX_PATH for each in document.reports[before[1] :])
        if is_open and document.path not in dependents.project.vendored:
            _report_leftover(document, command, searches)
        if document.checkpoint() != before and suppressions.take_at(command.span.start):
            document.go_back_to(before)


class _Searches:
    """What the calls of find_package in a file look for."""

    def __init__(self, document: Document, commands: list[Command], dependents: Dependents) -> None:
        self._document = document
        self._dependents = dependents
        self._values: defaultdict[str, list[str]] = defaultdict(list)
        self._is_plain: dict[str, bool] = {}
        for command in commands:
            words = _words(document, command)[command.name == "list" :]
            if words and command.name in ("set", "list", "foreach"):
                is_first = words[0] not in self._values
                self._is_plain[words[0]] = is_first and command.name == "set" and len(words) == 2
                self._values[words[0]] += ";".join(words[1:]).split(";")

    def is_for_torch(self, command: Command) -> bool:
        """Whether it surely is, and nothing else in the file depends on how it is spelled."""
        package = _package_of(self._document, command) or ""
        if "(" in _words(self._document, command):  # A lost bracket has joined the next command.
            return False
        if variable := _VARIABLE.fullmatch(package):
            is_plain = self._is_plain.get(variable[1]) and self._values[variable[1]] == ["Torch"]
            return bool(is_plain) and self._document.text.count(package) == 1
        if package != "torch":
            return package == "Torch"
        files = self._dependents.project.files
        has_own_module = any(path.endswith("Findtorch.cmake") for path in files)
        return not has_own_module and not re.search(r"\btorch(_[A-Z]|::)", self._document.text)

    def other_need(self, command: Command) -> tuple[str, Outcome] | None:
        """For a search that is not converted, and may bring PyTorch."""
        for name in self._expanded(_package_of(self._document, command) or ""):
            if name.lower() in _PARTS_OF_PYTORCH:
                return f"find_package({name})", _OTHER_SEARCH
            if entry := self._dependents.for_module(name.lower(), self._document.path):
                is_needed = "REQUIRED" in _words(self._document, command)
                return entry.name, entry.outcome(is_needed=is_needed)
        return None

    def _expanded(self, word: str) -> list[str]:
        """Through the variables that this file sets."""
        words = [word]
        for each in words:
            if variable := _VARIABLE.fullmatch(each):
                words += [
                    value for value in self._values.get(variable[1], []) if value not in words
                ]
        return words


def _report_leftover(document: Document, command: Command, searches: _Searches) -> None:
    if need := searches.other_need(command):
        api, outcome = need
        if outcome.status == "unsupported":
            _refuse(document, command, command.span, outcome, api)
        else:
            document.report(command.span.start, api, outcome)
    elif command.name not in ("message", "if", "elseif", "option"):
        for argument in command.arguments:
            if _LINKED.search(document[argument]):
                _refuse(document, command, argument, _NAMES_FILE._replace(code="leftover"))
                return
            if _LOCATION.search(document[argument]):
                document.report(argument.start, "torch", _LOCATES)
                return


def _words(document: Document, command: Command) -> list[str]:
    return [document[argument].strip('"') for argument in command.arguments]


def _package_of(document: Document, command: Command) -> str | None:
    is_search = command.name in ("find_package", "find_dependency") and command.arguments
    return _words(document, command)[0] if is_search else None


def _replace_arguments(document: Document, arguments: list[Span], text: str) -> None:
    """The comments among them stay."""
    document.replace(arguments[0], text)
    for previous, argument in itertools.pairwise(arguments):
        kept = document.text[previous.end : argument.start].rstrip(" \t")
        document.replace(Span(previous.end + len(kept), argument.end), "")


def _convert_search(document: Document, command: Command) -> None:
    words = ["Opferry", *(w for w in _words(document, command) if w in ("QUIET", "REQUIRED"))]
    outcome = _TEMPLATE
    if not document.path.endswith(".in"):
        up = "../" * document.path.count("/")
        words += ["PATHS", f'"${{CMAKE_CURRENT_LIST_DIR}}/{up}{RUNTIME}"', "NO_DEFAULT_PATH"]
        outcome = converted("converted to find_package(Opferry)")
    _replace_arguments(document, command.arguments, " ".join(words))
    document.report(command.span.start, "find_package(Torch)", outcome)


def _convert_library(document: Document, command: Command) -> None:
    variable, *rest = _words(document, command) or [""]
    if names := _PYTORCH_LIBRARIES.intersection(rest[:2]):
        start = command.span.start
        document.replace(Span(start, start + len(command.name)), "set")
        _replace_arguments(document, command.arguments, f"{variable} Opferry::runtime")
        document.report(start, min(names), converted("converted to Opferry::runtime"))


def _convert_arguments(document: Document, command: Command) -> None:
    if command.name == "message":
        return
    for argument in command.arguments:
        text = document[argument]
        query = _SEARCH_PATH_QUERY.search(text)
        if query and "torch" not in text.replace(query[0], "", 1):
            document.replace(Span(*(argument.start + end for end in query.span())), "print()")
            outcome = converted("the runtime is found without a search path")
            document.report(argument.start, _PREFIX_PATH, outcome)
        elif _IMPORTS_TORCH.search(text):
            _refuse(document, command, argument, _RUNS_TORCH)
        elif _BY_PATH.search(text):
            _refuse(document, command, argument, _NAMES_FILE)


def _refuse(
    document: Document, command: Command, argument: Span, outcome: Outcome, api: str = "torch"
) -> None:
    document.report(argument.start, api, outcome)
    start = document.line_at(command.span.start).start
    marker = f"{_MARKER}{api}; {outcome.hint}"
    if marker not in _markers_above(document, start):
        document.insert(start, f"{document.indentation(start)}{marker}\n")


def _markers_above(document: Document, start: int) -> Iterator[str]:
    while start:
        line = document.line_at(start - 1)
        text, start = document[line].strip(), line.start
        if text and not text.startswith(_MARKER):
            return
        yield text
