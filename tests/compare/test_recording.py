"""A project as pytest drives it: the sample of calls, the size limit, and unstable gradients."""

import pytest

from compare.running import compare, write_files

ORIGINAL = """
import torch

@torch.jit.script
def scripted(x):
    return x + 1

def step(x, number):
    return x + number

def large(x):
    return x.sum()

def hinge(x):
    return torch.relu(x - 0.7)

def floor_at_zero(x):
    return torch.relu(x)

def copied(x):
    return x.clone()

def clip_gradient(x):
    x.grad.clamp_(-1, 1)
"""
PORT = """
import paddle

def scripted(x):
    return x.astype("float32").add(paddle.ones([1])).astype(x.dtype)

def step(x, number):
    return x + number

def large(x):
    return x.sum()

def hinge(x):
    return paddle.nn.functional.relu(x - 0.7000001)

def floor_at_zero(x):
    return paddle.where(x >= 0, x, paddle.zeros_like(x))

def copied(x):
    return x.clone().contiguous()

def clip_gradient(x):
    x.grad = x.grad.clip(-2, 2)
"""
TESTS = """
import torch
from torch_tools import *

def test_all():
    scripted(torch.ones(3, dtype=torch.bfloat16))
    for number in range(3000):
        step(torch.ones(2), number)
    large(torch.ones(200_000))
    hinge(torch.tensor([0.70000005, 1.3], requires_grad=True))
    floor_at_zero(torch.tensor([0.0, 1.3], requires_grad=True))
    copied(torch.ones(2, 3).T)
    x = torch.ones(2, requires_grad=True)
    x.grad = torch.tensor([0.5, 3.0])
    clip_gradient(x)
    assert False
"""


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    root = tmp_path_factory.mktemp("tools")
    original = {"src/torch_tools/__init__.py": ORIGINAL, "tests/test_tools.py": TESTS}
    trees = write_files(root / "a", original), write_files(root / "b", {"paddle_tools.py": PORT})
    options = ["--allow-failure", "--strides", "--max-size", "1", "--sample", "20"]
    environment = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return compare(*trees, *options, "--", "-um", "pytest", status=1, env=environment)


def test_the_differences_are_found_in_a_package_of_another_name(result):
    assert {name: (each["kind"], each["file"]) for name, each in result.causes.items()} == {
        "torch_tools.floor_at_zero": ("gradient", "paddle_tools.py"),
        "torch_tools.copied": ("strides", "paddle_tools.py"),
        "torch_tools.clip_gradient": ("state", "paddle_tools.py"),
    }
    assert [each["verdict"] for each in result.calls_of("torch_tools.scripted")] == ["same"]


def test_a_gradient_that_rounding_can_change_is_no_difference(result):
    assert "rounding" in result.calls_of("torch_tools.hinge")[0]["reason"]


def test_many_calls_are_sampled_from_the_whole_run(result):
    calls = result.calls_of("torch_tools.step")
    numbers = [int(each["arguments"].rpartition(" ")[2]) for each in calls]
    assert numbers[:15] == list(range(15))
    assert len(numbers) < 100
    assert numbers[-1] > 2000
    assert len(numbers) + result.report["passed_over"] == 3000


def test_a_call_past_the_size_limit_is_not_compared(result):
    assert "--max-size" in result.calls_of("torch_tools.large")[0]["reason"]
