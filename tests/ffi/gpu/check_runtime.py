"""The runtime's own kernels against PyTorch's, and whose streams and memory a call uses."""

import gc
import itertools
import time

import cupy
import numpy as np
import pytest
import torch
import tvm_ffi

from ffi.errors import raises
from ffi.gpu import callers
from ffi.gpu.building import SAMPLE, installed, load
from support import comparing

INTEGERS = [torch.bool, torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64]
FLOATS = [torch.float16, torch.bfloat16, torch.float32, torch.float64]
ADDABLE = [*INTEGERS, *FLOATS, torch.complex64, torch.complex128]
RARE = [torch.uint16, torch.uint32, torch.uint64, torch.float8_e4m3fn, torch.float8_e5m2]
DELAY = 100_000_000  # Cycles.

LAYOUTS = {
    "dense": lambda x: x,
    "permuted": lambda x: x.permute(2, 0, 1),
    "rows with gaps": lambda x: x[:, 1::2],
    "odd offset": lambda x: x[..., 1:],
    "all gaps": lambda x: x[::2, ::3, 1::5].transpose(0, 1),
    "one element": lambda x: x[1, 2, 3],
    "nothing": lambda x: x[:, :0],
}
each_layout = pytest.mark.parametrize("view", LAYOUTS.values(), ids=LAYOUTS)


@pytest.fixture(scope="module")
def sample():
    return load(SAMPLE, "converted", SAMPLE)


@pytest.fixture(scope="module")
def ops(sample):
    return sample.ops


@pytest.fixture(scope="module")
def streams(sample):
    return sample.streams


def values(dtype, shape=(6, 10, 48), seed=0):
    """From 0 to 100, which every dtype can hold."""
    generator = torch.Generator("cuda").manual_seed(seed)
    wide = torch.complex128 if dtype.is_complex else torch.float64
    drawn = 100 * torch.rand(shape, dtype=wide, device="cuda", generator=generator)
    return drawn > 50 if dtype == torch.bool else drawn.to(dtype)


def assert_same(actual, expected):
    assert (actual.dtype, actual.shape, actual.device) == (
        expected.dtype,
        expected.shape,
        expected.device,
    )
    wide = torch.complex128 if expected.is_complex() else torch.float64
    assert torch.equal(actual.cpu().to(wide), expected.cpu().to(wide))


@each_layout
@pytest.mark.parametrize("dtype", ADDABLE)
def test_copies_and_fills(ops, dtype, view):
    x = view(values(dtype))
    assert_same(ops.contiguous(x), x)
    assert_same(ops.clone(x), x)
    assert x.numel() == 0 or ops.clone(x).stride() == x.clone().stride()
    assert_same(ops.zeros_like(x), torch.zeros_like(x))
    assert_same(ops.move(x, "cpu"), x.cpu())
    assert_same(ops.move(x.cpu(), "cuda"), x)

    for ours, theirs in [
        (lambda to: ops.fill_(to, 3), lambda to: to.fill_(3)),
        (lambda to: ops.copy_(to, x), lambda to: to.copy_(x)),
        (lambda to: ops.copy_(to, x.cpu()), lambda to: to.copy_(x)),
    ]:
        actual, expected = values(dtype, seed=1), values(dtype, seed=1)
        ours(view(actual))
        theirs(view(expected))
        assert_same(actual, expected)


@pytest.mark.filterwarnings("ignore:Casting complex")
@pytest.mark.parametrize(("source", "wanted"), [*itertools.product(ADDABLE + RARE, repeat=2)])
def test_casts(ops, source, wanted):
    x = values(source)[:, ::2]
    assert_same(ops.cast(x, wanted), x.to(wanted))
    actual, expected = (values(wanted, (48, 6, 11), seed=1) for _ in range(2))
    ops.copy_(actual.permute(1, 2, 0)[:, 1::2], x[:1])
    expected.permute(1, 2, 0)[:, 1::2].copy_(x[:1])
    assert_same(actual, expected)


@pytest.mark.parametrize("narrow", [torch.float16, torch.bfloat16])
def test_casts_of_every_16_bit_number_and_of_those_between(ops, narrow):
    every = torch.arange(-(1 << 15), 1 << 15, device="cuda").short().view(narrow)
    wide = every.float()
    halfway = (wide[:-1].double() + wide[1:]).div(2).float()
    for x, wanted in [(every, torch.float32), (wide, narrow), (halfway, narrow)]:
        actual, expected = ops.cast(x, wanted), x.to(wanted)
        assert torch.equal(actual.view(torch.uint8), expected.view(torch.uint8))


