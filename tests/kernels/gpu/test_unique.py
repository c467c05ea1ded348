import pytest
import torch

from kernels.harness import operators, references
from kernels.harness.checks import assert_capturable, assert_deterministic, same_bits, shifted

FLOATS = [torch.float16, torch.bfloat16, torch.float32, torch.float64]
DTYPES = [torch.bool, torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64, *FLOATS]
HASHED = 40_001  # Long enough for hashing to be tried.


def drawn(distinct, *shape):
    return torch.randint(distinct, shape, device="cuda") - distinct // 2


def assert_agrees(x, index_dtype=torch.int64):
    values, *indices = references.unique(x)
    expected = [values, *(index.to(index_dtype) for index in indices)]
    for position, pair in enumerate(zip(operators.unique(x, index_dtype), expected, strict=True)):
        assert same_bits(*pair), position
    *padded, distinct = operators.unique_padded(x, index_dtype)
    assert distinct.item() == len(values)
    for result, exact, padding in zip(padded, expected, (0, -1, 0, 0), strict=True):
        assert same_bits(result[: len(exact)], exact)
        assert (result[len(exact) :] == padding).all()


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    ("count", "distinct"), [(0, 1), (1, 9), (777, 50), (HASHED, 50), (HASHED, 10**6)]
)
def test_agrees_with_the_reference(dtype, count, distinct):
    assert_agrees(shifted(drawn(distinct, count).to(dtype), 1))


@pytest.mark.parametrize("distinct", [1, 2, 2048, 2049, 8000, 8192, 8193, 2**33, 2**63 - 1])
def test_around_the_limits_of_the_table(distinct):
    x = drawn(distinct, HASHED)
    known = min(distinct, HASHED)
    x[:known] = torch.arange(known, device="cuda") - distinct // 2 if known == distinct else x
    assert_agrees(x, torch.int32)


@pytest.mark.parametrize("count", [100, HASHED])
@pytest.mark.parametrize("special", [-(2**63), 2**63 - 1, 0x25A5A5A5A5A5A5A5])
def test_no_integer_is_reserved(count, special):
    x = drawn(9, count)
    x[5::7] = special
    assert_agrees(x)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("count", [100, HASHED])
@pytest.mark.parametrize("with_nans", [False, True])
def test_zeros_merge_and_nans_do_not(dtype, count, with_nans):
    kinds = [-0.0, 0.0, 1, -1, torch.inf, -torch.inf, *[torch.nan, -torch.nan] * with_nans]
    assert_agrees(torch.tensor(kinds).to(dtype).cuda()[torch.arange(count) % len(kinds)])


@pytest.mark.parametrize("dtype", [torch.int64, torch.float32])
def test_rows_are_ordered_as_in_a_dictionary(dtype):
    x = drawn(3, 501, 4).to(dtype)
    if dtype.is_floating_point:
        x[::9, 2] = torch.nan
    assert_agrees(x)


@pytest.mark.parametrize("distinct", [100, 50_000, 10**9])
def test_deterministic(distinct):
    assert_deterministic(operators.unique, [drawn(distinct, 10**6)])


def test_only_the_padded_form_is_captured_in_a_graph():
    x = drawn(10, HASHED)
    assert_capturable(operators.unique_padded, [x], [drawn(10**9, HASHED)])
    with torch.cuda.graph(torch.cuda.CUDAGraph()), pytest.raises(ValueError, match="padded form"):
        operators.unique(x + 1)


def test_an_inverse_that_is_regrouped():
    assert_agrees(drawn(2**30, 2**22 + 3).int(), torch.int32)


@pytest.mark.parametrize("distinct", [1000, 200_000, 2**62])
def test_large_inputs(distinct):
    assert_agrees(drawn(distinct, 2**22 + 3))
