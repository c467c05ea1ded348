"""What becomes of a use of PyTorch, in the terms of the program's report."""

from typing import Literal, NamedTuple

Status = Literal["converted", "caveat", "unsupported", "unanalysed"]
Code = Literal[
    "converted",
    "caveat",
    "unproved",
    "delegated",
    "unknown-origin",
    "no-rule",
    "marked",
    "unsupported-api",
    "build-script",
    "parse-error",
    "unresolved-name",
    "conflict",
    "limit",
    "timeout",
    "crash",
    "leftover",
    "linked-folder",
    "name-in-string",
    "dependency",
]


class Outcome(NamedTuple):
    status: Status
    code: Code
    message: str
    hint: str = ""
    rule: str = ""

    def by_rule(self, rule: str) -> "Outcome":
        return self._replace(rule=rule)


class Finding(NamedTuple):
    """As in include/opferry/finding.h, which counts in bytes."""

    file: str
    line: int
    column: int
    api: str
    status: Status
    code: Code
    message: str
    hint: str
    rule: str = ""
    offset: int = 0
    length: int = 0
    replacement: str = ""


def converted(message: str) -> Outcome:
    return Outcome("converted", "converted", message)


def caveat(message: str, hint: str = "") -> Outcome:
    return Outcome("caveat", "caveat", message, hint)


def unsupported(message: str, hint: str, code: Code = "unsupported-api") -> Outcome:
    return Outcome("unsupported", code, message, hint)


def unanalysed(message: str, hint: str) -> Outcome:
    return Outcome("unanalysed", "build-script", message, hint)


CONFLICT = unsupported(
    "the same text needs different edits", "split the statement, or port it by hand", "conflict"
)
