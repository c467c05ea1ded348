"""What becomes of a use of PyTorch, in the terms of the program's report."""

from dataclasses import dataclass, replace
from typing import Literal

Status = Literal["converted", "caveat", "unsupported", "unanalysed"]
Code = Literal[
    "converted",
    "caveat",
    "delegated",
    "no-rule",
    "unsupported-api",
    "build-script",
    "parse-error",
    "timeout",
    "crash",
    "leftover",
    "linked-folder",
    "name-in-string",
    "dependency",
]


@dataclass(frozen=True)
class Outcome:
    status: Status
    code: Code
    message: str
    hint: str = ""
    rule: str = ""

    def by_rule(self, rule: str) -> "Outcome":
        return replace(self, rule=rule)


@dataclass(frozen=True, order=True)
class Finding:
    file: str
    line: int
    column: int
    api: str
    status: Status
    code: Code
    message: str
    hint: str
    rule: str = ""


def converted(message: str) -> Outcome:
    return Outcome("converted", "converted", message)


def caveat(message: str, hint: str = "") -> Outcome:
    return Outcome("caveat", "caveat", message, hint)


def unsupported(message: str, hint: str, code: Code = "unsupported-api") -> Outcome:
    return Outcome("unsupported", code, message, hint)


def unanalysed(message: str, hint: str) -> Outcome:
    return Outcome("unanalysed", "build-script", message, hint)
