"""The behaviour of Paddle that the runtime relies on or works around.

A failure after an upgrade of Paddle means that a helper or a rule needs another look.
"""

import signal
import sys
from pathlib import Path
from types import ModuleType

import pytest

from support import build_module, import_module, package_root, paddle_framework, run


@pytest.fixture(scope="module")
def library(tmp_path_factory: pytest.TempPathFactory) -> Path:
    source = Path(__file__).with_name("probe.cpp")
    return build_module(paddle_framework(), "probe", [source], tmp_path_factory.mktemp("probe"))


@pytest.fixture(scope="module")
def probe(library: Path) -> ModuleType:
    return import_module(paddle_framework(), library)


@pytest.fixture(scope="module")
def paddle(probe: ModuleType) -> ModuleType:
    return sys.modules["paddle"]


@pytest.fixture(scope="module")
def custom_op(paddle, library):
    paddle.utils.cpp_extension.load_op_meta_info_and_register_op(str(library))
    return lambda name, x: paddle._C_ops._run_custom_op(name, x)[0]


@pytest.fixture
def base(paddle):
    return paddle.to_tensor([[0.0, 1, 2], [3, 4, 5]])


@pytest.mark.parametrize("call", ["copy_", "assign_out_"])
def test_a_copy_writes_through_a_strided_view(probe, paddle, base, call):
    getattr(probe, call)(base.T[1:], paddle.to_tensor([[10.0, 20], [30, 40]]))
    assert base.tolist() == [[0, 10, 30], [3, 20, 40]]


@pytest.mark.parametrize("call", ["copy_", "assign_out_"])
def test_a_copy_keeps_the_offset_of_a_contiguous_view(probe, paddle, base, call):
    getattr(probe, call)(base[1], paddle.full([3], 9.0))
    assert base.tolist() == [[0, 1, 2], [9, 9, 9]]


def test_fill_writes_through_a_strided_view(probe, base):
    probe.fill_(base.T[1:], 9)
    assert base.tolist() == [[0, 9, 9], [3, 9, 9]]


def test_copy_does_not_broadcast(probe, paddle, base):
    probe.copy_(base, paddle.ones([3]))
    assert base.shape == [3]


def test_zero_in_reshape_keeps_that_dimension(probe, base):
    assert probe.reshape(base, [0, 3]).shape == [2, 3]


def test_the_offset_of_as_strided_is_in_bytes(probe, base):
    assert probe.as_strided(base, [2], [1], 4).tolist() == [1, 2]


def test_integer_division_truncates(probe, paddle):
    assert probe.divide(paddle.to_tensor([7, -7]), paddle.to_tensor([2, 2])).tolist() == [3, -3]


@pytest.mark.parametrize(
    ("dtype", "summed"),
    [("bool", "int64"), ("int32", "int64"), *((name, name) for name in ("int8", "uint8", "int16"))],
)
def test_sum_widens_only_some_integers(probe, paddle, dtype, summed):
    assert probe.sum(paddle.ones([3], dtype)).dtype == getattr(paddle, summed)


def test_cast_expand_and_split_copy(probe, base):
    results = [probe.cast(base, base), probe.expand(base, [2, 2, 3]), probe.split(base, [1, 1])[0]]
    assert base.data_ptr() not in [result.data_ptr() for result in results]


def test_contiguity_counts_the_strides_that_do_not_matter(probe, base):
    assert not probe.is_contiguous(base[:1].T)
    assert not probe.is_contiguous(base.T[:0])


def test_an_empty_tensor_has_its_sizes_as_strides_and_is_not_initialized(probe):
    empty = probe.empty([2, 0, 3])
    assert empty.strides == [2, 0, 3]
    assert not probe.initialized(empty)


def test_an_undefined_tensor_returns_as_none(probe):
    assert probe.undefined() is None


def test_an_undefined_tensor_has_no_place(probe):
    with pytest.raises(RuntimeError, match=r"(?i)null"):
        probe.undefined_is_gpu()


@pytest.mark.parametrize("call", ["undefined_numel", "undefined_dtype"])
def test_other_questions_about_an_undefined_tensor_crash(library, call):
    result = run(
        [sys.executable, "-c", f"import probe; probe.{call}()"], cwd=library.parent, status=None
    )
    assert result.returncode == -signal.SIGSEGV


def test_the_cpp_api_records_no_gradient(probe, base):
    base.stop_gradient = False
    assert probe.sum(base).stop_gradient


def test_a_custom_op_may_return_no_elements(custom_op, base):
    assert custom_op("probe_no_rows", base).shape == [0, 3]


def test_a_custom_op_sees_no_strides(custom_op, base):
    assert (base.T.strides[0], custom_op("probe_stride", base.T).item()) == (1, 2)


def test_a_custom_op_records_a_gradient_even_under_no_grad(custom_op, paddle, base):
    base.stop_gradient = False
    with paddle.no_grad():
        doubled = custom_op("probe_twice", base)
    doubled.sum().backward()
    assert base.grad.tolist() == [[2] * 3] * 2


def test_the_cpu_build_exports_a_generator_and_statistics_but_no_determinism_flag(paddle):
    if paddle.is_compiled_with_cuda():
        pytest.skip("needs Paddle's CPU build")
    root = package_root("paddle")
    libraries = [
        root / "base/libpaddle.so",
        root / "libs/libphi_core.so",
        root / "libs/libcommon.so",
    ]
    symbols = run(["nm", "--dynamic", "--defined-only", "--no-sort", *libraries]).stdout
    names = ["DefaultCUDAGenerator", "DeviceMemoryStatCurrentValue", "FLAGS_use_stride_kernel"]
    flags = ["FLAGS_cudnn_deterministic", "FLAGS_embedding_deterministic"]
    assert [name for name in names + flags if name in symbols] == names
