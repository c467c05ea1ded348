"""What the program asks, and what it is told. lib/python/ is the other side.

Every request has:

- `root`, the listed `files`, which of those are `vendored`, and the `others` that are not C++;
- the Python files of the project that stay `unconverted`;
- `buffers`: for each file with unsaved text, a file that holds it;
- the `origins` of the lines of a port's files, and whether to `assume_upstream` where unknown;
- `target`: its `module`, whether it `converts_python`, and its `adapter`, a package or nothing;
- `rules`, the rows about Python, and whether to `delegate` to the target's own converter;
- the number of `jobs`, and the `seconds` of processor time for one file;
- a file to write its `progress` to, or nothing.

Its `task` is one of:

- `inline`: the C++ sources in the strings of these `paths`. The answer has those `sources`,
  by path and name.
- `convert`: the whole project. `inline` has what has become of those sources, and `memory` names
  a file that holds what earlier runs worked out, and is replaced.
- `fix`: the one use at `path`, `offset` and `api`.

The answer to the last two has the fields of a Result. Each answer says whether it is `transient`,
and else which files were sought and `absent`: it holds until those or the listed ones change.
"""

import base64
import importlib
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from opferry.driver import stages
from opferry.driver.python_file import Engine
from opferry.engine.inline_sources import Answer
from opferry.engine.target import Target
from opferry.project.files import Project
from opferry.project.memory import Memory
from opferry.project.modules import has_package
from opferry.rules.dependents import Dependents
from opferry.rules.table import RuleTable
from opferry.text.findings import Finding
from opferry.text.result import Result

Json = Mapping[str, Any]


def engine_for(request: Json) -> Engine:
    project = Project(
        Path(request["root"]),
        request["files"],
        buffers=request["buffers"],
        vendored=request["vendored"],
        unconverted=request["unconverted"],
        origins=request["origins"],
        assume_upstream=request["assume_upstream"],
        seconds=request["seconds"],
        jobs=request["jobs"],
        progress=request.get("progress", ""),
    )
    target = Target(request["target"]["module"], request["target"]["converts_python"])
    if adapter := request["target"]["adapter"]:
        target = importlib.import_module(adapter).adapt(target)
    rows = request["rules"]
    # A vendor's own package keeps its operators.
    table = RuleTable.for_modules(rows)
    if own := {name for name in table.vendors if has_package(project, name)}:
        table = RuleTable.for_modules(r for r in rows if r["name"].partition(".")[0] not in own)
    tables = table, RuleTable.for_build_scripts(rows)
    return Engine(project, target, *tables, Dependents(project, rows), request["delegate"])


def answer(engine: Engine, request: Json) -> Json:
    if request["task"] == "inline":
        sources = stages.find_inline_sources(engine, request["paths"])
        return {"sources": sources} | _basis(engine.project, is_transient=False)
    inline = {path: _read_answer(each) for path, each in request["inline"].items()}
    if request["task"] == "fix":
        path = request["path"]
        result = stages.fix_finding(
            engine, path, request["offset"], request["api"], inline.get(path)
        )
    else:
        has_converter = bool(engine.project.python_files) and engine.has_converter
        circumstances = sys.version, has_converter, frozenset(engine.module_rules.vendors)
        memory = Path(request["memory"])
        engine.project.memory = Memory(memory.read_bytes(), circumstances)
        result = stages.convert_project(engine, request["others"], inline)
        memory.write_bytes(engine.project.memory.save())
    return _as_json(result) | _basis(engine.project, result.is_transient or result.provisional)


def _basis(project: Project, is_transient: bool) -> dict[str, Any]:
    is_transient |= bool(project.given_up) or any(project.unlisted.values())
    return {"transient": is_transient, "absent": sorted(project.unlisted)}


def _read_answer(fields: Json) -> Answer:
    findings = tuple(Finding(*each) for each in fields["findings"])
    return Answer(tuple(sorted(fields["texts"].items())), findings)


def _as_json(result: Result) -> dict[str, Any]:
    return {
        "files": {path: base64.b64encode(text).decode() for path, text in result.changed.items()},
        "findings": result.findings,  # Each is a list, in the order of Finding's fields.
        "runtime": sorted(set(result.runtime)),
        "notes": result.notes,
        "suppressed": result.suppressed,
        "modules": result.modules,
    }
