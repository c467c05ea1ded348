"""Converting all of a project that is not C++, stage by stage."""

import functools
from collections.abc import Mapping

from opferry.builds import build_files
from opferry.builds.cmake_files import is_cmake_file
from opferry.builds.limited_api import give_up_abi3
from opferry.driver.python_file import Circumstances, ConvertedFile, Engine
from opferry.engine.context import is_build_script
from opferry.engine.inline_sources import Answer
from opferry.leftovers.other_files import report_other_files
from opferry.readiness.traces import trace_modules
from opferry.text.findings import Outcome
from opferry.text.result import Result

_HINTS = {"timeout": "allow more with --timeout, or exclude the file", "crash": "exclude the file"}


def find_inline_sources(engine: Engine, paths: list[str]) -> dict[str, dict[str, str]]:
    """A file that fails here will fail again, and be reported then."""
    wanted = [path for path in engine.project.python_files if path in paths]
    return engine.project.for_each(wanted, engine.inline_sources)


def convert_project(engine: Engine, others: list[str], inline: Mapping[str, Answer]) -> Result:
    """`others` are the files that are not C++, of which the last pass has a look at the rest."""
    project, converts_python = engine.project, engine.target.converts_python
    result = Result()
    scripts = list(filter(is_build_script, project.python_files))
    modules = [path for path in project.python_files if not is_build_script(path)]
    by_module = _convert_python(engine, modules, inline, package_needs_runtime=False)
    converted = list(by_module.values())
    result.merge(each.result for each in converted)
    result.notes += _notes_on_modules(engine, converted)

    needs_runtime = any(each.result.changed and each.result.runtime for each in converted)
    result.merge(build_files.convert_cmake_files(project, engine.dependents))
    if needs_runtime:
        result.merge(build_files.add_setup_script(project))
    by_script = _convert_python(engine, scripts, inline, needs_runtime)
    result.merge(each.result for each in by_script.values())
    # Requirements that no Python or build goes with are only reported.
    if converts_python and (project.python_files or any(map(is_cmake_file, project.files))):
        result.merge(build_files.drop_requirements(project, scripts))
    give_up_abi3(project, result)
    report_other_files(engine.dependents, others, result, only_build=not converts_python)

    for path, failure in project.given_up.items():
        message = f"the file is copied unchanged: {failure.reason}"
        if path in project or path in others:
            result.give_up(path, Outcome("unanalysed", failure.code, message, _HINTS[failure.code]))
    result.findings.sort()
    if converts_python:
        read = {p: each.importing for p, each in by_module.items() if each.importing is not None}
        result.modules = list(trace_modules(project, modules, read, result.findings))
    return result


def fix_finding(engine: Engine, path: str, offset: int, api: str, inline: Answer | None) -> Result:
    circumstances = Circumstances(inline, package_needs_runtime=api == "setup()")
    fix = functools.partial(engine.fix, offset=offset, api=api, circumstances=circumstances)
    return engine.project.for_each([path], fix).get(path, Result())


def _convert_python(
    engine: Engine, paths: list[str], inline: Mapping[str, Answer], package_needs_runtime: bool
) -> dict[str, ConvertedFile]:
    def circumstances(path: str) -> Circumstances:
        return Circumstances(inline.get(path), package_needs_runtime)

    def convert(path: str) -> ConvertedFile:
        return engine.convert(path, circumstances(path))

    return engine.project.for_each(paths, convert, circumstances)


def _notes_on_modules(engine: Engine, modules: list[ConvertedFile]) -> list[str]:
    converter = engine.target.converter
    if converter and any(each.result.provisional for each in modules):
        missing = f"{converter.name} {converter.version} is not installed"
        return [f"{missing}, so names that no rule covers are unsupported."]
    count = sum(each.imports_torch for each in modules)
    if engine.target.converts_python or not count:
        return []
    files = "1 Python file still imports" if count == 1 else f"{count} Python files still import"
    return [f"{files} torch: only setup.py is converted."]
