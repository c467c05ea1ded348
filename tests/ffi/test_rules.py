"""The rules of --target tvm-ffi, its own and the shared, proved by their examples."""

import re
from collections.abc import Iterator
from pathlib import Path

import pytest

from cuda.proof import sources as gpu_sources
from ffi.gpu import examples as gpu_examples
from rules.harness.building import INCLUDE, WORK, digest, locked
from rules.harness.proof import Proof, Refusals, examples_without_cuda
from rules.harness.tables import Rule, load_rules
from support import convert, package_root

TARGET = "tvm-ffi"
ALL = load_rules(TARGET)
OWN = [rule for rule in ALL if not rule.table.startswith("common/")]
CONVERTING = [rule for rule in ALL if rule.converts and examples_without_cuda(rule)]
UNSUPPORTED = [rule for rule in ALL if not rule.converts and examples_without_cuda(rule)]

_KINDS = ("function", "method", "operator", "constructor", "conversion", "type", "constant", "api")


def label(rule: Rule) -> str:
    return f"{rule.table}:{rule.id}"


def subjects(rule: Rule) -> set[str]:
    listed = [rule.fields.get(kind, []) for kind in _KINDS]
    return {name for each in listed for name in ([each] if isinstance(each, str) else each)}


def tried_first(rule: Rule) -> list[str]:
    return [] if rule in OWN else [own.id for own in OWN if subjects(own) & subjects(rule)]


@pytest.fixture(scope="module")
def proof() -> Iterator[Proof]:
    with locked(WORK / f"{TARGET}-{digest(sorted({rule.table for rule in ALL}))}") as folder:
        yield Proof(folder, CONVERTING, target=TARGET)


@pytest.fixture(scope="module")
def refusals(tmp_path_factory: pytest.TempPathFactory) -> Refusals:
    return Refusals(tmp_path_factory.mktemp("refusals"), UNSUPPORTED, target=TARGET)


@pytest.mark.parametrize("rule", CONVERTING, ids=label)
def test_behaves_the_same(proof: Proof, rule: Rule) -> None:
    if failures := proof.failures(rule, tried_first(rule)):
        pytest.fail("\n\n".join(failures), pytrace=False)


@pytest.mark.parametrize("rule", UNSUPPORTED, ids=label)
def test_is_refused(refusals: Refusals, rule: Rule) -> None:
    if failures := refusals.failures(rule):
        pytest.fail("\n\n".join(failures), pytrace=False)


def test_converting_the_output_changes_nothing(proof: Proof, tmp_path: Path) -> None:
    output = proof.trial.conversion.output
    pybind11 = package_root("paddle") / "include/third_party"
    flags = ["-isystem", INCLUDE / "tvm_ffi", "-isystem", pybind11]
    flags += ["-include", "pybind11/pybind11.h"]
    again = convert(output, tmp_path / "again", "--target", TARGET, "--", *flags)
    assert again.summary["uses"] == 0
    assert (again.output / "examples.cpp").read_text() == proof.trial.converted


def test_every_converting_rule_has_an_example() -> None:
    """That of ported.yaml is not about PyTorch's API, and test_conversion.py covers it."""
    bare = [rule.id for rule in OWN if rule.converts and not rule.examples]
    assert bare == ["ffi.ported.ambiguous"]


def test_the_examples_for_streams_are_among_those_that_run_on_a_gpu() -> None:
    """tests/cuda/on_gpu.py builds one set of examples, for both targets."""
    rules = [rule for rule in OWN if rule.table == "tvm-ffi/cuda_streams"]
    own = {example.code for rule in rules for example in rule.examples if example.kind == "gpu"}
    assert own
    assert own <= {example.code for example in gpu_sources.EXAMPLES}


def test_the_other_examples_for_a_gpu_convert_and_compile(tmp_path: Path) -> None:
    """on_gpu.py runs them."""
    project = gpu_examples.write_project(tmp_path / "in")
    conversion = convert(project, tmp_path / "out", "--target", TARGET, "--verify")
    fired = {finding["rule"] for finding in conversion.findings("converted")}
    assert {example.rule for example in gpu_examples.EXAMPLES} <= fired


def test_no_rule_points_to_the_other_targets_api() -> None:
    texts = {rule.id: " ".join(map(str, rule.fields.values())) for rule in ALL}
    assert [name for name, text in texts.items() if re.search(r"paddle(\.|::)\w", text)] == []
