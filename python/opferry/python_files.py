"""Converting the Python files of a project, all but its build scripts."""

import concurrent.futures
import functools
import multiprocessing
import os
import posixpath
from collections.abc import Iterable

from opferry import delegation
from opferry.build_files import Result
from opferry.build_rules import RUNTIME
from opferry.project import Project
from opferry.python_module import ConvertedModule, Delegation, convert_module, needs_reading
from opferry.python_rules import RuleTable
from opferry.runtime_modules import imported_by

_BYTES_FOR_A_PROCESS = 100_000  # About a second's work.


def convert_python_files(
    project: Project, rules: RuleTable, mode: Delegation, jobs: int, result: Result
) -> None:
    paths = [path for path in project.modules() if posixpath.basename(path) != "setup.py"]
    contents = {path: project.read(path) for path in paths}
    pending = {path: text for path, text in contents.items() if needs_reading(text, rules)}
    helpers: dict[str, str] = {}
    for path, module in zip(pending, _convert_all(pending, rules, mode, jobs), strict=True):
        if module.content != contents[path]:
            result.changed[path] = contents[path] = module.content
        helpers |= module.helpers
        result.findings += module.findings
        result.notes += module.notes
        result.suppressed += module.suppressed
        result.provisional |= module.lacks_delegate
    imported = {name for content in contents.values() for name in imported_by(content)}
    for name in imported & helpers.keys():
        result.changed[f"{RUNTIME}/{name}.py"] = helpers[name].encode()
    result.runtime = sorted({*result.runtime, *(f"{name}.py" for name in imported)})
    if result.provisional:
        result.notes.append(
            f"PaConvert {delegation.VERSION} is not installed, so tensor methods that no rule names"
            " were not looked at."
        )
    result.findings.sort()


def _convert_all(
    files: dict[str, bytes], rules: RuleTable, mode: Delegation, jobs: int
) -> Iterable[ConvertedModule]:
    convert = functools.partial(convert_module, rules=rules, mode=mode)
    worthwhile = sum(map(len, files.values())) // _BYTES_FOR_A_PROCESS
    workers = min(jobs or len(os.sched_getaffinity(0)), worthwhile, len(files))
    if workers < 2:
        return map(convert, files, files.values())
    context = multiprocessing.get_context("fork")
    with concurrent.futures.ProcessPoolExecutor(workers, context) as pool:
        return list(pool.map(convert, files, files.values()))