@pytest.mark.parametrize(("rows", "length"), [*itertools.product([1, 5, 9, 1025], repeat=2)])
@pytest.mark.parametrize("dtype", [torch.uint8, torch.float16, torch.float32, torch.float64])
def test_every_element_is_written_once_and_no_other(ops, dtype, rows, length):
    x = values(dtype, (rows, length))
    for ours, theirs in [
        (lambda to: ops.copy_(to, x), lambda to: to.copy_(x)),
        (lambda to: ops.copy_(to, x.T.contiguous().T), lambda to: to.copy_(x)),
        (lambda to: ops.add_(to, x, 1), lambda to: to.add_(x)),
    ]:
        actual, expected = (values(dtype, (rows + 2, length + 9), seed=1) for _ in range(2))
        ours(actual[1:-1, 1 : length + 1])
        theirs(expected[1:-1, 1 : length + 1])
        assert_same(actual, expected)


@pytest.mark.parametrize("dtype", [torch.uint8, torch.int8])
def test_more_than_2_to_the_31_elements(ops, dtype):
    x = torch.arange(127, dtype=dtype, device="cuda").repeat(8_600_000).view(-1, 1)
    to = torch.zeros(len(x), 3, dtype=torch.uint8, device="cuda")
    ops.copy_(to[:, :2], x)
    assert all(torch.equal(to[:, column], x[:, 0].byte()) for column in (0, 1))
    assert not to[:, 2].any()


def test_padding_item_and_many_elements(ops):
    x = values(torch.float16)
    assert_same(ops.pad(x, [1, 2, -1, 3]), torch.nn.functional.pad(x, [1, 2, -1, 3], value=3))
    assert ops.item(x[1, 2, 3]) == x[1, 2, 3].item()
    large = values(torch.uint8, (6001, 6001)).t()  # More than one grid's threads.
    assert torch.equal(ops.contiguous(large), large)


@each_layout
@pytest.mark.parametrize("dtype", ADDABLE)
def test_add(ops, dtype, view):
    alpha = 1 if dtype == torch.bool else 2
    number = True if dtype == torch.bool else 3 if dtype in INTEGERS else 0.3
    whole = view(values(dtype, seed=1))
    others = [whole, whole[:1] if whole.dim() else whole, number, torch.tensor(number)]
    if dtype in FLOATS:
        others += [whole.double() / 3, whole.int()]
    for other in others:
        actual, expected = values(dtype), values(dtype)
        ops.add_(view(actual), other, alpha)
        view(expected).add_(other, alpha=alpha)
        assert_same(actual, expected)


def test_the_extensions_fast_maths_does_not_reach_the_runtime(ops):
    tiny = torch.full((4,), 1e-42, device="cuda")
    expected = tiny + tiny
    ops.add_(tiny, tiny, 1)
    assert expected[0].item() > 0
    assert_same(tiny, expected)


SUM_TOLERANCES = comparing.by_dtype(
    bfloat16=comparing.Tolerance(1.6e-2, 1e-5),
    float16=comparing.Tolerance(1e-3, 1e-5),
    float32=comparing.Tolerance(1.3e-6, 1e-5),
    float64=comparing.Tolerance(1e-7, 1e-7),
)


def assert_sums(ops, x, dims, keep=False):
    actual, expected = ops.sum(x, dims, keep), x.sum(dims, keep)
    if x.dtype in INTEGERS:
        assert_same(actual, expected)
    else:
        comparing.assert_same(*map(comparing.seen_in_pytorch, (expected, actual)), SUM_TOLERANCES)
    assert_same(ops.sum(x, dims, keep), actual)


@each_layout
@pytest.mark.parametrize("dtype", ADDABLE)
def test_sum(ops, dtype, view):
    x = view(values(dtype))
    for count in range(x.dim() + 1):
        for dims in itertools.combinations(range(x.dim()), count):
            assert_sums(ops, x, list(dims), keep=count == 2)


@pytest.mark.parametrize(
    "shape", [(3_000_001,), (3, 700_001), (700_001, 3), (5000, 70), (20_000, 777), (9, 1)]
)
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32, torch.int32])
def test_long_sums(ops, dtype, shape):
    x = values(dtype, shape)
    if dtype == torch.float16:
        x /= 1 << 13  # So that the sums stay finite.
    for dim in range(x.dim()):
        assert_sums(ops, x, [dim])
    assert_sums(ops, x.expand(2, *shape), [0, 1])


def test_mixed_devices_raise(ops):
    gpu, cpu = torch.ones(3, device="cuda"), torch.ones(3)
    for pair in [(gpu, cpu), (cpu, gpu), (cpu, gpu[0])]:
        raises(RuntimeError, "", torch.Tensor.add_, *pair)
        raises(RuntimeError, "same device", ops.add_, *pair, 1)


