"""A rule's `scope` holds each constant that the rule lists, with the value that it writes."""

from pathlib import Path

from rules.harness.tables import load_rules
from support import paddle_framework, run, runtime_roots


def test_every_listed_name_is_in_its_scope(tmp_path: Path) -> None:
    rows = [rule.fields for rule in load_rules() if "scope" in rule.fields]
    assert rows
    lines = ['#include "opferry/tensor.h"']
    for row in rows:
        listed = row["constant"]
        for constant in [listed] if isinstance(listed, str) else listed:
            name = constant.rpartition("::")[2]
            lines.append(f"static_assert({row['scope']}::{name} == {row['to']});")
    source = tmp_path / "scopes.cpp"
    source.write_text("\n".join(lines))
    flags = [*(f"-I{root}" for root in runtime_roots()), *paddle_framework().compile_flags]
    run(["g++", "-std=c++17", "-fsyntax-only", *flags, source])
