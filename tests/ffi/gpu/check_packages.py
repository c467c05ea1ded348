"""Converted public packages give the bits that the originals give on the default stream."""

import os
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from ffi.errors import raised
from ffi.gpu import callers
from ffi.gpu.building import SIDES, installed, load
from ffi.gpu.packages import PACKAGES, Call, Package
from support import comparing
from support.process import run

_SUMMED = dict.fromkeys(comparing.BIT_FOR_BIT, comparing.Tolerance(of_largest=2e-6))

# An empty batch launches nothing.
pytestmark = pytest.mark.filterwarnings("ignore:The CUDA Graph is empty")


def suits(caller, call: Call) -> bool:
    """CuPy has no bfloat16."""
    return not (caller.__name__.startswith("cupy") and "bfloat16" in call.label)


def cases(kind: str, ways) -> list:
    return [
        pytest.param(package, call, caller, id=f"{call.label} {caller.__name__}")
        for package in PACKAGES
        for call in getattr(package, kind)()
        for caller in ways
        if suits(caller, call)
    ]


def function(package: Package, side: str, call: Call):
    return getattr(load(package.name, side, package.module), call.function)


@pytest.fixture(autouse=True)
def _restore_determinism() -> Iterator[None]:
    yield
    torch.use_deterministic_algorithms(False)


def bits(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.flatten().clone(memory_format=torch.contiguous_format).view(torch.uint8)


def assert_same(expected: torch.Tensor, actual: torch.Tensor) -> None:
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    if expected.numel() > 0:
        assert (actual.device, actual.stride()) == (expected.device, expected.stride())
        assert torch.equal(bits(actual), bits(expected))


def compare(package: Package, call: Call, caller, side: str) -> None:
    torch.use_deterministic_algorithms(call.deterministic)
    expected, before = callers.torch_default(function(package, "original", call), call.arguments())
    actual, after = caller(function(package, side, call), call.arguments())
    for pair in zip(expected, actual, strict=True):
        assert_same(*pair)
    for position, (wanted, got) in enumerate(zip(before, after, strict=True)):
        if isinstance(wanted, torch.Tensor) and position in call.rounded:
            comparing.assert_same(*map(comparing.seen_in_pytorch, (wanted, got)), _SUMMED)
        elif isinstance(wanted, torch.Tensor):
            assert_same(wanted, got)


@pytest.mark.parametrize(("package", "call", "caller"), cases("calls", callers.CALLERS))
def test_a_call_gives_the_originals_bits(package, call, caller):
    compare(package, call, caller, "converted")


def test_a_launch_on_the_wrong_stream_would_be_noticed():
    """This original launches on stream 0, whatever stream is current."""
    (package,) = [each for each in PACKAGES if each.name == "torch-discounted-cumsum"]
    call = next(each for each in package.calls() if "333" in each.label)
    with pytest.raises(AssertionError):
        compare(package, call, callers.torch_stream, "original")


@pytest.mark.parametrize(("package", "call", "_"), cases("errors", [callers.torch_default]))
def test_bad_input_raises_as_the_original_does(package, call, _):
    expected, actual = (raised(function(package, side, call), *call.arguments()) for side in SIDES)
    assert type(actual) is type(expected)
    if " must " in str(expected) and "static_cast" not in str(expected):  # The package's own words.
        assert str(actual) == str(expected)
    torch.cuda.synchronize()


def test_the_packages_own_python_gives_the_same_values_and_gradients(tmp_path):
    def outcome(side: str) -> list[torch.Tensor]:
        lines = ["import torch", "torch.manual_seed(0)", "found = []"]
        for package in PACKAGES:
            lines += ["x = torch.randn(4, 16, 32, device='cuda', requires_grad=True)"]
            lines += [package.python, "y.square().sum().backward()", "found += [y, x.grad]"]
        lines += [f"torch.save(found, {side!r})"]
        path = [str(installed(package.name, side)) for package in PACKAGES]
        env = {"PYTHONPATH": os.pathsep.join([*path, *sys.path])}
        run([sys.executable, "-P", "-c", "\n".join(lines)], cwd=tmp_path, env=env)
        return torch.load(tmp_path / side)

    with ThreadPoolExecutor() as pool:
        for expected, actual in zip(*pool.map(outcome, SIDES), strict=True):
            assert_same(expected.detach(), actual.detach())
