"""Calls of torchlpc. A filter of order 1 takes another operator than the rest."""

import itertools
from collections.abc import Iterator

from corpus.public.cases import Case, Usage
from corpus.public.usages.draw import FORMS, Draw


def cases() -> Iterator[Case]:
    forms = [*FORMS, ("complex64", False), ("complex128", False)]
    for form, order in itertools.product(forms, [1, 2, 4]):
        draw = Draw(*form)
        for x_grad, a_grad, state_grad in itertools.product([True, False], repeat=3):
            x = draw.real(3, 9, grad=x_grad)
            a = draw.real(3, 9, order, low=-0.3, high=0.3, grad=a_grad)
            state = draw.real(3, order, grad=state_grad)
            yield Case("sample_wise_lpc", [x, a, state], {"return_zf": x_grad})
            if not state_grad:
                yield Case("sample_wise_lpc", [x, a])
        yield Case("sample_wise_lpc", [x, a, draw.real(2, order)], raises=True)


USAGE = Usage(
    "torchlpc",
    ".",
    {"torchlpc/_C": [["torchlpc/csrc/scan_cpu.cpp"]]},
    cases,
    tests=[
        "tests/__init__.py",
        "tests/test_extension.py",
        "tests/test_grad.py",
        "tests/test_vmap.py",
    ],
    tests_not_run={"cuda": "needs a GPU"},
)
