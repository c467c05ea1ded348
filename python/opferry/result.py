"""What has become of one file, or of a whole project."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from opferry.document import Document
from opferry.findings import Finding, Outcome
from opferry.isolation import Failure

_HINTS = {"timeout": "allow more with --timeout, or exclude the file", "crash": "exclude the file"}


@dataclass
class Result:
    changed: dict[str, bytes] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    runtime: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    inline: dict[str, str] = field(default_factory=dict)  # C++ to be converted first.
    suppressed: int = 0
    provisional: bool = False  # An interpreter with PaConvert would convert more.
    is_transient: bool = False  # It depends on more than the listed files, so it is not cached.

    @classmethod
    def of(cls, document: Document, runtime: Iterable[str] = ()) -> "Result":
        content = document.content()
        changed = {document.path: content} if content != document.original else {}
        return cls(changed, document.findings, list(runtime), suppressed=document.suppressed)

    def merge(self, parts: Iterable["Result"]) -> None:
        for part in parts:
            self.changed |= part.changed
            self.findings += part.findings
            self.runtime += part.runtime
            self.notes += part.notes
            self.suppressed += part.suppressed
            self.provisional |= part.provisional
            self.is_transient |= part.is_transient

    def give_up(self, path: str, failure: Failure) -> None:
        """Takes back what earlier stages made of the file."""
        message = f"the file is copied unchanged: {failure.reason}"
        document = Document(path, b"")
        document.report(0, "", Outcome("unanalysed", failure.code, message, _HINTS[failure.code]))
        self.is_transient = True
        self.changed.pop(path, None)
        self.findings = [each for each in self.findings if each.file != path] + document.findings
