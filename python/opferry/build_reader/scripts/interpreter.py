"""Attributes, modules and imports, which complete the interpreter."""

import ast
import functools
import posixpath
import sys
from pathlib import PurePosixPath
from typing import Any

from opferry.build_reader.choices import Run
from opferry.build_reader.scripts.extensions import Extensions
from opferry.build_reader.scripts.file_access import FileAccess
from opferry.build_reader.scripts.imports import Module, Modules, module_scope, parse, read_module
from opferry.build_reader.scripts.members import plain_member
from opferry.build_reader.scripts.objects import Objects, Super
from opferry.build_reader.scripts.programs import Programs
from opferry.build_reader.scripts.pytorch import ADD_ONS, VENDOR_PACKAGES, pytorch
from opferry.build_reader.scripts.standard_library import PythonVersion, standard_library
from opferry.build_reader.scripts.statements import exception_classes
from opferry.build_reader.scripts.values import (
    Builtin,
    Lazy,
    Library,
    Record,
    Scope,
    Unknown,
    is_unknown,
    items_of,
)
from opferry.build_reader.targets import Problem
from opferry.build_reader.tree import Tree

_IMPORT_ERROR = exception_classes("ModuleNotFoundError")
_ALWAYS_INSTALLED = {"setuptools", "torch", "wheel", "opferry_runtime", *sys.stdlib_module_names}
_PARTS_OF_A_VERSION = ["major", "minor", "micro"]


