"""The examples of the target's maths give on a GPU what PyTorch gives."""

import pytest
import torch

from ffi.gpu import examples
from ffi.gpu.building import EXAMPLES, SIDES, load
from rules.harness.sources import names_in
from rules.harness.tensors import FIXTURES


def tensor(name):
    fixture = FIXTURES[name]
    storage = torch.frombuffer(
        bytearray(fixture["storage"]), dtype=getattr(torch, fixture["dtype"])
    )
    return storage.as_strided(fixture["shape"], fixture["strides"], fixture["offset"])


@pytest.mark.parametrize(
    ("number", "code"), [(number, each.code) for number, each in enumerate(examples.EXAMPLES)]
)
def test_an_example_gives_the_originals_result(number, code):
    functions = (getattr(load(EXAMPLES, side, EXAMPLES), f"example_{number}") for side in SIDES)
    expected, actual = (function(*map(tensor, names_in(code))) for function in functions)
    torch.testing.assert_close(actual, expected, equal_nan=True)
