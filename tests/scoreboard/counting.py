"""What counts towards a package's score."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from scoreboard.conversion import Converted
from scoreboard.files import SourceFile


@dataclass(frozen=True)
class Uses:
    total: int
    compiled: int  # Converted, in a file that compiles.
    unanalysed: int  # Regions. The uses in them are unknown.
    lost: dict[str, int]  # Why each of the other uses is not in `compiled`.
    python_total: int  # In Python and build files, regions included.
    python_converted: int


def count_uses(converted: Converted, files: Sequence[SourceFile]) -> Uses:
    """A header counts as compiled if a source that includes it does."""
    compiled = {path for file in files for path in file.reads}
    uses = [finding for finding in converted.findings if finding["status"] != "unanalysed"]
    lost = Counter()
    for use in uses:
        if use["status"] == "unsupported":
            lost[f"{use['api']} is unsupported"] += 1
        elif use["file"] not in compiled:
            lost[f"no source that compiles reads {use['file']}"] += 1
    others = converted.other_findings
    return Uses(
        total=len(uses),
        compiled=len(uses) - lost.total(),
        unanalysed=len(converted.findings) - len(uses),
        lost=dict(lost.most_common()),
        python_total=len(others),
        python_converted=sum(each["status"] in ("converted", "caveat") for each in others),
    )
