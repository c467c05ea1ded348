"""Calls of torchsort."""

import itertools
from collections.abc import Iterator

from corpus.public.cases import Case, Usage
from corpus.public.usages.draw import FORMS, Draw


def cases() -> Iterator[Case]:
    for form, function in itertools.product(FORMS, ["soft_rank", "soft_sort"]):
        draw = Draw(*form)
        yield Case(function, [draw.real(4, 7, grad=False)])
        for kind, strength in itertools.product(["l2", "kl"], [0.1, 1.0, 10.0]):
            options = {"regularization": kind, "regularization_strength": strength}
            yield Case(function, [draw.real(4, 7)], options)
        yield Case(function, [draw.real(7)], raises=True)


USAGE = Usage(
    "torchsort",
    ".",
    {"torchsort/isotonic_cpu": [["torchsort/isotonic_cpu.cpp"]]},
    cases,
    tests=["tests/test_ops.py"],
    tests_not_run={
        "test_vs_original": "needs fast_soft_sort, which is not on PyPI",
        "test_half": "needs a GPU",
    },
    absent_modules={"fast_soft_sort/pytorch_ops.py": "soft_rank = soft_sort = None"},
)
