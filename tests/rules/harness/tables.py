"""Reads rules and their examples from the YAML tables."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import yaml

from support import ROOT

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


def table_paths() -> list[Path]:
    return sorted(RULES_DIR.glob("*/**/*.yaml"))


def read_table(path: Path) -> Any:
    return yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def load_rules() -> list[Rule]:
    rules = []
    for path in table_paths():
        document = read_table(path)
        table = path.relative_to(RULES_DIR).with_suffix("").as_posix()
        for row in document if isinstance(document, list) else document["rules"]:
            examples = tuple(_example(row["id"], entry) for entry in row.get("examples", []))
            rules.append(Rule(table, row["id"], row, examples))
    return rules


def _example(rule: str, entry: Any) -> Example:
    if isinstance(entry, dict):
        kind, code = next(iter(entry.items()))
        return Example(rule, kind, str(code).strip())
    return Example(rule, "cpu", str(entry).strip())
