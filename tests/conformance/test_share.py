"""A seeded share of the conformance run, against the table that ships."""

import os
import random

import pytest

from conformance import converting, expected, table
from conformance.results import Export, Verdict
from opferry.engine.proofs import Proofs
from rules.harness.tables import load_rules

SHARES = {
    "operators": 40,
    "subscripts": 17,
    "modules": 10,
    "optimizers": 3,
}  # Groups of each suite.
SHIPPED = table.TABLE.read_text()


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    draw, files = random.Random(int(os.environ.get("OPFERRY_TEST_SEED", 0))), {}
    for suite, share in SHARES.items():
        most = 40 if suite == "subscripts" else 2
        drawn = expected.prepare(suite, lambda groups, n=share: draw.sample(groups, n), most)
        files |= {f"{suite}/{group}": file for group, file in drawn.items()}
    found, _ = converting.run(files, tmp_path_factory.mktemp("conformance"), exports=1)
    table.apply(SHIPPED, found)
    return found


def test_none_is_wrong(records):
    assert [each for each in records if each.result.verdict is Verdict.WRONG] == []


def test_nearly_all_that_is_converted_runs(records):
    verdicts = [each.result.verdict for each in records]
    assert verdicts.count(Verdict.RIGHT) > 1000
    assert verdicts.count(Verdict.RAISES) <= 0.01 * len(verdicts)


def test_nearly_all_exports_and_none_is_wrong(records):
    exported = [each for each in records if each.export]
    assert [each for each in exported if each.export.verdict is Export.WRONG] == []
    verdicts = [each.export.verdict for each in exported]
    assert verdicts.count(Export.DYNAMIC) > 50
    assert verdicts.count(Export.DYNAMIC) + verdicts.count(Export.FIXED) >= 0.85 * len(verdicts)


def test_the_table_has_what_passes(records):
    proofs = Proofs(SHIPPED)
    passed = (
        each for each in records if each.result.verdict is Verdict.RIGHT and each.form != "errors"
    )
    calls = {call for each in passed for call in each.calls if not call.is_delegated}
    assert [call for call in calls if proofs.objection(call.api, call.form)] == []


def test_the_table_has_no_name_without_a_rule():
    ruled = {name for rule in load_rules(python=True) for name in table.names_of(rule.fields)}
    rows = (line.split("\t") for line in SHIPPED.splitlines() if line[0] != "#")
    assert {name for name, cases, *_ in rows if cases != "differs"} - ruled == set()
