"""The entry points of csrc/cpu/. The registered operators wrap them in autograd."""

from collections.abc import Iterator

import numpy as np

from corpus.proof.calls import Call
from scoreboard.calls.draw import FLOATS, STRIDED, Draw, draws
from scoreboard.results import CpuCode


def calls() -> Iterator[Call]:
    for draw in draws([*FLOATS, "float16", "int32", "int64", "uint8"], STRIDED):
        for reduce in ("sum", "mean", "mul", "min", "max"):
            yield from reductions(draw, reduce)
        rows = draw.uniform(1, 4, 4, 3)
        yield draw.call("gather_coo_cpu", rows, draw.of([0, 0, 1, 3, 3], "int64"), None)
        yield draw.call("gather_csr_cpu", rows, draw.of([0, 2, 2, 5, 6], "int64"), None)
        index = draw.below(2, 4)
        yield draw.call("scatter_cpu", rows, index, 0, None, None, "sum", raises="Input mismatch")


def reductions(draw: Draw, reduce: str) -> Iterator[Call]:
    source = draw.uniform(1, 4, 2, 6, 3)
    scattered = draw.below(4, 2, 6, 3)
    ordered = draw.of(np.sort(draw.random.integers(0, 4, (2, 6))), "int64")
    pointers = draw.of([[0, 2, 2, 5, 6]], "int64")
    for out, size in [(None, None), (None, 5), (draw.uniform(1, 4, 2, 4, 3), None)]:
        yield draw.call("scatter_cpu", source, scattered, 1, out, size, reduce)
        yield draw.call("segment_coo_cpu", source, ordered, out, size, reduce)
        if size is None:
            yield draw.call("segment_csr_cpu", source, pointers, out, reduce)
    yield draw.call("scatter_cpu", draw.normal(0, 3), draw.below(1, 0, 3), 0, None, 2, reduce)


CODE = CpuCode(
    [[f"csrc/cpu/{name}_cpu.cpp" for name in ("scatter", "segment_coo", "segment_csr")]],
    calls,
    bind=True,
)
