"""The extension in extension/, converted for TVM FFI, installed, and called from PyTorch on a GPU.

On a machine with no converter, OPFERRY_TEST_CONVERTED names the folder that it was converted into.
"""

import importlib
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch
from torch.nn import functional

from kernels.harness import references, timing
from kernels.harness.checks import (
    assert_capturable,
    assert_deterministic,
    relative_error,
    same_bits,
)
from support import convert, run

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
BINDINGS = "collectives", "graph_reindex", "llm_int8_linear", "unique"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("converted")
    project = os.environ.get("OPFERRY_TEST_CONVERTED")
    if project is None:
        source = Path(__file__).with_name("extension")
        project = convert(source, scratch / "project", "--target", "tvm-ffi").output
    options = "--no-build-isolation", "--no-deps", "--no-index", "--target", scratch / "site"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TORCH_EXTENSIONS_DIR", str(scratch / "cache"))
        patch.setenv("NCCL_SOCKET_IFNAME", "lo")
        run([sys.executable, "-m", "pip", "install", *options, Path(project).absolute()])
        patch.syspath_prepend(scratch / "site")
        yield scratch / "site"


@pytest.fixture(scope="module")
def routed(site):
    return importlib.import_module("routed")


@pytest.fixture(scope="module")
def offered(site):
    """Compiles the Python operators side by side, as several processes' first calls would."""
    script = "import sys; from opferry_runtime import _bindings; _bindings.module(sys.argv[1])"

    def build(name):
        run([sys.executable, "-c", script, f"opferry/bindings/{name}.cpp"], cwd=site)

    with ThreadPoolExecutor() as pool:
        list(pool.map(build, BINDINGS))
    return importlib.import_module("offered")


@pytest.fixture(autouse=True)
def _on_another_stream():
    torch.manual_seed(0)
    with torch.cuda.stream(torch.cuda.Stream()):
        yield
    torch.use_deterministic_algorithms(False)
    torch.cuda.synchronize()


def normal(*shape, dtype=torch.float32):
    return torch.randn(shape, device="cuda").to(dtype)


def below(limit, *shape):
    return torch.randint(limit, shape, device="cuda")


def assert_runs(kernel, function, *arguments):
    assert kernel in timing.profile(lambda: function(*arguments))


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("dim", [0, 1, -1])
def test_index_add_and_scatter_add(routed, dtype, dim):
    out = normal(8, 9, 16, dtype=dtype).transpose(0, 1)
    shape = [*out.shape]
    shape[dim] = 300
    source, index = normal(*shape, dtype=dtype), below(out.shape[dim], 300)
    tolerance = 1e-6 if dtype == torch.float32 else 3e-3

    expected = out.double().index_add(dim, index, source.double(), alpha=0.5)
    assert routed.add_rows(out, dim, index, source, 0.5).data_ptr() == out.data_ptr()
    assert relative_error(out, expected) < tolerance
    assert_runs("index_add_", routed.add_rows, out, dim, index, source, 0.5)

    index = below(out.shape[dim], *shape)
    expected = out.double().scatter_add(dim, index, source.double())
    assert relative_error(routed.add_elements(out, dim, index, source), expected) < tolerance
    assert_runs("scatter_add_", routed.add_elements, out, dim, index, source)


def test_index_put(routed):
    out, first, third, values = normal(4, 5, 6), below(4, 99) - 4, below(6, 99), normal(99, 5)
    expected = torch.ops.aten.index_put(out.double(), [first, None, third], values.double(), True)
    assert relative_error(routed.add_at(out, first, third, values), expected) < 1e-6
    assert_runs("index_put_", routed.add_at, out, first, third, values)


def test_an_index_out_of_range_raises_and_changes_nothing(routed):
    out = torch.zeros(4, device="cuda")
    with pytest.raises(RuntimeError, match="position 1 is out of bounds"):
        routed.add_rows(out, 0, torch.tensor([0, 4]).cuda(), normal(2), 1)
    assert not out.any()


