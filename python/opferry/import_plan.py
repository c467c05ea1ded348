"""Which imports a converted module needs, under which names, and where they go."""

import posixpath
from collections import defaultdict

import libcst as cst

from opferry.build_rules import RUNTIME
from opferry.imports import Import, as_written, import_as, rewrite_import
from opferry.script import Script
from opferry.torch_uses import Binding, ImportStatement

_SCOPES = (cst.FunctionDef, cst.ClassDef, cst.Module)


class ImportPlan:
    """New imports take the place of PyTorch's, so that a lazy or guarded one stays so."""

    def __init__(self, script: Script, bindings: list[Binding]) -> None:
        self._script = script
        self._bindings = bindings
        self._names = {name.value for name in script.find(cst.Name) if script.context(name)}
        self._names |= {binding.name for binding in bindings}
        self._written = {as_written(binding) for binding in bindings}
        self._replacements: defaultdict[Binding, list[Import]] = defaultdict(list)
        self._global: dict[Import, int] = {}  # Each with the offset of its first use.
        self._local: defaultdict[ImportStatement, list[Import]] = defaultdict(list)

    def replace(self, binding: Binding, new: Import) -> None:
        """Adds to what a binding of PyTorch's becomes. One that is given nothing is dropped."""
        self._replacements[binding].append(new)

    def keep(self, binding: Binding) -> None:
        self.replace(binding, as_written(binding))

    def keeps(self, binding: Binding) -> bool:
        return not binding.is_ruled or as_written(binding) in self._replacements[binding]

    def spell(self, target: str, use: cst.CSTNode, bindings: list[Binding]) -> str:
        """How to write a dotted name at `use`, which `bindings` served before."""
        needed, text = self._import_for(target)
        statements = [binding.statement for binding in bindings]
        is_local = not any(map(self._is_unconditional, statements))
        if statements and is_local and all(self._reaches(each, use) for each in statements):
            for statement in statements:
                self._local[statement].append(needed)
        else:
            offset = self._script.span(use).start
            self._global[needed] = min(offset, self._global.get(needed, offset))
        return text

    def apply(self) -> None:
        script = self._script
        ours = [binding for binding in self._bindings if binding.is_ruled]
        statements = list(dict.fromkeys(binding.statement for binding in ours))
        settled = [b for b in self._bindings if self._is_unconditional(b.statement)]
        anchor = next(filter(self._is_unconditional, statements), None)
        at_top = []
        for needed, offset in sorted(self._global.items(), key=lambda each: _order(each[0])):
            before = [b for b in settled if script.span(b.statement).start < offset]
            if needed in [as_written(binding) for binding in before]:
                continue
            if anchor and script.span(anchor).start <= offset:
                self._local[anchor].append(needed)
            else:
                at_top.append(needed)
        for statement in statements:
            own = [binding for binding in self._bindings if binding.statement is statement]
            new = [
                each
                for binding in own
                for each in (
                    self._replacements[binding] if binding.is_ruled else [as_written(binding)]
                )
            ]
            added = sorted(set(self._local[statement]), key=_order)
            if self._scope(statement) is not script.module:
                # A local import would hide the module's own from the lines above it.
                added = [each for each in added if each not in self._global]
            rewrite_import(script, statement, list(map(as_written, own)), new + added)
        if at_top:
            self._insert_at_top(at_top)

    def _import_for(self, target: str) -> tuple[Import, str]:
        root, *rest = target.split(".")
        if root == RUNTIME and rest:
            # The underscore keeps these from being passed on by `import *`. In a package's own
            # namespace, importing a submodule such as _ops would rebind the short name.
            module = ".".join([root, *rest[:2]] if rest[1:2] == rest[:1] else [root, rest[0]])
            is_package = posixpath.basename(self._script.document.path) == "__init__.py"
            name = f"_opferry_{rest[0]}" if is_package else f"_{rest[0]}"
        elif root == "paddle" or not rest:
            module = name = root
        else:
            return Import(None, target.rpartition(".")[0]), target
        while name in self._names and import_as(module, name) not in self._written:
            if any(b.name == name and b.meaning == module for b in self._bindings):
                break
            name += "_"
        return import_as(module, name), name + target.removeprefix(module)

    def _is_unconditional(self, statement: ImportStatement) -> bool:
        return self._script.parent(self._script.parent(statement)) is self._script.module

    def _scope(self, node: cst.CSTNode) -> cst.CSTNode:
        return next(each for each in self._script.ancestors(node) if isinstance(each, _SCOPES))

    def _reaches(self, statement: ImportStatement, use: cst.CSTNode) -> bool:
        return self._scope(statement) in self._script.ancestors(use)

    def _insert_at_top(self, imports: list[Import]) -> None:
        script, body = self._script, self._script.module.body
        first = next(each for index, each in enumerate(body) if not _leads(each, index))
        start = min(script.span(each).start for each in [first, *script.find(cst.Decorator, first)])
        if (index := body.index(first)) > 0:
            offset = script.document.line_at(script.span(body[index - 1]).end).end
        else:
            offset = script.document.line_at(start).start
        script.document.insert(offset, "".join(f"{each}\n" for each in imports), first=True)


def _order(needed: Import) -> tuple[str, str]:
    return needed.source or "", needed.item


def _leads(statement: cst.BaseStatement, index: int) -> bool:
    """Whether a statement has to stay ahead of all imports."""
    match statement:
        case cst.SimpleStatementLine(body=[cst.ImportFrom(module=cst.Name("__future__")), *_]):
            return True
        case cst.SimpleStatementLine(
            body=[cst.Expr(cst.SimpleString() | cst.ConcatenatedString())]
        ):
            return index == 0
    return False
