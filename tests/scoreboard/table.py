"""The scoreboard as Markdown."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from scoreboard.counting import Uses
from scoreboard.files import SourceFile
from scoreboard.packages import Package
from scoreboard.results import Results
from scoreboard.whole import Whole

_COLUMNS = (
    "Package",
    "C++ uses",
    "Converted and compiled",
    "Unanalysed",
    "Files that compile",
    "CPU functions that match",
    "Python uses converted",
    "Installs",
    "Calls that match, with gradients",
    "Own tests that pass",
)


@dataclass(frozen=True)
class Score:
    package: Package
    uses: Uses
    files: Sequence[SourceFile]
    results: Results
    whole: Whole | None


def _share(part: int, whole: int) -> str:
    """Rounded down, so that 100.0% means all."""
    return f"{part} ({part * 1000 // whole / 10}%)" if whole else "-"


def _out_of(part: int, whole: int, otherwise: str = "-") -> str:
    return f"{part} of {whole}" if whole else otherwise


def _row(label: str, scores: Sequence[Score]) -> Sequence[object]:
    def uses(name: str) -> int:
        return sum(getattr(score.uses, name) for score in scores)

    def functions(*names: str) -> int:
        return sum(len(getattr(score.results, name)) for score in scores for name in names)

    files = [file for score in scores for file in score.files]
    wholes = [score.whole for score in scores if score.whole]
    calls = sum(whole.calls for whole in wholes)
    tests = sum((whole.tests for whole in wholes), Counter())
    return (
        label,
        uses("total"),
        _share(uses("compiled"), uses("total")),
        uses("unanalysed"),
        _out_of(sum(file.compiles for file in files), len(files), "no sources"),
        _out_of(functions("matching"), functions("matching", "differing", "not_compared")),
        _out_of(uses("python_converted"), uses("python_total")),
        _out_of(sum(whole.installs for whole in wholes), len(wholes)),
        _out_of(calls - sum(len(whole.differences) for whole in wholes), calls),
        _out_of(tests["passed"], tests.total()),
    )


def _notes(score: Score) -> Iterator[str]:
    if score.package.replaces:
        yield f"stands in for {score.package.replaces}"
    for file in score.files:
        if not file.compiles:
            yield f"{file.path} fails: {file.error}"
    for reason, count in score.uses.lost.items():
        yield f"{count} lost: {reason}"
    functions = defaultdict(list)
    for function, reason in (score.results.differing | score.results.not_compared).items():
        functions[reason].append(function)
    for reason, names in functions.items():
        yield f"{', '.join(names)}: {reason}"
    if score.whole:
        yield from [*score.whole.notes, *score.whole.differences]


def render(scores: Sequence[Score]) -> str:
    rows = [_COLUMNS, ["---", *["--:"] * (len(_COLUMNS) - 1)]]
    rows += [_row(score.package.archive.removesuffix(".tar.gz"), [score]) for score in scores]
    rows.append(_row("All", scores))
    replaced = {score.package.replaces for score in scores}
    counted = [score for score in scores if score.package.name not in replaced]
    whole = sum(bool(s.files) and all(file.compiles for file in s.files) for s in counted)
    return "\n".join(
        [
            *(f"| {' | '.join(map(str, row))} |" for row in rows),
            "",
            f"{whole} of {len(counted)} packages compile whole. "
            f"{sum(s.results.calls for s in scores)} calls were made of their CPU functions.",
            "",
            *(f"- {score.package.name}: {note}" for score in scores for note in _notes(score)),
        ]
    )
