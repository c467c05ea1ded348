import pytest
import torch

from kernels.harness import library
from kernels.harness.attention import (
    MODELS,
    Inputs,
    backward,
    forward,
    nans_like,
    random_inputs,
    reference,
)
from kernels.harness.checks import (
    assert_capturable,
    assert_deterministic,
    relative_error,
    same_bits,
)
from kernels.harness.timing import profile

NAMES = ("out", "lse", "max_logits", "dq", "dkv", "dsink")
LIMITS = {"lse": 1e-5, "max_logits": 1e-5}
both_paths = pytest.mark.parametrize("portable", [False, True], ids=["native", "sm80"])
# With 300 keys, Hopper sums dkv by slots' rows for the first and from a table for the second.
both_sums = pytest.mark.parametrize("slots", [150, 270], ids=["rows", "table"])


def both_passes(x, sums=False, **options):
    with library.poisoned_scratch(
        0xFF if library.scratch.poison is None else library.scratch.poison
    ):
        out, lse, max_logits = forward(x, nans_like, **options)
        return out, lse, max_logits, *backward(x, out, lse, sums, nans_like, **options)


def assert_accurate(x, scale=None, **options):
    results = both_passes(x, scale=scale, **options)
    errors = {}
    for name, actual, expected in zip(NAMES, results, reference(x, scale), strict=False):
        infinite = expected.isinf()
        assert torch.equal(actual[infinite].double(), expected[infinite]), name
        errors[name] = relative_error(actual[~infinite], expected[~infinite])
    print(errors)
    assert all(error < LIMITS.get(name, 1e-2) for name, error in errors.items()), errors
    return dict(zip(NAMES, results, strict=False))


