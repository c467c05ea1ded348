"""The comments, such as `# opferry: ignore`, that turn opferry off for some lines of a file."""

import re
import sys
from dataclasses import dataclass

import libcst as cst

from opferry.script import Script

_COMMAND = re.compile(r"#\s*opferry:\s*([A-Za-z-]+)")


@dataclass
class _Range:
    comment_line: int
    first: int
    last: int
    was_used: bool = False


class Suppressions:
    def __init__(self, script: Script) -> None:
        self.count = 0
        self._script = script
        self._ranges: list[_Range] = []
        self._mistakes: list[tuple[int, str]] = []
        opened = None
        for comment in script.find(cst.Comment):
            found = _COMMAND.search(comment.value)
            if not found or found[1] == "unsupported":  # The latter is our own marker.
                continue
            command, line = found[1], self._line(comment)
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

    def take(self, node: cst.CSTNode) -> bool:
        """Whether a use is turned off. If so, it is counted."""
        line = self._line(node)
        covering = [each for each in self._ranges if each.first <= line <= each.last]
        for each in covering:
            each.was_used = True
        self.count += bool(covering)
        return bool(covering)

    def notes(self) -> list[str]:
        unused = [each.comment_line for each in self._ranges if not each.was_used]
        remarks = self._mistakes + [(line, "this comment suppresses nothing") for line in unused]
        return [f"{self._script.document.path}:{line}: {text}" for line, text in remarks]

    def _line(self, node: cst.CSTNode) -> int:
        return self._script.document.line_number(self._script.span(node).start)
