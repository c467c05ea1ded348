"""What becomes of a use of PyTorch, in the terms of the program's report."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["converted", "caveat", "unsupported", "unanalysed"]
Code = Literal["converted", "caveat", "no-rule", "unsupported-api", "build-script"]


@dataclass(frozen=True)
class Outcome:
    status: Status
    code: Code
    message: str
    hint: str = ""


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


def converted(message: str) -> Outcome:
    return Outcome("converted", "converted", message)


def caveat(message: str, hint: str = "") -> Outcome:
    return Outcome("caveat", "caveat", message, hint)


def unsupported(message: str, hint: str, code: Code = "unsupported-api") -> Outcome:
    return Outcome("unsupported", code, message, hint)


def unanalysed(message: str, hint: str) -> Outcome:
    return Outcome("unanalysed", "build-script", message, hint)
