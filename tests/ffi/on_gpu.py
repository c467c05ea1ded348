"""--target tvm-ffi on a GPU: public packages against their originals, the runtime, the benchmark.

    on_gpu.py             convert, build and run
    on_gpu.py --stage     only convert, into build/gpu-ffi/; needs no GPU
    on_gpu.py --staged    build and run what is in build/gpu-ffi/; needs no converter

The status is 0 if all passed, 1 if anything failed, and 77 if there is no GPU.
"""

import importlib
import multiprocessing
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
sys.path[:1] = [str(HERE.parent), str(HERE.parents[1] / "benchmarks")]

from cuda.on_gpu import prepare  # noqa: E402
from ffi.gpu import examples  # noqa: E402
from ffi.gpu.building import EXAMPLES, SAMPLE, STAGE, build_all  # noqa: E402
from ffi.gpu.packages import PACKAGES  # noqa: E402
from scoreboard.packages import load_packages  # noqa: E402
from support.program import convert  # noqa: E402


def stage() -> None:
    shutil.rmtree(STAGE, ignore_errors=True)
    pinned = load_packages()
    sources = {each.name: pinned[each.name].unpack(STAGE / each.name) for each in PACKAGES}
    sources[EXAMPLES] = examples.write_project(STAGE / EXAMPLES / "original")
    for name, source in {**sources, SAMPLE: HERE / SAMPLE}.items():
        convert(source, STAGE / name / "converted", "--target", "tvm-ffi")


def checks(name: str) -> Callable[[], int]:
    options = ["-q", "--tb=short", "--maxfail=30", "-p", "no:cacheprovider"]
    return lambda: pytest.main([*options, str(HERE / "gpu" / name)])


def passes(step: Callable[[], int]) -> bool:
    """In a process of its own, since an error in a kernel spoils CUDA for good."""
    process = multiprocessing.get_context("fork").Process(target=lambda: sys.exit(step()))
    process.start()
    process.join()
    return process.exitcode == 0


def main() -> int:
    _, architecture = prepare(__doc__, stage)
    failures = build_all([each.name for each in PACKAGES if each.is_small], architecture)
    failures += build_all([EXAMPLES], architecture)
    failures += build_all([each.name for each in PACKAGES if not each.is_small], architecture)
    print(*failures, sep="\n", flush=True)
    steps = [
        checks("check_packages.py"),
        checks("check_runtime.py"),
        checks("check_examples.py"),
        lambda: importlib.import_module("ffi_calls").main(),
    ]
    passed = [passes(step) for step in steps]
    return 0 if all(passed) and not failures else 1


if __name__ == "__main__":
    sys.exit(main())
