"""The scoreboard as Markdown."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from scoreboard.counting import Uses
from scoreboard.files import SourceFile, State
from scoreboard.packages import Package
from scoreboard.results import Results

_COLUMNS = (
    "Package",
    "Uses",
    "Converted",
    "and compiled",
    "Awaiting",
    "Of the rest, compiled",
    "Unanalysed",
    "Files that compile",
    "Files awaiting",
    "CPU functions that match",
)


@dataclass(frozen=True)
class Score:
    package: Package
    uses: Uses
    files: Sequence[SourceFile]
    results: Results

    def is_within(self, *states: State) -> bool:
        return bool(self.files) and all(file.state in states for file in self.files)


def _share(part: int, whole: int) -> str:
    """Rounded down, so that 100.0% means all."""
    return f"{part} ({part * 1000 // whole / 10}%)" if whole else "-"


def _row(label: str, scores: Sequence[Score]) -> Sequence[object]:
    def uses(name: str) -> int:
        return sum(getattr(score.uses, name) for score in scores)

    def functions(*names: str) -> int:
        return sum(len(getattr(score.results, name)) for score in scores for name in names)

    states = [file.state for score in scores for file in score.files]
    exported = functions("matching", "differing", "not_compared")
    return (
        label,
        uses("total"),
        _share(uses("converted"), uses("total")),
        _share(uses("compiled"), uses("total")),
        uses("awaiting"),
        _share(uses("compiled_reduced"), uses("total") - uses("awaiting")),
        uses("unanalysed"),
        f"{states.count(State.COMPILES)} of {len(states)}" if states else "no sources",
        states.count(State.AWAITING),
        f"{functions('matching')} of {exported}" if exported else "-",
    )


def _notes(score: Score) -> Iterator[str]:
    if score.package.replaces:
        yield f"stands in for {score.package.replaces}"
    for file in score.files:
        if file.state is State.FAILS:
            yield f"{file.path} fails: {file.error}"
    for reason, count in score.uses.lost.items():
        yield f"{count} lost: {reason}"
    functions = defaultdict(list)
    for function, reason in (score.results.differing | score.results.not_compared).items():
        functions[reason].append(function)
    for reason, names in functions.items():
        yield f"{', '.join(names)}: {reason}"


def render(scores: Sequence[Score]) -> str:
    rows = [_COLUMNS, ["---", *["--:"] * (len(_COLUMNS) - 1)]]
    rows += [_row(score.package.archive.removesuffix(".tar.gz"), [score]) for score in scores]
    rows.append(_row("All", scores))
    replaced = {score.package.replaces for score in scores}
    counted = [score for score in scores if score.package.name not in replaced]
    whole = sum(score.is_within(State.COMPILES) for score in counted)
    nearly = sum(score.is_within(State.COMPILES, State.AWAITING) for score in counted) - whole
    return "\n".join(
        [
            *(f"| {' | '.join(map(str, row))} |" for row in rows),
            "",
            f"{whole} of {len(counted)} packages compile whole, and {nearly} more await only "
            f"registration or autograd. {sum(s.results.calls for s in scores)} calls were made.",
            "",
            *(f"- {score.package.name}: {note}" for score in scores for note in _notes(score)),
        ]
    )
