import functools

import pytest
import torch

from kernels.harness import operators, references
from kernels.harness.checks import assert_capturable, assert_deterministic, same_bits, shifted

padded = functools.partial(operators.graph_reindex, padded=True)


def graph(centres, edges, ids, types=1):
    counts = torch.randint(centres * types, (edges,)).bincount(minlength=centres * types)
    drawn = torch.randperm(ids)[:centres], torch.randint(ids, (edges,)), counts.int()
    return [tensor.cuda() for tensor in drawn]


def assert_agrees(*inputs):
    expected = references.graph_reindex(*inputs)
    assert all(map(same_bits, operators.graph_reindex(*inputs), expected))
    *results, found = padded(*inputs)
    assert found.item() == len(expected[2])
    assert all(map(same_bits, [*results[:2], results[2][:found]], expected))
    assert (results[2][found:] == -1).all()


@pytest.mark.parametrize("dtype", [torch.int32, torch.int64])
@pytest.mark.parametrize(
    "sizes",
    [(1, 0, 1), (5, 0, 9), (1, 3000, 2), (33, 31, 40), (99, 5001, 10**6), (700, 50, 999, 3)],
)
def test_agrees_with_the_reference(dtype, sizes):
    centres, neighbours, counts = graph(*sizes)
    assert_agrees(*(shifted(each, 1) for each in (centres.to(dtype), neighbours.to(dtype), counts)))


@pytest.mark.parametrize("factor", [-1, 2**20, 2**40])
def test_any_id_is_valid_and_ids_may_collide(factor):
    centres, neighbours, counts = graph(50, 4000, 900)
    assert_agrees(centres * factor - 1, neighbours * factor - 1, counts)


@pytest.mark.parametrize(
    ("centres", "counts", "status", "message"),
    [
        ([5, 5, 2], [1, 1, 2], -1, "not distinct"),
        ([5, 2, 5], [1, 1, 2], -1, "not distinct"),
        ([5, 2, 3], [1, 1, 1], -2, "add up to 4"),
        ([5, 2, 3], [1, 9, 1], -2, "add up to 4"),
        ([5, 2, 3], [2, -1, 3], -2, "negative"),
        ([5, 2, 3], [2**31 - 1, 2**31 - 1, 6], -2, "add up to 4"),
    ],
)
def test_bad_contents_are_reported(centres, counts, status, message):
    inputs = [torch.tensor(each).int().cuda() for each in (centres, [7, 2, 7, 1], counts)]
    assert padded(*inputs)[3].item() == status
    with pytest.raises(ValueError, match=message):
        operators.graph_reindex(*inputs)


def test_deterministic():
    centres, neighbours, counts = graph(1000, 10**6, 10**5)
    assert_deterministic(padded, [centres << 12, neighbours << 12, counts])


def test_captured_in_a_graph():
    assert_capturable(padded, graph(99, 5000, 200), graph(99, 5000, 10**6))
