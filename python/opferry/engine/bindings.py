"""A file's imports, and the uses of PyTorch that resolve to them."""

import ast
import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from opferry.engine.context import Context
from opferry.project.exports import Origins, Outside
from opferry.project.modules import Module
from opferry.syntax.imports import Import, imports_in
from opferry.syntax.nodes import ImportStatement, is_read, is_within


@dataclass(eq=False)
class Binding:
    """One name that an import defines."""

    statement: ImportStatement
    alias: ast.alias
    name: str
    meaning: str  # `import torch.cuda` binds the name torch, whose meaning is "torch",
    imported: str  # while this is "torch.cuda".
    written: Import | None  # None for a name that a star brings.
    is_vendors: bool = False  # Of another package, of which rules name a part.
    relayed: Outside | None = None  # If it reaches this file through a module of the project's.
    module: Module | None = None  # If it is such a module.

    @functools.cached_property
    def is_torch(self) -> bool:
        return is_within(self.imported, "torch")

    @property
    def is_ruled(self) -> bool:
        return self.is_torch or self.is_vendors

    @property
    def direct(self) -> Import:
        """The import that gives the name as it was, whatever becomes of the other files."""
        if self.written and not self.relayed:
            return self.written
        if self.meaning == self.name:
            return Import(None, self.imported)
        return Import.binding(self.name, self.meaning)


class Use(NamedTuple):
    """A chain of attributes that starts at something of PyTorch's."""

    chain: list[ast.expr]  # torch, torch.cuda, torch.cuda.is_available
    meanings: list[str]  # The full name of each link.
    bindings: list[
        Binding
    ]  # The imports that it starts at. None, as a merge into a port leaves it.
    is_ambiguous: bool = False  # The name may also stand for another import,
    has_rival: bool = False  # or for what is not PyTorch's at all.
    is_rebound_later: bool = False  # As in Holding.
    # For `common.torch`, where the chain starts at an attribute: the import of `common`.
    through: tuple[Binding, Outside] | None = None
    # For what an earlier conversion could not convert: the import of the target's placeholder.
    stands_in: Binding | None = None

    @property
    def served_by(self) -> list[Binding]:
        if self.stands_in:
            return [self.stands_in]
        return [self.through[0]] if self.through else self.bindings


