import pytest
import torch

from kernels.harness import library
from kernels.harness.attention import nans_like
from kernels.harness.checks import (
    assert_capturable,
    assert_deterministic,
    relative_error,
    same_bits,
)
from kernels.harness.indexer import MODELS, Inputs, Layout, gradient, random_inputs, reference
from kernels.harness.timing import profile

LIMITS = {"dq": 1e-2, "dk": 1e-2, "dw": 1e-3, "y": 1e-4}
SHORT = Layout([10], [200])
LAYOUTS = {
    "packed": Layout([7, 0, 9, 5], [160, 4, 5, 0]),
    "compressed": Layout([14, 9], [3, 150], ratio=4, residuals=[2, 1]),
    "ratio 128": Layout([6], [140], ratio=128, residuals=[3]),
    "batched": Layout([6, 6], [90, 90], packed=False, causal=False),
    "batched across tiles": Layout([4] * 5, [300] * 5, packed=False),
    "packed across tiles": Layout([90, 3, 40], [250, 20, 400]),
    "used in part": Layout([8, 8], [90, 90], 4, True, False, [5, 0], [70, 90], [1, 0]),
    "packed and used in part": Layout([8, 6], [9, 80], 1, False, True, [8, 3], [0, 66]),
}
both_paths = pytest.mark.parametrize("portable", [False, True], ids=["native", "sm80"])
# The dk of these short sequences comes from a table, unless that does not fit.
both_sums = pytest.mark.parametrize("scratch_bytes", [0, 500_000], ids=["table", "rows"])


def run(x, layout, **options):
    with library.poisoned_scratch(0xFF):
        return gradient(x, layout.arguments("cuda"), new=nans_like, **options)


def assert_accurate(x, layout, names=tuple(LIMITS), **options):
    actual = dict(zip(LIMITS, run(x, layout, **options), strict=True))
    expected = dict(zip(LIMITS, reference(x, layout), strict=True))
    errors = {name: relative_error(actual[name], expected[name]) for name in names}
    print(errors)
    assert all(error < LIMITS[name] for name, error in errors.items()), errors
    assert not actual["y"][expected["y"] == 0].any()
    empty = ~expected["y"].any(1)
    assert not actual["dq"][empty].any()
    assert not actual["dw"][empty].any()


def ragged(layout, heads=64, slots=150, **options):
    """With holes, ids out of range, duplicates, an empty row, and a target in invalid slots."""
    x = random_inputs(layout, heads, slots, **options)
    draw = torch.rand(x.indices.shape, device="cuda")
    for share, id_ in [(0.3, 1), (0.2, -1), (0.1, max(layout.keys)), (0.03, 2**31 - 1)]:
        x.indices[draw < share] = id_
    x.indices[1] = -1
    x.target.add_(1e-3)
    return x


@both_paths
@pytest.mark.parametrize(
    ("dtype", "heads", "slots"),
    [
        (torch.bfloat16, 64, 200),
        (torch.bfloat16, 128, 65),
        (torch.bfloat16, 1, 64),
        (torch.float16, 8, 3),
        (torch.float16, 72, 150),
    ],
    ids=str,
)
@both_sums
def test_ragged_rows_match_float64(dtype, heads, slots, portable, scratch_bytes):
    x = ragged(SHORT, heads, slots, dtype=dtype)
    assert_accurate(x, SHORT, portable=portable, scratch_bytes=scratch_bytes)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("make", [random_inputs, ragged])
@both_sums
def test_layouts_and_masks(layout, make, scratch_bytes):
    assert_accurate(make(LAYOUTS[layout], 32, 130), LAYOUTS[layout], scratch_bytes=scratch_bytes)


def test_inputs_of_one_sign_whose_terms_cancel():
    x = random_inputs(SHORT, 8, 128, torch.float16)
    positive = [torch.rand_like(part) / 4 for part in x[:3]]
    assert_accurate(Inputs(*positive, x.indices, x.target), SHORT)


def test_a_target_too_small_for_float16():
    x = random_inputs(SHORT, 64, 128, torch.float16)
    assert_accurate(x._replace(target=x.target * 1e-9), SHORT, ("dk", "dw"), sums=True)


@both_paths
def test_each_key_has_the_accuracy_of_float16_whatever_its_size(portable):
    layout = Layout([1] * 12, [128] * 12, causal=False)
    x = random_inputs(layout, 64, 128, torch.float16)
    x.target.mul_(torch.logspace(-25, 25, 12, device="cuda")[:, None])
    actual, expected = run(x, layout, sums=True, portable=portable)[1], reference(x, layout)[1]
    errors = list(map(relative_error, actual.chunk(12), expected.chunk(12)))
    print(errors)
    assert all(error < 2**-10 for error in errors)  # Rounding to bfloat16 gives 0.0017.


