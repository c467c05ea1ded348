"""Converting each setup.py of a project with its requirements, and each CMake file."""

import functools
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from opferry import cmake_files, requirements
from opferry.build_rules import PACKAGING_MODULE, RUNTIME
from opferry.dependents import Dependents
from opferry.document import Document
from opferry.findings import caveat, converted, unanalysed
from opferry.project import Project
from opferry.python_leftovers import PythonLeftovers
from opferry.result import Result
from opferry.runtime_modules import imported_by
from opferry.script import Script, UnreadableScriptError
from opferry.setup_script import Surroundings, convert_setup_script
from opferry.suppressions import Suppressions
from opferry.torch_uses import find_bindings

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


def convert_build_files(
    project: Project, dependents: Dependents, result: Result, *, converts_python: bool
) -> None:
    """`result` holds what has become of the other Python files."""

    def run(paths: Iterable[str], convert: Callable[[Project, str], Result]) -> None:
        result.merge(project.for_each(paths, functools.partial(convert, project)).values())

    needs_runtime = any(any(imported_by(content)) for content in result.changed.values())
    others = Surroundings(are_converted=converts_python, now_need_runtime=needs_runtime)
    cmake = filter(cmake_files.is_cmake_file, project.files)
    run(cmake, functools.partial(_convert_cmake, dependents=dependents))
    if needs_runtime and "pyproject.toml" in project and not project.exists("setup.py"):
        run(["pyproject.toml"], _add_setup_script)
    scripts = [path for path in project.files if posixpath.basename(path) == "setup.py"]
    run(scripts, functools.partial(_convert_script, others=others, dependents=dependents))
    if converts_python:
        run(_requirement_lists(project, {"", *map(posixpath.dirname, scripts)}), _drop_requirements)


def _requirement_lists(project: Project, folders: set[str]) -> list[str]:
    """The settings in `folders`, and the requirements files that those or setup.py name."""
    lists: set[str] = set()
    for folder in folders:
        settings = [path for name in _SETTINGS if (path := posixpath.join(folder, name)) in project]
        scripts = [path for path in [posixpath.join(folder, "setup.py")] if path in project]
        lists.update(settings, _requirement_files(project, folder, [*scripts, *settings]))
    return sorted(lists)


def _drop_requirements(project: Project, path: str) -> Result:
    document = Document(path, project.read(path))
    _SETTINGS.get(posixpath.basename(path), requirements.convert_requirements_file)(document)
    return replace(Result.of(document), suppressed=0)  # The last pass meets those, and counts them.


def _convert_cmake(project: Project, path: str, dependents: Dependents) -> Result:
    document = Document(path, project.read(path))
    cmake_files.convert_cmake_file(document, dependents)
    needs_runtime = cmake_files.needs_runtime(document)
    return Result.of(document, cmake_files.RUNTIME_FILES if needs_runtime else [])


def _add_setup_script(project: Project, path: str) -> Result:
    """For a package that only pyproject.toml describes."""
    document = Document(path, project.read(path))
    if not re.search(r"^\[(project|build-system)\]", document.text, re.MULTILINE):
        return Result()
    backend = re.search(r"^build-backend\s*=.*", document.text, re.MULTILINE)
    if backend and "setuptools" not in backend[0]:
        document.report(backend.start(), "build-backend", _OTHER_BACKEND)
        return Result.of(document)
    document.report(0, "setup.py", converted(f"a new setup.py installs {RUNTIME}"))
    return Result({"setup.py": _NEW_SCRIPT.encode()}, document.findings, ["packaging.py"])


def _convert_script(
    project: Project, path: str, others: Surroundings, dependents: Dependents
) -> Result:
    content = project.read(path)
    try:
        script = Script(path, content)
    except UnreadableScriptError as error:
        document = Document(path, content)
        if b"torch" in content:  # Others, such as a vendored library's, need no converting.
            outcome = unanalysed(
                f"the script is copied unchanged: {error}", "correct it and convert again"
            )
            document.report(document.offset(error.line), "setup.py", outcome)
        return Result.of(document)
    if path not in project.vendored:
        leftovers = PythonLeftovers(script, Suppressions(script), dependents)
        if others.are_converted:
            leftovers.report(find_bindings(script))
        else:
            leftovers.report_cpp()
    convert_setup_script(script, project, others)
    imported = imported_by(script.document.content())
    return Result.of(script.document, [f"{name}.py" for name in imported])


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
        reader = pending.pop()
        text = Document(reader, project.read(reader)).text
        for path in [path for path in unread if _is_named(path.removeprefix(prefix), text)]:
            unread.remove(path)
            pending.append(path)
            yield path


def _is_named(path: str, text: str) -> bool:
    """Paths are often joined at run time, so each part is looked for on its own."""
    *folders, name = path.split("/")
    parts = [name, *(folder for folder in folders[-1:] if "requirements" not in folder.lower())]
    return all(re.search(rf"(?<![\w.-]){re.escape(part)}(?![\w.-])", text) for part in parts)
