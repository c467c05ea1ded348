"""Converted Triton kernels: their results under the interpreter, and what the compiler is given."""

import ast
import json
import sys
from pathlib import Path

import numpy as np
import pytest

from python.ports import PROGRAMS, converted, on_paddle, on_pytorch
from support import run

SCRIPT = "triton_kernels.py"
# No kernel is launched. The device and its stream come from the stand-in of recorded_gpu.py.
COMPILING = """
import paddle, triton, recorded_gpu, triton_kernels
from opferry_runtime import cuda

x = paddle.ones([3, 5])
tiles = triton_kernels.TensorDescriptor.from_tensor(paddle.ones([4, 8]), [2, 4])
recorded_gpu.install()
vars(recorded_gpu.state).update(device="gpu:1", streams={"gpu:1": 101}, new=iter([7]))
kernel = triton_kernels.silu_rows.fn.warmup(x, None, x, 5, 5, False, 8, grid=(1,))
tiled = triton_kernels.double_tile.warmup(tiles, grid=(1,))
driver = triton.runtime.driver.active
with cuda.stream(cuda.Stream()):
    inside = driver.get_current_stream(driver.get_current_device())
print(kernel.metadata.target.arch, "cubin" in kernel.asm, end=" ")
print(kernel.src.signature["x"], tiled.src.signature["tiles"])
print(inside, driver.get_current_stream(1))
"""
BESIDE_PYTORCH = """
import torch, paddle, triton, triton_kernels
x = paddle.ones([3, 5])
for ask in (
    lambda: triton.runtime.driver.active.get_current_device(),
    lambda: triton_kernels.launch_silu(x),
):
    try:
        ask()
    except RuntimeError as error:
        print(error)
"""


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    return converted(SCRIPT, tmp_path_factory.mktemp("triton"))


@pytest.fixture(scope="module")
def results(port):
    # With PyTorch and no GPU, the autotuner can only be given one size of block.
    expected = on_pytorch("-B", PROGRAMS / SCRIPT, "4", TRITON_INTERPRET="1")
    actual = on_paddle(port, SCRIPT, "4", "8", TRITON_INTERPRET="1")
    return [json.loads(each.stdout.splitlines()[-1]) for each in (expected, actual)]


@pytest.mark.parametrize("name", ["function", "operator", "autotuned", "descriptor"])
def test_the_interpreter_gives_pytorchs_results(results, name):
    expected, actual = (np.concatenate(each[name], axis=None) for each in results)
    assert np.count_nonzero(expected) > 7
    np.testing.assert_allclose(actual, expected, rtol=1e-5, atol=1e-7)


def test_kernel_bodies_are_not_edited(port):
    def bodies(path):
        functions = (f for f in ast.parse(path.read_text()).body if isinstance(f, ast.FunctionDef))
        kernels = (f for f in functions if "jit" in "".join(map(ast.unparse, f.decorator_list)))
        return [list(map(ast.unparse, each.body)) for each in kernels]

    assert len(bodies(PROGRAMS / SCRIPT)) == 4
    assert bodies(port / SCRIPT) == bodies(PROGRAMS / SCRIPT)


def test_the_compiler_takes_its_device_and_stream_from_paddle(port, tmp_path):
    search_path = f"import sys; sys.path += {[str(Path(__file__).parent)]}"
    done = on_paddle(port, "-c", f"{search_path}\n{COMPILING}", TRITON_CACHE_DIR=str(tmp_path))
    assert done.stdout.splitlines()[-2:] == ["80 True *fp32 tensordesc<fp32[2, 4]>", "7 101"]


def test_pytorchs_kernels_keep_their_driver(port):
    done = run([sys.executable, "-c", BESIDE_PYTORCH], cwd=port, env={"CUDA_VISIBLE_DEVICES": ""})
    theirs, ours = done.stdout.splitlines()[-2:]
    assert "0 active drivers" in theirs
    assert "Paddle sees none" in ours
