"""The names that other files still take from this one, when only a part of a project is converted.

Those files go on using PyTorch, so the imports that they rely on have to stay as they are.
"""

import posixpath
import re

from opferry.engine.bindings import Bindings
from opferry.engine.context import Context
from opferry.engine.target import Target
from opferry.project.files import Project
from opferry.project.isolation import charged_to
from opferry.project.memory import observed, remembered
from opferry.rules.table import RuleTable
from opferry.syntax.script import Script
from opferry.syntax.tokens import UnreadableError


def unconverted_importers(project: Project, path: str, names: frozenset[str]) -> dict[str, str]:
    """For each of `names` that is PyTorch's and is taken from `path`, a file that does so."""
    return {
        name: importer
        for importer in reversed(_candidates(project, path, names))
        for module, name in _relays_of(project, importer)
        if module == path
    }


@observed
def _candidates(project: Project, path: str, names: frozenset[str]) -> tuple[str, ...]:
    """A quick search, so that few of the other files are parsed."""
    if not project.unconverted:
        return ()
    is_package = posixpath.basename(path) == "__init__.py"
    stem = posixpath.basename(posixpath.dirname(path) if is_package else path.removesuffix(".py"))
    module = re.escape(stem or project.name())
    wanted = "|".join(map(re.escape, sorted(names)))
    source = rf"(?:{module}|\.)" if is_package else module
    clauses = r"(?:\([^)]*|(?:\\\r?\n|[^\r\n])*)"
    by_name = re.compile(rf"{source}\s+import\s*(?:\*|{clauses}\b(?:{wanted})\b)".encode())
    as_module = re.compile(rf"import\s*{clauses}\b{module}\b".encode())
    as_member = re.compile(rf"\.(?<!torch\.)(?:{wanted})\b".encode())

    def may_take(text: bytes) -> bool:
        if not is_package and stem.encode() not in text:
            return False
        return bool(by_name.search(text) or (as_module.search(text) and as_member.search(text)))

    return tuple(each for each in project.unconverted if may_take(project.skim(each)))


@remembered
def _relays_of(project: Project, path: str) -> frozenset[tuple[str, str]]:
    """The modules of the project's that a file takes PyTorch's names from, with those names."""
    with charged_to(path):
        try:
            script = Script(path, project.read(path))
        except UnreadableError:
            return frozenset()
    bindings = Bindings(Context(script, RuleTable([]), Target("", converts_python=True), project))
    origins = [each.relayed for each in bindings.all if each.relayed]
    origins += [use.through[1] for use in bindings.uses() if use.through]
    return frozenset(origin.relay for origin in origins if origin.relay)
