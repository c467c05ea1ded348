"""examples/training, converted and installed, follows PyTorch's loss curve, and exports."""

import shutil
import sys

import numpy as np
import pytest

from support import ROOT, build_module, comparing, convert, run, torch_framework
from support.installing import pip_install, without_torch

EXAMPLE = ROOT / "examples/training"


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    pip_install(convert(EXAMPLE, folder / "output").output, folder / "site")
    return folder


def losses(project, environment) -> np.ndarray:
    printed = run([sys.executable, project / "scripts/train.py"], env=environment).stdout
    return np.array(printed.split(), float)


def test_the_loss_curves_agree(port, tmp_path):
    original = shutil.copytree(EXAMPLE, tmp_path / "original")
    build_module(torch_framework(), "_ops", [original / "smooth.cpp"], original / "smoothing")
    expected = losses(original, {"PYTHONPATH": str(original)})

    actual = losses(port / "output", without_torch(port / "site"))

    assert expected[-1] < expected[0] / 4
    comparing.assert_same(expected, actual, {"float64": comparing.Tolerance(relative=1e-4)})
    print(f"from {expected[0]} to {expected[-1]}, apart by {np.abs(actual / expected - 1).max()}")


EXPORT = """
import pathlib, runpy, sys
from support.exporting import check_export

port, scratch = map(pathlib.Path, sys.argv[1:])
script = runpy.run_path(str(port / "output/scripts/train.py"))
model = script["model"]
model.inputs = lambda batch: [script["draw"](batch, 32, 1).numpy()]
check_export(model, port / "site", scratch)
"""


def test_the_trained_model_exports(port, tmp_path):
    environment = without_torch(port / "site", ROOT / "tests")
    run([sys.executable, "-c", EXPORT, port, tmp_path], env=environment)
    assert "smoothing::smooth" in (tmp_path / "Model.json").read_text()