def test_the_stream_is_the_callers(streams):
    x, device = torch.ones(1, device="cuda"), tvm_ffi.device("cuda:0")
    array = cupy.from_dlpack(x)
    with torch.cuda.stream(torch.cuda.Stream()):
        handle = torch.cuda.current_stream().cuda_stream
        assert [streams.current(given) for given in (x, x.cpu(), None)] == [handle] * 3
        assert streams.current(array) == 0
    with cupy.cuda.Stream() as stream:
        assert [streams.current(given) for given in (array, np.ones(1), x)] == [stream.ptr] * 2 + [
            0
        ]
    with tvm_ffi.use_raw_stream(device, handle):
        given = (array, tvm_ffi.from_dlpack(x), x)
        assert [streams.current(each) for each in given] == [handle, handle, 0]
        assert tvm_ffi.get_raw_stream(device) == handle
    assert tvm_ffi.get_raw_stream(device) == 0


@pytest.mark.parametrize("caller", [callers.torch_stream, callers.torch_graph])
def test_a_function_of_load_module_follows_pytorch_too(caller):
    (library,) = installed(SAMPLE, "converted").glob("*.so")
    function = tvm_ffi.load_module(str(library))["streams.plus_two"]
    (result,), (x,) = caller(function, [values(torch.float32)])
    assert torch.equal(result, x + 1 + 1)


def test_the_allocator_is_the_callers_if_it_has_one(streams):
    x = torch.ones(1 << 18, device="cuda")
    array = cupy.from_dlpack(x)

    def growth(function, given):
        gc.collect()
        before = np.array([torch.cuda.memory_allocated(), streams.pool_bytes()[0]])
        result = function(given)
        grown = [torch.cuda.memory_allocated(), streams.pool_bytes()[0]] - before
        del result
        assert [torch.cuda.memory_allocated(), streams.pool_bytes()[0]] == before.tolist()
        return grown.tolist()

    assert growth(streams.plus_two, x) == [x.nbytes, 0]
    assert growth(streams.plus_two, array) == [0, x.nbytes]
    assert growth(streams.empty_under_guard, x) == [0, x.nbytes]


def test_results_cross_between_numpy_and_cupy(ops):
    there = ops.move(np.arange(3.0), "cuda")
    back = ops.move(there, "cpu")
    assert (type(there), type(back), back.tolist()) == (cupy.ndarray, np.ndarray, [0, 1, 2])


def test_the_pool_reuses_a_block_only_on_its_stream(ops):
    x = cupy.ones(1000, "f")
    cupy.cuda.Device().synchronize()
    first, second = cupy.cuda.Stream(non_blocking=True), cupy.cuda.Stream(non_blocking=True)

    def address(stream):
        with stream:
            return ops.clone(x).data.ptr

    assert address(first) == address(first) != address(second)


def test_a_result_outlives_its_stream(streams):
    x = cupy.ones(1000, "f")
    with cupy.cuda.Stream() as stream:
        result = streams.plus_two(x, DELAY)
    del stream
    gc.collect()
    cupy.cuda.Device().synchronize()
    assert result.sum() == 3000
    del result
    assert streams.plus_two(x).sum() == 3000


def test_a_graph_keeps_its_memory_until_it_is_gone(streams):
    x, stream = cupy.ones(1 << 18, "f"), cupy.cuda.Stream()
    gc.collect()
    streams.empty_cache()
    before = streams.pool_bytes()[1]
    with callers.cupy_capture(stream) as captured:
        result = streams.plus_two(x)
    streams.empty_cache()
    assert streams.pool_bytes()[1] == before + 2 * x.nbytes
    with stream:
        other = streams.plus_two(10 * x)
        captured[0].launch(stream)
        assert (result.min(), other.min()) == (3, 12)

    del result, other, captured
    deadline = time.monotonic() + 10  # CUDA tells of the graph's end from a thread of its own.
    while streams.pool_bytes()[1] > before and time.monotonic() < deadline:
        streams.empty_cache()
    assert streams.pool_bytes()[1] == before


def test_the_pool_does_not_hoard_and_says_when_memory_runs_out(ops, streams):
    x = cupy.zeros(1, "f")
    for step in range(1, 9):
        ops.zeros_like(cupy.broadcast_to(x, (step << 26,)))  # 9 GiB in all
    assert streams.pool_bytes()[1] <= 3 << 30
    huge = cupy.broadcast_to(x, (1 << 40,))
    raises(RuntimeError, "Cannot allocate", ops.zeros_like, huge)
    huge = torch.zeros(1, device="cuda").expand(1 << 40)
    raises(RuntimeError, "out of memory", ops.zeros_like, huge)
    assert ops.clone(x) == 0
    streams.empty_cache()


@pytest.mark.parametrize("record", [True, False])
def test_record_stream_protects_the_callers_memory(streams, record):
    to = torch.zeros(1 << 20, device="cuda")
    streams.copy_in_background(to, to, 0, False)  # Loading a kernel would wait.
    torch.cuda.synchronize()
    x = torch.full_like(to, 1)
    torch.cuda.synchronize()
    streams.copy_in_background(to, x, DELAY, record)
    del x
    others = [torch.full_like(to, 5) for _ in range(8)]
    torch.cuda.synchronize()
    assert (to[0].item(), len(others)) == (2 if record else 6, 8)