class Bindings:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._script = script = context.script
        self._path = script.document.path
        # Where the other files go on using PyTorch, they go on passing it on.
        self._origins = Origins(context.project) if context.target.converts_python else None
        target = context.target
        self._placeholder = target.placeholder
        modules = reversed(context.rules.modules.items())
        self._counterparts = {**target.former_modules, **{new: old for old, new in modules}}
        self._by_alias = {
            alias: self._bind(statement, alias)
            for statement in script.find(ast.Import, ast.ImportFrom)
            if isinstance(statement, ImportStatement)
            for alias in statement.names
        }
        self._stars = [each for each in self._by_alias.values() if each.name == "*"]
        self._starred = {each.name: each for each in self._brought_by_stars()}
        everything = [*self._by_alias.values(), *self._starred.values()]
        self.all = sorted(everything, key=lambda binding: script.start(binding.alias))

    def _bind(self, statement: ImportStatement, alias: ast.alias) -> Binding:
        written = Import.of(statement, alias)
        origins = self._origins if written.item != "*" else None
        origin = origins.of_import(written, self._path) if origins else None
        if (
            isinstance(origin, Outside)
            and origin.imported != written.imported
            and (relayed := self._relayed(statement, alias, written.name, origin, written))
        ):
            return relayed
        return Binding(
            *(statement, alias, written.name, written.meaning, written.imported, written),
            is_vendors=self._is_vendors(written.imported),
            module=origin if isinstance(origin, Module) else None,
        )

    def _is_vendors(self, imported: str) -> bool:
        """A built-in rule about the standard library is for the files that import PyTorch."""
        rules = self._context.rules
        if imported.partition(".")[0] in rules.standard_modules and not self._imports_torch:
            return False
        return rules.leads_to_vendors_rule(imported)

    @functools.cached_property
    def _imports_torch(self) -> bool:
        return any(is_within(each.imported, "torch") for each in imports_in(self._script.module))

    def _relayed(
        self,
        statement: ImportStatement,
        alias: ast.alias,
        name: str,
        origin: Outside,
        written: Import | None,
    ) -> Binding | None:
        is_vendors = self._is_vendors(origin.imported)
        meaning, imported = origin.meaning, origin.imported
        binding = Binding(statement, alias, name, meaning, imported, written, is_vendors, origin)
        return binding if binding.is_ruled else None

    def _brought_by_stars(self) -> Iterator[Binding]:
        """Those that the file reads, and that a module of the project's takes from elsewhere."""
        stars = [star for star in self._stars if not star.is_ruled]
        if not self._origins or not stars:
            return
        sources = [star.direct.source or "" for star in stars]
        for name, mentions in list(self._script.scopes.names.items()):
            if not any(map(self._may_be_starred, mentions)):
                continue
            index, origin = self._origins.through_stars(sources, name, self._path)
            statement, alias = stars[index].statement, stars[index].alias
            if isinstance(origin, Module):
                yield Binding(statement, alias, name, f".{name}", f".{name}", None, module=origin)
            elif origin and (relayed := self._relayed(statement, alias, name, origin, None)):
                yield relayed

    def _may_be_starred(self, name: ast.Name) -> bool:
        return is_read(name) and self._script.flow.may_be_unbound(name)

    def held_by(self, name: ast.Name) -> list[Binding]:
        """The imports that a name may hold there."""
        held = [self._by_alias[alias] for alias in self._script.flow.held_by(name).imports]
        # `import torch.cuda` adds to an earlier `import torch`, and does not replace it.
        if held and len(aliases := self._script.scopes.variable(name).imports) > 1:
            meanings = {binding.meaning for binding in held}
            alike = (self._by_alias[alias] for alias in sorted(aliases, key=self._script.start))
            held = list(dict.fromkeys([*(b for b in alike if b.meaning in meanings), *held]))
        if name.id in self._starred and self._may_be_starred(name):
            held.append(self._starred[name.id])
        return held

    def uses(self) -> list[Use]:
        """In the order of the text."""
        names = self._script.scopes.names
        wanted = {each.name for each in self.all if each.is_ruled or each.module} | {"torch"}
        wanted |= {each.name for each in self.all if each.meaning == self._placeholder}
        if "u" in self._context.project.origins(self._path):
            wanted |= {each.name for each in self.all if each.meaning in self._counterparts}
        if any(star.is_torch for star in self._stars):
            wanted = set(names)
        mentions = [name for each in wanted for name in names.get(each, ()) if is_read(name)]
        return [
            use for name in sorted(mentions, key=self._script.start) if (use := self._use(name))
        ]

    def _use(self, name: ast.Name) -> Use | None:
        held = self.held_by(name)
        if ours := [binding for binding in held if binding.is_ruled]:
            flow = self._script.flow.held_by(name)
            is_unsure = any(each.relayed and each.relayed.is_ambiguous for each in ours)
            has_rival = flow.has_rival or is_unsure or len(ours) < len(held)
            is_ambiguous = has_rival or len({binding.meaning for binding in held}) > 1
            use = self._follow(name, ours[0].meaning, ours)
            return Use(*use[:3], is_ambiguous, has_rival, flow.is_rebound_later)
        if held and held[0].meaning == self._placeholder:
            outer = self._script.parent(name)
            if isinstance(outer, ast.Attribute) and outer.attr == "torch":
                return self._follow(outer, "torch", [])._replace(stands_in=held[0])
            return None
        # What was merged from upstream means PyTorch's module by `F`, whatever the port imports.
        module = self._counterparts.get(held[0].meaning) if held else None
        if module and self._context.origin_at(self._script.start(name)) == "u":
            return self._follow(name, module, [])
        if held:
            return self._through_module(name, held[0])
        if self._script.scopes.variable(name).is_defined:
            return None
        for star in filter(lambda star: star.is_torch, self._stars):
            meaning = star.meaning.replace("*", name.id)
            if self._context.rules.has_build_rule(meaning):
                return self._follow(name, meaning, [star])
        return self._follow(name, "torch", []) if name.id == "torch" else None

    def _through_module(self, name: ast.Name, binding: Binding) -> Use | None:
        node: ast.expr = name
        origin: Outside | Module | None = binding.module
        while self._origins and isinstance(origin, Module):
            if not isinstance(outer := self._script.parent(node), ast.Attribute):
                return None
            node, origin = outer, self._origins.of_member(origin, outer.attr)
        if not isinstance(origin, Outside) or not is_within(origin.meaning, "torch"):
            return None
        has_rival = origin.is_ambiguous or self._script.flow.held_by(name).has_rival
        use = self._follow(node, origin.meaning, [])
        return Use(*use[:3], has_rival, has_rival, through=(binding, origin))

    def _follow(self, start: ast.expr, meaning: str, bindings: list[Binding]) -> Use:
        chain, meanings = [start], [meaning]
        while isinstance(outer := self._script.parent(chain[-1]), ast.Attribute):
            chain.append(outer)
            meanings.append(f"{meanings[-1]}.{outer.attr}")
        return Use(chain, meanings, bindings)
