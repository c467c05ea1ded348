"""Replacing an import statement with others, keeping its comments and as much layout as can be."""

import re
from collections import defaultdict

from opferry.syntax.imports import Import, statement_text
from opferry.syntax.nodes import ImportStatement
from opferry.syntax.script import Script
from opferry.text.patterns import deferred_pattern
from opferry.text.span import Span

_WIDTH = 79
_SOURCE = deferred_pattern(r"(?:lazy[\s\\]+)?from[\s\\]*(.*?)[\s\\]*\bimport\b", re.DOTALL)


def rewrite_import(script: Script, statement: ImportStatement, new: list[Import]) -> None:
    old = [Import.of(statement, alias) for alias in statement.names]
    if new == old:
        return
    document, span = script.document, script.span(statement)
    source = new[0].source if new else None
    only_source_differs = source and new == [each._replace(source=source) for each in old]
    if only_source_differs and (found := _SOURCE.match(script.code, *span)):
        lacks_space = script.code[found.start(1) - 1] == "m"  # As in `from.common import`.
        document.replace(Span(*found.span(1)), " " * lacks_space + str(source))
        return
    for comment in script.comments_in(statement):
        script.comment_above(span.start, comment)
    if new:
        texts = _statements(new, set(old))
        text = script.laziness_of(statement) + script.separator_after(statement).join(texts)
        document.replace(span, text)
    else:
        _remove(script, statement)


def amend_import(script: Script, statement: ImportStatement, new: list[Import]) -> None:
    """The same for an import that mostly stays, of the project's own: only its names are edited."""
    wanted, aliases = set(new), statement.names
    old = [Import.of(statement, alias) for alias in aliases]
    stays = [each in wanted for each in old]
    if not any(stays) or (not all(stays) and script.comments_in(statement)):
        rewrite_import(script, statement, new)
        return
    document, spans = script.document, list(map(script.span, aliases))
    last = max(index for index, is_kept in enumerate(stays) if is_kept)
    for index in range(last):
        if not stays[index]:
            document.replace(Span(spans[index].start, spans[index + 1].start), "")
    if last < len(aliases) - 1:
        document.replace(Span(spans[last].end, spans[-1].end), "")
    texts = _statements([each for each in new if each not in old], set())
    end = script.span(statement).end
    if script.is_alone(statement):  # A comment stays beside the import that it is about.
        line = document.line_at(end)
        end = line.start + len(document[line].rstrip("\r\n"))
    document.insert(end, "".join(script.separator_after(statement) + text for text in texts))


def _statements(imports: list[Import], old: set[Import]) -> list[str]:
    """What stays comes first, right under its markers, where another run looks for them."""
    groups: defaultdict[tuple[bool, str | None], list[str]] = defaultdict(list)
    for each in sorted(dict.fromkeys(imports), key=lambda each: each not in old):
        groups[each in old, each.source].append(each.clause)
    texts = []
    for (_, source), clauses in groups.items():
        joined = statement_text(source, clauses)
        texts += (
            [joined] if len(joined) <= _WIDTH else [statement_text(source, [c]) for c in clauses]
        )
    return texts


def _remove(script: Script, statement: ImportStatement) -> None:
    document, span = script.document, script.span(statement)
    if not script.is_alone(statement) or script.parent(statement) is not script.module:
        document.replace(span, "pass")
        return
    rest = Span(span.end, document.line_at(span.end).end)
    comment = document[rest].find("#")
    document.replace(Span(span.start, rest.end if comment < 0 else span.end + comment), "")
