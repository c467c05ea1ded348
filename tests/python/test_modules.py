"""Converted modules keep PyTorch's protocol, and mix with Paddle's layers."""

import ast
import pickle
import shutil

import pytest

from opferry.compare.comparator import assert_same
from opferry.compare.tolerance import Tolerance, by_dtype
from python.ports import PROGRAMS, converted, on_paddle, on_pytorch
from support import ROOT

SOURCE = PROGRAMS / "module_protocol.py"
CHECKS = [
    each.name
    for each in ast.parse(SOURCE.read_text()).body
    if isinstance(each, ast.FunctionDef) and each.name.startswith("check_")
]
RUNNER = f"""
import importlib, pickle, sys
framework, results, *folders = sys.argv[1:]
sys.path += folders
import module_protocol
from conformance.cases import Case
from conformance.observing import Observer

run = Observer(importlib.import_module(framework)).run
outcomes = {{name: run(getattr(module_protocol, name), Case("", "")) for name in {CHECKS}}}
with open(results, "wb") as file:
    pickle.dump(outcomes, file)
"""
ROUNDING = by_dtype(**dict.fromkeys(("float32", "float64"), Tolerance(1e-4, 1e-6, 1e-4)))


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    return converted(SOURCE.name, tmp_path_factory.mktemp("modules"))


@pytest.fixture(scope="module")
def outcomes(port):
    given = ROOT / "tests", ROOT / "python"
    results = port.parent / "expected.pickle", port.parent / "actual.pickle"
    on_pytorch("-c", RUNNER, "torch", results[0], PROGRAMS, *given)
    on_paddle(port, "-c", RUNNER, "paddle", results[1], *given)
    return [pickle.loads(each.read_bytes()) for each in results]


@pytest.mark.parametrize("check", CHECKS)
def test_protocol(outcomes, check):
    expected, actual = (each[check] for each in outcomes)
    assert isinstance(expected, dict), expected
    if check == "check_initial_distributions":
        assert actual["value"] == pytest.approx(expected["value"], rel=0.1)
    else:
        assert_same(expected, actual, ROUNDING)


def test_modules_mix_with_paddles_layers(port, tmp_path):
    on_paddle(port, shutil.copy(PROGRAMS / "mixed_layers.py", port), tmp_path)
