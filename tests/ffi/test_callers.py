"""One build serves PyTorch, Paddle and NumPy, and gives each its own kind of array."""

import sys
import textwrap

import numpy as np
import paddle
import pytest
import torch
import tvm_ffi

from support import convert, run
from support.corpus import project_source
from support.installing import pip_install, without_torch

VALUES = np.arange(12, dtype=np.float32).reshape(3, 4)
CALLERS = {
    "torch": (torch.tensor, torch.Tensor),
    "paddle": (paddle.to_tensor, paddle.Tensor),
    "numpy": (np.array, np.ndarray),
}


@pytest.fixture(params=CALLERS)
def caller(request):
    return CALLERS[request.param]


def as_numpy(array):
    return array if isinstance(array, np.ndarray) else array.numpy()


@pytest.mark.parametrize(
    "view",
    [lambda x: x, lambda x: x.T, lambda x: x[1:, 1::2], lambda x: x[:0]],
    ids=["whole", "transposed", "gaps", "empty"],
)
def test_a_result_is_the_callers_own_array(sample, caller, view):
    make, kind = caller
    result = sample.affine(view(make(VALUES)), shift=make(np.float32(1)), scale=3)
    assert type(result) is kind
    np.testing.assert_array_equal(as_numpy(result), 3 * view(VALUES) + 1, strict=True)
    np.testing.assert_array_equal(as_numpy(result * 2), 6 * view(VALUES) + 2)


def test_writes_and_views_reach_the_callers_memory(sample, caller):
    make, kind = caller
    x = make(VALUES)
    rows = sample.rows(x)
    assert [type(row) for row in rows] == [kind] * 3
    sample.ops.fill_(rows[1], -1)
    rows[2][0] = -2
    assert as_numpy(x)[1:].tolist() == [[-1] * 4, [-2, 9, 10, 11]]
    assert sample.same(x) is x


def test_a_parameter_comes_in_without_the_exchange_api(sample):
    class OlderTensor(torch.Tensor):
        """As PyTorch's before 2.10."""

        __dlpack_c_exchange_api__ = None

    x = torch.tensor(VALUES).as_subclass(OlderTensor).requires_grad_()
    assert float(sample.ops.sum(x, [0, 1], False)) == 66


def test_a_result_may_have_no_dimensions(sample, caller):
    make, kind = caller
    total = sample.ops.sum(make(VALUES), [0, 1], False)
    assert (type(total), tuple(total.shape), float(total)) == (kind, (), 66)


@pytest.mark.parametrize(
    "name", ["bool", "uint8", "int8", "int16", "int32", "int64", "float16", "float64", "complex64"]
)
def test_dtypes_are_the_callers_own(sample, caller, name):
    make, _ = caller
    like = make(VALUES.astype(name))
    assert sample.dtype(like) == like.dtype
    result = sample.ops.cast(make(VALUES), like.dtype)
    np.testing.assert_array_equal(as_numpy(result), VALUES.astype(name), strict=True)


def test_devices_are_the_callers_own(sample, caller):
    x = caller[0](VALUES)
    assert sample.ops.move(x, sample.device(x)) is x
    assert sample.ops.move(x, getattr(x, "place", None) or x.device) is x


def test_errors_reach_every_caller(sample, caller):
    make, _ = caller
    with pytest.raises(RuntimeError, match="x must be a matrix, but has 1 dimensions"):
        sample.affine(make(VALUES[0]))
    with pytest.raises(NotImplementedError, match="Int"):
        sample.affine(make(VALUES.astype(np.int32)))
    with pytest.raises(RuntimeError, match="needs a CUDA device, but got cpu"):
        sample.streams.plus_two(make(VALUES))


def test_subclasses_and_other_libraries_are_served(sample):
    class Marked(np.ndarray):
        pass

    assert type(sample.affine(VALUES.view(Marked))) is np.ndarray
    assert type(sample.affine(torch.nn.Parameter(torch.tensor(VALUES)))) is torch.Tensor
    result = sample.affine(tvm_ffi.from_dlpack(VALUES), shift=torch.ones(1))
    assert type(result) is tvm_ffi.Tensor
    np.testing.assert_array_equal(np.from_dlpack(result), 2 * VALUES + 1)


def python(code, env):
    return run([sys.executable, "-P", "-c", textwrap.dedent(code)], env=env).stdout.strip()


def test_a_module_imports_no_framework(sample_library):
    code = """
        import sys, sample
        print(sorted({"torch", "paddle", "numpy", "tvm_ffi"} & sys.modules.keys()))
        print(type(sample.ops.ones(2, "cpu")).__name__)
    """
    assert python(code, without_torch(sample_library.parent)).split() == ["[]", "ndarray"]


def test_a_public_package_keeps_its_python_and_gains_callers(tmp_path):
    source = project_source("torch-discounted-cumsum", tmp_path / "source")
    output = convert(source, tmp_path / "converted", "--target", "tvm-ffi").output
    wrapper = "torch_discounted_cumsum/discounted_cumsum.py"
    assert (output / wrapper).read_bytes() == (source / wrapper).read_bytes()
    # With no toolkit, its setup.py builds the CppExtension alone.
    site = tmp_path / "site"
    pip_install(output, site, env={"CUDA_HOME": str(tmp_path / "none"), "CFLAGS": "-O0 -g0"})
    code = """
        import numpy, paddle, torch
        from torch_discounted_cumsum import discounted_cumsum_right
        from torch_discounted_cumsum_cpu import discounted_cumsum_right_cpu as right
        x = torch.ones(1, 3, requires_grad=True)
        y = discounted_cumsum_right(x, 0.5)
        y.sum().backward()
        print(y.tolist(), x.grad.tolist())
        for make in (paddle.to_tensor, numpy.array):
            y = right(make([[1.0, 1, 1]]), make([0.5]))
            print(type(y).__module__, y.tolist())
    """
    assert python(code, {"PYTHONPATH": str(site), "CUDA_VISIBLE_DEVICES": ""}).splitlines() == [
        "[[1.75, 1.5, 1.0]] [[1.0, 1.5, 1.75]]",
        "paddle [[1.75, 1.5, 1.0]]",
        "numpy [[1.75, 1.5, 1.0]]",
    ]
