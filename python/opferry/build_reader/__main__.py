"""`python -m opferry.build_reader REQUEST.json RESPONSE.json`, which the program runs.

The request has "root" and "files". The response has "targets", "problems", and "read": the paths
that the answer depends on.
"""

import json
import posixpath
import resource
import sys
from pathlib import Path
from typing import Any

from opferry.build_reader.targets import Problem, Reading
from opferry.build_reader.tree import Tree
from opferry.isolation import Failure, run_isolated

# The readers count their steps. These stop what no step count sees, such as a regular expression.
_SECONDS_FOR_A_FILE = 10
_MEMORY_FOR_A_FILE = 1 << 30


def read_build(root: str, files: list[str], seconds: float = _SECONDS_FOR_A_FILE) -> dict[str, Any]:
    scripts = [file for file in files if file.endswith(".py")]
    lists = sorted(set(files) - set(scripts), key=lambda file: (file.count("/"), file))
    # One at a time from the top, since most CMake files are parts of one above them.
    readings = _read_each(root, scripts, seconds)
    while lists:
        depth = lists[0].count("/")
        readings += _read_each(root, [file for file in lists if file.count("/") == depth], seconds)
        covered = {file for reading in readings for file in reading.covered}
        lists = [file for file in lists if file.count("/") > depth and file not in covered]
    return _response(files, readings)


def _read_each(root: str, files: list[str], seconds: float) -> list[Reading]:
    results = run_isolated(lambda file: _read_file(root, file), files, seconds)
    return [
        Reading([], [Problem(file, 1, result.reason)]) if isinstance(result, Failure) else result
        for file, result in results.items()
    ]


def _read_file(root: str, file: str) -> Reading:
    _limit_memory()
    tree = Tree(root)
    path = posixpath.join(tree.root, file)
    # Most projects need only one of the two readers, and the hook waits for each import.
    if file.endswith(".py"):
        from opferry.build_reader.scripts.reader import read_script

        reading = read_script(tree, path)
    else:
        from opferry.build_reader.cmake.reader import read_cmake_project

        reading = read_cmake_project(tree, path)
    return reading._replace(read=tuple(tree.read))


def _limit_memory() -> None:
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    if soft == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_AS, (in_use + _MEMORY_FOR_A_FILE, hard))


def _response(files: list[str], readings: list[Reading]) -> dict[str, Any]:
    found = [target for reading in readings for target in reading.targets]
    # A helper that a script calls is known better from there than when it is read alone.
    called = {(target.file, target.line) for target in found if not target.is_uncalled}
    targets = [t for t in found if not (t.is_uncalled and (t.file, t.line) in called)]
    problems = [problem for reading in readings for problem in reading.problems]
    return {
        "targets": [target.to_json() for target in dict.fromkeys(targets)],
        "read": sorted({*files, *(path for reading in readings for path in reading.read)}),
        "problems": [problem._asdict() for problem in dict.fromkeys(problems)],
    }


def main(arguments: list[str]) -> None:
    request_path, response_path = map(Path, arguments)
    request = json.loads(request_path.read_bytes())
    response_path.write_text(json.dumps(read_build(request["root"], request["files"])))


if __name__ == "__main__":
    main(sys.argv[1:])
