"""Calls of torch-scatter."""

from collections.abc import Iterator

from corpus.public.cases import Case, Usage
from corpus.public.usages.draw import FORMS, Draw, graph_libraries, whole


def cases() -> Iterator[Case]:
    for form in [
        *FORMS,
        ("float16", False),
        ("bfloat16", False),
        ("int32", True),
        ("int64", False),
    ]:
        draw = Draw(*form)
        dense, grad = Draw(draw.dtype, transposed=False), form in FORMS
        source, rows = draw.real(2, 6, 3, grad=grad), draw.real(4, 3, grad=grad)
        flat, full = draw.below(4, 6), draw.below(4, 2, 6, 3)
        ordered, pointers = whole([[0, 0, 1, 3, 3, 3]] * 2), whole([[0, 2, 2, 5, 6]])
        for options in [{}, {"dim_size": 5}, {"out": dense.real(2, 4, 3, grad=False)}]:
            for reduce in ("sum", "add", "mul", "mean", "min", "max"):
                yield Case(f"scatter_{reduce}", [source, flat, 1], options)
                yield Case("scatter", [source, full, -2], {**options, "reduce": reduce})
                if reduce != "mul":
                    yield Case(f"segment_{reduce}_coo", [source, ordered], options)
                    yield Case("segment_coo", [source, ordered], {**options, "reduce": reduce})
                if reduce != "mul" and "dim_size" not in options:
                    yield Case(f"segment_{reduce}_csr", [source, pointers], options)
                    yield Case("segment_csr", [source, pointers], {**options, "reduce": reduce})
        for options in [{}, {"out": dense.real(6, 3, grad=False)}]:
            yield Case("gather_coo", [rows, whole(ordered.values[0])], options)
            yield Case("gather_csr", [rows, whole(pointers.values[0])], options)
        for function in (
            "scatter_std",
            "scatter_softmax",
            "scatter_log_softmax",
            "scatter_logsumexp",
        ):
            if grad:
                yield Case(function, [source, whole([0, 1, 0, 1, 2, 2]), 1])
                yield Case(function, [source, whole(full.values % 2), 1], {"dim_size": 2})
        for reduce in ("sum", "mul", "max"):
            nothing = [draw.real(0, 3, grad=grad), draw.below(1, 0), 0]
            yield Case("scatter", nothing, {"dim_size": 2, "reduce": reduce})
        yield Case("scatter", [source, flat, 1], {"reduce": "median"}, raises=True)
        yield Case("scatter_max", [source, draw.below(4, 5), 1], raises=True)
        strided = Draw(draw.dtype, transposed=True).real(2, 4, 3, grad=False)
        yield Case("scatter_max", [source, flat, 1, strided], raises=True)


USAGE = Usage(
    "torch_scatter",
    ".",
    graph_libraries("torch_scatter", ["scatter", "segment_coo", "segment_csr"]),
    cases,
)
