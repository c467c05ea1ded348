"""Two ranks cannot share a GPU. So NCCL runs with one, and the reorder on its own with up to 8."""

import os

import pytest
import torch

from kernels.harness import operators
from kernels.harness.checks import assert_capturable, assert_deterministic, poisoned, shifted
from kernels.harness.library import call

os.environ.setdefault("NCCL_SOCKET_IFNAME", "lo")


@pytest.mark.parametrize("ranks", range(2, 9))
@pytest.mark.parametrize("dtype", [torch.int8, torch.bfloat16, torch.float32, torch.int64])
def test_the_reorder_and_its_inverse(ranks, dtype):
    for rows, width, shift in (0, 4, 0), (3, 0, 0), (1, 1, 0), (67, 5, 0), (9, 4112, 0), (9, 16, 1):
        parts = shifted(torch.randint(100, (ranks, rows, width), device="cuda").to(dtype), shift)
        joined = operators.c_concat_reorder(parts)
        assert torch.equal(joined, torch.cat(list(parts), 1))
        for rank in 0, ranks - 1:
            part = operators.c_split_slice(shifted(joined, shift), rank, ranks)
            assert torch.equal(part, parts[rank])


def test_a_large_reorder_is_indexed_in_64_bits():
    parts = torch.randint(256, (2, 2**20 + 1, 2048), dtype=torch.uint8, device="cuda")
    joined = operators.c_concat_reorder(parts)
    assert torch.equal(joined[-9:], torch.cat(list(parts[:, -9:]), 1))
    assert torch.equal(operators.c_split_slice(joined, 1, 2), parts[1])


def test_the_reorder_is_deterministic():
    parts = torch.randn(3, 99, 64, device="cuda")
    assert_deterministic(lambda x: [operators.c_concat_reorder(x)], [parts])


def _every_collective(place, x):
    results = [poisoned(x.shape, x.dtype) for _ in range(4)]
    call("c_concat", *place, x, *x.shape, x.dtype, results[0])
    call("c_split", *place, x, *x.shape, x.dtype, results[1])
    call("all_gather", *place, x, x.nbytes, results[2])
    call("all_reduce", *place, x, x.numel(), x.dtype, 0, results[3])
    return results


def test_one_rank_through_nccl():
    with operators.ring(3, 0, 1) as place:
        for dtype in torch.bfloat16, torch.float64, torch.int32, torch.bool:
            for shape in (0, 3), (1, 5), (33, 7):
                x = torch.randint(2, shape, device="cuda").to(dtype)
                assert all(torch.equal(result, x) for result in _every_collective(place, x))


def test_nccl_is_captured_in_a_graph():
    x, other = torch.randn(2, 33, 8, device="cuda")
    with operators.ring(4, 0, 1, "new") as place:
        assert_capturable(lambda x: _every_collective(place, x), [x], [other])


def test_a_larger_ring_whose_other_rank_never_comes_is_an_error():
    x = torch.ones(4, device="cuda")
    with (
        operators.ring(5, 0, 2, "new", milliseconds=1500) as place,
        pytest.raises(RuntimeError, match="waited 1500 ms for the other ranks"),
    ):
        call("all_reduce", *place, x, 4, x.dtype, 0, x)
