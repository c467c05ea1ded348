"""`python -m opferry.build_reader REQUEST.json RESPONSE.json`, which the program runs.

The request has "root", "files", and perhaps the "seconds" for one file. The response has "targets",
"problems", and "read": the paths that the answer depends on.
"""

import functools
import json
import posixpath
import re
import resource
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from opferry.build_reader.targets import Problem, Reading
from opferry.build_reader.tree import Tree
from opferry.project.isolation import Failure, run_isolated

# The readers count their steps. These stop what no step count sees, such as a regular expression.
_SECONDS_FOR_A_FILE = 10
_MEMORY_FOR_A_FILE = 1 << 30


def read_build(root: str, files: list[str], seconds: float = _SECONDS_FOR_A_FILE) -> dict[str, Any]:
    scripts = [file for file in dict.fromkeys(files) if file.endswith(".py")]
    lists = sorted(set(files) - set(scripts), key=lambda file: (file.count("/"), file))
    readings = _read_each(functools.partial(_read_script, root), scripts, seconds)
    options = {
        posixpath.dirname(file): dict(r.cmake_options)
        for file, r in zip(scripts, readings, strict=True)
        if r.cmake_options
    }
    read_project = functools.partial(_read_cmake_project, root, options)
    # From the top down, since most CMake files are parts of one above them.
    while lists:
        depth = lists[0].count("/")
        readings += _read_each(
            read_project, [file for file in lists if file.count("/") == depth], seconds
        )
        covered = {file for reading in readings for file in reading.covered}
        lists = [file for file in lists if file.count("/") > depth and file not in covered]
    return _response(files, readings)


def _read_each(read: Callable[[str], Reading], files: list[str], seconds: float) -> list[Reading]:
    results = run_isolated(read, files, seconds)
    return [
        Reading([], [Problem(file, 1, result.reason)]) if isinstance(result, Failure) else result
        for file, result in results.items()
    ]


# Most projects need only one of the two readers, and the hook waits for each import.
def _read_script(root: str, file: str) -> Reading:
    from opferry.build_reader.scripts.reader import read_script

    _limit_memory()
    tree = Tree(root)
    return read_script(tree, posixpath.join(tree.root, file))._replace(read=tuple(tree.read))


def _read_cmake_project(root: str, options: dict[str, dict[str, str]], file: str) -> Reading:
    """`options` are what the script in each folder passes to cmake. The nearest above counts."""
    from opferry.build_reader.cmake.reader import read_cmake_project

    _limit_memory()
    tree = Tree(root)
    above = [folder for folder in options if file.startswith(posixpath.join(folder, ""))]
    given = options[max(above, key=len)] if above else {}
    reading = read_cmake_project(tree, posixpath.join(tree.root, file), given)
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


def _name_for_reading(root: str) -> str:
    """The root may be a link, above which `..` leads astray.

    The real name is taken unless a build file would split it, or JSON could not carry it.
    """
    real = posixpath.realpath(root)
    return real if re.fullmatch(r"[\w./+-]+", real) else root


def main(arguments: list[str]) -> None:
    request_path, response_path = map(Path, arguments)
    request = json.loads(request_path.read_bytes())
    seconds = min(request.get("seconds") or _SECONDS_FOR_A_FILE, _SECONDS_FOR_A_FILE)
    root = _name_for_reading(request["root"])
    response_path.write_text(json.dumps(read_build(root, request["files"], seconds)))


if __name__ == "__main__":
    main(sys.argv[1:])
