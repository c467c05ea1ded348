"""Calls of torch-discounted-cumsum."""

import itertools
from collections.abc import Iterator

from corpus.public.cases import Case, Usage
from corpus.public.usages.draw import FORMS, Draw


def cases() -> Iterator[Case]:
    for form, side in itertools.product(FORMS, ["left", "right"]):
        draw, function = Draw(*form), f"discounted_cumsum_{side}"
        for x_grad, gamma_grad in [(True, True), (True, False), (False, True), (False, False)]:
            gamma = draw.real(3, low=0.1, high=1, grad=gamma_grad)
            yield Case(function, [draw.real(3, 9, grad=x_grad), gamma])
        yield Case(function, [draw.real(1, 9)], {"gamma": 0.9})
        yield Case(function, [draw.real(1, 9), draw.real(low=0.1, high=1)])
        yield Case(function, [draw.real(9), 0.9], raises=True)


USAGE = Usage(
    "torch_discounted_cumsum",
    ".",
    {"torch_discounted_cumsum_cpu": [["torch_discounted_cumsum/discounted_cumsum_cpu.cpp"]]},
    cases,
    tests=["tests/test.py"],
    tests_are_slow=True,
    tests_not_run={"test_precision": "needs a GPU", "test_speed": "needs a GPU"},
)