@both_sums
def test_each_key_is_accurate_in_bfloat16_whatever_its_size(scratch_bytes):
    layout = Layout([1] * 12, [128] * 12, packed=False, causal=False)
    x = random_inputs(layout, 64, 128)
    x.target.mul_(torch.logspace(-25, 25, 12, device="cuda")[:, None])
    actual, expected = run(x, layout, scratch_bytes=scratch_bytes)[1], reference(x, layout)[1]
    errors = list(map(relative_error, actual.chunk(12), expected.chunk(12)))
    assert all(error < 5e-3 for error in errors), errors


def test_a_target_that_is_not_finite_shows_in_dk_in_float16():
    x = random_inputs(SHORT, 64, 128, torch.float16)
    x.target[9, 3] = torch.inf
    assert not run(x, SHORT, sums=True)[1][x.indices[9, 3]].isfinite().any()


@both_sums
def test_a_key_that_nobody_selects_is_not_read_and_gets_zero(scratch_bytes):
    x = ragged(SHORT)
    x.indices[x.indices == 0] = -1
    expected = run(x, SHORT, scratch_bytes=scratch_bytes)
    x.k[0] = torch.nan
    actual = run(x, SHORT, scratch_bytes=scratch_bytes)
    assert all(map(same_bits, actual, expected))
    assert not actual[1][0].any()


@both_sums
def test_a_nan_in_q_shows_in_its_row_and_its_keys(scratch_bytes):
    x = random_inputs(SHORT, 64, 128)
    x.q[4, 5, 6] = torch.nan
    _, dk, dw, y = run(x, SHORT, scratch_bytes=scratch_bytes)
    assert dk.isnan().any(1).nonzero().flatten().tolist() == sorted(x.indices[4].tolist())
    assert y[4].isnan().all()
    assert dw.isnan().any(1).nonzero().flatten().tolist() == [4]


def test_lengths_that_lie_reach_no_other_memory():
    x = random_inputs(SHORT, 64, 128)
    wild = torch.tensor([-9, 2**31 - 1, 4], dtype=torch.int32, device="cuda")
    results = gradient(x, (2, wild, wild, wild, wild, True, 4, wild), new=nans_like)
    assert all(result.isfinite().all() for result in results)


def test_waves_of_queries():
    assert_accurate(ragged(SHORT), SHORT, scratch_bytes=150_000)


@pytest.mark.parametrize(("queries", "keys", "slots"), [(0, 5, 4), (3, 0, 4), (3, 5, 0)])
def test_nothing_to_select(queries, keys, slots):
    layout = Layout([queries], [keys])
    assert not any(result.any() for result in run(random_inputs(layout, 8, slots), layout))


@both_sums
def test_a_large_share_of_the_keys_takes_a_table(scratch_bytes):
    launches = profile(lambda: run(ragged(SHORT), SHORT, scratch_bytes=scratch_bytes))
    assert ("indexer_dk" in launches) == (scratch_bytes == 0)


def test_large_batches_of_short_sequences():
    layout = Layout([300] * 40, [300] * 40, packed=False)
    assert_accurate(random_inputs(layout, 4, 128), layout)


def test_large_rows_of_8192_slots():
    layout = Layout([5], [9000])
    assert_accurate(random_inputs(layout, 64, 8192), layout)


@pytest.mark.parametrize("model", MODELS)
def test_large_shapes_match_float64_in_bounded_scratch(model):
    keys, slots, ratio = MODELS[model]
    layout = Layout([4096], [keys], ratio)
    library.scratch.peak_bytes = 0
    assert_accurate(random_inputs(layout, 64, slots), layout)
    assert 0 < library.scratch.peak_bytes <= 2 << 30


@both_paths
@pytest.mark.parametrize(("heads", "sums"), [(64, True), (128, True), (64, False)])
@pytest.mark.parametrize("scratch_bytes", [0, 1 << 25], ids=["table", "rows"])
def test_deterministic(heads, sums, portable, scratch_bytes):
    layout = Layout([1500, 600], [375, 700], ratio=4)
    arguments = layout.arguments("cuda")
    options = {"sums": sums, "portable": portable, "scratch_bytes": scratch_bytes}
    x = ragged(layout, heads, 512)
    assert_deterministic(lambda *x: gradient(Inputs(*x), arguments, **options), x, step=8)


@both_sums
def test_can_be_captured(scratch_bytes):
    arguments = SHORT.arguments("cuda")

    def operator(*x):
        return gradient(Inputs(*x), arguments, scratch_bytes=scratch_bytes)

    assert_capturable(operator, ragged(SHORT), ragged(SHORT))
