"""Runs on_gpu.py where there is a GPU."""

import sys
from pathlib import Path

import pytest

from cuda.on_gpu import SKIPPED, gpu_architecture
from support import run

COMMAND = [sys.executable, Path(__file__).with_name("on_gpu.py")]


@pytest.mark.skipif(gpu_architecture() is None, reason="there is no GPU")
def test_everything_that_needs_a_gpu() -> None:
    run(COMMAND)


def test_no_gpu_is_a_skip_and_not_a_pass() -> None:
    assert "skipped" in run(COMMAND, env={"PATH": ""}, status=SKIPPED).stdout
