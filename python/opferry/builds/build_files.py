"""Converting the build files that are not Python: CMake, and the lists of requirements."""

import functools
import posixpath
import re
from collections.abc import Iterator

from opferry import RUNTIME
from opferry.builds import PACKAGING_MODULE, cmake_files, requirements
from opferry.project.files import Project
from opferry.rules.dependents import Dependents
from opferry.text.document import Document
from opferry.text.findings import caveat, converted
from opferry.text.patterns import deferred_pattern
from opferry.text.result import Result

_REQUIREMENTS_FILE = deferred_pattern(r"requirements[^/]*(/.*)?\.(txt|in)$", re.IGNORECASE)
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


def convert_cmake_files(project: Project, dependents: Dependents) -> Iterator[Result]:
    paths = filter(cmake_files.is_cmake_file, project.files)
    yield from project.for_each(paths, functools.partial(_convert_cmake, dependents)).values()


def add_setup_script(project: Project) -> Iterator[Result]:
    """For a package that needs the runtime, and that only pyproject.toml describes."""
    if "pyproject.toml" in project and not project.finds("setup.py"):
        add = functools.partial(_add_setup_script, project)
        yield from project.for_each(["pyproject.toml"], add).values()


def drop_requirements(project: Project, scripts: list[str]) -> Iterator[Result]:
    """From the lists at the root, and those beside the build `scripts`."""
    paths = _requirement_lists(project, {"", *map(posixpath.dirname, scripts)})
    yield from project.for_each(paths, functools.partial(_drop_requirements, project)).values()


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
    document.suppressed = 0  # The last pass meets those, and counts them.
    return Result.of(document)


def _convert_cmake(dependents: Dependents, path: str) -> Result:
    document = Document(path, dependents.project.read(path))
    cmake_files.convert_cmake_file(document, dependents)
    needs_runtime = cmake_files.needs_runtime(document)
    return Result.of(document, cmake_files.RUNTIME_FILES if needs_runtime else [])


def _add_setup_script(project: Project, path: str) -> Result:
    document = Document(path, project.read(path))
    if not re.search(r"^\[(project|build-system)\]", document.text, re.MULTILINE):
        return Result()
    backend = re.search(r"^build-backend\s*=.*", document.text, re.MULTILINE)
    if backend and "setuptools" not in backend[0]:
        document.report(backend.start(), "build-backend", _OTHER_BACKEND)
        return Result.of(document)
    document.report(0, "setup.py", converted(f"a new setup.py installs {RUNTIME}"))
    return Result({"setup.py": _NEW_SCRIPT.encode()}, document.findings(), ["packaging.py"])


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
