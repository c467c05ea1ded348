"""One case for each rule: its examples do under Paddle what they do under PyTorch."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from rules.harness.building import INCLUDE, WORK, digest, locked
from rules.harness.proof import Proof, Refusals, examples_without_cuda
from rules.harness.tables import Rule, load_rules
from rules.harness.trial import convert_source
from support import convert, newest_torch_root
from support.samples import snapshot

RULES = [rule for rule in load_rules() if examples_without_cuda(rule)]
CONVERTING = [rule for rule in RULES if rule.converts]
UNSUPPORTED = [rule for rule in RULES if not rule.converts]


def label(rule: Rule) -> str:
    return f"{rule.table}:{rule.id}"


def selected(request: pytest.FixtureRequest, rules: list[Rule]) -> list[Rule]:
    """Those of `rules` whose cases run in this session, or all of them if there is none."""
    cases = [item.callspec.params for item in request.session.items if hasattr(item, "callspec")]
    return [rule for rule in rules if any(case.get("rule") is rule for case in cases)] or rules


@pytest.fixture(scope="module")
def proof(request: pytest.FixtureRequest) -> Iterator[Proof]:
    rules = selected(request, CONVERTING)
    with locked(WORK / f"tables-{digest(sorted({rule.table for rule in rules}))}") as folder:
        yield Proof(folder, rules)


@pytest.fixture(scope="module")
def refusals(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Refusals:
    return Refusals(tmp_path_factory.mktemp("refusals"), selected(request, UNSUPPORTED))


def fail_with(failures: list[str]) -> None:
    if failures:
        pytest.fail("\n\n".join(failures), pytrace=False)


def files_in(folder: Path) -> dict[str, str]:
    return {name: content.decode() for name, content in sorted(snapshot(folder).items())}


@pytest.mark.parametrize("rule", CONVERTING, ids=label)
def test_behaves_the_same(proof: Proof, rule: Rule) -> None:
    fail_with(proof.failures(rule))


@pytest.mark.parametrize("rule", UNSUPPORTED, ids=label)
def test_is_refused(refusals: Refusals, rule: Rule) -> None:
    fail_with(refusals.failures(rule))


def test_converting_the_output_changes_nothing(proof: Proof, tmp_path: Path) -> None:
    output = proof.trial.conversion.output
    again = convert(output, tmp_path / "again", "--", "-isystem", INCLUDE / "paddle")
    assert again.summary["uses"] == 0
    assert files_in(again.output) == files_in(output)


def test_the_newest_headers_give_the_same_output(proof: Proof, tmp_path: Path) -> None:
    first = proof.trial.conversion
    source = (first.source / "examples.cpp").read_text()
    newest = convert_source(source, tmp_path, "--torch-root", newest_torch_root())
    assert newest.findings("unsupported", "unanalysed") == first.findings(
        "unsupported", "unanalysed"
    )
    assert (newest.output / "examples.cpp").read_text() == proof.trial.converted