class Interpreter(Objects):
    def __init__(self, tree: Tree, run: Run, path: str, options_are_unset: bool) -> None:
        super().__init__(run, path)
        self.tree = tree
        self.files = FileAccess(tree, posixpath.dirname(path))
        self.extensions = Extensions(tree, self.files, lambda: self.place)
        self.modules = Modules(
            tree,
            standard_library(options_are_unset)
            | pytorch()
            | self.files.functions()
            | self.extensions.functions()
            | Programs(run).functions()
            | self._reflection(),
        )

    def throw(self, exception: str) -> None:
        self.raise_if_handled(exception_classes(exception))
        path, line = self.place
        message = f"the build would stop here with {exception}"
        self.run.stops.append(Problem(self.tree.relative(path), line, message))

    # Attributes

    def attribute(self, value: Any, name: str) -> Any:
        match value:
            case Unknown():
                return Unknown()
            case Library():
                return self.modules.known(f"{value.name}.{name}")
            case Module():
                return self._member_of_module(value, name)
            case Record():
                return self.member_of_record(value, name, value.lineage())
            case Super(instance=Record() as instance, below=below):
                lineage = instance.lineage()
                return self.member_of_record(instance, name, lineage[lineage.index(below) + 1 :])
            case Builtin():  # Such as chain.from_iterable.
                names = [key for key, each in self.modules.library.items() if each is value]
                return self.modules.known(f"{names[0]}.{name}") if names else Unknown()
            case PythonVersion() if name in _PARTS_OF_A_VERSION:
                return value[_PARTS_OF_A_VERSION.index(name)]
            case PurePosixPath() if method := self.files.path_method(value, name):
                return method
        return plain_member(value, name)

    def set_attribute(self, owner: Any, name: str, value: Any) -> None:
        if isinstance(owner, Library):
            self.modules.library[f"{owner.name}.{name}"] = value
        elif isinstance(owner, Module):
            self._scope_of(owner).bind(name, value)
        super().set_attribute(owner, name, value)

    def _has_attribute(self, value: Any, name: str) -> bool | Unknown:
        if isinstance(value, Library) and f"{value.name}.{name}" in ADD_ONS:
            return False
        if isinstance(value, Record) and all(isinstance(each, Record) for each in value.lineage()):
            return any(name in each.attributes for each in value.lineage())
        return not isinstance(self.attribute(value, name), Unknown) or Unknown()

    def _get_attribute(self, value: Any, name: Any, *default: Any) -> Any:
        if is_unknown(name):
            return Unknown()
        is_absent = default and self._has_attribute(value, name) is False
        return default[0] if is_absent else self.attribute(value, name)

    # Built-in functions that need the interpreter

    def builtin(self, name: str, scope: Scope) -> Any:
        match name:
            case "globals":
                return Builtin(lambda: scope.module.names)
            case "locals":
                return Builtin(lambda: scope.names)
            case "exec":
                return Builtin(functools.partial(self._execute_text, scope), tolerant=True)
        return self.modules.known(f"builtins.{name}")

    def _reflection(self) -> dict[str, Builtin]:
        leave = Builtin(lambda *_: self.throw("SystemExit"), tolerant=True)
        return {
            **dict.fromkeys(["builtins.exit", "builtins.quit", "sys.exit"], leave),
            "builtins.getattr": Builtin(self._get_attribute, tolerant=True),
            "builtins.hasattr": Builtin(self._has_attribute),
            "builtins.setattr": Builtin(self.set_attribute, tolerant=True),
            "importlib.import_module": Builtin(lambda name: self._import(name, self.place[0])),
            "importlib.util.find_spec": Builtin(self._find_spec),
            "importlib.util.module_from_spec": Builtin(lambda spec: spec.attributes["module"]),
            "importlib.util.spec_from_file_location": Builtin(self._spec_of_file, tolerant=True),
            "runpy.run_path": Builtin(lambda path: self._scope_of(self._module_at(path)).names),
        }

    def _find_spec(self, name: str) -> Record | Unknown | None:
        package = name.partition(".")[0]
        if package in VENDOR_PACKAGES:
            return None
        return Record({}) if package in _ALWAYS_INSTALLED else Unknown()

    def _module_at(self, path: Any) -> Module:
        path = self.files.absolute(path)
        return Module(path.removesuffix(".py"), path if self.tree.is_file(path) else None)

    def _spec_of_file(self, _: Any, location: Any) -> Record:
        return Record({"loader": Record({}, [Unknown()]), "module": self._module_at(location)})

    def _execute_text(self, scope: Scope, source: Any, *namespaces: Any) -> None:
        """exec(), with which scripts read their version. The text is interpreted like the rest."""
        if namespaces and isinstance(namespaces[-1], dict):
            scope = Scope(scope.path)
            scope.names = namespaces[-1]
        if not is_unknown(source):
            self.execute(parse(source).body, scope)

    # Imports

    def import_names(self, node: ast.Import | ast.ImportFrom, scope: Scope) -> None:
        is_guarded = any(_IMPORT_ERROR & caught for caught in self.handled)
        for alias in node.names:
            if isinstance(node, ast.Import):
                name = alias.asname or alias.name.partition(".")[0]
                module = self._import(alias.name, scope.path)
                value = module if alias.asname else self._import(name, scope.path)
            else:
                name = alias.asname or alias.name
                module = self._import(node.module or "", scope.path, node.level)
                value = Lazy(functools.partial(self.attribute, module, alias.name))
            if is_guarded and not self._can_import(node, alias, module, scope):
                self.raise_if_handled(_IMPORT_ERROR)
            if name == "*":
                scope.names |= self._public_names(module)
            else:
                scope.bind(name, value)

    def _can_import(
        self, node: ast.Import | ast.ImportFrom, alias: ast.alias, module: Any, scope: Scope
    ) -> bool:
        is_from = isinstance(node, ast.ImportFrom)
        package = (getattr(node, "module", None) or alias.name).partition(".")[0]
        if isinstance(module, Module):
            found = self.attribute(module, alias.name) if is_from else module
            # What has no Python source may be an extension that an earlier build has left.
            is_there = found.path if isinstance(found, Module) else not isinstance(found, Unknown)
        else:
            is_there = isinstance(module, Library) or package in _ALWAYS_INSTALLED
        return bool(is_there) or self.choose(node, scope)

    def _import(self, name: str, importer: str, level: int = 0) -> Any:
        if level:
            folder = posixpath.normpath(posixpath.join(importer, *[".."] * level))
            return self.modules.find(name, [folder]) or Unknown()
        package = name.partition(".")[0]
        if package in VENDOR_PACKAGES:
            self.throw("ModuleNotFoundError")
        if package in _ALWAYS_INSTALLED or isinstance(self.modules.known(package), Library):
            return self.modules.known(name)
        added = map(self.files.absolute, items_of(self.modules.known("sys.path")))
        return self.modules.find(name, [*added, *self.modules.folders_above(importer)]) or Unknown()

    def _scope_of(self, module: Module) -> Scope:
        if module.scope is None:
            module.scope = module_scope(module.path or module.stem, posixpath.basename(module.stem))
            parsed = read_module(self.tree, module.path) if module.path else None
            if isinstance(parsed, Problem):
                self.run.problems.append(parsed)
            elif parsed:
                place = self.place
                self.execute(parsed.body, module.scope)
                self.place = place
        return module.scope

    def _member_of_module(self, module: Module, name: str) -> Any:
        scope = self._scope_of(module)
        value = self.look_up(name, scope) if name in scope.names else Unknown()
        return (isinstance(value, Unknown) and self.modules.find(name, [module.stem])) or value

    def _public_names(self, module: Any) -> dict[str, Any]:
        if isinstance(module, Library):
            return self.modules.members(module)
        names = self._scope_of(module).names if isinstance(module, Module) else {}
        return {name: value for name, value in names.items() if not name.startswith("_")}
