"""The harness catches each way in which a rule can be wrong."""

from collections.abc import Iterator

import pytest
import yaml

from rules.harness.building import WORK, locked
from rules.harness.proof import Proof
from rules.harness.tables import Example, Rule

# The method, a wrong template for it, an example, and what the harness must say.
FAULTS = {
    "values": ("sqrt", "opferry::abs($self)", "pos.sqrt()", "expected values"),
    "rounding": (
        "exp",
        "opferry::mul(opferry::exp($self), 1.00001)",
        "x.exp()",
        "expected values",
    ),
    "dtype": (
        "tanh",
        "opferry::to(opferry::tanh($self), paddle::DataType::FLOAT64)",
        "x.tanh()",
        "expected dtype",
    ),
    "shape": ("sin", "opferry::flatten(opferry::sin($self))", "x.sin()", "expected shape"),
    "strides": ("neg", "opferry::contiguous(opferry::neg($self))", "xt.neg()", "expected strides"),
    "alias": ("t", "opferry::clone(opferry::t($self))", "x.t()", "expected storage of x"),
    "input": ("abs", "opferry::clone(opferry::abs_($self))", "x.abs()", "input x: expected values"),
    "number": ("dim", "$self.numel()", "x.dim()", "expected 2, got 12"),
    "kind": ("ndimension", "2.0 + 0 * $self.numel()", "x.ndimension()", "expected 2, got 2.0"),
    "no error": ("sign", "$self", "undefined.sign()", "the port returned"),
    "exception type": ("all", "opferry::view($self, {5})", "x.all(7)", "raised IndexError"),
    "crash": ("floor", "(std::abort(), $self)", "x.floor()", "Paddle crashed"),
    "compiler": ("ceil", "opferry::missing($self)", "x.ceil()", "does not compile against Paddle"),
    "idle": ("erf", "opferry::erf($self)", "x.numel()", "did not fire"),
    "leftover": ("tan", "opferry::tan($self)", "x.tan().to_sparse()", "is not converted"),
    "only throws": ("any", "opferry::any($self, 7)", "x.any(7)", "every example throws"),
}


def faulty_rule(fault: str) -> Rule:
    method, template, code, _ = FAULTS[fault]
    row = {"id": fault, "method": f"at::Tensor::{method}", "to": template}
    if method in ("all", "any"):
        row |= {"params": ["dim", "keepdim"], "ignore": ["dim", "keepdim"]}
    return Rule(
        "faults", fault, {**row, "include": "opferry/ops.h"}, (Example(fault, "cpu", code),)
    )


@pytest.fixture(scope="module")
def proof() -> Iterator[Proof]:
    rules = [faulty_rule(fault) for fault in FAULTS]
    with locked(WORK / "faults") as folder:
        (folder / "faults.yaml").write_text(yaml.safe_dump([rule.fields for rule in rules]))
        yield Proof(folder, rules, ["--rules", folder / "faults.yaml"])


@pytest.mark.parametrize("fault", FAULTS)
def test_a_wrong_rule_is_caught(proof: Proof, fault: str) -> None:
    assert FAULTS[fault][3] in "\n".join(proof.failures(faulty_rule(fault)))
