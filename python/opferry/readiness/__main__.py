"""`python -m opferry.readiness FOLDER`, as lib/driver/plan.cpp runs it.

FOLDER holds the converted modules in `port/`, the originals of those that have findings in
`input/`, and `request.json`: the project's `name`, the `findings` by file, the number of `jobs`,
and the `seconds` for one file. A list of traces is printed, as JSON.
"""

import json
import sys
from pathlib import Path

from opferry.project.files import Project
from opferry.readiness.traces import Finding, Trace, trace_of, unread

_GIVEN_UP = frozenset(["limit", "timeout", "crash"])


def main(folder: Path) -> None:
    request = json.loads((folder / "request.json").read_text("utf-8"))
    findings = {path: [Finding(*f) for f in found] for path, found in request["findings"].items()}
    # A project whose root is a package imports itself by the name of that folder.
    (folder / "named").mkdir()
    root = (folder / "port").rename(folder / "named" / (request["name"] or "port"))
    paths = [path.relative_to(root).as_posix() for path in root.rglob("*.py") if path.is_file()]
    project = Project(root, paths, seconds=request["seconds"], jobs=request["jobs"])

    def trace(path: str) -> Trace:
        found = findings.get(path, [])
        if any(each.code in _GIVEN_UP for each in found):
            return unread(path, found)
        original = (folder / "input" / path).read_bytes() if found else b""
        return trace_of(project, path, original, found)

    traces = project.for_each(project.files, trace)
    json.dump([traces.get(path, unread(path, []))._asdict() for path in project.files], sys.stdout)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
