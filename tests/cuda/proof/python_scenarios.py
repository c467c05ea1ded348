"""Runs the self-test's Python under PyTorch and, converted, over the double of Paddle."""

from pathlib import Path

from support.paths import ROOT

from .running import names_in, run_scenarios
from .sources import INCLUDE

_FILES = "streams_and_graphs.py", "triton_kernels.py"


def tally(outcomes: dict[str, str]) -> str:
    skipped = [name for name, outcome in outcomes.items() if outcome.startswith("skipped")]
    failed = [f"{name}: {text}" for name, text in outcomes.items() if text and name not in skipped]
    assert outcomes
    assert not failed, "\n".join(failed)
    return f"{len(outcomes) - len(skipped)} passed, {len(skipped)} skipped {' '.join(skipped)}"


def _run(framework: str, files: list[Path], environment: dict[str, str]) -> dict[str, str]:
    return {
        name: outcome
        for file in files
        for name, outcome in run_scenarios(framework, file, names_in(file), environment).items()
    }


def _over_double(build: Path, scenarios: Path) -> dict[str, str]:
    return {
        "PYTHONPATH": f"{ROOT / 'tests/plain_cuda/python'}:{scenarios}",
        "PLAIN_CUDA_LIBRARY": str(build / "libopferry_plain_cuda.so"),
        "PLAIN_CUDA_TWO_GPUS": "1",
    }


def on_pytorch(library: Path) -> str:
    files = [INCLUDE / name for name in _FILES]
    return tally(_run("torch", files, {"OPFERRY_SELFTEST_LIBRARY": str(library)}))


def on_double(build: Path, scenarios: Path, library: Path) -> str:
    environment = {**_over_double(build, scenarios), "OPFERRY_SELFTEST_LIBRARY": str(library)}
    return tally(_run("paddle", [scenarios / name for name in _FILES], environment))


def with_one_stream(build: Path, scenarios: Path, original: Path, converted: Path) -> str:
    environment = _over_double(build, scenarios)
    tally(_run("torch", [original], {"PYTHONPATH": str(INCLUDE)}))
    tally(_run("paddle", [converted], {**environment, "OPFERRY_ONE_STREAM": "1"}))
    [without] = _run("paddle", [converted], environment).values()
    assert without.startswith("raised AssertionError"), without
    return "a product on a side stream is right with it, and wrong without"
