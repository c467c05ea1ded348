"""Converting the Python files of a project, all but its build scripts."""

import contextlib
import posixpath

from opferry import delegation
from opferry.build_rules import RUNTIME
from opferry.dependents import Dependents
from opferry.project import Project
from opferry.python_leftovers import PythonLeftovers, may_hold_cpp
from opferry.python_module import ConvertedModule, Delegation, convert_module, needs_reading
from opferry.python_rules import RuleTable
from opferry.result import Result
from opferry.runtime_modules import imported_by
from opferry.script import Script, UnreadableScriptError
from opferry.suppressions import Suppressions


def convert_python_files(
    project: Project, rules: RuleTable, mode: Delegation, dependents: Dependents
) -> Result:
    def convert(path: str) -> Result:
        content = project.read(path)
        module = ConvertedModule(content)
        is_own = path not in project.vendored
        may_have_leftovers = dependents.may_be_imported_by(content) or may_hold_cpp(content)
        if needs_reading(content, rules) or (is_own and may_have_leftovers):
            module = convert_module(path, content, rules, mode, dependents if is_own else None)
        imported = set(imported_by(module.content))
        changed = {path: module.content} if module.content != content else {}
        for name in imported & module.helpers.keys():
            changed[f"{RUNTIME}/{name}.py"] = module.helpers[name].encode()
        return Result(
            changed,
            module.findings,
            [f"{name}.py" for name in imported],
            module.notes,
            suppressed=module.suppressed,
            provisional=module.lacks_delegate,
        )

    paths = _library_and_scripts(project)
    if paths and mode == "now":
        delegation.is_installed()  # Loads it once, and not in the time of some file.
    result = Result()
    result.merge(project.for_each(paths, convert).values())
    if result.provisional:
        result.notes.append(
            f"PaConvert {delegation.VERSION} is not installed, so tensor methods that no rule names"
            " were not looked at."
        )
    return result


def survey_python_files(project: Project, dependents: Dependents) -> Result:
    """For a target that has no rules about Python."""

    def survey(path: str) -> tuple[Result, bool]:
        content = project.read(path)
        found = Result(runtime=[f"{name}.py" for name in imported_by(content)])
        if path not in project.vendored and may_hold_cpp(content):
            with contextlib.suppress(UnreadableScriptError):
                script = Script(path, content)
                PythonLeftovers(script, Suppressions(script), dependents).report_cpp()
                found.merge([Result.of(script.document)])
        return found, project.imports_torch(path)

    surveys = project.for_each(_library_and_scripts(project), survey).values()
    result = Result()
    result.merge(part for part, _ in surveys)
    if count := sum(imports_torch for _, imports_torch in surveys):
        result.notes.append(
            "1 Python file still imports torch: only setup.py is converted."
            if count == 1
            else f"{count} Python files still import torch: only setup.py is converted."
        )
    return result


def _library_and_scripts(project: Project) -> list[str]:
    return [path for path in project.modules() if posixpath.basename(path) != "setup.py"]
