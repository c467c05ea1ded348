"""Which imports a converted file needs, under which names, and where they go."""

import ast
import posixpath
from collections import defaultdict

from opferry import RUNTIME
from opferry.engine.bindings import Binding
from opferry.engine.context import Context
from opferry.engine.import_edits import amend_import, rewrite_import
from opferry.project.exports import exports_of
from opferry.project.modules import find_module
from opferry.syntax.caching import cached_method
from opferry.syntax.imports import Import, statement_text
from opferry.syntax.nodes import ImportStatement, is_string


class ImportPlan:
    """New imports take the place of PyTorch's, so that a lazy or guarded one stays so."""

    def __init__(self, context: Context, bindings: list[Binding]) -> None:
        self._context = context
        self._script = context.script
        self._bindings = bindings
        self._meanings = {(binding.name, binding.meaning) for binding in bindings}
        self._replacements: defaultdict[Binding, list[Import]] = defaultdict(list)
        self._global: dict[Import, int] = {}  # Each with the offset of its first use.
        self._local: defaultdict[ImportStatement, set[Import]] = defaultdict(set)

    def replace(self, binding: Binding, new: Import) -> None:
        """Adds to what a binding of PyTorch's becomes. One that is given nothing is dropped."""
        self._replacements[binding].append(new)

    def keep(self, binding: Binding) -> None:
        """The name goes on standing for PyTorch's, which another module may no longer have."""
        is_untouched = binding.relayed and self._context.only is not None
        if new := binding.written if is_untouched else binding.direct:
            self.replace(binding, new)

    def keeps(self, binding: Binding) -> bool:
        return not binding.is_ruled or binding.direct in self._replacements[binding]

    def added(self) -> list[Import]:
        """All that the converted file imports in the place of PyTorch."""
        groups = [self._global, *self._local.values(), *self._replacements.values()]
        return [each for group in groups for each in group]

    def add_beside(self, statement: ImportStatement, needed: Import) -> None:
        self._local[statement].add(needed)

    def spell(self, target: str, use: ast.AST, bindings: list[Binding]) -> str:
        """How to write a dotted name at `use`, which `bindings` served before."""
        needed, text = self._import_for(target)
        statements = [binding.statement for binding in bindings]
        is_local = not any(map(self._is_unconditional, statements))
        if statements and is_local and all(self._reaches(each, use) for each in statements):
            for statement in statements:
                self.add_beside(statement, needed)
        else:
            offset = self._script.start(use)
            self._global[needed] = min(offset, self._global.get(needed, offset))
        return text

    def apply(self) -> None:
        script = self._script
        by_statement: defaultdict[ImportStatement, list[Binding]] = defaultdict(list)
        for binding in self._bindings:
            by_statement[binding.statement].append(binding)
        at_top = self._place_global_imports()
        for statement, own in by_statement.items():
            if statement not in self._local and not any(binding.is_ruled for binding in own):
                continue
            new = [each for binding in own for each in self._future_of(binding)]
            added = sorted(self._local[statement], key=_order)
            if script.scopes.scope_of(statement) is not script.module:
                # A local import would hide the module's own from the lines above it.
                added = [each for each in added if each not in self._global]
            with script.document.converting(script.span(statement)):
                if any(binding.is_ruled and not binding.relayed for binding in own):
                    rewrite_import(script, statement, new + added)
                else:
                    amend_import(script, statement, self._still_run(statement, new) + new + added)
        if at_top:
            self._insert_at_top(at_top)

    def _future_of(self, binding: Binding) -> list[Import]:
        if binding.is_ruled:
            return self._replacements[binding]
        return [binding.written] if binding.written else []

    def _place_global_imports(self) -> list[Import]:
        """Beside the first import of PyTorch. Returns those that are needed before that."""
        start = self._script.start
        settled = [each for each in self._bindings if self._is_unconditional(each.statement)]
        anchor = next((each.statement for each in settled if each.is_ruled), None)
        present = {each.written: start(each.statement) for each in reversed(settled)}
        at_top = []
        for needed, offset in sorted(self._global.items(), key=lambda each: _order(each[0])):
            if present.get(needed, offset) < offset:
                continue
            if anchor and start(anchor) <= offset:
                self.add_beside(anchor, needed)
            else:
                at_top.append(needed)
        return at_top

    def _still_run(self, statement: ImportStatement, new: list[Import]) -> list[Import]:
        """What keeps a module of the project's running, if nothing is taken from it any more."""
        written = [Import.of(statement, alias) for alias in statement.names]
        source, path = written[0].source or "", self._script.document.path
        if not set(new).isdisjoint(written) or not source.strip("."):
            return []
        module = find_module(self._context.project, source, posixpath.dirname(path))
        if not module or not module.file or path.startswith(f"{module.stem}/"):
            return []
        if exports_of(self._context.project, module.file).only_imports:
            return []
        return [Import.binding(self.private_name(source), source)]

    @cached_method
    def _import_for(self, target: str) -> tuple[Import, str]:
        root, *rest = target.split(".")
        if root == RUNTIME and rest:
            # The underscore keeps these from being passed on by `import *`. In a package's own
            # namespace, importing a submodule such as _ops would rebind the short name.
            module = ".".join([root, *rest[:2]] if rest[1:2] == rest[:1] else [root, rest[0]])
            is_package = posixpath.basename(self._script.document.path) == "__init__.py"
            name = f"_opferry_{rest[0]}" if is_package else f"_{rest[0]}"
        elif root == self._context.target.module or not rest:
            module = name = root
        else:
            return Import(None, target.rpartition(".")[0]), target
        name = self._free_name(name, module)
        return Import.binding(name, module), name + target.removeprefix(module)

    def private_name(self, dotted: str) -> str:
        """With a single underscore, since a class would mangle a name that has two."""
        return self._free_name(f"_{dotted.rpartition('.')[2].lstrip('_')}", dotted)

    def _free_name(self, name: str, module: str) -> str:
        while self._script.scopes.is_taken(name) and (name, module) not in self._meanings:
            name += "_"
        return name

    def _is_unconditional(self, statement: ImportStatement) -> bool:
        return self._script.parent(statement) is self._script.module

    def _reaches(self, statement: ImportStatement, use: ast.AST) -> bool:
        scope = self._script.scopes.scope_of(statement)
        return scope is self._script.module or self._script.span(scope).holds(
            self._script.span(use)
        )

    def _insert_at_top(self, imports: list[Import]) -> None:
        script, body = self._script, self._script.module.body
        index = next(index for index, each in enumerate(body) if not _leads(each, index))
        texts = [statement_text(each.source, [each.clause]) for each in imports]
        if not script.starts_line(body[index]):
            offset, separator = script.start(body[index]), "; "
        elif index:
            offset, separator = script.logical_line(script.start(body[index - 1])).end, "\n"
        else:
            offset, separator = script.start_with_decorators(body[0]), "\n"
        script.document.insert(offset, "".join(text + separator for text in texts), first=True)


def _order(needed: Import) -> tuple[str, str]:
    return needed.source or "", needed.clause


def _leads(statement: ast.stmt, index: int) -> bool:
    """Whether a statement has to stay ahead of all imports."""
    if isinstance(statement, ast.ImportFrom):
        return statement.module == "__future__"
    return index == 0 and isinstance(statement, ast.Expr) and is_string(statement.value)
