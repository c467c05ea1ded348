"""What Python sees of a module that is built on opferry/extension.h."""

import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture
def paddle(runtime):
    return sys.modules["paddle"]


@pytest.fixture
def cpu_build(paddle):
    if paddle.is_compiled_with_cuda():
        pytest.skip("needs Paddle's CPU build")


def test_a_tensor_arrives_with_its_strides_and_memory(runtime, paddle):
    base = paddle.zeros([2, 3])
    runtime.fill_(base.T[1:], 7)
    assert base.tolist() == [[0, 7, 7], [0, 7, 7]]
    assert runtime.same_tensor(base.T).strides == [1, 3]
    assert runtime.same_tensor(None) is None


def test_a_change_of_shape_reaches_the_python_tensor(runtime, paddle):
    x = paddle.to_tensor([[1, 2, 3], [4, 5, 6]])
    runtime.transpose_(x, 0, 1)
    assert x.tolist() == [[1, 4], [2, 5], [3, 6]]


def test_paddle_computes_with_the_runtimes_views(runtime, paddle):
    row = runtime.select(runtime.view(runtime.arange(6), [2, 3]), 0, 1)
    repeated = runtime.expand(row, [2, 3])
    assert (repeated + 1).tolist() == [[4, 5, 6], [4, 5, 6]]
    assert repeated.numpy().tolist() == [[3, 4, 5], [3, 4, 5]]
    assert paddle.sum(runtime.clone(runtime.transpose(repeated, 0, 1)), 1).tolist() == [6, 8, 10]
    assert (runtime.zeros([2, 0, 3], "cpu") + 1).shape == [2, 0, 3]


def test_a_tensor_of_pytorch_is_refused(runtime):
    with pytest.raises(TypeError, match="incompatible function arguments"):
        runtime.clone(sys.modules["torch"].ones(2))


def test_a_sparse_tensor_is_refused(runtime, paddle):
    with pytest.raises(RuntimeError, match="Expected a dense tensor"):
        runtime.clone(paddle.eye(2).to_sparse_coo(2))


def test_too_many_dimensions_are_refused(runtime):
    with pytest.raises(RuntimeError, match="at most 9 dimensions"):
        runtime.zeros([1] * 10, "cpu")


@pytest.mark.parametrize("name", ["bool", "int64", "bfloat16", "float8_e4m3fn", "complex64"])
def test_a_dtype_comes_back(runtime, paddle, name):
    assert runtime.same_dtype(getattr(paddle, name)) == getattr(paddle, name)


def test_a_device_is_given_in_any_of_paddles_forms(runtime, paddle):
    cpu = [paddle.CPUPlace(), paddle.ones([1]).place, paddle.device("cpu"), "cpu"]
    assert [runtime.same_device(device) for device in cpu] == [paddle.device("cpu")] * 4
    gpu = ["gpu:1", "cuda:1", paddle.device("cuda", 1)]
    assert [runtime.same_device(device).index for device in gpu] == [1] * 3


@pytest.mark.parametrize(
    ("given", "returned"),
    [
        *((value, value) for value in (True, -(2**63), 2**64 - 1, 1e-300, 1 - 2j)),
        (np.int32(3), 3),
        (np.float32(0.5), 0.5),
    ],
)
def test_a_scalar_keeps_its_kind_and_value(runtime, given, returned):
    result = runtime.same_scalar(given)
    assert (type(result), result) == (type(returned), returned)


def test_sizes_are_a_list_or_a_tuple(runtime, paddle):
    for sizes in ([2, 3], (2, 3), paddle.ones([2, 3]).shape):
        assert runtime.same_sizes(sizes) == (2, 3)


@pytest.mark.parametrize(
    ("function", "argument"),
    [
        ("same_dtype", 10),
        ("same_device", 0),
        ("same_scalar", "1"),
        ("same_scalar", 2**64),
        ("same_sizes", [1.5]),
        ("same_sizes", 3),
    ],
)
def test_an_argument_of_another_type_is_refused(runtime, function, argument):
    with pytest.raises(TypeError, match="incompatible function arguments"):
        getattr(runtime, function)(argument)


@pytest.mark.parametrize(
    ("device", "cause"),
    [("tpu", "must be cpu or cuda"), ("cuda:x", "must be a number"), ("cuda:300", "index 300")],
)
def test_a_bad_device_names_the_cause(runtime, device, cause):
    with pytest.raises(RuntimeError, match=cause):
        runtime.same_device(device)


def test_a_negative_device_index_names_the_cause(runtime):
    with pytest.raises(RuntimeError, match="Invalid device index -2"):
        runtime.device(-2)


@pytest.mark.usefixtures("cpu_build")
def test_gpu_calls_say_that_paddle_has_no_cuda(runtime, paddle):
    x = paddle.ones([2])
    calls = [(runtime.zeros, [2], "cuda"), (runtime.to, x, "cuda:0"), (runtime.pin_memory, x)]
    for function, *arguments in calls:
        with pytest.raises(RuntimeError, match="built without CUDA"):
            function(*arguments)


def test_a_failed_check_gives_exactly_its_message(runtime):
    with pytest.raises(RuntimeError, match=r"^got 0 of 1 2$"):
        runtime.check(0)


def test_a_warning_is_printed_once(runtime, capfd):
    runtime.warn_once()
    runtime.warn_once()
    assert capfd.readouterr().err.count("Warning: only 1\n") == 1


def test_dispatch_takes_the_deprecated_type(runtime, paddle):
    assert runtime.width_by_type(paddle.ones([1], "float64")) == 8
    with pytest.raises(NotImplementedError, match="\"width\" not implemented for 'Long'"):
        runtime.width_by_type(paddle.ones([1], "int64"))


@pytest.mark.parametrize(
    ("grain", "chunks"),
    [(1, [(2, 6), (6, 10), (10, 12)]), (5, [(2, 7), (7, 12)]), (10, [(2, 12)])],
)
def test_threads_cover_a_range_in_chunks_of_at_least_the_grain(runtime, grain, chunks):
    assert runtime.chunks(3, 2, 12, grain, -1) == chunks


def test_an_exception_leaves_its_thread(runtime):
    with pytest.raises(ValueError, match="in a thread"):
        runtime.chunks(3, 2, 12, 1, 6)


def test_requires_grad_follows_stop_gradient(runtime, paddle):
    x = paddle.ones([2])
    assert not runtime.requires_grad(x)
    x.stop_gradient = False
    assert runtime.requires_grad(x)
    assert runtime.requires_grad(x * 2)
    assert not runtime.requires_grad(x.detach())
    with paddle.no_grad():
        assert runtime.requires_grad(x)
    x.stop_gradient = True
    assert not runtime.requires_grad(x)


def test_a_tensor_can_stand_in_a_message(runtime, paddle):
    x = paddle.to_tensor([[1, 2], [3, 4]]).T
    assert runtime.text(x) == "[[1, 3],\n[2, 4]]\n[ CPULongType[2, 2] ]"


def test_only_warnings_and_worse_are_logged(runtime, capfd):
    runtime.log(True)
    assert [line.partition("] ")[2] for line in capfd.readouterr().err.splitlines()] == ["loud 1"]


def test_a_failed_glog_check_aborts(runtime):
    code = f"import {runtime.__name__} as module; module.log(False)"
    folder = Path(runtime.__file__).parent
    result = subprocess.run(
        [sys.executable, "-c", code], cwd=folder, capture_output=True, text=True
    )
    assert result.returncode == -signal.SIGABRT
    assert "Check failed: passes why" in result.stderr
