"""A comment before each example in a C++ file, by which it is found again after conversion."""

from __future__ import annotations

import re
from collections.abc import Collection

END = "// no example"
LEADING_INCLUDE = re.compile(r"\s*(#include <[^>]+>)\s*")
STANDARD_HEADERS = ("cmath", "limits", "sstream", "string", "tuple", "type_traits", "vector")

_MARKER = re.compile(r"\s*// (?:example (\d+)|no example)$")


def owners(source: str) -> dict[int, int]:
    """Maps line numbers to the examples that the lines belong to."""
    by_line, current = {}, None
    for line_number, line in enumerate(source.split("\n"), start=1):
        if marker := _MARKER.match(line):
            current = int(marker[1]) if marker[1] else None
        if current is not None:
            by_line[line_number] = current
    return by_line


def without(source: str, numbers: Collection[int]) -> str:
    """Blanks the lines of these examples."""
    owner = owners(source)
    lines = enumerate(source.split("\n"), start=1)
    return "\n".join("" if owner.get(number) in numbers else line for number, line in lines)


def blame(output: str, source: str) -> dict[int, str]:
    """Gives each example that the compiler mentions the error that is closest to the mention."""
    owner, lines = owners(source), output.splitlines()
    errors = [position for position, line in enumerate(lines) if "error: " in line]
    blamed: dict[int, str] = {}
    for position, line in enumerate(lines):
        mention = re.search(r"examples\.cpp:(\d+)", line)
        if mention and int(mention[1]) in owner and errors:
            closest = min((abs(other - position), other) for other in errors)[1]
            blamed.setdefault(owner[int(mention[1])], lines[closest][:600])
    return blamed
