"""For each module of a port: which others it imports, and at which findings its import fails."""

import ast
import posixpath
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from opferry import RUNTIME
from opferry.project.files import Project
from opferry.project.modules import find_module
from opferry.readiness.import_time import always_imported, failing_on_import
from opferry.rules.dependents import Dependents
from opferry.syntax.nodes import is_within
from opferry.syntax.parser import decode, parse_imports
from opferry.syntax.script import Script
from opferry.syntax.tokens import UnreadableError
from opferry.text.findings import Finding


class Importing(NamedTuple):
    """What one module's own text says about importing it."""

    names: Sequence[str] = ()  # Those that it always imports.
    obstacles: Sequence[int] = ()  # The offsets of the findings at which it fails.
    imports_torch: bool = False


class Trace(NamedTuple):
    """As ModuleTrace in include/opferry/convert.h."""

    file: str
    imports: Sequence[str]
    obstacles: Sequence[int]
    imports_torch: bool


def importing(
    script: Script, edited: ast.Module, findings: Sequence[Finding], dependents: Dependents
) -> Importing:
    names = list(always_imported(edited))
    left = [
        each
        for each in findings
        if each.status in ("unsupported", "unanalysed")
        or (each.code == "dependency" and each.rule not in dependents.uncertain_rules)
    ]
    obstacles = failing_on_import(script, left) if left else set()
    # What is delegated is not yet in the text that the port will have.
    imports_torch = any(is_within(name, "torch") for name in names) and all(
        each.code != "delegated" for each in findings
    )
    if imports_torch:
        text = script.document.edited_text()
        obstacles |= {each.offset for each in left if _keeps_the_import(each, text)}
    return Importing(names, sorted(obstacles), imports_torch)


def trace_modules(
    project: Project, modules: list[str], read: Mapping[str, Importing], findings: list[Finding]
) -> list[Trace]:
    """`read` has those that the conversion parsed. Imports are followed only if one is stopped."""
    known = dict(read)
    for each in findings:
        if each.status == "unanalysed" and each.file not in read:  # It was copied unchanged.
            known[each.file] = Importing(obstacles=[each.offset])
    if not any(each.obstacles or each.imports_torch for each in known.values()):
        return [Trace(path, (), (), imports_torch=False) for path in modules]

    def parse(path: str) -> Importing:
        try:
            module = parse_imports(decode(path, project.read(path)).text)
        except UnreadableError:
            return Importing()
        return Importing(list(always_imported(module)))

    known |= project.for_each([p for p in modules if p not in known], parse, lambda _: "importing")
    traces = []
    for path in modules:
        names, obstacles, imports_torch = known.get(path, Importing())
        files = _files_run(project, path, names).intersection(modules)
        traces.append(Trace(path, sorted(files - {path}), obstacles, imports_torch))
    return traces


def _keeps_the_import(finding: Finding, converted: str) -> bool:
    """A name that has a placeholder is written as a member of that, and a method needs none."""
    is_name = is_within(finding.api, "torch") and not finding.api.startswith("torch.Tensor.")
    return (is_name and f".{finding.api}" not in converted) or finding.code == "conflict"


def _files_run(project: Project, path: str, names: Sequence[str]) -> set[str]:
    """Importing `a.b.c` runs `a` and `a.b` first, and that goes for the file itself too."""
    wanted = set()
    for name in names:
        dots = name[: len(name) - len(name.lstrip("."))]
        parts = name.removeprefix(dots).split(".")
        if name.partition(".")[0] == RUNTIME:
            continue
        wanted |= {dots + ".".join(parts[:n]) for n in range(0 if dots else 1, len(parts) + 1)}
    found = (find_module(project, name, posixpath.dirname(path)) for name in wanted)
    files = {module.file for module in found if module and module.file}
    return files | {posixpath.join(each, "__init__.py") for each in project.folders_above(path)}
