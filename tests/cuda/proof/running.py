"""Runs cases, and judges their outcomes against PyTorch's."""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from support.process import Argument, run

from .sources import example_of

# Streams that share one of the default eight hardware queues would wait for each other.
ENVIRONMENT = {"CUDA_DEVICE_MAX_CONNECTIONS": "32"}

Outcomes = Mapping[str, str]


def worker(backend: str, library: Path, names: Sequence[str]) -> list[Argument]:
    return [sys.executable, "-P", Path(__file__).with_name("worker.py"), backend, library, *names]


def run_cases(backend: str, library: Path, names: Sequence[str]) -> Outcomes:
    outcomes: list[str] = []
    while len(outcomes) < len(names):
        result = run(worker(backend, library, names[len(outcomes) :]), env=ENVIRONMENT, status=None)
        lines = (line.partition(" ") for line in result.stdout.split("\n"))
        reported = [json.loads(rest) for first, _, rest in lines if first == "outcome"]
        outcomes += reported
        if result.returncode == 0:
            continue
        crash = f"crashed with status {result.returncode}\n{result.stderr[-1000:]}"
        if len(outcomes) == len(names) or (result.returncode > 0 and not reported):
            raise AssertionError(f"the cases for {backend} {crash}")
        outcomes.append(crash)
    return dict(zip(names, outcomes, strict=True))


def returned(outcome: str) -> bool:
    return not outcome.startswith(("raised ", "crashed "))


def _agree(expected: str, actual: str) -> bool:
    if expected.startswith("raised "):
        return expected.partition("\n")[0] == actual.partition("\n")[0]
    return returned(expected) and expected == actual


def _near_first_difference(*outcomes: str) -> list[str]:
    columns = enumerate(zip(*outcomes, strict=False))
    start = max(next((at for at, column in columns if len(set(column)) > 1), 0) - 60, 0)
    return [" ".join(outcome[start : start + 300].split()) for outcome in outcomes]


def failures(expected: Outcomes, actual: Outcomes) -> Iterator[str]:
    """Scenarios must return, even with no counterpart. Of a rule's examples, one must."""
    proved: dict[str, bool] = {}
    for name, outcome in actual.items():
        want, example = expected.get(name, outcome), example_of(name)
        if example is not None:
            proved[example.rule] = proved.get(example.rule, False) or returned(want)
        if not _agree(want, outcome) or (example is None and not returned(outcome)):
            title = name if example is None else f"{example.rule}: {example.code}"
            want, outcome = _near_first_difference(want, outcome)
            yield f"{title}\n  PyTorch:   {want}\n  converted: {outcome}"
    yield from (f"{rule}: every example throws" for rule, returns in proved.items() if not returns)
