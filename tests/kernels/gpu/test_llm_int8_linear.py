import pytest
import torch

from kernels.harness import operators, references
from kernels.harness.checks import (
    assert_capturable,
    assert_deterministic,
    relative_error,
    same_bits,
    shifted,
)

# One rounding. A wrong step of the quantisation is not below this for float16.
TOLERANCE = {torch.float16: 4e-4, torch.bfloat16: 3e-3}


def layer(rows, outputs, inputs, outliers, dtype=torch.float16):
    x = torch.randn(rows, inputs).clamp(-5, 5)
    if rows > 0:
        x[torch.randint(rows, (outliers,)), torch.randperm(inputs)[:outliers]] = 40
    weight = torch.randint(-128, 128, (outputs, inputs), dtype=torch.int8)
    tensors = x.to(dtype), weight, torch.rand(outputs) / 99, torch.randn(outputs).to(dtype)
    return [tensor.cuda() for tensor in tensors]


def linear(*tensors):
    return [operators.llm_int8_linear(*tensors)]


@pytest.mark.parametrize("dtype", TOLERANCE)
@pytest.mark.parametrize(
    "sizes",
    [
        *((0, 16, 16, 0), (3, 0, 16, 1), (3, 9, 0, 0), (1, 33, 1, 0), (1, 64, 64, 0)),
        *((33, 257, 131, 3), (32, 512, 4096, 4), (70, 24, 2056, 8), (5, 48, 1100, 17)),
        (9, 40, 96, 96),
    ],
)
def test_agrees_with_float64_at_any_address(dtype, sizes):
    tensors = layer(*sizes, dtype)
    y = operators.llm_int8_linear(*tensors)
    assert relative_error(y, references.llm_int8_linear(*tensors)) < TOLERANCE[dtype]
    assert same_bits(operators.llm_int8_linear(*(shifted(each, 1) for each in tensors)), y)


def test_ties_zero_rows_and_the_threshold_itself():
    x = torch.tensor([[127, 0.5, -0.5, 2.5, 1.49], [0] * 5]).half().cuda()
    identity, ones = torch.eye(5, dtype=torch.int8).cuda(), torch.ones(5).cuda()
    y = operators.llm_int8_linear(x, identity, ones, None, 127.0)
    assert y.tolist() == [[127, 1, -1, 3, 1], [0] * 5]


def test_a_nan_stays_in_its_row():
    tensors = layer(4, 16, 64, 1)
    tensors[0][2, 9] = torch.nan
    is_nan = operators.llm_int8_linear(*tensors).isnan()
    assert is_nan.sum(1).tolist() == [0, 0, 16, 0]


def test_deterministic():
    assert_deterministic(linear, layer(300, 1024, 2048, 40))


def test_captured_in_a_graph_whatever_the_outliers():
    assert_capturable(linear, layer(32, 256, 512, 0), layer(32, 256, 512, 21))


def test_a_large_layer():
    tensors = layer(1500, 4096, 4096, 4)
    assert relative_error(linear(*tensors)[0], references.llm_int8_linear(*tensors)) < 4e-4
