"""Converted models give their eager results under `paddle.jit`, and in Paddle Inference."""

import ast
import pickle
import shutil

import numpy as np
import pytest

from python.ports import PROGRAMS, on_paddle
from support import ROOT, convert

REFUSALS = {
    "reads_values": "tolist cannot be exported: it reads a tensor's values",
    "unbinds_the_batch": "unbind cannot be exported: it needs a size in Python",
    "needs_one_batch_size": "unflatten cannot be exported: dimension 0 of the input x is dynamic",
    "writes_in_a_branch": "mul_ cannot be exported: it writes in place in a branch",
    "draws_from_a_generator": "rand cannot be exported: a graph cannot draw from a Generator",
    "depends_on_the_batch": "lstsq cannot be exported: what it does depends on a dynamic size",
    "has_a_distribution": "Normal cannot be exported",
    "counting": "add_ cannot be exported: it writes to a parameter or a buffer",
}
CHECKED = {"needs_three_rows": "narrow", "squeezes_all": "squeeze"}
_DEFINED = ast.parse((PROGRAMS / "exported.py").read_text()).body
_FUNCTIONS = [each.name for each in _DEFINED if isinstance(each, ast.FunctionDef)]
MODELS = [name for name in _FUNCTIONS if name[0] != "_" and name not in (*REFUSALS, *CHECKED)]
MODELS += ["inherited", "mixed", "resnet", "transformer", "lstm"]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    shutil.copytree(ROOT / "test_corpus" / "models", folder / "source")
    shutil.copy(PROGRAMS / "exported.py", folder / "source")
    port = convert(folder / "source", folder / "port").output
    shutil.copy(PROGRAMS / "exporting.py", port)
    on_paddle(port, "exporting.py", folder)
    return pickle.loads((folder / "results.pickle").read_bytes())


def assert_same(actual, expected):
    for found in (actual, expected):
        assert all(isinstance(x, np.ndarray) for x in found), found
    for one, other in zip(actual, expected, strict=True):
        np.testing.assert_allclose(one, other, rtol=1e-3, atol=1e-4, strict=True)


@pytest.mark.parametrize("name", MODELS)
def test_paddle_inference_gives_the_eager_result_at_three_batch_sizes(results, name):
    assert len(results[name]["served"]) == 3
    assert_same(results[name]["served"], results[name]["evaluated"])


@pytest.mark.parametrize("way", ["full_graph", "partial_graphs"])
@pytest.mark.parametrize("name", [*MODELS, "counting"])
def test_training_gives_the_eager_gradients_and_buffers(results, name, way):
    assert_same(results[name][way], results[name]["trained"])


@pytest.mark.parametrize("name", REFUSALS)
def test_a_refusal_names_the_call(results, name):
    assert results[name]["served"].startswith("ExportError")
    assert REFUSALS[name] in results[name]["served"]


@pytest.mark.parametrize("name", CHECKED)
def test_a_saved_model_checks_what_it_assumed_of_the_batch(results, name):
    served, evaluated = (results[name][way] for way in ("served", "evaluated"))
    assert_same(served[:2], evaluated[:2])
    assert f"op={CHECKED[name]}, tensor=was not exported for these sizes" in served[2]
