from collections.abc import Iterator

from corpus.proof.calls import Call
from scoreboard.calls.draw import DENSE, FLOATS, STRIDED, draws
from scoreboard.results import CpuCode


def calls() -> Iterator[Call]:
    for draw in draws([*FLOATS, "complex64", "complex128"], STRIDED):
        x = draw.normal(3, 9)
        for order in (1, 4):
            yield draw.call("lpc_cpu", x, draw.normal(3, 9, order), draw.normal(3, order))
        yield draw.call("lpc_cpu", x, draw.normal(3, 9, 2), draw.normal(2, 2), raises="Batch size")
        # Its result keeps the layout of a permuted input, and it then refuses that result.
        if draw.layout in (*DENSE, "sliced"):
            yield draw.call("scan_cpu_wrapper", x, draw.normal(3, 9), draw.normal(3))
        yield draw.call("scan_cpu_wrapper", x, draw.normal(3, 8), draw.normal(3), raises="Weights")


CODE = CpuCode([["torchlpc/csrc/scan_cpu.cpp"]], calls, bind=True)
