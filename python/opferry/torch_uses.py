"""Finding a script's imports of PyTorch, and the uses that resolve to them."""

from collections.abc import Iterator
from dataclasses import dataclass

import libcst as cst
from libcst.helpers import get_full_name_for_node
from libcst.metadata import ExpressionContext

from opferry.build_rules import RULES, is_within
from opferry.script import Script

ImportStatement = cst.Import | cst.ImportFrom


@dataclass(frozen=True)
class Binding:
    """One name that an import defines."""

    statement: ImportStatement
    alias: cst.ImportAlias | cst.ImportStar
    name: str
    meaning: str  # `import torch.cuda` binds the name torch, whose meaning is "torch",
    imported: str  # while this is "torch.cuda".
    is_vendors: bool = False  # Of another package, of which rules name a part.

    @property
    def is_torch(self) -> bool:
        return is_within(self.imported, "torch")

    @property
    def is_ruled(self) -> bool:
        return self.is_torch or self.is_vendors


@dataclass(frozen=True)
class Use:
    """A chain of attributes that starts at a name imported from PyTorch."""

    chain: list[cst.BaseExpression]  # torch, torch.cuda, torch.cuda.is_available
    meanings: list[str]  # The full name of each link.
    bindings: list[Binding]
    is_ambiguous: bool  # The name may also come from an import of something else.


def bindings_of(statement: ImportStatement) -> Iterator[Binding]:
    prefix = ""
    if isinstance(statement, cst.ImportFrom):
        module = get_full_name_for_node(statement.module) if statement.module else ""
        prefix = f"{'.' * len(statement.relative)}{module}."
    if isinstance(statement.names, cst.ImportStar):
        yield Binding(statement, statement.names, "*", f"{prefix}*", f"{prefix}*")
        return
    for alias in statement.names:
        imported = prefix + alias.evaluated_name
        if prefix or alias.evaluated_alias:
            name = alias.evaluated_alias or alias.evaluated_name
            yield Binding(statement, alias, name, imported, imported)
        else:
            package = imported.partition(".")[0]
            yield Binding(statement, alias, package, package, imported)


def find_bindings(script: Script) -> list[Binding]:
    statements: list[ImportStatement] = [*script.find(cst.Import), *script.find(cst.ImportFrom)]
    statements.sort(key=lambda statement: script.span(statement).start)
    return [binding for statement in statements for binding in bindings_of(statement)]


def find_uses(script: Script, bindings: list[Binding]) -> Iterator[Use]:
    stars = [binding for binding in bindings if binding.name == "*" and binding.is_torch]
    names = {binding.name for binding in bindings if binding.is_torch}
    for name in script.find(cst.Name):
        if (name.value not in names and not stars) or not is_read(script, name):
            continue
        definitions = script.definitions(name)
        imports = [b for b in bindings if b.name == name.value and b.statement in definitions]
        if ours := [binding for binding in imports if binding.is_torch]:
            is_ambiguous = len({binding.meaning for binding in imports}) > 1
            yield follow_attributes(script, name, ours[0].meaning, ours, is_ambiguous)
        elif not definitions:
            for star in stars:
                if (meaning := star.meaning.replace("*", name.value)) in RULES:
                    yield follow_attributes(script, name, meaning, [star], is_ambiguous=False)


def is_read(script: Script, name: cst.Name) -> bool:
    in_import = any(
        isinstance(node, ImportStatement | cst.NameItem) for node in script.ancestors(name)
    )
    return not in_import and script.context(name) is ExpressionContext.LOAD


def follow_attributes(
    script: Script, name: cst.Name, meaning: str, bindings: list[Binding], is_ambiguous: bool
) -> Use:
    chain: list[cst.BaseExpression] = [name]
    meanings = [meaning]
    while isinstance(outer := script.parent(chain[-1]), cst.Attribute):
        chain.append(outer)
        meanings.append(f"{meanings[-1]}.{outer.attr.value}")
    return Use(chain, meanings, bindings, is_ambiguous)
