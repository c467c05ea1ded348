"""The table of proofs that ships with the converter, and the verdicts that follow from it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from conformance.results import Record, Result, Verdict
from opferry.engine.proofs import (
    ANY_VALUE,
    DIFFERS,
    UNPROVED_MARK,
    VERSION_LINE,
    Proofs,
    Signature,
    UnknownArgumentError,
)
from rules.harness.tables import load_rules
from support.paths import ROOT

TABLE = ROOT / "targets" / "paddle" / "adapter" / "proofs.tsv"
_HEAD = (
    f"{VERSION_LINE}\n# Written by scripts/conformance --write; docs/conformance.md explains it.\n"
)
_KINDS = ("python", "python_method", "python_attribute", "python_set", "python_del")


def names_of(fields: dict[str, Any]) -> list[str]:
    listed = (fields.get(kind, []) for kind in _KINDS)
    return [name for each in listed for name in ([each] if isinstance(each, str) else each)]


def _tested_elsewhere() -> Iterable[str]:
    """What needs a GPU or a compiler has examples that are only converted, and tests of its own."""
    for rule in load_rules(python=True):
        if rule.converts and any(example.kind != "cpu" for example in rule.examples):
            yield from names_of(rule.fields)


def make(records: list[Record], signatures: dict[str, str]) -> str:
    passed: Counter[str] = Counter()
    proved: defaultdict[str, set[str]] = defaultdict(set)
    refused: defaultdict[str, set[tuple[str, str | None]]] = defaultdict(set)
    differing = set()
    for record in records:
        verdict = record.result.verdict
        for call in record.calls:
            if call.is_delegated:
                may_raise = record.group.startswith("second_derivatives")
                if verdict is Verdict.WRONG or (verdict is Verdict.RAISES and not may_raise):
                    differing.add(call.api)
                continue
            try:
                given = dict(Signature(signatures[call.api]).bind(call.form))
            except UnknownArgumentError:
                continue
            if verdict is Verdict.RIGHT and record.form != "errors":
                passed[call.api] += 1
                proved[call.api].update(given)
            elif record.result.refused and record.result.refused[0] in given:
                refused[call.api].add(record.result.refused)
    rows = dict.fromkeys(differing, f"{DIFFERS}\t\t")
    rows |= dict.fromkeys(_tested_elsewhere(), "0\t*arguments **\t")
    for api, cases in passed.items():
        values = {
            f"{name}={value if name in proved[api] else ANY_VALUE}"
            for name, value in refused[api]
            if name not in proved[api] or (value and " " not in value)
        }
        rows[api] = f"{cases}\t{_marked(signatures[api], proved[api])}\t{' '.join(sorted(values))}"
    return _HEAD + "".join(f"{api}\t{row}\n" for api, row in sorted(rows.items()))


def _marked(signature: str, proved: set[str]) -> str:
    words = [word for word in signature.split() if word != "**"]
    if signature.endswith("**"):
        others = sorted(proved - {word.lstrip("*") for word in words})
        words += [*["*"] * (not any(word[0] == "*" for word in words)), *others, "**"]
    is_proved = {"", "arguments", *proved}.__contains__
    return " ".join(word + UNPROVED_MARK * (not is_proved(word.lstrip("*"))) for word in words)


def apply(table: str, records: list[Record]) -> None:
    """A case that the converter refuses, once it has the table, is reported."""
    proofs = Proofs(table)
    for record in records:
        for call in record.calls:
            objection = None if call.is_delegated else proofs.objection(call.api, call.form)
            if objection and objection.status == "unsupported":
                record.result = Result(Verdict.REPORTED, f"{call.api}: {objection.message}")
            elif call.is_delegated and proofs.differs(call.api):
                record.result = Result(Verdict.REPORTED, f"{call.api}: PaConvert's differs")
