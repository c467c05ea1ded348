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

TOLERANCE = {torch.float16: 5e-4, torch.bfloat16: 4e-3, torch.float32: 1e-5, torch.float64: 1e-12}
DTYPES = [(dtype, dtype) for dtype in TOLERANCE]
DTYPES += [(torch.float16, torch.float32), (torch.bfloat16, torch.float32)]


def inputs(rows, width, dtype=torch.float32, parameter_dtype=None):
    x, dy = torch.randn(2, rows, width, device="cuda")
    weight, bias = torch.randn(2, width, device="cuda")
    parameters = (each.to(parameter_dtype or dtype, copy=True) for each in (weight, bias))
    return (x * 3 + 1).to(dtype), *parameters, dy.to(dtype, copy=True)


def both_passes(x, weight, bias, dy):
    forward = operators.layer_norm(x, weight, bias)
    return [*forward, *operators.layer_norm_backward(dy, x, weight, *forward[1:3])]


def assert_agrees(x, weight, bias, dy):
    actual = both_passes(x, weight, bias, dy)
    expected = (
        *references.layer_norm(x, weight, bias),
        *references.layer_norm_backward(dy, x, weight),
    )
    for position, (result, reference) in enumerate(zip(actual, expected, strict=True)):
        assert relative_error(result, reference) < TOLERANCE[result.dtype], position
    return actual


@pytest.mark.parametrize(("dtype", "parameter_dtype"), DTYPES)
@pytest.mark.parametrize(
    ("rows", "width"),
    [(0, 8), (5, 1), (131, 7), (70, 64), (9, 1000), (9, 1031), (5, 8192), (3, 8200), (3, 40_001)],
)
def test_agrees_with_float64_at_any_address(dtype, parameter_dtype, rows, width):
    tensors = inputs(rows, width, dtype, parameter_dtype)
    aligned = assert_agrees(*tensors)
    moved = both_passes(*(shifted(tensor, 1) for tensor in tensors))
    assert all(map(same_bits, aligned, moved))


@pytest.mark.parametrize(("rows", "width"), [(1100, 1024), (66_000, 8), (260, 4096)])
def test_teams_walk_several_rows(rows, width):
    assert_agrees(*inputs(rows, width))


def test_the_weight_and_the_bias_are_optional():
    x, weight, bias, dy = inputs(9, 100)
    assert_agrees(x, None, bias, dy)
    assert_agrees(x, weight, None, dy)


@pytest.mark.parametrize("only", range(3))
def test_each_gradient_alone(only):
    x, weight, bias, dy = inputs(300, 2000)
    _, mean, rstd, _, *gradients = both_passes(x, weight, bias, dy)
    wanted = [position == only for position in range(3)]
    alone = operators.layer_norm_backward(dy, x, weight, mean, rstd, wanted)
    assert same_bits(alone[only], gradients[only])


@pytest.mark.parametrize("width", [777, 20_000])
def test_constant_rows_and_a_large_mean(width):
    x, weight, bias, _ = inputs(4, width)
    y, mean, _, variance = operators.layer_norm(torch.full_like(x, 1000.1), weight, bias)
    assert torch.equal(y, bias.expand_as(y))
    assert (mean == 1000.1).all()
    assert (variance == 0).all()
    x = x / 30 + 1e4
    variance = operators.layer_norm(x, None, None)[3]
    assert relative_error(variance, references.layer_norm(x, None, None)[3]) < 1e-4


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32])
@pytest.mark.parametrize("width", [48, 4096])
def test_deterministic_with_fp32_sums(dtype, width):
    assert_deterministic(both_passes, inputs(3000, width, dtype, torch.float32))


def test_captured_in_a_graph():
    assert_capturable(both_passes, inputs(99, 2048), inputs(99, 2048))


def test_a_large_input_is_indexed_in_64_bits():
    tensors = inputs(64, 4096, torch.bfloat16)
    x, dy = (tensors[position].repeat(2**13 + 1, 1) for position in (0, 3))
    whole, part = both_passes(x, *tensors[1:3], dy), both_passes(*tensors)
    assert same_bits(whole[0][-64:], part[0])
    assert same_bits(whole[4][-64:], part[4])
