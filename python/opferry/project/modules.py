"""Which of the project's files an import leads to, and which files those import in turn."""

import ast
import contextlib
import posixpath
import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

from opferry.project.files import Project
from opferry.project.isolation import charged_to
from opferry.project.memory import remembered
from opferry.syntax.imports import Import, imports_in
from opferry.syntax.nodes import ImportStatement, is_within
from opferry.syntax.parser import ParsedText, decode
from opferry.syntax.tokens import UnreadableError
from opferry.text.patterns import deferred_pattern

_SOURCE_FOLDERS = ("", "src", "python")


class Module(NamedTuple):
    """A module or a package of the project's."""

    stem: str  # Its path, without `.py` or `/__init__.py`.
    file: str | None  # A namespace package has none.


def has_package(project: Project, name: str) -> bool:
    """At the top level: a module of that name inside another package does not count."""
    endings = f"/{name}/__init__.py", f"/{name}.py"
    return any(
        f"{path.removesuffix(ending[1:])}__init__.py" not in project
        for path in project.files
        for ending in endings
        if f"/{path}".endswith(ending)
    )


def owns(project: Project, name: str, importer: str) -> bool:
    """Whether the top-level module that `importer` knows by this name is the project's."""
    folders = _search_path(project, posixpath.dirname(importer))
    return any(module_at(project, posixpath.join(folder, name)).file for folder in folders)


@remembered
def _search_path(project: Project, folder: str) -> tuple[str, ...]:
    """The folders that are likely to be on `sys.path` when a file in `folder` runs."""
    return tuple(
        posixpath.join(above, sources)
        for above in project.folders_above(posixpath.join(folder, "file"))
        if not (above and project.finds(f"{above}/__init__.py"))
        for sources in _SOURCE_FOLDERS
    )


def module_at(project: Project, stem: str) -> Module:
    files = posixpath.join(stem, "__init__.py"), *([f"{stem}.py"] if stem else [])
    return Module(stem, next(filter(project.finds, files), None))


@remembered
def find_module(project: Project, name: str, folder: str) -> Module | None:
    """For an import in `folder`. A relative name starts with its dots. None if it has no file."""
    dots = len(name) - len(name.lstrip("."))
    path, top = name[dots:].replace(".", "/"), name.partition(".")[0]
    if dots:
        above = list(project.folders_above(posixpath.join(folder, "file")))
        stems = [posixpath.join(base, path).rstrip("/") for base in above[dots - 1 : dots]]
    elif top == "torch" or top in sys.stdlib_module_names:
        stems = []
    else:
        # A script finds its neighbours, even if their folder is a package too.
        stems = [posixpath.join(base, path) for base in (*_search_path(project, folder), folder)]
        if top == project.name() and project.finds("__init__.py"):
            stems.insert(0, path.removeprefix(top).lstrip("/"))
    return next((found for stem in stems if (found := module_at(project, stem)).file), None)


def imports_torch(project: Project, path: str) -> bool:
    return any(is_within(name, "torch") for name in _imported_by(project, path)[0])


def file_importing_torch(project: Project, module: str, folder: str) -> str | None:
    """A file that imports PyTorch once a script in `folder` imports `module`."""
    pending = [path for path in _files_run_by(module, folder) if path in project]
    seen = set(pending)
    for path in pending:
        if imports_torch(project, path):
            return path
        for name in _imported_by(project, path)[0]:
            found = [
                p for p in _files_imported(name, path, folder) if p not in seen and p in project
            ]
            seen.update(found)
            pending += found
    return None


@remembered
def files_always_run_by(project: Project, init: str) -> frozenset[str]:
    """The files of a package that importing it runs, through imports under no condition."""
    top = posixpath.dirname(posixpath.dirname(init))
    run, pending = {init}, [init]
    for path in pending:
        for name in _imported_by(project, path)[1]:
            found = set(filter(project.finds, _files_imported(name, path, top))) - run
            run |= found
            pending += sorted(found)
    return frozenset(run)


def _files_imported(name: str, importer: str, top: str) -> Iterator[str]:
    dots = len(name) - len(name.lstrip("."))
    return _files_run_by(name[dots:], "/".join(importer.split("/")[:-dots]) if dots else top)


def _files_run_by(module: str, folder: str) -> Iterator[str]:
    """Those that importing `module` from `folder` would run, if they exist."""
    for part in module.split("."):
        folder = posixpath.join(folder, part)
        yield from (f"{folder}/__init__.py", f"{folder}.py")


@remembered
def _imported_by(project: Project, path: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The dotted names that a file imports anywhere, and those under no condition."""
    module = ast.Module([], [])  # A file that cannot be parsed cannot import anything either.
    with charged_to(path), contextlib.suppress(UnreadableError):
        module = ParsedText(decode(path, project.read(path)).text).module
    statements = [each for each in module.body if isinstance(each, ImportStatement)]
    always = (Import.of(each, alias) for each in statements for alias in each.names)
    return tuple(i.imported for i in imports_in(module)), tuple(i.imported for i in always)


# These find every import, and whatever in a string or a comment looks like one. A pattern that
# starts with a word, and not with `\b`, is found many times faster.
_IMPORTED = deferred_pattern(
    rb"import(?<!\wimport)\b(?:[\s\\]*\((?:[^)#]|#[^\r\n]*)*|(?:\\\r?\n?|[^\r\n])*)"
)
_SOURCE = deferred_pattern(rb"\bfrom\b[\s\\]*([\w.\x80-\xff]+)")
_WORD = deferred_pattern(rb"[\w\x80-\xff]+|\*")


@remembered
def words_in_imports(project: Project, path: str) -> frozenset[str]:
    """A quick way to rule out that a file imports a name. A star counts as a word."""
    content = project.read(path)
    words = (word for found in _IMPORTED.findall(content) for word in _WORD.findall(found))
    return frozenset(word.decode(errors="replace") for word in words)


def may_import_own_module(project: Project, path: str) -> bool:
    """A quick way to rule out that a file takes anything from the project's others."""
    sources = {each.decode(errors="replace") for each in _SOURCE.findall(project.read(path))}
    if any(source.startswith(".") for source in sources):
        return True
    dotted = re.findall(rb"[\w.]+", b" ".join(_IMPORTED.findall(project.read(path))))
    names = sorted(sources | {name.decode() for name in dotted})
    return any(find_module(project, name, posixpath.dirname(path)) for name in names)
