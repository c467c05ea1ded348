"""What must hold for the rule tables without building anything."""

import functools
import json
import re
from collections import Counter
from pathlib import Path

import jsonschema
import pytest

from rules.harness.tables import RULES_DIR, Rule, load_rules, read_table, table_paths
from support import run_opferry, runtime_roots

RULES = load_rules()
each_table = pytest.mark.parametrize(
    "path", table_paths(), ids=lambda path: path.relative_to(RULES_DIR).with_suffix("").as_posix()
)


@each_table
def test_table_follows_the_schema(path: Path) -> None:
    jsonschema.validate(read_table(path), json.loads((RULES_DIR / "schema.json").read_text()))


@each_table
def test_the_program_accepts_the_table(path: Path) -> None:
    run_opferry("rules", "check", path)


def test_every_converting_rule_has_an_example() -> None:
    assert [rule.id for rule in RULES if rule.converts and not rule.examples] == []


def test_no_rule_replaces_another() -> None:
    assert [name for name, count in Counter(rule.id for rule in RULES).items() if count > 1] == []


@functools.cache
def words_reached_from(header: str) -> frozenset[str]:
    texts: dict[str, str] = {}
    pending = [header]
    while pending:
        name = pending.pop()
        paths = [root / name for root in runtime_roots() if (root / name).exists()]
        if paths and name not in texts:
            texts[name] = re.sub(r"//.*", "", paths[0].read_text())
            pending += re.findall(r'#include "(opferry/[^"]+)"', texts[name])
    return frozenset(re.findall(r"\w+", " ".join(texts.values())))


def as_list(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value


def undeclared_names(rule: Rule) -> set[str]:
    template = rule.fields.get("to", "")
    names = set(re.findall(r"opferry::(?:\w+::)*(\w+)(?![\w:$])", template))
    if re.search(r"opferry::(\w+::)*\$name\b", template):
        for key in ("function", "method", "type", "constant"):
            names |= {name.rpartition("::")[2] for name in as_list(rule.fields.get(key, []))}
    headers = ["opferry/extension.h", *as_list(rule.fields.get("include", []))]
    return {name for name in names if "*" not in name}.difference(*map(words_reached_from, headers))


def test_every_rule_includes_what_it_names() -> None:
    """The examples share a file, where one rule's include would cover for another's."""
    missing = {rule.id: undeclared_names(rule) for rule in RULES if not rule.needs_cuda}
    assert {name: names for name, names in missing.items() if names} == {}
