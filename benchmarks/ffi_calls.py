"""What --target tvm-ffi costs on a GPU, against the original. tests/ffi/on_gpu.py runs it."""

import functools
import itertools
import statistics
import time
from collections.abc import Callable, Sequence

import torch

from ffi.gpu.building import SAMPLE, SIDES, build_seconds, load
from ffi.gpu.packages import PACKAGES, normal
from measuring import print_heading, print_row

HOST_ROUNDS = 301
KERNEL_ROUNDS = 21
CALLS = 20  # Few enough that the launch queue never fills.

Call = Callable[[], object]
Measure = Callable[[Call], float]


def host_time(call: Call) -> float:
    torch.cuda.synchronize()
    call()
    start = time.perf_counter()
    for _ in range(CALLS):
        call()
    return (time.perf_counter() - start) / CALLS * 1e6


def kernel_time(call: Call) -> float:
    """The GPU is held up while the calls are queued, so that it never waits for the host."""
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))  # type: ignore[no-untyped-call]
    torch.cuda._sleep(4_000_000)  # type: ignore[no-untyped-call]
    start.record()
    for _ in range(CALLS):
        call()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) / CALLS * 1e3


def compare(label: str, calls: Sequence[Call], measure: Measure, rounds: int) -> None:
    """`calls` are the original and the converted one. They take turns in going first."""
    for call in calls:
        measure(call)
    pairs = []
    for order in itertools.islice(itertools.cycle((1, -1)), rounds):
        pairs.append([measure(call) for call in calls[::order]][::order])
    before, after = (statistics.median(side) for side in zip(*pairs, strict=True))
    ratio = statistics.median(converted / original for original, converted in pairs)
    print_row(label, f"{before:.2f}", f"{after:.2f}", f"{ratio:.3f}")


def compare_packages(large: bool, measure: Measure, rounds: int) -> None:
    for package in PACKAGES:
        for case in package.timed(large):
            torch.use_deterministic_algorithms(case.deterministic)
            # Or PyTorch would fill each new tensor, on both sides.
            torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
            modules = [load(package.name, side, package.module) for side in SIDES]
            arguments = case.arguments()
            calls = [functools.partial(getattr(m, case.function), *arguments) for m in modules]
            compare(case.label.strip(), calls, measure, rounds)
    torch.use_deterministic_algorithms(False)


def runtime_cases(dtype: torch.dtype) -> dict[str, tuple[Call, Call]]:
    """What the runtime does by kernels of its own, and how PyTorch does it."""
    ops = load(SAMPLE, "converted", SAMPLE).ops
    x, y = normal(16384, 4096, dtype=dtype), normal(16384, 4096, dtype=dtype)
    long, short = normal(16384, 4093, dtype=dtype), normal(1 << 19, 137, dtype=dtype)
    other = torch.bfloat16 if dtype == torch.float32 else torch.float32
    pad = functools.partial(torch.constant_pad_nd, value=3)
    return {
        "pad, rows of 4093": (lambda: pad(long, [0, 3]), lambda: ops.pad(long, [0, 3])),
        "pad, rows of 137": (lambda: pad(short, [0, 7]), lambda: ops.pad(short, [0, 7])),
        "contiguous, a slice": (x[:, 1:].contiguous, lambda: ops.contiguous(x[:, 1:])),
        "contiguous, transposed": (x.T.contiguous, lambda: ops.contiguous(x.T)),
        "fill_": (lambda: y.fill_(3), lambda: ops.fill_(y, 3)),
        f"to {other}": (lambda: x.to(other), lambda: ops.cast(x, other)),
        "to torch.float64": (x.double, lambda: ops.cast(x, torch.float64)),
        "add_": (lambda: y.add_(x), lambda: ops.add_(y, x, 1)),
        "sum of each row": (lambda: x.sum(1), lambda: ops.sum(x, [1], False)),
        "sum of each column": (lambda: x.sum(0), lambda: ops.sum(x, [0], False)),
    }


def main() -> int:
    print(torch.cuda.get_device_name())
    print_heading("Host time of a call, µs", "Original", "Converted", "Ratio")
    compare_packages(False, host_time, HOST_ROUNDS)
    print_heading("GPU time of a call, µs", "Original", "Converted", "Ratio")
    compare_packages(True, kernel_time, KERNEL_ROUNDS)
    print_heading("GPU time of the runtime's kernels, µs", "PyTorch", "opferry", "Ratio")
    for dtype in (torch.float32, torch.bfloat16):
        for label, calls in runtime_cases(dtype).items():
            compare(f"{dtype}: {label}", calls, kernel_time, KERNEL_ROUNDS)
    print_heading("Build, s", "Original", "Converted", "Times faster")
    for package in PACKAGES:
        before, after = (build_seconds(package.name, side) for side in SIDES)
        print_row(package.name, f"{before:.1f}", f"{after:.1f}", f"{before / after:.1f}")
    return 0
