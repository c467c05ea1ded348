"""Projects that build on Python's limited API, so that one abi3 wheel serves every Python.

Converted code needs the whole API. The runtime sees to that, and to the names that setuptools gives
(Python.h and packaging.py there). This says so, and takes the abi3 name out of the other builds.
"""

import ast
import posixpath
import re

from opferry.builds import cmake_files
from opferry.project.files import Project
from opferry.syntax.script import Script
from opferry.syntax.tokens import UnreadableError
from opferry.text.document import Document
from opferry.text.findings import caveat, unsupported
from opferry.text.patterns import deferred_pattern
from opferry.text.result import Result
from opferry.text.span import Span
from opferry.text.suppressions import Suppressions

_API = "Py_LIMITED_API"
_SETTINGS = ("setup.py", "setup.cfg", "pyproject.toml")
_FILE_NAME = ".abi3."
_REQUEST = deferred_pattern(
    r"\bpy[_-]limited[_-]api\b(?!\W*False)|Py_LIMITED_API|\babi3\b|\bUSE_SABI\b|SABIModule"
)

# In each pattern, the group `old` gives way to the text beside it.
_CMAKE_EDITS = [
    # Not the first argument of set(), which is a variable of that name.
    (r"[^\s(](?<!APPEND)\s*?(?P<old>[ \t]*\bUSE_SABI\s+\"?(\d[\d.]*|\$\{\w+\})\"?)", ""),
    (r"\bnanobind_add_module\s*\([^)]*?(?P<old>[ \t]*\bSTABLE_ABI\b)", ""),
    (r"(\bDevelopment\.|\bPython3?::)(?P<old>SABI)Module\b", ""),
    (r"\$\{Python3?_(?P<old>SOSABI)\}", "SOABI"),
    (r"(?P<old>\.abi3)(\.so\b|\$\{)", ""),
]
# scikit-build-core's tag for the wheel.
_PYPROJECT_EDITS = [(r"(?m)^[ \t]*(wheel\.)?py-api\s*=\s*['\"](?P<old>cp3\d+)['\"]", "")]

_FOR_ONE_PYTHON = caveat(
    "converted code needs Python's whole API, so the result is not abi3: its modules and its wheel "
    "are for the Python that builds them",
    "build a wheel for each version of Python",
)
_NAMED_ABI3 = unsupported(
    "the converted module is not abi3, so its file has another name",
    "import the module, or try each of importlib.machinery.EXTENSION_SUFFIXES",
    "build-script",
)


def give_up_abi3(project: Project, result: Result) -> None:
    """`result` holds the converted build files."""
    if {"cpp_extension.py", *cmake_files.RUNTIME_FILES}.isdisjoint(result.runtime):
        return  # Any extension here is none of ours.

    is_new_port = any(map(_is_build_file, result.changed))

    def revise(path: str) -> Result:
        """Findings are about the project's own text, and edits go on top of the earlier ones."""
        convert = _convert_build_file if _is_build_file(path) else _report_file_names
        original = project.read(path)
        changed = Result.of(convert(path, result.changed.get(path, original))).changed
        findings = convert(path, original).findings()
        if not (is_new_port or changed):  # The request stays in a port, and must not fail `check`.
            findings = [each for each in findings if each.status != "caveat"]
        return Result(changed, findings)

    own = [path for path in project.files if path not in project.vendored]
    loaders = [p for p in own if p.endswith(".py") and _FILE_NAME.encode() in project.read(p)]
    paths = sorted({*filter(_is_build_file, own), *loaders})
    result.merge(project.for_each(paths, revise).values())


def _is_build_file(path: str) -> bool:
    return cmake_files.is_cmake_file(path) or posixpath.basename(path) in _SETTINGS


def _convert_build_file(path: str, content: bytes) -> Document:
    document = Document(path, content)
    # Comments are blanked, so that offsets stay.
    code = re.sub(r"(?<!\S)#[^\r\n]*", lambda comment: " " * len(comment[0]), document.text)
    offsets = [found.start() for found in _REQUEST.finditer(code)]
    is_off = Suppressions(document).covers
    offsets = [offset for offset in offsets if not is_off(offset)]
    edits = _CMAKE_EDITS if cmake_files.is_cmake_file(path) else _PYPROJECT_EDITS
    for pattern, text in edits:
        for found in re.finditer(pattern, code):
            if is_off(found.end("old") - 1):
                continue
            document.replace(Span(*found.span("old")), text)
            offsets.append(found.end("old") - len(found["old"].lstrip()))
    if offsets:
        document.report(min(offsets), _API, _FOR_ONE_PYTHON)
    return document


def _report_file_names(path: str, content: bytes) -> Document:
    try:
        script = Script(path, content)
    except UnreadableError:
        return Document(path, content)  # It cannot load anything either.
    for string in script.strings():
        is_name = _FILE_NAME in script.text(string) and not isinstance(
            script.parent(string), ast.Expr
        )
        if is_name and not script.suppressions.take_at(script.start(string)):
            script.report(string, "abi3", _NAMED_ABI3)
    return script.document
