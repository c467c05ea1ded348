"""The self-test's result as Markdown, which a bug report can take as it is."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

PASSED, FAILED, SKIPPED = "passed", "FAILED", "skipped"


@dataclass(frozen=True)
class Row:
    part: str
    scenario: str
    outcome: str

    @property
    def verdict(self) -> str:
        if not self.outcome:
            return PASSED
        return SKIPPED if self.outcome.startswith(SKIPPED) else FAILED


def markdown(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the heading."""
    cells = [[" ".join(cell.split()).replace("|", r"\|") for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)


def facts_table(facts: Mapping[str, str]) -> str:
    return markdown([("This machine", ""), *facts.items()])


def results(rows: Sequence[Row]) -> str:
    """The table, the cause of each failure, and the counts."""
    table = [("Part", "Scenario", "Result")]
    causes: dict[str, list[str]] = {}
    for row in rows:
        title = row.scenario.replace("_", " ")
        shown = row.outcome.replace(" ", ": ", 1) if row.verdict == SKIPPED else row.verdict
        table.append((row.part, title, shown))
        if row.verdict == FAILED:
            causes.setdefault(row.outcome, []).append(f"{row.part}: {title}")
    parts = [markdown(table)]
    for cause, titles in causes.items():
        others = f", and {len(titles) - 1} more" if titles[1:] else ""
        indented = "\n".join(f"    {line}" for line in cause.splitlines())
        parts.append(f"{titles[0]}{others}:\n\n{indented}")
    counts = Counter(row.verdict for row in rows)
    parts.append(", ".join(f"{counts[each]} {each.lower()}" for each in (PASSED, FAILED, SKIPPED)))
    return "\n\n".join(parts)
