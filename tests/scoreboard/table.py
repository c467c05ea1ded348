"""The scoreboard as Markdown: a table of the builds, one of the comparisons, and the notes."""

from collections.abc import Iterator, Mapping, Sequence

from scoreboard.packages import Package
from scoreboard.scoring import Score

_BUILDS = {
    "cxx uses": "C++ uses",
    "other uses": "Other uses",
    "cxx files": "C++ files",
    "cuda files": "CUDA files",
    "modules": "Modules",
    "builds": "Builds",
    "imports": "Imports",
}
_COMPARISONS = {
    "functions": "C++ functions",
    "calls": "Python calls",
    "tests": "Own tests",
    "compared": "`opferry compare`",
    "exports": "Exports",
}

Scored = Sequence[tuple[Package, Score]]


def _cells(columns: Mapping[str, str], scores: Sequence[Score]) -> Iterator[str]:
    for column in columns:
        shares = [score.shares.get(column, (0, 0)) for score in scores]
        part, whole = sum(share[0] for share in shares), sum(share[1] for share in shares)
        if column in ("builds", "imports") and whole == 1:
            yield "yes" if part else "no"
        else:
            yield f"{part} of {whole}" if whole else "-"


def _table(titles: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    lines = [titles, ["---"] * len(titles), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def _label(package: Package) -> str:
    return package.archive.removesuffix(".tar.gz")


def _builds(scored: Scored) -> str:
    rows = [
        [_label(p), ", ".join(p.choices()) or "-", score.status, *_cells(_BUILDS, [score])]
        for p, score in scored
    ]
    rows.append(["All", "", "", *_cells(_BUILDS, [score for _, score in scored])])
    return _table(["Package", "Choices", "Status", *_BUILDS.values()], rows)


def _comparisons(scored: Scored) -> str:
    rows = [
        [_label(package), *_cells(_COMPARISONS, [score])]
        for package, score in scored
        if score.shares.keys() & _COMPARISONS.keys()
    ]
    rows.append(["All", *_cells(_COMPARISONS, [score for _, score in scored])])
    return _table(["Package", *_COMPARISONS.values()], rows)


def render(scored: Scored) -> str:
    notes = [f"- {p.name}: FAILED: {fault}" for p, score in scored for fault in score.faults]
    notes += [f"- {p.name}: {note}" for p, score in scored for note in score.notes]
    return "\n\n".join([_builds(scored), _comparisons(scored), "\n".join(notes)])
