"""Converting the Python files of a project, all but its build scripts."""

import posixpath

from opferry import delegation
from opferry.build_rules import RUNTIME
from opferry.project import Project
from opferry.python_module import ConvertedModule, Delegation, convert_module, needs_reading
from opferry.python_rules import RuleTable
from opferry.result import Result
from opferry.runtime_modules import imported_by


def convert_python_files(project: Project, rules: RuleTable, mode: Delegation) -> Result:
    def convert(path: str) -> Result:
        content = project.read(path)
        module = ConvertedModule(content)
        if needs_reading(content, rules):
            module = convert_module(path, content, rules, mode)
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


def survey_python_files(project: Project) -> Result:
    """For a target that has no rules about Python."""

    def survey(path: str) -> tuple[Result, bool]:
        runtime = [f"{name}.py" for name in imported_by(project.read(path))]
        return Result(runtime=runtime), project.imports_torch(path)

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
