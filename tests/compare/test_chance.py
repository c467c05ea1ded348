"""Compiled code with a random generator of its own may repeat a small result by chance."""

import itertools

import pytest

from opferry.compare.calls import COMPILED, PYTHON, Call, Name
from opferry.compare.driver.replays import replay_on_port
from opferry.compare.errors import UNREPEATABLE

ROUNDING, CALLER = Name(COMPILED, "native", "round"), Name(PYTHON, "own", "quantize")


class Differing:
    """A worker whose calls differ by each of some errors in turn."""

    def __init__(self, errors):
        self.errors = itertools.cycle(errors)

    def ask(self, request, seconds):
        return {"differences": [{"kind": "value", "error": {"absolute": next(self.errors)}}]}


@pytest.mark.parametrize(("errors", "excused"), [([1], set()), ([1, 1, 2], {"inner", "outer"})])
def test_a_difference_counts_unless_both_sides_vary(errors, excused):
    calls = [Call("drawn", ROUNDING, reason=UNREPEATABLE), Call("inner", ROUNDING)]
    calls += [Call("outer", CALLER, inner=["inner"]), Call("apart", CALLER)]
    verdicts = replay_on_port(Differing(errors), calls, 1)
    assert {key for key, verdict in verdicts.items() if "reason" in verdict} == excused
