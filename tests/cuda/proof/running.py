"""Runs cases, and judges their outcomes against PyTorch's."""

import runpy
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from .sources import SELFTEST, example_of

_selftest = runpy.run_path(str(SELFTEST / "running.py"))
ENVIRONMENT, names_in = _selftest["ENVIRONMENT"], _selftest["names_in"]
run_scenarios = _selftest["run_scenarios"]

Outcomes = Mapping[str, str]


def _to_import(backend: str) -> str:
    return backend if backend in ("torch", "paddle") else ""


def worker(backend: str, library: Path, names: Sequence[str]) -> list[str]:
    return _selftest["worker"](_to_import(backend), library, names)


def run_cases(backend: str, library: Path, names: Sequence[str]) -> Outcomes:
    return run_scenarios(_to_import(backend), library, names)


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
