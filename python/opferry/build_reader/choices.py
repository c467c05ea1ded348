"""Taking both arms of the conditions that stay unknown.

A reader is a plain interpreter, which asks here when it cannot decide. The file is read once with
"yes" for every answer, and again with each answer changed in turn; the results are merged. So no
state has to be copied or joined, and the work grows with the conditions, not their combinations.
"""

from collections import Counter
from collections.abc import Callable, Hashable

from opferry.build_reader.assumptions import HOLE
from opferry.build_reader.targets import Problem, Reading, Target, merge

_MOST_RUNS = 64
_STEPS_FOR_A_RUN = 100_000
_STEPS_FOR_A_FILE = 200_000


class OutOfSteps(BaseException):
    """Ends a run. What the run has found so far is kept."""


class Run:
    """One pass through a build file."""

    def __init__(self, denied: frozenset[Hashable]) -> None:
        self.denied = denied
        self.asked: dict[Hashable, None] = {}
        self.choices = 0
        self.steps = 0
        self.targets: list[Target] = []
        self.problems: list[Problem] = []
        # Where the real build would have stopped. The run goes on, as that may be mendable,
        # like a missing submodule.
        self.stops: list[Problem] = []
        self.told_stops: int | None = None  # How many of them to report, if not all.
        self.cmake_options: dict[str, str] = {}

    def choose(self, place: Hashable) -> bool:
        self.asked[place] = None
        self.choices += 1
        return place not in self.denied

    def spend(self, steps: int = 1) -> None:
        self.steps += steps
        if self.steps > _STEPS_FOR_A_RUN:
            raise OutOfSteps

    def give_up(self, file: str, line: int) -> None:
        self.problems.append(Problem(file, line, "reading stopped here, after too many steps"))


def explore(interpret: Callable[[Run], None]) -> Reading:
    """Merges the runs that stop least: an arm that only raises an error is not the build."""
    runs: list[Run] = []
    pending: list[frozenset[Hashable]] = [frozenset()]
    changed: set[Hashable] = set()
    count = steps = 0
    while pending and count < _MOST_RUNS and steps < _STEPS_FOR_A_FILE:
        run = Run(pending.pop(0))
        interpret(run)
        count, steps = count + 1, steps + run.steps
        if runs and len(run.stops) < len(runs[0].stops):
            runs, pending, changed = [], [], set(run.denied)
        if not runs or len(run.stops) == len(runs[0].stops):
            runs.append(run)
        pending += [run.denied | {place} for place in run.asked if place not in changed]
        changed.update(run.asked)
    targets = _merge_runs(runs)
    problems = [problem for run in runs for problem in run.problems]
    return Reading(
        [target.doubted() for target in targets] if pending else targets,
        problems + runs[0].stops[: runs[0].told_stops][:1],
        cmake_options=_merge_options([run.cmake_options for run in runs if run.cmake_options]),
    )


def _merge_options(versions: list[dict[str, str]]) -> tuple[tuple[str, str], ...]:
    values = {name: {each.get(name) for each in versions} for v in versions for name in v}
    return tuple((n, versions[0][n] if len(each) == 1 else HOLE) for n, each in values.items())


def _merge_runs(runs: list[Run]) -> list[Target]:
    versions: dict[Hashable, list[Target]] = {}
    for run in runs:
        seen: Counter[Hashable] = Counter()
        for target in run.targets:
            key = target.file, target.line, target.name
            seen[key] += 1
            versions.setdefault((key, seen[key]), []).append(target)
    return [merge(each) for each in versions.values()]
