"""Asks the Python engine in this process, as the program does."""

import base64
import functools
import importlib.util
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from opferry.driver import requests
from opferry.text.findings import Finding
from rules.harness.tables import load_rules
from support.paths import ROOT
from support.targets import description


@dataclass(frozen=True)
class Answer:
    changed: dict[str, bytes]
    findings: list[Finding]
    runtime: list[str]
    notes: list[str]
    suppressed: int
    modules: list
    transient: bool
    absent: list[str]

    def text(self, path: str = "setup.py") -> str:
        return self.changed[path].decode()

    def apis(self, status: str) -> list[str]:
        return [finding.api for finding in self.findings if finding.status == status]


@functools.cache
def adapter_of(target: str) -> Any:
    init = ROOT / "targets" / target / description(target)["python_adapter"] / "__init__.py"
    spec = importlib.util.spec_from_file_location(f"{target}_adapter", init)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def rows_of(id: str, fields: Mapping[str, Any], *, is_users: bool = False) -> list[dict[str, Any]]:
    texts = {key: fields.get(key, "") for key in ("to", "unsupported", "caveat", "hint")}
    flags = {"add_on": fields.get("add_on", False), "is_users": is_users}
    return [
        {"id": id, "kind": kind, "name": name, **texts, **flags}
        for kind, names in fields.items()
        if kind.startswith("python")
        for name in ([names] if isinstance(names, str) else names)
    ]


@functools.cache
def built_in_rows(target: str = "paddle") -> list[dict[str, Any]]:
    rules = load_rules(target, python=True)
    return [row for rule in rules for row in rows_of(rule.id, rule.fields)]


def write_files(root: Path, files: Mapping[str, str | bytes]) -> None:
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content if isinstance(content, bytes) else content.encode())


def request_for(root: Path, files, target: str = "paddle", **fields: Any) -> dict[str, Any]:
    keys = description(target)
    return {
        "task": "convert",
        "root": str(root),
        "files": list(files),
        "others": list(files),
        "vendored": [],
        "unconverted": [],
        "buffers": {},
        "origins": {},
        "assume_upstream": False,
        "inline": {},
        "target": {
            "module": keys["python_package"],
            "converts_python": keys.get("converts_python", False),
            "adapter": adapter_of(target).__name__ if "python_adapter" in keys else "",
        },
        "rules": built_in_rows(target),
        "delegate": True,
        "jobs": 1,
        "seconds": 60,
        "memory": str(root.with_name(f"{root.name}.memory")),
    } | fields


def ask(root: Path, files, target: str = "paddle", **fields: Any) -> Answer:
    """`files` are those to convert. What is remembered stays beside `root`."""
    request = request_for(root, files, target, **fields)
    Path(request["memory"]).touch()
    answer = dict(requests.answer(requests.engine_for(request), request))
    changed = {path: base64.b64decode(text) for path, text in answer.pop("files").items()}
    return Answer(changed, **answer)


def convert_twice(folder: Path, files, target: str = "paddle", **fields: Any) -> Answer:
    """Converts a project, and checks what must hold for every one."""
    write_files(folder / "first", files)
    first = ask(folder / "first", files, target, **fields)
    converted = {**files, **first.changed}
    write_files(folder / "second", converted)
    second = ask(folder / "second", converted, target, **fields)
    assert (second.changed, second.runtime) == ({}, first.runtime)
    return first
