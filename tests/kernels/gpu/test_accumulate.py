"""index_add, scatter_add and the accumulating index_put."""

import subprocess
import sys

import pytest
import torch

from kernels.harness import operators
from kernels.harness.checks import (
    assert_capturable,
    assert_deterministic,
    relative_error,
    same_bits,
    shifted,
)
from support.paths import ROOT

NARROW = [torch.float16, torch.bfloat16]
INTEGERS = [torch.bool, torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64]
TOLERANCE = {torch.float16: 4e-4, torch.bfloat16: 3e-3, torch.float32: 1e-6, torch.float64: 1e-13}


def normal(*shape, dtype=torch.float32):
    return torch.randn(shape, device="cuda").to(dtype)


def skewed(rows, *shape):
    return (torch.rand(shape, device="cuda") ** 8 * rows).long().clamp_(max=max(rows - 1, 0))


@pytest.mark.parametrize("dtype", TOLERANCE)
@pytest.mark.parametrize(
    ("outer", "rows", "count", "width"),
    [
        *((1, 7, count, 1) for count in (0, 1, 31, 32, 33, 1025)),
        *((1, 1, 5000, 1), (1, 9000, 5000, 1), (1, 50, 4099, 3), (1, 50, 4099, 40)),
        *((5, 11, 300, 1), (3, 11, 300, 16), (0, 4, 9, 2), (2, 4, 9, 0), (1, 0, 0, 4)),
    ],
)
def test_index_add_agrees_with_float64(dtype, outer, rows, count, width):
    out, source = normal(outer, rows, width, dtype=dtype), normal(outer, count, width, dtype=dtype)
    index = skewed(rows, count)
    expected = out.double().index_add(1, index, source.double(), alpha=-0.5)
    aligned = operators.index_add_(out.clone(), 1, index, source, -0.5)
    assert relative_error(aligned, expected) < TOLERANCE[dtype] * 4
    moved = operators.index_add_(shifted(out, 1), 1, index.int(), shifted(source, 3), -0.5)
    assert same_bits(moved, aligned)


def assert_exact(rows, index, width, dtype=torch.float32):
    """Sums of small whole numbers are exact, so one lost or repeated term shows."""
    out, source = (torch.randint(1, 5, (n, width), device="cuda") for n in (rows, len(index)))
    actual = operators.index_add_(out.to(dtype), 0, index, source.to(dtype))
    assert torch.equal(actual.long(), out.index_add(0, index, source))


@pytest.mark.parametrize("width", [1, 4])
@pytest.mark.parametrize("rows", [1, 256, 257, 2**16 + 1, 2**20, 2**20 + 1, 2**24 + 1])
def test_every_number_of_digits(rows, width):
    index = torch.cat([skewed(rows, 20_000), rows - 1 - skewed(rows, 20_001)])
    assert_exact(rows, index, width)


@pytest.mark.parametrize("dtype", [torch.float32, torch.int32, torch.float64])
def test_blocks_sort_several_tiles(dtype):
    assert_exact(70_000, skewed(70_000, 1_300_003), 1, dtype)


def test_a_large_list_of_wide_rows():
    assert_exact(70_000, skewed(70_000, 2**19 + 77), 32)


@pytest.mark.parametrize("width", [2, 64])
def test_runs_of_every_length_start_and_end_anywhere(width):
    lengths = torch.cat([torch.randperm(200), torch.randperm(200), torch.tensor([4096, 9001, 1])])
    index = torch.repeat_interleave(lengths).cuda()
    assert_exact(len(lengths), index[torch.randperm(len(index))], width)


@pytest.mark.parametrize("count", [32, 63, 64, 65, 127, 128, 2047, 2048, 4096, 2**14, 2**16])
def test_one_run_that_ends_with_the_list(count):
    for width in 1, 2:
        assert_exact(3, torch.ones(count, dtype=torch.int64, device="cuda"), width)


