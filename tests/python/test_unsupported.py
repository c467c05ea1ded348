"""What is unsupported or unproved is said so, and only the line that needs it fails."""

import json
import sys

import pytest

from opferry.engine.proofs import Form, Proofs
from python.examples import WITHOUT_TORCH
from support import convert, run, run_opferry

DEAD_BRANCHES = """from typing import Optional
import torch
import torch.nn.functional as F
from torch.fx import Tracer, wrap

__all__ = ["wrap"]


class Mine(Tracer):
    def trace(self, node: Optional[torch.fx.Node] = None, graph: torch.fx.Graph | None = None): ...


class Cache:
    def untyped_storage(self):
        return "ours"


def storage(holder):
    return holder.untyped_storage()


if hasattr(torch, "npu"):
    torch.npu.synchronize()
print(F.relu(torch.ones(1)).item(), isinstance(1, Tracer), storage(Cache()))
for attempt in [
    Mine,
    lambda: wrap(abs),
    lambda: F.nothing(1),
    lambda: torch.sum(torch.ones(1), names=["a"]),
    lambda: storage(torch.ones(1)),
    lambda: bool(torch.backends.nowhere.enabled),
]:
    try:
        attempt()
    except NotImplementedError as error:
        print(str(error).split()[0])
"""


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    source = tmp_path_factory.mktemp("source")
    (source / "main.py").write_text(DEAD_BRANCHES)
    return convert(source, tmp_path_factory.mktemp("port") / "out", status=1)


def test_the_module_imports_and_each_use_fails_by_its_name(port):
    command = [sys.executable, "-B", port.output / "main.py"]
    assert run(command, env={"PYTHONPATH": str(WITHOUT_TORCH)}).stdout.splitlines() == [
        "1.0 False ours",
        "torch.fx.Tracer",
        "torch.fx.wrap",
        "torch.nn.functional.nothing",
        "torch.sum",
        "torch.Tensor.untyped_storage",
        "torch.backends.nowhere.enabled",
    ]


def test_the_port_is_still_reported_with_or_without_its_markers(port, tmp_path):
    text = (port.output / "main.py").read_text()
    assert "import torch" not in text
    assert "# opferry: unsupported torch.npu.synchronize; " in text
    assert run_opferry("convert", port.output, "--diff", status=1).stdout == ""
    bare = [line for line in text.splitlines(keepends=True) if "# opferry" not in line]
    (tmp_path / "main.py").write_text("".join(bare))
    checked = run_opferry(
        "check", "--fail-on", "unsupported", "--format", "json", tmp_path, status=1
    )
    found = {each["api"] for each in json.loads(checked.stdout)["findings"]}
    assert {"torch.npu.synchronize", "torch.fx.Tracer", "torch.sum", "wrap"} <= found


def test_a_refusal_names_its_argument(port):
    (finding,) = [each for each in port.findings("unsupported") if each["api"] == "torch.sum"]
    assert finding["message"] == "the argument `names` is not converted"


def test_unproved_uses_are_counted_apart(tmp_path):
    (tmp_path / "a.py").write_text("import torch\ntorch.manual_seed(1)\nx.apply_(abs)\n")
    report = tmp_path / "report.json"
    done = run_opferry("convert", tmp_path / "a.py", "-o", tmp_path / "out", "--report", report)
    assert "2 with a caveat (1 unproved)" in done.stdout
    assert json.loads(report.read_text())["summary"]["unproved"] == 1


PROOFS = Proofs("torch.f\t3\tinput dim mode *rest? keepdim weight? **\tmode='area' weight=*\n")


@pytest.mark.parametrize(
    ("api", "form", "code", "words"),
    [
        ("torch.f", Form((None, "1"), (("keepdims", "True"), ("mode", "'nearest'"))), None, ""),
        ("torch.g", Form(), "unproved", "no test"),
        ("torch.f", Form((None, None, None, None)), "unproved", "`rest`"),
        ("torch.f", Form((), (("other", None),)), "unproved", "`other`"),
        ("torch.f", Form(unpacks_positional=True), "unproved", "with `rest` under"),
        ("torch.f", Form(unpacks_keywords=True), "unproved", "with `weight` under"),
        ("torch.f", Form((None, None, "'area'")), "unsupported-api", "`mode='area'`"),
        ("torch.f", Form((), (("weight", None),)), "unsupported-api", "`weight`"),
    ],
)
def test_a_call_is_bound_to_its_signature(api, form, code, words):
    objection = PROOFS.objection(api, form)
    assert (objection and objection.code) == code
    assert code is None or words in objection.message
