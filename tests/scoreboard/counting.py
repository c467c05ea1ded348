"""What counts towards a package's score."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from scoreboard.conversion import AWAITING_RULES, Finding
from scoreboard.files import SourceFile, State


@dataclass(frozen=True)
class Uses:
    total: int
    converted: int
    compiled: int  # Converted, in a file that compiles as it stands.
    awaiting: int  # In declarations that register operators or record gradients.
    compiled_reduced: int  # Converted, in a file that compiles without those declarations.
    unanalysed: int  # Regions. The uses in them are unknown.
    lost: dict[str, int]  # Why each use outside `awaiting` and `compiled_reduced` is.


def count_uses(
    findings: Sequence[Finding], files: Sequence[SourceFile], awaiting_lines: Mapping[str, set[int]]
) -> Uses:
    """A header counts as compiled if a source that includes it does."""
    whole = {path for file in files if file.state is State.COMPILES for path in file.reads}
    reduced = {path for file in files for path in file.reads}
    uses = [finding for finding in findings if finding["status"] != "unanalysed"]
    converted = [use for use in uses if use["status"] != "unsupported"]
    awaiting = compiled_reduced = 0
    lost = Counter()
    for use in uses:
        if use["status"] == "unsupported" and use.get("rule") not in AWAITING_RULES:
            lost[f"{use['api']} is unsupported"] += 1
        elif use["line"] in awaiting_lines.get(use["file"], ()) or use["status"] == "unsupported":
            awaiting += 1
        elif use["file"] in reduced:
            compiled_reduced += 1
        else:
            lost[f"no source that compiles reads {use['file']}"] += 1
    return Uses(
        total=len(uses),
        converted=len(converted),
        compiled=sum(use["file"] in whole for use in converted),
        awaiting=awaiting,
        compiled_reduced=compiled_reduced,
        unanalysed=len(findings) - len(uses),
        lost=dict(lost.most_common()),
    )
