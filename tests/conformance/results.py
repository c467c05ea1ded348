"""What has become of a case."""

import enum
from dataclasses import dataclass, field
from typing import NamedTuple

from opferry.engine.proofs import Form


class Verdict(enum.StrEnum):
    RIGHT = "right"
    REPORTED = "reported"  # The converter calls it unsupported.
    RAISES = "raises"  # And the converter did not say so.
    WRONG = "wrong"  # It gives another result, or crashes.
    NOT_RUN = "not run"  # It cannot be spelled as source that PyTorch runs.
    # Of calls that PyTorch refuses:
    OTHER_ERROR = "other error"
    ACCEPTS = "accepts"


class Export(enum.StrEnum):
    """Of a case that is right when it runs eagerly."""

    DYNAMIC = "dynamic"  # It is right in Paddle Inference, at several batch sizes.
    FIXED = "fixed"  # It is right there, and takes only one batch size.
    REFUSED = "refused"  # Saving raises an error that names the call.
    FAILS = "fails"  # It raises another error, or raises only when the saved model is used.
    WRONG = "wrong"


class Result(NamedTuple):
    verdict: Verdict | Export
    detail: str | None = ""
    refused: tuple[str, str | None] | None = None  # The argument that the runtime named.


class Call(NamedTuple):
    """A use in a case, with what a rule made of it."""

    api: str
    form: Form
    replacement: str | None
    is_delegated: bool


@dataclass
class Record:
    group: str
    form: str
    code: str
    result: Result
    calls: list[Call] = field(default_factory=list)
    shapes: str = ""
    export: Result | None = None
