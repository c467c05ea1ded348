"""What import statements bind, as plain data."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from opferry.syntax.nodes import ImportStatement, import_statements


class Import(NamedTuple):
    """`from SOURCE import ITEM as ALIAS`, or `import ITEM as ALIAS` where there is no source."""

    source: str | None  # A relative one starts with its dots.
    item: str
    alias: str | None = None

    @classmethod
    def of(cls, statement: ImportStatement, alias: ast.alias) -> "Import":
        if isinstance(statement, ast.Import):
            return cls(None, alias.name, alias.asname)
        return cls("." * statement.level + (statement.module or ""), alias.name, alias.asname)

    @classmethod
    def binding(cls, name: str, target: str) -> "Import":
        """The import that binds `name` to a dotted `target`."""
        source, _, last = target.rpartition(".")
        if target.startswith(".") and not source.strip("."):
            source += "."
        return cls(source or None, last, None if last == name else name)

    @property
    def name(self) -> str:
        """The name that it binds."""
        return self.alias or self.item.partition(".")[0]

    @property
    def imported(self) -> str:
        """The dotted name that it loads: "torch.cuda" for `import torch.cuda`."""
        if self.source is None:
            return self.item
        return self.source + ("" if self.source.endswith(".") else ".") + self.item

    @property
    def meaning(self) -> str:
        """What its name stands for: "torch" for `import torch.cuda`."""
        return self.imported if self.source or self.alias else self.name

    @property
    def clause(self) -> str:
        return f"{self.item} as {self.alias}" if self.alias else self.item


def statement_text(source: str | None, clauses: list[str]) -> str:
    return f"from {source} " * bool(source) + f"import {', '.join(clauses)}"


def imports_in(module: ast.Module) -> Iterator[Import]:
    """At any depth."""
    for statement in import_statements(module):
        yield from (Import.of(statement, alias) for alias in statement.names)
