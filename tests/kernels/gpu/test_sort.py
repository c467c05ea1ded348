import torch

from kernels.harness.library import call


def test_sorts_stably_by_the_low_bits():
    count = 10_001
    keys = torch.randint(1 << 20, (2, count), dtype=torch.int32, device="cuda")
    values = torch.arange(count, dtype=torch.int32, device="cuda").repeat(2, 1)
    expected = (keys[0] % 512).argsort(stable=True)
    side = torch.zeros((), dtype=torch.int64)
    call("sort_pairs", keys, values, count, 9, side)
    assert torch.equal(values[side].long(), expected)
