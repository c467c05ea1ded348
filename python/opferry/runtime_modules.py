"""Which of the runtime's Python modules a converted file needs."""

import re
from collections.abc import Iterator

from opferry.build_rules import RUNTIME

# Read as text, since the file may be in a newer Python than the one that runs this.
_IMPORT = re.compile(
    rf"(?:from|import|,)\s+{RUNTIME}(?:\.(\w+)|\s+import\s*(\([^)]*|(?:\\\r?\n|[^\r\n;#])*))"
)
_ITEM = re.compile(r"(\w+)(?:\s+as\s+\w+)?|#.*")


def imported_by(content: bytes) -> Iterator[str]:
    """The names of the runtime's modules that a file imports, anywhere in it."""
    for module, items in _IMPORT.findall(content.decode("latin-1")):
        yield from filter(None, [module, *_ITEM.findall(items)])
