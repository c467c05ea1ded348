"""Splitting C++ into its declarations at namespace scope, so that some can be left out."""

import re
from collections.abc import Collection, Iterator

_DIRECTIVE = r"^[ \t]*\#(?:\\\r?\n|[^\n])*"
_TOKEN = re.compile(
    rf"""(?P<skipped> {_DIRECTIVE} | //[^\n]* | /\*.*?\*/ )
       | (?P<scope> (?:namespace\b[\s\w:]* | extern\s*"C"\s*) \{{ )
       | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*' | \w+ | \}}\s*; | \S""",
    re.MULTILINE | re.DOTALL | re.VERBOSE,
)
_MARKER = re.compile(r"opferry: unsupported (.+?);")


def declarations(text: str) -> Iterator[range]:
    """The offsets of each declaration, with the comments and directives that lead up to it."""
    start = depth = 0
    for token in _TOKEN.finditer(text):
        first = token[0][0]
        if token["skipped"]:
            continue
        if token["scope"] or (first == "}" and depth == 0):
            start = token.end()
            continue
        depth += (first in "({") - (first in ")}")
        if depth == 0 and first in ";}":
            yield range(start, token.end())
            start = token.end()


def declarations_on(text: str, lines: Collection[int]) -> set[int]:
    """All lines of the declarations that take up any of `lines`."""
    covered = set()
    for span in declarations(text):
        body = text[span.start : span.stop]
        first = span.start + len(body) - len(body.lstrip())
        own = range(text.count("\n", 0, first) + 1, text.count("\n", 0, span.stop) + 2)
        if any(line in own for line in lines):
            covered.update(own)
    return covered


def blank_marked(text: str, apis: Collection[str]) -> str:
    """Empties each declaration in which one of `apis` is marked. Lines and directives stay."""
    for span in reversed(list(declarations(text))):
        body = text[span.start : span.stop]
        if any(api in apis for api in _MARKER.findall(body)):
            blank = re.sub(rf"({_DIRECTIVE})|[^\n]+", lambda m: m[1] or "", body, flags=re.M)
            text = text[: span.start] + blank + text[span.stop :]
    return text
