"""What a converted CPU function costs to build and to call. Fails if it exceeds the original."""

import functools
import importlib
import os
import statistics
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from measuring import print_heading, print_row
from support import (
    Framework,
    build_module,
    convert,
    import_module,
    paddle_framework,
    torch_framework,
)
from support.corpus import project_source

ROUNDS = 51
# Where both sides spend their time in the same loop, only noise tells them apart.
MAX_RATIO = 1.05


@dataclass(frozen=True)
class Case:
    project: str
    source: str
    function: str
    takes: Callable[[int, int], list[tuple[int, ...]]]


CASES = [
    Case("rms_norm", "csrc/rms_norm.cpp", "forward", lambda m, n: [(m, n), (n,)]),
    Case("torchsort", "torchsort/isotonic_cpu.cpp", "isotonic_l2", lambda m, n: [(m, n)]),
    Case(
        "torch-discounted-cumsum",
        "torch_discounted_cumsum/discounted_cumsum_cpu.cpp",
        "discounted_cumsum_left_cpu",
        lambda m, n: [(m, n), (m,)],
    ),
]


def build(
    case: Case, framework: Framework, root: Path, folder: Path
) -> tuple[float, Callable[..., object]]:
    name = f"{case.function}_{framework.package}"
    start = time.perf_counter()
    library = build_module(
        framework,
        name,
        [root / case.source],
        folder,
        include_dirs=[root / "opferry_runtime"],
        flags=["-O2", "-w"],
    )
    return time.perf_counter() - start, getattr(import_module(framework, library), case.function)


def call_times(calls: list[Callable[[], object]]) -> list[float]:
    """The two sides take turns, so that a change in the machine's speed falls on both."""
    count = max(1, int(0.01 / min(timeit.repeat(calls[0], number=1, repeat=5))))
    rounds = [[timeit.timeit(call, number=count) / count for call in calls] for _ in range(ROUNDS)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def main() -> int:
    os.environ.update(CCACHE_DISABLE="1", OMP_NUM_THREADS="1")
    to_tensor = importlib.import_module("torch").tensor, importlib.import_module("paddle").to_tensor
    ratios = []

    def row(label: str, unit: str, original: float, converted: float) -> None:
        ratios.append(converted / original)
        print_row(label, f"{original:.1f} {unit}", f"{converted:.1f} {unit}", f"{ratios[-1]:.2f}")

    print_heading("Case", "Original", "Converted", "Ratio")
    with tempfile.TemporaryDirectory() as name:
        for case in CASES:
            folder = Path(name, case.project)
            source = project_source(case.project, folder)
            output = convert(source, folder / "out").output
            original = build(case, torch_framework(), source, folder)
            converted = build(case, paddle_framework(), output, folder)
            row(f"{case.project}, build", "s", original[0], converted[0])
            functions = original[1], converted[1]
            for size in ((2, 4), (64, 512)):
                arrays = [
                    np.random.default_rng(0).random(shape, np.float32)
                    for shape in case.takes(*size)
                ]
                calls: list[Callable[[], object]] = [
                    functools.partial(function, *map(make, arrays))
                    for function, make in zip(functions, to_tensor, strict=True)
                ]
                row(
                    f"{case.project}, call on {size}",
                    "µs",
                    *(each * 1e6 for each in call_times(calls)),
                )
    return 0 if max(ratios) <= MAX_RATIO else 1


if __name__ == "__main__":
    sys.exit(main())
