"""Replacing an import statement with others, keeping its comments and as much layout as can be."""

from collections import defaultdict
from dataclasses import dataclass

import libcst as cst

from opferry.document import Span
from opferry.script import Script
from opferry.torch_uses import Binding, ImportStatement

_WIDTH = 79


@dataclass(frozen=True)
class Import:
    """`from SOURCE import ITEM`, or `import ITEM` where there is no source."""

    source: str | None
    item: str

    def __str__(self) -> str:
        return f"from {self.source} import {self.item}" if self.source else f"import {self.item}"


def as_written(binding: Binding) -> Import:
    if isinstance(binding.alias, cst.ImportStar):
        return Import(binding.imported.removesuffix(".*"), "*")
    name, alias = binding.alias.evaluated_name, binding.alias.evaluated_alias
    is_from = isinstance(binding.statement, cst.ImportFrom)
    source = binding.imported.removesuffix(f".{name}") if is_from else None
    return Import(source, f"{name} as {alias}" if alias else name)


def import_as(target: str, name: str) -> Import:
    """The import that binds `name` to a dotted `target`."""
    source, _, last = target.rpartition(".")
    return Import(source or None, last if last == name else f"{last} as {name}")


def rewrite_import(
    script: Script, statement: ImportStatement, old: list[Import], new: list[Import]
) -> None:
    if new == old:
        return
    source = new[0].source if new else None
    only_module_differs = source and new == [Import(source, each.item) for each in old]
    if isinstance(statement, cst.ImportFrom) and statement.module and only_module_differs:
        script.document.replace(script.span(statement.module), str(source))
        return
    for comment in script.find(cst.Comment, statement):
        script.comment_above(statement, comment.value)
    if not new:
        _remove(script, statement)
        return
    # What stays comes first, right under its markers, where another run looks for them.
    groups: defaultdict[tuple[bool, str | None], list[str]] = defaultdict(list)
    for each in sorted(dict.fromkeys(new), key=lambda each: each not in old):
        groups[each in old, each.source].append(each.item)
    texts = []
    for (_, source), items in groups.items():
        joined = str(Import(source, ", ".join(items)))
        texts += [joined] if len(joined) <= _WIDTH else [str(Import(source, i)) for i in items]
    script.replace_statement(statement, texts)


def _remove(script: Script, statement: ImportStatement) -> None:
    document, span, line = script.document, script.span(statement), script.parent(statement)
    is_alone = isinstance(line, cst.SimpleStatementLine) and len(line.body) == 1
    if not is_alone or script.parent(line) is not script.module:
        document.replace(span, "pass")
        return
    rest = Span(span.end, document.line_at(span.end).end)
    comment = document[rest].find("#")
    document.replace(Span(span.start, rest.end if comment < 0 else span.end + comment), "")
