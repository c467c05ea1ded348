"""examples/training, converted and installed, follows PyTorch's loss curve."""

import shutil
import sys

import numpy as np

from support import ROOT, build_module, comparing, convert, run, torch_framework
from support.installing import pip_install, without_torch

EXAMPLE = ROOT / "examples/training"


def losses(project, environment) -> np.ndarray:
    printed = run([sys.executable, project / "scripts/train.py"], env=environment).stdout
    return np.array(printed.split(), float)


def test_the_loss_curves_agree(tmp_path):
    original = shutil.copytree(EXAMPLE, tmp_path / "original")
    build_module(torch_framework(), "_ops", [original / "smooth.cpp"], original / "smoothing")
    expected = losses(original, {"PYTHONPATH": str(original)})

    output = convert(EXAMPLE, tmp_path / "output").output
    pip_install(output, tmp_path / "site")
    actual = losses(output, without_torch(tmp_path / "site"))

    assert expected[-1] < expected[0] / 4
    comparing.assert_same(expected, actual, {"float64": comparing.Tolerance(relative=1e-4)})
    print(f"from {expected[0]} to {expected[-1]}, apart by {np.abs(actual / expected - 1).max()}")
