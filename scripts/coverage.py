"""Prints docs/coverage.md from the rules and the proofs. A test fails when the two differ."""

import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "python"))
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from conformance.table import TABLE, names_of
from rules.harness.tables import read_table, table_name, table_paths

KINDS = (
    "function method operator field constructor conversion type constant macro header launch api"
    " python python_build python_method python_attribute python_set python_del"
    " python_import python_requirement"
)
PROOFS = {"cpu": "runs on the CPU", "gpu": "runs on a GPU", "compile": "compiles"}
INTRODUCTION = """# API coverage

Generated from the rule tables by `scripts/coverage.py`. An API that is not listed is reported as
unsupported. One that is listed may still have an overload that no rule fits, which is reported too;
`opferry rules explain API` shows the conditions.

The proof is what the rule's [examples](testing.md) do. Those that run are compared with PyTorch:
on the CPU under Paddle, and on a GPU [over a double of Paddle](cuda.md#what-has-been-checked).

For Python, the proof is the [conformance run](conformance.md). The number after a name is that
of its cases that passed. Arguments in brackets are `unproved`, or with `=` refused.
"""

Row = dict[str, Any]


def subjects(rule: Row) -> list[str]:
    names = [rule.get(kind, []) for kind in KINDS.split()]
    listed = [name for each in names for name in ([each] if isinstance(each, str) else each)]
    return list(dict.fromkeys(listed))


def outcome(rule: Row) -> str:
    if "unsupported" in rule:
        return f"unsupported: {rule['unsupported']}"
    return f"caveat: {rule['caveat']}" if "caveat" in rule else "converted"


def proof(rule: Row) -> str:
    if "python_build" in rule and "unsupported" not in rule:
        return "is read by a converted `setup.py`"
    kinds = {
        next(iter(each)) if isinstance(each, dict) else "cpu" for each in rule.get("examples", [])
    }
    runs = [text for kind, text in PROOFS.items() if kind in kinds - {"compile"}]
    return "" if "unsupported" in rule else ", ".join(runs) or PROOFS["compile"]


def python_proofs() -> dict[str, str]:
    """How each name is listed, if a case of it has passed."""
    listed = {}
    for line in TABLE.read_text().splitlines():
        if line[0] != "#" and (row := line.split("\t"))[1].isdigit() and int(row[1]):
            doubted = [word.strip("*?") for word in row[2].split() if word.endswith("?")]
            arguments = ", ".join(f"`{each}`" for each in [*doubted, *row[3].split()])
            listed[row[0]] = f"`{row[0]}` {row[1]}" + f" ({arguments})" * bool(arguments)
    return listed


def cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


def section(table: Path, proofs: dict[str, str]) -> str:
    rows: dict[tuple[str, str], list[str]] = defaultdict(list)
    for rule in read_table(table)["rules"]:
        if not (rule.get("examples") or "unsupported" in rule or "python_build" in rule):
            continue
        is_judged = "unsupported" not in rule and bool(names_of(rule))
        for name in subjects(rule):
            if not is_judged:
                rows[outcome(rule), proof(rule)].append(f"`{name}`")
            elif name in proofs:
                rows[outcome(rule), "conformance"].append(proofs[name])
            elif any(isinstance(each, dict) for each in rule["examples"]):
                rows[outcome(rule), "not run here; [tests of its own](python.md#devices)"].append(
                    f"`{name}`"
                )
            else:
                rows["unproved", ""].append(f"`{name}`")
    lines = [
        f"\n## {table_name(table)}\n",
        "| API | Outcome | Proof |",
        "|---|---|---|",
    ]
    for (result, how), names in rows.items():
        listed = " ".join(dict.fromkeys(names))
        lines.append(f"| {cell(listed)} | {cell(result).replace('<', '&lt;')} | {how} |")
    return "\n".join(lines) + "\n" if rows else ""


if __name__ == "__main__":
    print(
        INTRODUCTION + "".join(section(table, python_proofs()) for table in table_paths()), end=""
    )
