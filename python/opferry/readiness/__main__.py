"""`python -m opferry.readiness FOLDER`, as lib/driver/plan.cpp runs it.

FOLDER holds the converted modules in `port/`, the originals of those that have findings in
`input/`, and `request.json`: the project's `name`, the `findings` by file, the number of `jobs`,
and the `seconds` for one file. `memory` holds what earlier runs worked out, and is replaced.
A list of traces is printed, as JSON.
"""

import json
import sys
from pathlib import Path

from opferry.project.files import Project
from opferry.project.memory import Memory
from opferry.readiness.traces import Finding, trace_of, unread


def main(folder: Path) -> None:
    request = json.loads((folder / "request.json").read_text("utf-8"))
    findings = {path: [Finding(*f) for f in found] for path, found in request["findings"].items()}
    # A project whose root is a package imports itself by the name of that folder.
    (folder / "named").mkdir()
    root = (folder / "port").rename(folder / "named" / (request["name"] or "port"))
    paths = [path.relative_to(root).as_posix() for path in root.rglob("*.py") if path.is_file()]
    project = Project(root, paths, seconds=request["seconds"], jobs=request["jobs"])
    project.memory = Memory((folder / "memory").read_bytes(), sys.version)

    def given(path: str) -> tuple[bytes, tuple[Finding, ...]]:
        found = tuple(findings.get(path, ()))
        return (folder / "input" / path).read_bytes() if found else b"", found

    traces = project.for_each(project.files, lambda p: trace_of(project, p, *given(p)), given)
    (folder / "memory").write_bytes(project.memory.save())
    json.dump([traces.get(path, unread(path, []))._asdict() for path in project.files], sys.stdout)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
