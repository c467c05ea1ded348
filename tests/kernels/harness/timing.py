"""Timing on a GPU, for the benchmarks."""

import functools
import re
import statistics
from collections.abc import Callable

import torch


@functools.cache
def _cache_evictor() -> torch.Tensor:
    return torch.zeros(1 << 29, dtype=torch.int16, device="cuda")


def _evict_cache() -> None:
    """Reads 1 GiB: that leaves nothing to write back, and lets the host queue its launches."""
    _cache_evictor().view(torch.int64).max()


def milliseconds(work: Callable[[], object], runs: int = 15) -> float:
    """The median between CUDA events, after a warm-up, with L2 emptied before each run."""
    work()
    pairs = [[torch.cuda.Event(enable_timing=True) for _ in range(2)] for _ in range(runs)]
    for start, end in pairs:
        _evict_cache()
        start.record()
        work()
        end.record()
    torch.cuda.synchronize()
    return statistics.median(start.elapsed_time(end) for start, end in pairs)


def copy_bandwidth() -> float:
    """In bytes read and written each millisecond."""
    source = torch.randn(1 << 28, device="cuda")
    copy = torch.empty_like(source)
    return 2 * source.nbytes / milliseconds(lambda: copy.copy_(source))


def profile(work: Callable[[], object]) -> str:
    """The microseconds of each launch of one run, in order."""
    work()
    _evict_cache()
    torch.cuda.synchronize()
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profiler:
        work()
        torch.cuda.synchronize()
    events = [event for event in profiler.events() if event.device_type.name == "CUDA"]
    events.sort(key=lambda event: event.time_range.start)

    def short(name: str) -> str:
        bare = re.split(r"[<(]", name.replace("(anonymous namespace)", ""))[0]
        return bare.rpartition("::")[2].strip()[:40]

    return ", ".join(f"{short(event.name)} {event.device_time:.0f}" for event in events)
