"""What --target tvm-ffi costs on a GPU, against the original. tests/ffi/on_gpu.py runs it."""

import functools
import statistics
import time
from collections.abc import Callable

import torch

from ffi.gpu.building import SIDES, build_seconds, load
from ffi.gpu.packages import PACKAGES
from measuring import print_heading, print_row

HOST_ROUNDS = 301
KERNEL_ROUNDS = 21
CALLS = 20  # Few enough that the launch queue never fills.


def host_time(call: Callable[[], object]) -> float:
    torch.cuda.synchronize()
    call()
    start = time.perf_counter()
    for _ in range(CALLS):
        call()
    return (time.perf_counter() - start) / CALLS * 1e6


def kernel_time(call: Callable[[], object]) -> float:
    """The GPU is held up while the calls are queued, so that it never waits for the host."""
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))  # type: ignore[no-untyped-call]
    torch.cuda._sleep(4_000_000)  # type: ignore[no-untyped-call]
    start.record()
    for _ in range(CALLS):
        call()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) / CALLS * 1e3


def compare(large: bool, measure: Callable[[Callable[[], object]], float], rounds: int) -> None:
    for package in PACKAGES:
        for case in package.timed(large):
            torch.use_deterministic_algorithms(case.deterministic)
            # Or PyTorch would fill each new tensor, on both sides.
            torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
            modules = [load(package.name, side, package.module) for side in SIDES]
            arguments = case.arguments()
            calls = [functools.partial(getattr(m, case.function), *arguments) for m in modules]
            pairs = [[measure(call) for call in calls] for _ in range(rounds + 1)][1:]
            before, after = (statistics.median(side) for side in zip(*pairs, strict=True))
            ratio = statistics.median(converted / original for original, converted in pairs)
            print_row(case.label.strip(), f"{before:.2f}", f"{after:.2f}", f"{ratio:.3f}")
    torch.use_deterministic_algorithms(False)


def main() -> int:
    print(torch.cuda.get_device_name())
    print_heading("Host time of a call, µs", "Original", "Converted", "Ratio")
    compare(False, host_time, HOST_ROUNDS)
    print_heading("GPU time of a call, µs", "Original", "Converted", "Ratio")
    compare(True, kernel_time, KERNEL_ROUNDS)
    print_heading("Build, s", "Original", "Converted", "Times faster")
    for package in PACKAGES:
        before, after = (build_seconds(package.name, side) for side in SIDES)
        print_row(package.name, f"{before:.1f}", f"{after:.1f}", f"{before / after:.1f}")
    return 0