@pytest.mark.parametrize("name", ["add_rows", "add_elements"])
def test_the_switch_chooses_the_kernel(routed, name):
    def add(out, index, source):
        return [getattr(routed, name)(out.clone(), 0, index, source, *[1] * (name == "add_rows"))]

    inputs = normal(50), below(50, 10**6), normal(10**6)
    expected = inputs[0].double().index_add(0, inputs[1], inputs[2].double())
    assert_runs("add_atomically", add, *inputs)
    assert relative_error(add(*inputs)[0], expected) < 1e-4

    torch.use_deterministic_algorithms(True)
    assert_runs("sum_parts", add, *inputs)
    torch.use_deterministic_algorithms(False)

    routed.use_deterministic_algorithms(True)
    try:
        assert_runs("sum_parts", add, *inputs)
        assert_deterministic(add, inputs)
        assert_capturable(add, inputs, (normal(50), below(50, 10**6), normal(10**6)))
    finally:
        routed.use_deterministic_algorithms(None)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16])
def test_layer_norm(routed, dtype):
    shapes = (3, 50, 200), (200,), (200,)
    x, weight, bias = inputs = [normal(*s, dtype=dtype).requires_grad_() for s in shapes]
    expected = functional.layer_norm(x.double(), [200], weight.double(), bias.double())
    dy = normal(*x.shape, dtype=dtype)
    gradients = torch.autograd.grad(expected, inputs, dy.double())
    inputs = [tensor.detach() for tensor in inputs]
    actual = routed.normalise(*inputs), *routed.normalise_backward(dy, *inputs)
    for result, reference in zip(actual, (expected, *gradients), strict=True):
        assert result.dtype == dtype
        assert relative_error(result, reference) < (1e-5 if dtype == torch.float32 else 1e-3)
    assert_runs("layer_norm_forward", routed.normalise, inputs[0], None, None)
    assert_capturable(routed.normalise_backward, [dy, *inputs], [-dy, *inputs])


@pytest.mark.parametrize("distinct", [10, 10**9])
def test_unique(routed, distinct):
    x = below(distinct, 300, 200).T
    expected = torch.unique(x, return_inverse=True, return_counts=True)
    assert all(map(same_bits, routed.distinct(x), expected))
    assert_runs("unique_", routed.distinct, x)


def test_the_python_unique(offered):
    unique, x = offered.unique.unique, below(3, 2, 500)
    assert all(map(same_bits, unique(x, True, True, True), references.unique(x.flatten())))
    assert same_bits(unique(x, axis=1), torch.unique(x, dim=1))
    values, counts, found = unique(x, return_counts=True, dtype="int32", padded=True)
    assert (values[:found].tolist(), counts.sum().item()) == ([0, 1, 2], 1000)


def test_the_python_graph_reindex(offered):
    reindex = offered.graph_reindex.graph_reindex
    inputs = [torch.tensor(each).int().cuda() for each in ([5, 2], [7, 2, 7, 1], [3, 1])]
    assert [r.tolist() for r in reindex(*inputs)] == [[2, 1, 2, 3], [0, 0, 0, 1], [5, 2, 7, 1]]
    assert reindex(*inputs, padded=True)[3].item() == 4
    with pytest.raises(ValueError, match="add up to 4"):
        reindex(*inputs[:2], inputs[2] + 1)


def test_the_python_llm_int8_linear(offered):
    x, bias = normal(2, 7, 96, dtype=torch.float16) * 2.5, normal(40, dtype=torch.float16)
    weight, scale = (below(255, 40, 96) - 127).to(torch.int8), normal(40)
    y = offered.llm_int8_linear.llm_int8_linear(x, weight, bias, scale)
    expected = references.llm_int8_linear(x.flatten(0, 1), weight, scale, bias)
    assert relative_error(y, expected.view(2, 7, 40)) < 4e-4


def test_one_ring_serves_python_and_converted_c10d(routed, offered):
    collectives, x = offered.collectives, normal(5, 6)
    with pytest.raises(ValueError, match="no ring 2"):
        routed.reduce_and_gather(2, x)
    collectives.register_ring(2, 0, 1, collectives.new_ring_token())
    assert same_bits(routed.reduce_and_gather(2, x), x.view(1, 30))
    assert same_bits(routed.reduce_by_name(x.T, "2"), x.T)
    assert same_bits(collectives.c_split(collectives.c_concat(x, 0, 1, 2), 0, 1, 2), x)
    assert same_bits(collectives.all_reduce(collectives.all_gather(x, 2), "avg", 2), x)
    with pytest.raises(ValueError, match="not rank 1 of 2"):
        collectives.c_concat(x, 1, 2, 2)
    collectives.forget_ring(2)
