"""Runs on_gpu.py where there is a GPU, and checks its way of judging where there is none."""

import sys

import pytest

from cuda import on_gpu
from cuda.proof import running, sources
from support import run

EXAMPLE = f"example_{sources.FILES['gpu_examples.cu'][0]}"


@pytest.mark.skipif(on_gpu.gpu_architecture() is None, reason="there is no GPU")
def test_everything_that_needs_a_gpu() -> None:
    run([sys.executable, on_gpu.__file__])


def test_no_gpu_is_a_skip_and_not_a_pass() -> None:
    result = run([sys.executable, on_gpu.__file__], env={"PATH": ""}, status=on_gpu.SKIPPED)
    assert "skipped" in result.stdout


@pytest.mark.parametrize(
    ("name", "expected", "actual"),
    [
        ("scenario", "7", "0"),
        ("scenario", "raised RuntimeError\nwhy", "raised RuntimeError\nwhy"),
        ("scenario", "crashed with status -11", "crashed with status -11"),
        (EXAMPLE, "7", "raised RuntimeError\nwhy"),
        (EXAMPLE, "raised ValueError\nwhy", "raised RuntimeError\nwhy"),
        (EXAMPLE, "raised ValueError\nwhy", "raised ValueError\nwhy"),  # its rule never returns
    ],
)
def test_these_outcomes_fail(name: str, expected: str, actual: str) -> None:
    assert list(running.failures({name: expected}, {name: actual}))
    assert not list(running.failures({name: "7"}, {name: "7"}))
