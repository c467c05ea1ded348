"""The references that judge the kernels, against PyTorch's operators and worked examples."""

import math

import pytest
import torch

from kernels.harness import references
from kernels.harness.checks import relative_error, same_bits


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def test_layer_norm_and_its_gradients_are_pytorchs():
    shapes = (5, 9), (9,), (9,), (5, 9)
    x, weight, bias, dy = (torch.randn(s, dtype=torch.float64, requires_grad=True) for s in shapes)
    y, mean, rstd = torch.native_layer_norm(x, [9], weight, bias, 1e-5)
    expected = y, mean[:, 0], rstd[:, 0], x.var(1, correction=0)
    torch.testing.assert_close(references.layer_norm(x, weight, bias), expected)
    gradients = torch.autograd.grad(y, (x, weight, bias), dy)
    torch.testing.assert_close(references.layer_norm_backward(dy, x, weight), gradients)


@pytest.mark.parametrize("shape", [(0,), (200,), (200, 3)])
@pytest.mark.parametrize("dtype", [torch.int64, torch.float32])
def test_unique_is_pytorchs(shape, dtype):
    x = torch.randint(-2, 3, shape).to(dtype)
    values, first, inverse, counts = references.unique(x)
    expected = torch.unique(x, return_inverse=True, return_counts=True, dim=0)
    torch.testing.assert_close((values, inverse, counts), expected)
    assert first.tolist() == [inverse.tolist().index(place) for place in range(len(values))]


def test_unique_merges_zeros_and_keeps_nans_apart():
    values, first, _, counts = references.unique(torch.tensor([math.nan, -0.0, -math.nan, 0, -1]))
    assert first.tolist() == [4, 1, 0, 2]
    assert counts.tolist() == [1, 2, 1, 1]
    assert values[1].signbit()


def test_graph_reindex_numbers_by_first_appearance():
    inputs = map(torch.tensor, ([5, 2], [7, 2, 7, 1, 0], [3, 1, 1, 0]))
    results = [result.tolist() for result in references.graph_reindex(*inputs)]
    assert results == [[2, 1, 2, 3, 4], [0, 0, 0, 1, 0], [5, 2, 7, 1, 0]]


def test_llm_int8_linear_on_a_worked_example():
    # The last column is an outlier, yet its 4 sets the second row's range. 63.5 rounds to 64.
    x = torch.tensor([[2.0, -1, 10], [0, 1, 4], [0, 0, 0]])
    weight = torch.tensor([[1, 2, 3]], dtype=torch.int8)
    y = references.llm_int8_linear(x, weight, torch.tensor([0.5]), torch.tensor([1.0]))
    sums = [(127 - 2 * 64) * 2 / 127 + 30, 2 * 32 * 4 / 127 + 12, 0]
    assert y[:, 0].tolist() == pytest.approx([total / 2 + 1 for total in sums], rel=1e-12)


def test_the_comparisons_can_fail():
    one = torch.ones(3)
    assert not same_bits(one * 0, one * -0.0)
    assert same_bits(one * math.nan, one * math.nan)
    assert relative_error(one * 1.5, one) == pytest.approx(0.5)
    assert not relative_error(one * math.nan, one) < 1
