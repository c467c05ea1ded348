"""What must hold for the rule tables without building anything."""

import functools
import json
import re
import shutil
import sys
from collections import Counter
from pathlib import Path

import jsonschema
import pytest

from rules.harness.tables import RULES_DIR, Rule, load_rules, read_table, table_name, table_paths
from support import ROOT, paddle_framework, run, run_opferry, runtime_roots

RULES = load_rules()
each_table = pytest.mark.parametrize("path", table_paths(), ids=table_name)


@each_table
def test_table_follows_the_schema(path: Path) -> None:
    jsonschema.validate(read_table(path), json.loads((RULES_DIR / "schema.json").read_text()))


@each_table
def test_the_program_accepts_the_table(path: Path) -> None:
    run_opferry("rules", "check", path)


def test_every_converting_rule_has_an_example() -> None:
    """That of ported.yaml is not about PyTorch's API, and tests/cli/test_ported.py covers it."""
    bare = [rule.id for rule in RULES if rule.converts and not rule.examples]
    assert bare == ["ported.ambiguous"]


def test_every_name_that_a_template_passes_on_has_an_example() -> None:
    """`opferry::$name` promises a function of each listed name."""
    untried = {
        rule.id: names_called(rule)
        - set(re.findall(r"\w+", " ".join(e.code for e in rule.examples)))
        for rule in RULES
        if "$name" in rule.fields.get("to", "")
    }
    assert {name: names for name, names in untried.items() if names} == {}


def test_no_rule_replaces_another() -> None:
    uses = Counter(rule.id for rule in load_rules(None))
    assert [name for name, count in uses.items() if count > 1] == []


@functools.cache
def words_reached_from(header: str) -> frozenset[str]:
    """The words of the runtime's own headers, with macros expanded."""
    roots = [f"-I{root}" for root in runtime_roots()]
    command = ["g++", "-std=c++17", "-E", *roots, *paddle_framework().compile_flags]
    if nvcc := shutil.which("nvcc"):
        command += ["-D__CUDACC__", "-isystem", Path(nvcc).resolve().parents[1] / "include"]
    output = run([*command, "-include", header, "-x", "c++", "-"]).stdout
    pieces = re.findall(r'^# \d+ "[^"]*/opferry/.*\n((?:(?!# ).*\n)*)', output, re.MULTILINE)
    return frozenset(re.findall(r"\w+", " ".join(pieces)))


def as_list(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value


def names_called(rule: Rule) -> set[str]:
    listed = [name for key in ("function", "method") for name in as_list(rule.fields.get(key, []))]
    return {name.rpartition("::")[2] for name in listed if "*" not in name}


def undeclared_names(rule: Rule) -> set[str]:
    template = rule.fields.get("to", "")
    names = set(re.findall(r"opferry::(?:\w+::)*(\w+)(?![\w:$])", template))
    if re.search(r"opferry::(\w+::)*\$name\b", template):
        for key in ("function", "method", "type", "constant"):
            names |= {name.rpartition("::")[2] for name in as_list(rule.fields.get(key, []))}
    if not names:
        return set()
    includes = [name for name in as_list(rule.fields.get("include", [])) if "opferry/" in name]
    headers = ["opferry/extension.h", *includes]
    return {name for name in names if "*" not in name}.difference(*map(words_reached_from, headers))


def test_every_rule_includes_what_it_names() -> None:
    """The examples share a file, where one rule's include would cover for another's."""
    missing = {rule.id: undeclared_names(rule) for rule in RULES}
    assert {name: names for name, names in missing.items() if names} == {}


def test_the_coverage_table_is_current() -> None:
    """To renew it: .venv/bin/python scripts/coverage.py > docs/coverage.md"""
    generated = run([sys.executable, "-P", ROOT / "scripts/coverage.py"]).stdout
    assert generated == (ROOT / "docs/coverage.md").read_text()
