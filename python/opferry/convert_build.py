"""`python -m opferry.convert_build REQUEST.json RESPONSE.json`, as the opferry program runs it.

The request has the `target`, the project's `root` and its `files`, the paths of the Python `rules`
and of the `runtime`'s modules, whether to `delegate` to PaConvert, and the number of `jobs`. The
response has the changed `files`, the `findings`, the `runtime` files that the result imports,
`notes` for the summary, how many uses were `suppressed`, and whether it is `provisional`.
"""

import argparse
import base64
import dataclasses
import json
import sys
from pathlib import Path
from typing import Any

from opferry.build_files import Result, convert_build_files, note_unconverted_modules
from opferry.project import Project
from opferry.python_files import convert_python_files
from opferry.python_module import Delegation
from opferry.python_rules import RuleTable
from opferry.runtime_modules import closure


def convert(request: dict[str, Any]) -> Result:
    project = Project(Path(request["root"]), request["files"])
    result = convert_build_files(project)
    rows = json.loads(Path(request["rules"]).read_bytes()) if "rules" in request else []
    if rules := RuleTable(rows):
        mode: Delegation = "now" if request["delegate"] else "later"
        mode = mode if request["target"] == "paddle" else "never"
        convert_python_files(project, rules, mode, request["jobs"], result)
    else:
        note_unconverted_modules(project, result)
    if "runtime" in request:
        result.runtime = closure(result.runtime, Path(request["runtime"]))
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
        "runtime": result.runtime,
        "notes": result.notes,
        "suppressed": result.suppressed,
        "provisional": result.provisional,
    }
    arguments.response.write_text(json.dumps(response), "ascii")


if __name__ == "__main__":
    main()
