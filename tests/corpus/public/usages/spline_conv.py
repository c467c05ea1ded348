"""Calls of torch-spline-conv."""

import itertools
from collections.abc import Iterator

from corpus.public.cases import Case, Usage
from corpus.public.usages.draw import FORMS, Draw, graph_libraries, whole


def cases() -> Iterator[Case]:
    splines = whole([5, 4]), whole([1, 0], "uint8")
    for form in [*FORMS, ("bfloat16", False)]:
        draw = Draw(*form)
        pseudo, weight = draw.real(11, 2, low=0, high=1), draw.real(20, 3, 5)
        for degree in (1, 2, 3):
            yield Case("spline_basis", [pseudo, *splines, degree])
            graph = [draw.real(6, 3), draw.below(6, 2, 11), pseudo, weight, *splines, degree]
            yield Case("spline_conv", graph, {"norm": False})
            if form in FORMS:
                root = {"root_weight": draw.real(3, 5), "bias": draw.real(5)}
                yield Case("spline_conv", graph, root)
        yield Case("spline_basis", [pseudo, *splines, 4], raises=True)
        for wanted in itertools.product([True, False], repeat=3):
            shapes = zip([(11, 3), (20, 3, 5), (11, 4)], wanted, strict=True)
            inputs = [draw.real(*shape, grad=grad) for shape, grad in shapes]
            yield Case("spline_weighting", [*inputs, draw.below(20, 11, 4)])


USAGE = Usage(
    "torch_spline_conv",
    ".",
    graph_libraries("torch_spline_conv", ["basis", "weighting"]),
    cases,
)
