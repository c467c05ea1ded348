"""`python -m opferry.convert_build REQUEST.json RESPONSE.json`, as the opferry program runs it.

The request has the project's `root` and its `files`. The response has the changed `files`, the
`findings`, the `runtime` files that the result imports, and `notes` for the summary.
"""

import argparse
import base64
import dataclasses
import json
import sys
from pathlib import Path

from opferry.build_files import convert_build_files
from opferry.project import Project


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="opferry.convert_build")
    parser.add_argument("request", type=Path)
    parser.add_argument("response", type=Path)
    arguments = parser.parse_args(argv)
    try:
        request = json.loads(arguments.request.read_text("utf-8", "surrogateescape"))
        result = convert_build_files(Project(Path(request["root"]), request["files"]))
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
    }
    arguments.response.write_text(json.dumps(response), "ascii")


if __name__ == "__main__":
    main()