@pytest.mark.parametrize("width", [1, 4])
@pytest.mark.parametrize("rows", [1, 2**20])
def test_a_large_sum_of_many_magnitudes_is_accurate_in_every_row(rows, width):
    index = skewed(rows, 2**24)
    scales = 10 ** (torch.rand(rows, 1, device="cuda") * 40 - 20)
    source = normal(2**24, width).exp() * scales[index]
    expected = scales.double().repeat(1, width).index_add(0, index, source.double())
    actual = operators.index_add_(scales.repeat(1, width), 0, index, source)
    assert (actual / expected - 1).abs().max() < TOLERANCE[torch.float32]


@pytest.mark.parametrize("dtype", INTEGERS)
@pytest.mark.parametrize("width", [1, 5])
def test_integers_are_exact_and_wrap(dtype, width):
    out, source = (torch.randint(-(2**40), 2**40, (size, width)).to(dtype) for size in (99, 700))
    if dtype == torch.bool:
        out, source = torch.rand(99, width) < 0.2, torch.rand(700, width) < 0.1
    index, alpha = skewed(99, 700), 1 if dtype in (torch.bool, torch.uint8) else -3
    actual = operators.index_add_(out.cuda(), 0, index, source.cuda(), float(alpha))
    expected = out.long().index_add(0, index.cpu(), source.long() * alpha).to(dtype)
    assert torch.equal(actual.cpu(), expected)


@pytest.mark.parametrize("dtype", NARROW)
@pytest.mark.parametrize("width", [1, 7, 64])
def test_narrow_floats_are_the_fp32_sum_rounded_once(dtype, width):
    out, source = normal(20, width, dtype=dtype), normal(9000, width, dtype=dtype)
    index = skewed(20, 9000)
    wide = operators.index_add_(out.float(), 0, index, source.float())
    assert same_bits(operators.index_add_(out, 0, index, source), wide.to(dtype))


@pytest.mark.parametrize("dtype", TOLERANCE)
def test_in_any_order(dtype):
    out, index, source = normal(99, dtype=dtype), skewed(99, 777), normal(777, dtype=dtype)
    expected = out.double().index_add(0, index, source.double(), alpha=3)
    operators.index_add_(out, 0, index, source, 3.0, any_order=True)
    assert relative_error(out, expected) < TOLERANCE[dtype] * 4
    before, first_bad = out.clone(), torch.tensor(-1, device="cuda")
    index[5] = 99
    operators.index_add_(out, 0, index, source, 1.0, first_bad, any_order=True)
    assert same_bits(out, before)
    assert first_bad.item() == 5


