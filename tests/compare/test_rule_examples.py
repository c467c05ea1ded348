"""`opferry rules check --run` proves a user's rules, and says what is wrong with the others."""

import re

import pytest
import yaml

from compare.running import ENVIRONMENT, write_files
from opferry.compare.examples import fixtures, project
from support import run_opferry
from support.modules import compiler


def method(name, to, *examples):
    return {"method": f"at::Tensor::{name}", "to": to, "include": "mine.h", "examples": [*examples]}


# Each rule, with what must be said about it.
RULES = {
    "right": (method("numel", "mine::count($self)", "x.numel()", "{ return xt.numel() + 1; }"), ""),
    "wrong": (method("dim", "mine::count($self)", "x.dim()"), "expected 2, got 12"),
    "copies": (method("t", "opferry::clone(opferry::t($self))", "x.t()"), "expected storage of"),
    "broken": (method("is_cpu", "mine::absent($self)", "x.is_cpu()"), "does not compile against"),
    "idle": (method("nbytes", "mine::count($self)", "x.size(0)"), "the rule does not apply"),
    "bare": (method("itemsize", "mine::count($self)"), "no example"),
    "throws": (method("stride", "opferry::stride($self, $args)", "x.stride(7)"), "every example"),
    "refuses": (
        {"method": "at::Tensor::sqrt", "unsupported": "no", "hint": "do without"}
        | {"examples": ["pos.sqrt()"]},
        "",
    ),
    "python": ({"python": "torch.tanh", "to": "mine.tanh", "examples": ["torch.tanh(a)"]}, ""),
    "gradient": (
        {"python": "torch.sin", "to": "mine.sin", "examples": ["torch.sin(a)"]},
        "the gradient of a",
    ),
}
FILES = {
    "rules.yaml": yaml.safe_dump([{"id": f"mine.{k}", **rule} for k, (rule, _) in RULES.items()]),
    "mine.h": '#include "opferry/tensor.h"\nnamespace mine {\n'
    "inline int64_t count(const paddle::Tensor& x) { return x.numel(); }\n}\n",
    "mine.py": "def tanh(x):\n    return x.tanh()\ndef sin(x):\n    return x.detach().sin()\n",
}


@pytest.fixture(scope="module")
def said(tmp_path_factory):
    """What was printed about each rule that is not proved."""
    file = write_files(tmp_path_factory.mktemp("rules"), FILES) / "rules.yaml"
    environment = {**ENVIRONMENT, "CXX": " ".join(compiler())}
    printed = run_opferry("rules", "check", file, "--run", env=environment, status=1).stdout
    assert printed.endswith("3 of 10 rules proved\n")
    return dict(re.findall(r"mine\.(\w+) is not proved\n((?:  .*\n)+)", printed))


@pytest.mark.parametrize("name", RULES)
def test_a_rule_gets_its_verdict(said, name):
    expected = RULES[name][1]
    assert expected in said[name] if expected else name not in said


def test_examples_are_offered_every_fixture():
    assert {*project.TENSORS, "undefined"} == fixtures.FIXTURES.keys()
    assert {*project.LEAVES} == fixtures.LEAVES.keys()
