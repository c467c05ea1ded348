"""Following a name through the project's own modules, to the package that it first comes from.

After `from .common import *`, `nn` may be `torch.nn`. Converting common.py takes that name away, so
its users are converted as if they had imported it from PyTorch themselves.
"""

import ast
import contextlib
import posixpath
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from opferry.project.files import Project
from opferry.project.isolation import charged_to
from opferry.project.memory import remembered
from opferry.project.modules import Module, find_module, module_at, words_in_imports
from opferry.syntax.imports import Import
from opferry.syntax.nodes import ImportStatement, is_string
from opferry.syntax.script import Script
from opferry.syntax.tokens import UnreadableError


class Outside(NamedTuple):
    """Something of another package's."""

    meaning: str
    imported: str  # As for Import.
    is_ambiguous: bool = False  # The module that passes it on may have something else by that name.
    relay: tuple[str, str] | None = None  # The first such module that imports it by name, and that.


Origin = Outside | Module | None  # None for what the project defines, or what is not found.


class Exports(NamedTuple):
    """The names that a module has when it has run."""

    imports: dict[str, tuple[Import, ...]]
    rivalled: frozenset[str]  # Those among them that may also hold another value.
    own: frozenset[str]
    stars: tuple[str, ...]  # The modules of its `import *`.
    public: frozenset[str] | None  # Its `__all__`.
    only_imports: bool  # Running it does nothing but import PyTorch.


@remembered
def exports_of(project: Project, path: str) -> Exports:
    exports = Exports({}, frozenset(), frozenset(), (), None, only_imports=False)
    with charged_to(path), contextlib.suppress(UnreadableError):
        exports = _read_exports(Script(path, project.read(path)))
    return exports


def _read_exports(script: Script) -> Exports:
    def as_written(alias: ast.alias) -> Import:
        statement = script.parent(alias)
        assert isinstance(statement, ImportStatement)
        return Import.of(statement, alias)

    def is_idle(statement: ast.stmt) -> bool:
        if isinstance(statement, ImportStatement):
            tops = {as_written(alias).imported.partition(".")[0] for alias in statement.names}
            return tops <= {"torch", "__future__"}
        return isinstance(statement, ast.Expr) and is_string(statement.value)

    variables = {variable.name: variable for variable in script.scopes.of_module()}
    stars = variables.pop("*").imports if "*" in variables else []
    held = {name: script.flow.held_at_end(variable) for name, variable in variables.items()}
    return Exports(
        {name: tuple(map(as_written, each.imports)) for name, each in held.items() if each.imports},
        frozenset(name for name, each in held.items() if each.has_rival),
        frozenset(name for name, each in held.items() if not each.imports),
        tuple(as_written(star).source or "" for star in sorted(stars, key=script.start)),
        frozenset(names) if (names := public_names(script)) is not None else None,
        only_imports=all(map(is_idle, script.module.body)),
    )


def public_names(script: Script) -> dict[str, ast.expr] | None:
    """The strings in a module's `__all__`. None if it has none, or works it out as it runs."""
    found: dict[str, ast.expr] = {}
    mentions = script.scopes.names.get("__all__", [])
    for name in mentions:
        match parent := script.parent(name):
            case ast.Assign() | ast.AugAssign() | ast.AnnAssign() if parent.value is not name:
                values = [parent.value] if parent.value else []
            case ast.Attribute(attr="append" | "extend") if call := script.call_of(parent):
                values = call.args
            case _:
                continue
        for value in _items(values):
            if not (isinstance(value, ast.Constant) and isinstance(value.value, str)):
                return None
            found[value.value] = value
    return found if mentions else None


def _items(values: list[ast.expr]) -> Iterator[ast.expr]:
    pending = list(values)
    for value in pending:
        if isinstance(value, ast.List | ast.Tuple):
            pending += value.elts
        elif isinstance(value, ast.BinOp):
            pending += [value.left, value.right]
        else:
            yield value


class Origins:
    """Answers for one file. Imports may go round in circles, which lead nowhere."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._seen: set[tuple[str, str]] = set()  # On the way to the present answer.

    def of_import(self, written: Import, importer: str) -> Origin:
        self._seen.clear()
        return self._of_import(written, importer)

    def of_member(self, module: Module, name: str) -> Origin:
        self._seen.clear()
        return self._of_member(module, name)

    def through_stars(self, sources: Sequence[str], name: str, importer: str) -> tuple[int, Origin]:
        """The last star that has the name gives it. Which one that is comes first."""
        self._seen.clear()
        return self._through_stars(sources, name, importer)

    def _of_import(self, written: Import, importer: str) -> Origin:
        folder = posixpath.dirname(importer)
        if written.source is not None:
            if module := find_module(self._project, written.source, folder):
                return self._of_member(module, written.item)
        elif not written.alias and (module := find_module(self._project, written.item, folder)):
            for _ in range(written.item.count(".")):  # `import a.b` binds a, which needs no file.
                module = module_at(self._project, posixpath.dirname(module.stem))
            return module
        module = find_module(self._project, written.meaning, folder)
        is_outside = not module and not written.meaning.startswith(".")
        return Outside(written.meaning, written.imported) if is_outside else module

    def _of_member(self, module: Module, name: str) -> Origin:
        path = module.file
        if path and (path, name) not in self._seen and self._may_pass_on(path, name):
            self._seen.add((path, name))
            exports = exports_of(self._project, path)
            if name in exports.own:
                return None
            if name in exports.imports:
                return self._imported_as(name, exports, path)
            if origin := self._through_stars(exports.stars, name, path)[1]:
                return origin
        is_package = path is None or path.endswith("__init__.py")
        inner = module_at(self._project, posixpath.join(module.stem, name)) if is_package else None
        if inner and (inner.file or path is None):
            return inner
        # A module that was converted earlier no longer has it.
        return Outside(name, name) if name == "torch" and path else None

    def _may_pass_on(self, path: str, name: str) -> bool:
        return name == "torch" or not words_in_imports(self._project, path).isdisjoint((name, "*"))

    def _imported_as(self, name: str, exports: Exports, path: str) -> Origin:
        origins = [self._of_import(written, path) for written in exports.imports[name]]
        outside = [origin for origin in origins if isinstance(origin, Outside)]
        if not outside:
            return origins[0]
        chosen = min(outside, key=lambda origin: origin.meaning.partition(".")[0] != "torch")
        differs = len(outside) < len(origins) or any(o.meaning != chosen.meaning for o in outside)
        is_ambiguous = chosen.is_ambiguous or differs or name in exports.rivalled
        return chosen._replace(is_ambiguous=is_ambiguous, relay=(path, name))

    def _through_stars(self, sources: Sequence[str], name: str, path: str) -> tuple[int, Origin]:
        for index, source in reversed(list(enumerate(sources))):
            module = find_module(self._project, source, posixpath.dirname(path))
            if not module or not module.file:
                continue
            exports = exports_of(self._project, module.file)
            if name.startswith("_") if exports.public is None else name not in exports.public:
                continue
            if name in exports.own:
                break
            may_have_it = name in exports.imports or exports.stars
            if may_have_it and (origin := self._of_member(module, name)):
                return index, origin
        return 0, None
