"""Converting one module in this process, by the built-in rules."""

from dataclasses import dataclass

import pytest

from opferry.python_module import ConvertedModule, convert_module
from opferry.python_rules import RuleTable
from rules.harness.tables import load_rules


@pytest.fixture(scope="session")
def rule_rows():
    """The rows, as the program hands them over."""
    texts = ("to", "unsupported", "caveat", "hint")
    return [
        {"id": rule.id, "kind": kind, "name": name}
        | {key: rule.fields.get(key, "") for key in texts}
        for rule in load_rules(python=True)
        for kind, names in rule.fields.items()
        if kind.startswith("python")
        for name in ([names] if isinstance(names, str) else names)
    ]


@pytest.fixture(scope="session")
def rule_table(rule_rows):
    return RuleTable(rule_rows)


@dataclass
class Result:
    module: ConvertedModule

    @property
    def text(self):
        return self.module.content.decode()

    def apis(self, status):
        return [finding.api for finding in self.module.findings if finding.status == status]


@pytest.fixture
def convert_text(rule_table):
    """Also checks what must hold for every file."""

    def convert(source, path="module.py", mode="now"):
        content = source if isinstance(source, bytes) else source.encode()
        first = convert_module(path, content, rule_table, mode)
        if first.content != content:
            compile(first.content, path, "exec")
        assert convert_module(path, first.content, rule_table, mode).content == first.content
        return Result(first)

    return convert
