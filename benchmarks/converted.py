"""What converted CPU code costs to build and to call. Fails if it exceeds the original."""

import argparse
import functools
import importlib
import os
import shutil
import statistics
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from measuring import print_heading, print_row
from scoreboard.packages import load_packages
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
CALLS_FROM_CPP = 20_000
# Where both sides spend their time in the same loop, only noise tells them apart.
MAX_RATIO = 1.05
BUNDLED = ["torch-cluster", "torch-scatter", "torchsort"]

# A label, a unit, and the costs of the original and of the port.
Row = tuple[str, str, list[float]]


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
    framework: Framework, name: str, root: Path, source: str, folder: Path
) -> tuple[float, Path]:
    """The processor time that it takes, and the library."""
    before = os.times()
    library = build_module(
        framework,
        f"{name}_{framework.package}",
        [root / source],
        folder,
        include_dirs=[root / "opferry_runtime"],
        # Where a small loop happens to lie changes its time by a quarter.
        flags=["-O2", "-w", "-falign-loops=64"],
    )
    after = os.times()
    user = after.children_user - before.children_user
    return user + after.children_system - before.children_system, library


def call_times(calls: Sequence[Callable[[], object]]) -> list[float]:
    """In µs. The sides take turns, so that a change in the machine's speed falls on both."""
    count = max(1, int(0.01 / min(timeit.repeat(calls[0], number=1, repeat=5))))
    timers = [timeit.Timer(call, timer=time.thread_time) for call in calls]
    rounds = [[timer.timeit(count) / count for timer in timers] for _ in range(ROUNDS)]
    return [statistics.median(times) * 1e6 for times in zip(*rounds, strict=True)]


def on_both_sides(shapes: Sequence[tuple[int, ...]]) -> list[list[Any]]:
    arrays = [np.random.default_rng(0).random(shape, np.float32) for shape in shapes]
    makers = importlib.import_module("torch").tensor, importlib.import_module("paddle").to_tensor
    return [[make(array) for array in arrays] for make in makers]


def function_rows(case: Case, folder: Path) -> Iterator[Row]:
    source = project_source(case.project, folder)
    sides = (
        (torch_framework(), source),
        (paddle_framework(), convert(source, folder / "out").output),
    )
    seconds, functions = [], []
    for framework, root in sides:
        cost, library = build(framework, case.function, root, case.source, folder)
        seconds.append(cost)
        functions.append(getattr(import_module(framework, library), case.function))
    yield f"{case.project}, build", "s", seconds
    for size in ((2, 4), (64, 512)):
        pairs = zip(functions, on_both_sides(case.takes(*size)), strict=True)
        calls = [functools.partial(function, *tensors) for function, tensors in pairs]
        yield f"{case.project}, call on {size}", "µs", call_times(calls)


def operator_rows(folder: Path) -> Iterator[Row]:
    source = folder / "in"
    source.mkdir(parents=True)
    shutil.copy(Path(__file__).with_name("operators.cpp"), source)
    output = convert(source, folder / "out").output
    sys.path.append(str(output))
    sides = (
        (torch_framework(), source, "torch"),
        (paddle_framework(), output, "opferry_runtime.ops"),
    )
    spaces = []
    for framework, root, module in sides:
        ops = importlib.import_module(module).ops
        ops.load_library(build(framework, "timed", root, "operators.cpp", folder)[1])
        spaces.append(ops.timed)

    def times(call: Callable[..., object]) -> list[float]:
        pairs = zip(spaces, on_both_sides([(2, 4), (4,)]), strict=True)
        return call_times([functools.partial(call, space, *tensors) for space, tensors in pairs])

    label = "an operator from Python"
    yield f"{label}, giving a number", "µs", times(lambda ops, x, _: ops.rows(x))
    yield f"{label}, giving a tensor", "µs", times(lambda ops, x, w: ops.blank(x, w, 1e-6))
    yield f"{label}, by keyword", "µs", times(lambda ops, x, w: ops.blank(x, w, epsilon=1e-6))
    repeated = times(lambda ops, x, _: ops.repeat(x, CALLS_FROM_CPP))
    yield "an operator from C++", "ns", [each * 1000 / CALLS_FROM_CPP for each in repeated]


def print_runtime_sizes(scratch: Path) -> None:
    """What each port's owner gets to review. The original has no counterpart to compare with."""
    print_heading("Port", "Files of the runtime", "Lines", "Of which Python")
    for name in BUNDLED:
        source = load_packages()[name].unpack(scratch / name)
        runtime = convert(source, scratch / name / "out", status=None).output / "opferry_runtime"
        lines = {path: path.read_bytes().count(b"\n") for path in runtime.rglob("*.*")}
        python = sum(count for path, count in lines.items() if path.suffix == ".py")
        print_row(name, len(lines), f"{sum(lines.values()):,}", f"{python:,}")


def main() -> int:
    parts: dict[str, Callable[[Path], Iterator[Row]]] = {
        case.project: functools.partial(function_rows, case) for case in CASES
    }
    parts["operators"] = operator_rows
    parser = argparse.ArgumentParser(prog="scripts/benchmark converted", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="CASE", help=", ".join(parts))
    parser.add_argument("--runtime", action="store_true", help="only count the runtime's lines")
    arguments = parser.parse_args()
    if arguments.runtime:
        with tempfile.TemporaryDirectory() as scratch:
            print_runtime_sizes(Path(scratch))
        return 0
    names = arguments.names or list(parts)
    if unknown := [name for name in names if name not in parts]:
        parser.error(f"there is no case {unknown[0]}; choose from {', '.join(parts)}")

    os.environ.update(CCACHE_DISABLE="1", OMP_NUM_THREADS="1")
    ratios = []
    print_heading("Case", "Original", "Converted", "Ratio")
    with tempfile.TemporaryDirectory() as scratch:
        for name in names:
            for label, unit, (original, converted) in parts[name](Path(scratch, name)):
                ratios.append(converted / original)
                costs = f"{original:.1f} {unit}", f"{converted:.1f} {unit}"
                print_row(label, *costs, f"{ratios[-1]:.2f}")
    return 0 if max(ratios) <= MAX_RATIO else 1


if __name__ == "__main__":
    sys.exit(main())
