"""`python -m opferry.convert_build REQUEST.json RESPONSE.json`, as the opferry program runs it.

The request has the `target`, the project's `root` and its `files`, which of those are `vendored`,
the `others` that the program does not read as C++, the path of the Python `rules`, whether to
`delegate` to PaConvert, the number of `jobs`, and the `seconds` of processor time for one file.

The response has the changed `files`, the `findings`, the `runtime` files that the result names,
`notes` for the summary, how many uses were `suppressed`, and whether it is `provisional`. One that
must not be cached has the key `transient`.

A response that has `inline` files has nothing else. The program converts those, and asks again with
their `files` and `findings` under `inline`.
"""

import argparse
import base64
import dataclasses
import json
import sys
from pathlib import Path
from typing import Any

from opferry.build_files import convert_build_files
from opferry.cmake_files import is_cmake_file
from opferry.dependents import Dependents
from opferry.inline_sources import InlineSources
from opferry.limited_api import give_up_abi3
from opferry.other_files import report_other_files
from opferry.project import Project
from opferry.python_files import convert_python_files, survey_python_files
from opferry.python_module import Delegation
from opferry.python_rules import RuleTable
from opferry.result import Result


def convert(request: dict[str, Any]) -> Result:
    seconds, jobs = request.get("seconds", 0), request.get("jobs", 0)
    project = Project(
        Path(request["root"]), request["files"], seconds, jobs, request.get("vendored", [])
    )
    converts_python = request["target"] == "paddle"
    inline = InlineSources(project) if converts_python else None
    if inline and inline.files and "inline" not in request:
        return Result(inline=inline.files)
    rows = json.loads(Path(request["rules"]).read_bytes()) if "rules" in request else []
    dependents = Dependents(project, rows)
    # A vendor's own package keeps its operators.
    own = set(filter(project.has_package, RuleTable(rows).vendors()))
    if rules := RuleTable(row for row in rows if row["name"].partition(".")[0] not in own):
        mode: Delegation = "now" if request["delegate"] else "later"
        mode = mode if converts_python else "never"
        result = convert_python_files(project, rules, mode, dependents)
    else:
        result = survey_python_files(project, dependents)
    # Requirements that no Python or build goes with are only reported.
    if any(path.endswith(".py") or is_cmake_file(path) for path in project.files):
        convert_build_files(project, dependents, result, converts_python=converts_python)
    if inline:
        answer = request.get("inline", {"files": {}, "findings": []})
        inline.write_back(answer["files"], answer["findings"], result)
    give_up_abi3(project, result)
    others = request.get("others", [])
    report_other_files(dependents, others, result, only_build=not converts_python)
    result.is_transient |= project.has_found_unlisted
    for path, failure in project.given_up.items():
        result.give_up(path, failure)
    result.findings.sort()
    return result


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="opferry.convert_build")
    parser.add_argument("request", type=Path)
    parser.add_argument("response", type=Path)
    arguments = parser.parse_args(argv)
    try:
        request = json.loads(arguments.request.read_text("utf-8", "surrogateescape"))
        result = convert(request)
    except OSError as error:
        sys.exit(f"cannot read {error.filename}: {error.strerror}")
    response = {
        "files": [
            {"path": path, "base64": base64.b64encode(content).decode("ascii")}
            for path, content in sorted(result.changed.items())
        ],
        "findings": [dataclasses.asdict(finding) for finding in result.findings],
        "runtime": sorted(set(result.runtime)),
        "notes": result.notes,
        "inline": result.inline,
        "suppressed": result.suppressed,
        "provisional": result.provisional,
    }
    if result.is_transient:
        response["transient"] = True
    arguments.response.write_text(json.dumps(response), "ascii")


if __name__ == "__main__":
    main()
