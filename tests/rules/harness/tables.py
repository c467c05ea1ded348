"""Reads rules and their examples from the YAML tables."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import yaml

from support import ROOT
from support.targets import TARGETS, rule_folders

RULES_DIR = ROOT / "rules"

Kind = Literal["cpu", "gpu", "compile"]


@dataclass(frozen=True)
class Example:
    rule: str
    kind: Kind
    code: str


@dataclass(frozen=True, eq=False)
class Rule:
    table: str  # such as "paddle/reductions"
    id: str
    fields: dict[str, Any]
    examples: tuple[Example, ...]

    @property
    def converts(self) -> bool:
        return "unsupported" not in self.fields

    @property
    def needs_cuda(self) -> bool:
        """Whether its examples can only be parsed and compiled with the CUDA toolkit."""
        return self.table.rpartition("/")[2].startswith("cuda")


def table_paths(target: str | None = None) -> list[Path]:
    """Those of one target, or all."""
    targets = [target] if target else TARGETS
    folders = {folder for name in targets for folder in rule_folders(name)}
    return sorted((path for folder in folders for path in folder.rglob("*.yaml")), key=table_name)


def table_name(path: Path) -> str:
    """Such as "common/views" or "paddle/reductions"."""
    parts = path.relative_to(ROOT).with_suffix("").parts
    return "/".join(part for part in parts if part not in ("rules", "targets"))


def read_table(path: Path) -> Any:
    return yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def load_rules(target: str | None = "paddle", *, python: bool = False) -> list[Rule]:
    """The rules about C++, or those about Python."""
    rules = []
    for path in table_paths(target):
        document = read_table(path)
        table = table_name(path)
        for row in document if isinstance(document, list) else document["rules"]:
            if any(key.startswith("python") for key in row) != python:
                continue
            examples = tuple(_example(row["id"], entry) for entry in row.get("examples", []))
            rules.append(Rule(table, row["id"], row, examples))
    return rules


def _example(rule: str, entry: Any) -> Example:
    if isinstance(entry, dict):
        kind, code = next(iter(entry.items()))
        return Example(rule, kind, str(code).strip())
    return Example(rule, "cpu", str(entry).strip())