@pytest.mark.parametrize("width", [1, 4])
def test_a_nan_or_a_signed_zero_stays_in_its_row(width):
    out, source = (torch.full((size, width), -0.0, device="cuda") for size in (1000, 300))
    source.view(torch.int32)[[110, 150]] = -1  # The NaN with every bit set.
    operators.index_add_(out, 0, torch.arange(300).cuda() // 100, source)
    assert out[1].isnan().all()
    others = torch.cat([out[:1], out[2:]])
    assert same_bits(others, torch.full_like(others, -0.0))


@pytest.mark.parametrize("dim", [0, 1, 2])
@pytest.mark.parametrize(
    "layout", ["dense", "smaller", "permuted", "rows", "inner", "outer", "empty"]
)
def test_scatter_add_agrees_with_float64(dim, layout):
    out = normal(6, 7, 8)
    shape = [5, 4, 3] if layout == "smaller" else [6, 7, 8]
    shape[dim] = 0 if layout == "empty" else 201
    varying = {"rows": [dim], "inner": range(dim + 1), "outer": range(dim, 3)}.get(layout, range(3))
    index = skewed(out.shape[dim], *(size if d in varying else 1 for d, size in enumerate(shape)))
    index = index.expand(shape)
    if layout == "permuted":
        index = index.mT.contiguous().mT
    source = normal(*shape)
    expected = out.double().scatter_add(dim, index, source.double())
    assert relative_error(operators.scatter_add_(out, dim, index, source), expected) < 1e-6


@pytest.mark.parametrize(("dim", "indexed"), [(0, 1), (0, 2), (1, 2), (0, 4), (3, 1)])
def test_index_put_agrees_with_float64(dim, indexed):
    out = normal(3, 4, 5, 8)
    indices = torch.stack([torch.randint(-n, n, (333,)) for n in out.shape[dim : dim + indexed]])
    values = normal(*out.shape[:dim], 333, *out.shape[dim + indexed :])
    expected = torch.ops.aten.index_put(
        out.double(), [*[None] * dim, *indices.cuda()], values.double(), True
    )
    assert relative_error(operators.index_put_(out, dim, indices.cuda(), values), expected) < 1e-6


def _index_add(out, index, source, first_bad=None):
    return [operators.index_add_(out.clone(), 0, index, source, 1.0, first_bad)]


def _scatter_add(out, index, source, first_bad=None):
    index = index[:, None].expand_as(source).contiguous()
    return [operators.scatter_add_(out.clone(), 0, index, source, first_bad)]


def _index_put(out, index, source, first_bad=None):
    return [operators.index_put_(out.clone(), 0, index[None], source, first_bad)]


each_operator = pytest.mark.parametrize("operator", [_index_add, _scatter_add, _index_put])


@each_operator
@pytest.mark.parametrize("bad", [10, -11, 2**32 + 1, -(2**63)])
def test_an_index_out_of_range_is_reported_and_nothing_written(operator, bad):
    out, index, source = normal(10, 1), skewed(10, 500), normal(500, 1)
    first_bad = torch.tensor(7, device="cuda")
    operator(out, index, source, first_bad)
    assert first_bad.item() == -1
    index[[123, 400]] = bad
    assert same_bits(operator(out, index, source, first_bad)[0], out)
    assert first_bad.item() == 123


def test_a_large_index_with_no_place_to_report_it_stops_the_kernel():
    script = """
import torch
from kernels.harness.operators import index_add_
index_add_(torch.zeros(3).cuda(), 0, torch.tensor([0, 3]).cuda(), torch.ones(2).cuda())
torch.cuda.synchronize()
"""
    command = [sys.executable, "-c", f"import sys; sys.path[0] = {str(ROOT / 'tests')!r}{script}"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode != 0
    assert "the index at position 1 is out of range" in result.stdout


def _inputs(width, dtype=torch.float32):
    return normal(999, width, dtype=dtype), skewed(999, 10**5), normal(10**5, width, dtype=dtype)


@each_operator
@pytest.mark.parametrize("width", [1, 32])
def test_deterministic_in_fp32(operator, width):
    assert_deterministic(operator, _inputs(width))


@pytest.mark.parametrize("rows", [2**20, 2**21])
def test_deterministic_with_few_duplicates(rows):
    index = torch.randint(rows, (2**22,), device="cuda")
    assert_deterministic(_index_add, (normal(rows, 1), index, normal(2**22, 1)))


def test_the_deterministic_check_catches_atomics():
    with pytest.raises(AssertionError, match="differs"):
        assert_deterministic(lambda out, *rest: [out.index_add(0, *rest)], _inputs(32))


@each_operator
@pytest.mark.parametrize("width", [1, 8])
def test_captured_in_a_graph(operator, width):
    assert_capturable(operator, _inputs(width, torch.bfloat16), _inputs(width, torch.bfloat16))


@pytest.mark.parametrize(("rows", "width"), [(2**32 + 5, 1), (2**22 + 1, 1024)])
def test_a_large_output_is_indexed_in_64_bits(rows, width):
    out = torch.zeros(rows, width, dtype=torch.float16, device="cuda")
    places = torch.tensor([0, rows // 2 - 3, rows // 2, rows - 1], device="cuda")
    operators.index_add_(out, 0, places.repeat(100), out.new_ones(400, width))
    assert (out[places] == 100).all()
    assert out.sum(dtype=torch.float32).item() == 400 * width
