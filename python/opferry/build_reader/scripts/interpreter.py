"""Functions, classes, attributes and imports, which complete the interpreter."""

import ast
import functools
import posixpath
import sys
from pathlib import PurePosixPath
from typing import Any

from opferry.build_reader.choices import Run
from opferry.build_reader.scripts.extensions import UNKNOWN_KEYWORDS, Extensions
from opferry.build_reader.scripts.file_access import FileAccess
from opferry.build_reader.scripts.imports import Module, Modules, parse
from opferry.build_reader.scripts.members import plain_member
from opferry.build_reader.scripts.pytorch import ADD_ONS, VENDOR_PACKAGES, pytorch
from opferry.build_reader.scripts.standard_library import PythonVersion, standard_library
from opferry.build_reader.scripts.statements import Return, Statements, exception_classes, last_name
from opferry.build_reader.scripts.values import (
    Builtin,
    Class,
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

_DEEPEST_CALL = 24
_IMPORT_ERROR = exception_classes("ModuleNotFoundError")
_ALWAYS_INSTALLED = {"setuptools", "torch", "wheel", "opferry_runtime", *sys.stdlib_module_names}
_PARTS_OF_A_VERSION = ["major", "minor", "micro"]


class Function:
    """One of the script's. Decorators are taken to leave it as it is."""

    def __init__(
        self, interpreter: "Interpreter", node: ast.FunctionDef | ast.Lambda, scope: Scope
    ) -> None:
        self.node = node
        self.scope = scope
        self.owner: Class | None = None
        self.decorators = set(map(last_name, getattr(node, "decorator_list", [])))
        self._interpreter = interpreter
        parameters = node.args
        self.positional = [each.arg for each in parameters.posonlyargs + parameters.args]
        defaults = [
            *zip(self.positional[::-1], parameters.defaults[::-1], strict=False),
            *zip([each.arg for each in parameters.kwonlyargs], parameters.kw_defaults, strict=True),
        ]
        self._defaults = {k: interpreter.evaluate(v, scope) for k, v in defaults if v is not None}

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        scope = Scope(self.scope.path, self.scope)
        scope.names = self._bind(arguments, keywords)
        if self.owner and arguments:
            scope.names["super"] = Builtin(lambda *_: _Super(arguments[0], self.owner), True)
        return self._interpreter.enter(self.node, scope)

    def __repr__(self) -> str:
        return repr(Unknown())

    def _bind(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> dict[str, Any]:
        parameters = self.node.args
        names = self.positional + [each.arg for each in parameters.kwonlyargs]
        defaults = {} if UNKNOWN_KEYWORDS in keywords else self._defaults
        bound = {name: keywords.pop(name, defaults.get(name, Unknown())) for name in names}
        bound.update(zip(self.positional, arguments, strict=False))
        if parameters.vararg:
            bound[parameters.vararg.arg] = arguments[len(self.positional) :]
        if parameters.kwarg:
            bound[parameters.kwarg.arg] = keywords
        return bound


class _Super:
    def __init__(self, instance: Any, below: Class | None) -> None:
        self.instance = instance
        self.below = below


class Interpreter(Statements):
    def __init__(self, tree: Tree, run: Run, path: str, options_are_unset: bool) -> None:
        super().__init__(run, path)
        self.tree = tree
        self.files = FileAccess(tree, posixpath.dirname(path))
        self.extensions = Extensions(tree, self.files, lambda: self.place)
        self.functions: list[Function] = []
        self._depth = 0
        self.modules = Modules(
            tree,
            standard_library(options_are_unset)
            | pytorch()
            | self.files.functions()
            | self.extensions.functions()
            | self._reflection(),
        )

    def run_module(self, path: str, scope: Scope, name: str) -> None:
        scope.names |= {"__file__": path, "__name__": name}
        try:
            body = parse(self.tree.content(path)).body
        except (SyntaxError, ValueError, OSError, RecursionError, MemoryError) as error:
            line, cause = getattr(error, "lineno", None) or 1, getattr(error, "msg", error)
            problem = Problem(self.tree.relative(path), line, f"it cannot be read: {cause}")
            self.run.problems.append(problem)
        else:
            self.execute(body, scope)

    def throw(self, exception: str) -> None:
        self.raise_if_handled(exception_classes(exception))
        path, line = self.place
        message = f"the build would stop here with {exception}"
        self.run.stops.append(Problem(self.tree.relative(path), line, message))

    # Functions and classes

    def function(self, node: ast.FunctionDef | ast.Lambda, scope: Scope) -> Function:
        self.functions.append(Function(self, node, scope))
        return self.functions[-1]

    def define(self, node: ast.FunctionDef | ast.ClassDef, scope: Scope) -> Any:
        if isinstance(node, ast.FunctionDef):
            return self.function(node, scope)
        body = Scope(scope.path, scope)
        self.execute(node.body, body)
        defined = Class(body.names, self._items(node.bases, scope))
        for member in body.names.values():
            if isinstance(member, Function) and member.scope is body:
                member.scope, member.owner = scope, defined
        if "dataclass" in map(last_name, node.decorator_list) or "NamedTuple" in map(
            last_name, node.bases
        ):
            fields = [last_name(s.target) for s in node.body if isinstance(s, ast.AnnAssign)]
            defined.attributes["_fields"] = fields
        return defined

    def enter(self, node: ast.FunctionDef | ast.Lambda, scope: Scope) -> Any:
        if self._depth >= _DEEPEST_CALL:
            return Unknown()
        self._depth += 1
        try:
            if isinstance(node, ast.Lambda):
                return self.evaluate(node.body, scope)
            left = self.execute(node.body, scope)
        finally:
            self._depth -= 1
        if _is_generator(node):
            return scope.yielded or []
        return left.value if isinstance(left, Return) else None

    def call(self, function: Any, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        if isinstance(function, Class):
            fields = items_of(function.attributes.get("_fields", []))
            given = dict(zip(fields, arguments, strict=False)) | keywords if fields else {}
            instance = Record(given, [function])
            self.call(self.attribute(instance, "__init__"), arguments, keywords)
            return instance
        if isinstance(function, Function | Builtin):
            return function(*arguments, **keywords)
        return Unknown()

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
                return self._member_of_record(value, name, value.lineage())
            case _Super(instance=Record() as instance, below=below):
                lineage = instance.lineage()
                return self._member_of_record(instance, name, lineage[lineage.index(below) + 1 :])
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
        super().set_attribute(owner, name, value)

    def _member_of_record(self, record: Record, name: str, lineage: list[Any]) -> Any:
        holder = next((r for r in lineage if isinstance(r, Record) and name in r.attributes), None)
        member = holder.attributes[name] if holder else Unknown()
        if not (isinstance(member, Function) and isinstance(holder, Class)):
            return member
        is_class = isinstance(record, Class)
        if "classmethod" in member.decorators:
            return Builtin(functools.partial(member, record if is_class else record.bases[0]), True)
        if is_class or "staticmethod" in member.decorators:
            return member
        if member.decorators & {"property", "cached_property"}:
            return member(record)
        return Builtin(functools.partial(member, record), tolerant=True)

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
        }

    def _find_spec(self, name: str) -> Record | Unknown | None:
        package = name.partition(".")[0]
        if package in VENDOR_PACKAGES:
            return None
        return Record({}) if package in _ALWAYS_INSTALLED else Unknown()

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
            # What it lacks may be an extension that an earlier build has left.
            is_there = not is_from or not isinstance(self.attribute(module, alias.name), Unknown)
        else:
            is_there = isinstance(module, Library) or package in _ALWAYS_INSTALLED
        return is_there or self.choose(node, scope)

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
            module.scope = Scope(module.path or module.stem)
            if module.path:
                place = self.place
                self.run_module(module.path, module.scope, posixpath.basename(module.stem))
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


@functools.cache
def _is_generator(function: ast.FunctionDef) -> bool:
    pending: list[ast.AST] = list(function.body)
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Yield | ast.YieldFrom):
            return True
        if not isinstance(node, ast.FunctionDef | ast.Lambda):
            pending += ast.iter_child_nodes(node)
    return False
