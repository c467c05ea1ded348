"""The one comparator: what it takes for the same, and how it names a difference."""

import math

import numpy as np
import pytest

from opferry.compare.comparator import Comparator, Raised, Tensor, assert_same, differences
from opferry.compare.tolerance import BIT_FOR_BIT, Tolerance

X = np.array([[1, -2, 3], [0, 5, 60]], np.float32)
NAN, INF = math.nan, math.inf


def tensor(values=X, dtype=None, **aspects):
    return Tensor.of(values, dtype, **aspects)


@pytest.mark.parametrize(
    ("expected", "actual"),
    [
        (tensor(), tensor(X * np.float32(1 + 1e-6))),
        (tensor(), tensor(X + np.float32(1e-4))),  # Small beside the largest.
        (tensor(X, "bfloat16"), tensor(X * np.float32(1.005), "bfloat16")),
        (np.array([NAN, INF, 0.0]), np.array([NAN, INF, -0.0])),
        (tensor(X[:1], strides=(3, 1)), tensor(X[:1], strides=(9, 1))),
        (tensor(strides=(3, 1)), tensor()),
        (Tensor("float32", (2, 3)), tensor()),
        ({"a": [1, None, "b"], "c": NAN}, {"c": NAN, "a": [1, None, "b"]}),
        (float(np.float32(0.1)), float(np.nextafter(np.float32(0.1), np.float32(1)))),
        (Raised("LookupError", "one"), Raised("KeyError", "another", ["LookupError"])),
        (Raised(None), Raised("OSError")),
    ],
)
def test_these_are_the_same(expected, actual):
    assert_same(expected, actual)


@pytest.mark.parametrize(
    ("expected", "actual", "kind"),
    [
        (tensor(), tensor(X * np.float32(1.0001)), "value"),
        (X.astype(float) / 3, (X / 3).astype(float), "value"),
        (np.array([1.0, INF]), np.array([1.0, -INF]), "value"),
        (np.array([1.0, INF]), np.array([1.0, 1e308]), "value"),
        (np.array([1.0, 2.0]), np.array([1.0, NAN]), "value"),
        (np.array([NAN, 2.0]), np.array([1.0, 2.0]), "value"),
        (np.array([2**62]), np.array([2**62 + 1]), "value"),
        (np.array([True]), np.array([False]), "value"),
        (np.array(1j), np.array(-1j), "value"),
        (np.float32([-1e9, 0.5]), np.float32([-1e9, 0.501]), "value"),  # A mask hides nothing.
        (0.1, 0.1000001, "value"),
        (tensor(), tensor(X.astype(float)), "dtype"),
        (tensor(), tensor(X.T), "shape"),
        (tensor(strides=(3, 1)), tensor(strides=(1, 2)), "strides"),
        (tensor(storage="of x"), tensor(storage="of its own"), "aliasing"),
        (tensor(device="cuda"), tensor(device="cpu"), "device"),
        (tensor(requires_grad=True), tensor(requires_grad=False), "gradient"),
        (2, 2.0, "structure"),
        (tensor(), X, "structure"),
        ([1, 2], [1], "structure"),
        ({"a": 1}, {"b": 1}, "structure"),
        (Raised("ValueError"), None, "exception"),
        (None, Raised("ValueError"), "exception"),
        (Raised("ValueError"), Raised("TypeError"), "exception"),
    ],
)
def test_these_differ(expected, actual, kind):
    assert [each.kind for each in differences(expected, actual)] == [kind]


def test_a_difference_has_its_place_and_size():
    wrong = X + np.float32([[0, 0, 0.5], [0, 3, 0]])
    [found] = differences({"y": [X]}, {"y": [wrong]})
    assert found.where == "result['y'][0]"
    assert (found.error.absolute, found.error.relative, found.error.elements) == (3, 0.05, 2)
    assert "at [1, 1], expected 5.0, got 8.0" in found.problem


def test_an_error_within_the_tolerance_is_measured_too():
    comparator = Comparator({"float32": Tolerance(absolute=4)})
    assert not list(comparator.differences(X, X + 3, "x"))
    assert comparator.largest_error == 0.05


def test_bit_for_bit_tells_the_zeros_apart():
    assert differences(np.array([0.0]), np.array([-0.0]), BIT_FOR_BIT)


def test_only_a_share_of_the_elements_may_be_inexact():
    tolerances = {"float32": Tolerance(absolute=2, inexact_share=0.01)}
    assert not differences(X, X + (X == 5), tolerances)
    assert differences(X, X + (X >= 5), tolerances)
