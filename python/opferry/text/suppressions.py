"""The comments, such as `# opferry: ignore`, that turn opferry off for some lines of a file."""

import bisect
import sys
from collections import defaultdict
from collections.abc import Iterable

from opferry.text.document import Document
from opferry.text.patterns import deferred_pattern

_COMMAND = deferred_pattern(r"(?:#|//|/\*)[ \t]*opferry:[ \t]*([A-Za-z-]+)")


class Suppressions:
    """Without `comments`, whatever looks like a comment is taken for one.

    A comment is known by the number of its line.
    """

    def __init__(self, document: Document, comments: Iterable[tuple[int, str]] | None = None):
        self._document = document
        self._of_file: list[int] = []
        self._of_line: defaultdict[int, list[int]] = defaultdict(list)
        self._switches: list[int] = []  # Off, on, off, and so on.
        self._unused: set[int] = set()
        self._mistakes: list[tuple[int, str]] = []
        if comments is None:
            comments = ((found.start(), found[0]) for found in _COMMAND.finditer(document.text))
        for offset, comment in comments:
            found = _COMMAND.search(comment)
            if found and found[1] != "unsupported":  # The latter is our own marker.
                self._read(found[1], document.line_number(offset))
        self._has_commands = bool(self._unused)
        self._switches.append(sys.maxsize)

    def _read(self, command: str, line: int) -> None:
        is_off = len(self._switches) % 2 == 1
        if command in ("ignore", "ignore-next-line"):
            self._of_line[line + (command != "ignore")].append(line)
        elif command == "ignore-file":
            self._of_file.append(line)
        elif command == ("on" if is_off else "off"):
            self._switches.append(line + is_off)  # The line that says "on" is still off.
        else:
            self._mistakes.append((line, f"'opferry: {command}' means nothing here"))
            return
        if command != "on":
            self._unused.add(line)

    def covers(self, offset: int) -> bool:
        return self._has_commands and bool(self._covering(offset))

    def take_at(self, offset: int) -> bool:
        """Whether a use is turned off. If so, it is counted."""
        if not self._has_commands:
            return False
        covering = self._covering(offset)
        self._unused.difference_update(covering)
        self._document.suppressed += bool(covering)
        return bool(covering)

    def _covering(self, offset: int) -> list[int]:
        line = self._document.line_number(offset)
        passed = bisect.bisect_right(self._switches, line)
        off = [self._switches[passed - 1]] if passed % 2 else []
        return [*self._of_file, *self._of_line.get(line, ()), *off]

    def notes(self) -> list[str]:
        unused = [(line, "this comment suppresses nothing") for line in sorted(self._unused)]
        return [f"{self._document.path}:{line}: {text}" for line, text in self._mistakes + unused]