def ragged(queries=12, keys=300, heads=64, width=512, slots=150, **options):
    """Rows 0 to 2 are empty. The others have holes, ids out of range, duplicates and lengths."""
    x = random_inputs(queries, keys, heads, width, slots, **options)
    draw = torch.rand(queries, slots, device="cuda")
    for share, id_ in [(0.4, 7), (0.3, -1), (0.1, keys), (0.06, 2**31 - 1), (0.03, -(2**31))]:
        x.indices[draw < share] = id_
    lengths = torch.randint(slots // 2, slots + 1, (queries,), dtype=torch.int32, device="cuda")
    x.indices[0], lengths[1], lengths[2], lengths[3] = -1, 0, -5, slots + 9
    x.indices[4, :70] = -1
    x.indices[5, 33:] = -1
    return x._replace(topk_length=lengths)


@pytest.mark.parametrize(("portable", "slots"), [(False, 150), (False, 270), (True, 150)])
@pytest.mark.parametrize(
    ("dtype", "heads", "width"),
    [
        (torch.bfloat16, 64, 512),
        (torch.bfloat16, 128, 576),
        (torch.bfloat16, 1, 576),
        (torch.bfloat16, 65, 512),
        (torch.float16, 24, 512),
        (torch.float16, 100, 576),
    ],
    ids=str,
)
def test_ragged_rows_match_float64(dtype, heads, width, portable, slots):
    x = ragged(heads=heads, width=width, slots=slots, dtype=dtype)
    results = assert_accurate(x, portable=portable)
    assert not results["out"][:3].any()
    assert not results["dq"][:3].any()


@pytest.mark.parametrize(
    ("heads", "width", "slots"), [(16, 512, 150), (16, 576, 150), (72, 512, 150), (72, 576, 270)]
)
def test_a_block_takes_rows_of_any_lengths_in_turn(heads, width, slots):
    queries = 150 if heads > 64 else 300  # Some of Hopper's 132 blocks get three assignments.
    x = ragged(queries, heads=heads, width=width, slots=slots)
    lengths = torch.tensor([0, 0, 1, 32, 33, 65, 97, 129, slots], dtype=torch.int32, device="cuda")
    assert_accurate(x._replace(topk_length=lengths[torch.randint(len(lengths), (queries,))]))


@both_paths
@pytest.mark.parametrize("slots", [2, 32, 33, 193])
def test_any_number_of_slots_without_a_sink(slots, portable):
    assert_accurate(random_inputs(3, 200, 64, 576, slots, sink=False), portable=portable)


@pytest.mark.parametrize("scale", [0.135, -0.05, 0.0])
def test_logits_that_grow_along_the_row(scale):
    x = random_inputs(3, 256, 64, 512, 256)
    x.kv.mul_(torch.linspace(0.05, 2, 256, device="cuda")[:, None])
    assert_accurate(x._replace(indices=x.indices.sort().values), scale)


def test_small_gradients_over_long_rows_in_float16():
    x = random_inputs(2, 2048, 64, 512, 2048, dtype=torch.float16)
    assert_accurate(x._replace(dout=x.dout * 1e-3))


@both_paths
@both_sums
def test_dkv_has_the_accuracy_of_float16(portable, slots):
    x = random_inputs(40, 300, 64, 576, slots, dtype=torch.float16)
    error = relative_error(both_passes(x, portable=portable)[4], reference(x)[4])
    print(error)
    assert error < 2**-10  # Rounding to bfloat16 gives 0.0017.


@both_sums
def test_each_key_is_accurate_whatever_the_size_of_its_gradient(slots):
    x = random_inputs(6, 300, 64, 512, slots)
    first_keys = torch.arange(0, 300, 50, dtype=torch.int32, device="cuda")
    x = x._replace(indices=x.indices % 50 + first_keys[:, None])
    x.dout.mul_(torch.logspace(-20, 20, 6, device="cuda")[:, None, None])
    errors = list(map(relative_error, both_passes(x)[4].chunk(6), reference(x)[4].chunk(6)))
    assert all(error < 5e-3 for error in errors), errors


@both_sums
@pytest.mark.parametrize("name", ["q", "dout"])
def test_a_nan_reaches_only_the_keys_that_its_query_selects(name, slots):
    x = random_inputs(5, 300, 64, 512, slots)
    x.indices[1] = -1
    getattr(x, name)[1:3, 9, 4] = torch.nan
    spoiled = both_passes(x)[4].isnan().any(1).nonzero().flatten()
    assert spoiled.tolist() == sorted(x.indices[2].tolist())


def test_infinite_sinks():
    x = ragged()
    x.sink[:2] = torch.tensor([torch.inf, -torch.inf])
    results = assert_accurate(x)
    assert not results["out"][:, 0].any()
    assert not results["dsink"][:2].any()


@both_paths
@both_sums
def test_a_key_that_nobody_selects_is_not_read_and_gets_zero(portable, slots):
    x = ragged(width=576, slots=slots)
    x.indices[(x.indices == 0) | (x.indices == 299)] = -1
    x.indices[1] = 0  # Beyond topk_length.
    expected = both_passes(x, portable=portable)
    x.kv[[0, 299]] = torch.nan
    actual = both_passes(x, portable=portable)
    assert all(map(same_bits, actual, expected))
    assert not actual[4][[0, 299]].any()


@pytest.mark.parametrize("scratch_bytes", [1, 1 << 20])
def test_waves_of_queries(scratch_bytes):
    assert_accurate(ragged(), scratch_bytes=scratch_bytes)


def test_waves_of_queries_with_a_table():
    assert_accurate(random_inputs(25, 20, 128, 512, 256), scratch_bytes=1 << 21)


@both_paths
def test_a_few_keys_fill_every_slot(portable):
    assert_accurate(random_inputs(9, 3, 64, 512, 200), portable=portable)


@pytest.mark.parametrize(("queries", "keys", "slots"), [(0, 5, 4), (3, 0, 4), (3, 5, 0)])
def test_nothing_to_attend_to(queries, keys, slots):
    out, lse, max_logits, *gradients = both_passes(random_inputs(queries, keys, 8, 512, slots))
    assert not any(tensor.any() for tensor in (out, *gradients))
    assert lse.isposinf().all()
    assert max_logits.isneginf().all()


@both_sums
def test_dkv_is_its_float32_sum_rounded_once(slots):
    x = ragged(slots=slots)
    assert same_bits(both_passes(x, sums=True)[4].bfloat16(), both_passes(x)[4])


@pytest.mark.parametrize("model", MODELS)
def test_large_shapes_match_float64_in_bounded_scratch(model):
    library.scratch.peak_bytes = 0
    assert_accurate(random_inputs(4096, 4096, *MODELS[model]))
    assert 0 < library.scratch.peak_bytes <= 2 << 30


@pytest.mark.skipif(
    not torch.cuda.is_available() or torch.cuda.get_device_capability()[0] != 9,
    reason="only Hopper takes a table",
)
@both_sums
@pytest.mark.parametrize("heads", [64, 128])
def test_a_large_share_of_the_keys_takes_a_table(heads, slots):
    x = ragged(heads=heads, slots=slots)
    assert ("dkv_table" in profile(lambda: both_passes(x))) == (slots == 270)


def test_large_offsets_past_32_bits():
    x = random_inputs(30_000, 64, 128, 576, 8)
    assert x.q.numel() > 2**31
    last = Inputs(x.q[-4:], x.kv, x.indices[-4:], x.sink, None, x.dout[-4:])
    for whole, part in zip(both_passes(x)[:4], both_passes(last)[:4], strict=True):
        assert same_bits(whole[-4:], part)


@pytest.mark.parametrize(("portable", "keys"), [(False, 900), (False, 2000), (True, 900)])
@pytest.mark.parametrize(("heads", "width"), [(64, 512), (128, 576)])
def test_deterministic(heads, width, portable, keys):
    x = ragged(700, keys, heads, width, 600)
    options = {"sums": True, "portable": portable, "scratch_bytes": 1 << 28}
    assert_deterministic(lambda *x: both_passes(Inputs(*x), **options), x, step=8)


@both_sums
def test_can_be_captured(slots):
    assert_capturable(lambda *x: both_passes(Inputs(*x)), ragged(slots=slots), ragged(slots=slots))
