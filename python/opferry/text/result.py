"""What has become of one file, or of a whole project."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from opferry.text.document import Document
from opferry.text.findings import CONFLICT, Finding, Outcome


@dataclass
class Result:
    changed: dict[str, bytes] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    runtime: list[str] = field(default_factory=list)  # Its files that the result names.
    notes: list[str] = field(default_factory=list)
    suppressed: int = 0
    modules: list[tuple[object, ...]] = field(default_factory=list)  # A project's import traces.
    provisional: bool = False  # An interpreter with the target's own converter would do more.
    is_transient: bool = False  # It depends on more than the listed files, so it is not cached.

    @classmethod
    def of(cls, document: Document, runtime: Iterable[str] = ()) -> "Result":
        """If edits overlap, then none is made, and that is all that is reported."""
        if overlaps := document.edits.overlaps():
            document.go_back_to((0, 0))
            outcome = CONFLICT._replace(message=f"the file is copied unchanged: {CONFLICT.message}")
            for span in overlaps:
                document.report(span, "torch", outcome)
            return cls(findings=document.findings())
        content = document.content()
        changed = {document.path: content} if content != document.original else {}
        return cls(changed, document.findings(), list(runtime), suppressed=document.suppressed)

    def __getstate__(self) -> dict[str, Any]:
        """A named tuple is pickled by code in Python, which a plain one does not need."""
        return vars(self) | {"findings": list(map(tuple, self.findings))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, findings=list(map(Finding._make, state["findings"])))

    def merge(self, parts: Iterable["Result"]) -> None:
        for part in parts:
            self.changed |= part.changed
            self.findings += part.findings
            self.runtime += part.runtime
            self.notes += part.notes
            self.suppressed += part.suppressed
            self.provisional |= part.provisional
            self.is_transient |= part.is_transient

    def give_up(self, path: str, outcome: Outcome) -> None:
        """Takes back what earlier stages made of the file."""
        self.is_transient = True
        self.changed.pop(path, None)
        self.findings = [each for each in self.findings if each.file != path]
        self.findings.append(Finding(path, 1, 1, "", *outcome))
