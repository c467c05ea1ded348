"""Taking both arms of the conditions that stay unknown.

A reader is a plain interpreter, which asks here when it cannot decide. The file is read once with
"yes" for every answer, and again with each answer changed in turn; the results are merged. So no
state has to be copied or joined, and the work grows with the conditions, not their combinations.
"""

from collections import Counter
from collections.abc import Callable, Hashable

from opferry.build_reader.targets import Problem, Reading, Target, merge

_MOST_RUNS = 64
_STEPS_FOR_A_RUN = 200_000
_STEPS_FOR_A_FILE = 400_000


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
        self.targets = [_doubted(target) for target in self.targets]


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
    return Reading(list(map(_doubted, targets)) if pending else targets, problems + runs[0].stops)


def _merge_runs(runs: list[Run]) -> list[Target]:
    versions: dict[Hashable, list[Target]] = {}
    for run in runs:
        seen: Counter[Hashable] = Counter()
        for target in run.targets:
            key = target.file, target.line, target.name
            seen[key] += 1
            versions.setdefault((key, seen[key]), []).append(target)
    return [merge(each) for each in versions.values()]


def _doubted(target: Target) -> Target:
    return target._replace(all_sources_known=False, all_flags_known=False)
