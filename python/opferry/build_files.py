"""Converting each setup.py of a project with its requirements, and each CMake file."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from opferry import cmake_files, requirements
from opferry.build_rules import PACKAGING_MODULE, RUNTIME
from opferry.document import Document
from opferry.findings import Finding, caveat, converted, unanalysed
from opferry.project import Project
from opferry.runtime_modules import imported_by
from opferry.script import Script, UnreadableScriptError
from opferry.setup_script import Surroundings, convert_setup_script

_REQUIREMENTS_FILE = re.compile(r"requirements[^/]*(/.*)?\.(txt|in)$", re.IGNORECASE)
_SETTINGS = {
    "pyproject.toml": requirements.convert_pyproject,
    "setup.cfg": requirements.convert_setup_cfg,
}
_NEW_SCRIPT = f"""\
import os
import sys

import setuptools

sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))  # Finds {RUNTIME}.
import {PACKAGING_MODULE}

setuptools.setup(distclass={PACKAGING_MODULE}.with_runtime())
"""
_OTHER_BACKEND = caveat(
    f"only setuptools can be told to install {RUNTIME}, which the converted code imports",
    "list that folder among the packages of the wheel",
)


@dataclass
class Result:
    changed: dict[str, bytes] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    runtime: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    inline: dict[str, str] = field(default_factory=dict)  # C++ to be converted first.
    suppressed: int = 0
    provisional: bool = False  # An interpreter with PaConvert would convert more.

    def add(self, document: Document) -> None:
        self.findings += document.findings
        if (content := document.content()) != document.original:
            self.changed[document.path] = content


def convert_build_files(project: Project, result: Result, *, converts_python: bool) -> None:
    """`result` holds what has become of the other Python files."""
    needs_runtime = any(any(imported_by(content)) for content in result.changed.values())
    others = Surroundings(are_converted=converts_python, now_need_runtime=needs_runtime)
    for path in filter(cmake_files.is_cmake_file, project.files):
        _convert_cmake(project, path, result)
    if needs_runtime and "pyproject.toml" in project and not project.exists("setup.py"):
        _add_setup_script(project, result)
    scripts = [path for path in project.files if posixpath.basename(path) == "setup.py"]
    for path in scripts:
        _convert_script(project, path, others, result)
    if converts_python:
        _drop_requirements(project, sorted({"", *map(posixpath.dirname, scripts)}), result)
    result.findings.sort()


def _drop_requirements(project: Project, folders: list[str], result: Result) -> None:
    lists: set[str] = set()
    for folder in folders:
        readers = [path for path in [posixpath.join(folder, "setup.py")] if path in project]
        for name, convert in _SETTINGS.items():
            if (settings := posixpath.join(folder, name)) in project:
                document = Document(settings, project.read(settings))
                convert(document)
                result.add(document)
                readers.append(settings)
        lists.update(_requirement_files(project, folder, readers))
    for path in sorted(lists):
        document = Document(path, project.read(path))
        requirements.convert_requirements_file(document)
        result.add(document)


def _convert_cmake(project: Project, path: str, result: Result) -> None:
    if project.exists(path):
        document = Document(path, project.read(path))
        cmake_files.convert_cmake_file(document)
        result.add(document)
        result.runtime += cmake_files.RUNTIME_FILES if cmake_files.needs_runtime(document) else []


def _add_setup_script(project: Project, result: Result) -> None:
    """For a package that only pyproject.toml describes."""
    document = Document("pyproject.toml", project.read("pyproject.toml"))
    if not re.search(r"^\[(project|build-system)\]", document.text, re.MULTILINE):
        return
    backend = re.search(r"^build-backend\s*=.*", document.text, re.MULTILINE)
    if backend and "setuptools" not in backend[0]:
        document.report(backend.start(), "build-backend", _OTHER_BACKEND)
    else:
        document.report(0, "setup.py", converted(f"a new setup.py installs {RUNTIME}"))
        result.changed["setup.py"] = _NEW_SCRIPT.encode()
        result.runtime += ["packaging.py"]
    result.add(document)


def note_unconverted_modules(project: Project, result: Result) -> None:
    """For a target that has no rules about Python."""
    others = [path for path in project.modules() if posixpath.basename(path) != "setup.py"]
    result.runtime += [f"{name}.py" for path in others for name in imported_by(project.read(path))]
    if count := sum(map(project.imports_torch, others)):
        result.notes.append(
            "1 Python file still imports torch: only setup.py is converted."
            if count == 1
            else f"{count} Python files still import torch: only setup.py is converted."
        )


def _convert_script(project: Project, path: str, others: Surroundings, result: Result) -> None:
    content = project.read(path)
    try:
        script = Script(path, content)
    except UnreadableScriptError as error:
        if b"torch" in content:  # Others, such as a vendored library's, need no converting.
            outcome = unanalysed(
                f"the script is copied unchanged: {error}", "correct it and convert again"
            )
            document = Document(path, content)
            document.report(document.offset(error.line), "setup.py", outcome)
            result.add(document)
        return
    convert_setup_script(script, project, others)
    result.add(script.document)
    result.runtime += [f"{name}.py" for name in imported_by(script.document.content())]


def _requirement_files(project: Project, folder: str, readers: list[str]) -> Iterator[str]:
    """The requirements files under `folder` that `readers` name, and those that these name."""
    prefix = posixpath.join(folder, "")
    unread = [
        path
        for path in project.files
        if path.startswith(prefix) and _REQUIREMENTS_FILE.search(path.removeprefix(prefix))
    ]
    pending = list(readers)
    while pending:
        text = project.read(pending.pop()).decode(errors="replace")
        for path in [path for path in unread if _is_named(path.removeprefix(prefix), text)]:
            unread.remove(path)
            pending.append(path)
            yield path


def _is_named(path: str, text: str) -> bool:
    """Paths are often joined at run time, so each part is looked for on its own."""
    *folders, name = path.split("/")
    parts = [name, *(folder for folder in folders[-1:] if "requirements" not in folder.lower())]
    return all(re.search(rf"(?<![\w.-]){re.escape(part)}(?![\w.-])", text) for part in parts)
