"""The comments, such as `# opferry: ignore`, that turn opferry off for some lines of a file."""

import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass

import libcst as cst

from opferry.document import Document
from opferry.script import Script

_COMMAND = re.compile(r"(?:#|//|/\*)[ \t]*opferry:[ \t]*([A-Za-z-]+)")


@dataclass
class _Range:
    comment_line: int
    first: int
    last: int
    was_used: bool = False


class TextSuppressions:
    """Without `comments`, as offsets and texts, whatever looks like a comment is taken for one."""

    def __init__(
        self, document: Document, comments: Iterable[tuple[int, str]] | None = None
    ) -> None:
        self._document = document
        self._ranges: list[_Range] = []
        self._mistakes: list[tuple[int, str]] = []
        if comments is None:
            comments = ((found.start(), found[0]) for found in _COMMAND.finditer(document.text))
        opened = None
        for offset, comment in comments:
            found = _COMMAND.search(comment)
            if not found or found[1] == "unsupported":  # The latter is our own marker.
                continue
            command, line = found[1], document.line_number(offset)
            if command == "ignore":
                self._ranges.append(_Range(line, line, line))
            elif command == "ignore-next-line":
                self._ranges.append(_Range(line, line + 1, line + 1))
            elif command == "ignore-file":
                self._ranges.append(_Range(line, 1, sys.maxsize))
            elif command == "off" and not opened:
                self._ranges.append(opened := _Range(line, line, sys.maxsize))
            elif command == "on" and opened:
                opened.last, opened = line, None
            else:
                self._mistakes.append((line, f"'opferry: {command}' means nothing here"))

    def take_at(self, offset: int) -> bool:
        """Whether a use is turned off. If so, it is counted."""
        line = self._document.line_number(offset)
        covering = [each for each in self._ranges if each.first <= line <= each.last]
        for each in covering:
            each.was_used = True
        self._document.suppressed += bool(covering)
        return bool(covering)

    def notes(self) -> list[str]:
        unused = [each.comment_line for each in self._ranges if not each.was_used]
        remarks = self._mistakes + [(line, "this comment suppresses nothing") for line in unused]
        return [f"{self._document.path}:{line}: {text}" for line, text in remarks]


class Suppressions(TextSuppressions):
    """Those of a Python file."""

    def __init__(self, script: Script) -> None:
        comments = [(script.span(each).start, each.value) for each in script.find(cst.Comment)]
        super().__init__(script.document, comments)
        self._script = script

    def take(self, node: cst.CSTNode) -> bool:
        return self.take_at(self._script.span(node).start)
