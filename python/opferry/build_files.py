"""Converting each setup.py of a project, with the requirements that belong to it."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from opferry import requirements
from opferry.build_rules import RUNTIME_FILES
from opferry.document import Document
from opferry.findings import Finding, unanalysed
from opferry.project import Project
from opferry.script import Script, UnreadableScriptError
from opferry.setup_script import convert_setup_script, needs_runtime

_REQUIREMENTS_FILE = re.compile(r"requirements[^/]*(/.*)?\.(txt|in)$", re.IGNORECASE)
_SETTINGS = {
    "pyproject.toml": requirements.convert_pyproject,
    "setup.cfg": requirements.convert_setup_cfg,
}


@dataclass
class Result:
    changed: dict[str, bytes] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    runtime: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    suppressed: int = 0
    provisional: bool = False  # An interpreter with PaConvert would convert more.

    def add(self, document: Document) -> None:
        self.findings += document.findings
        if (content := document.content()) != document.original:
            self.changed[document.path] = content


def convert_build_files(project: Project) -> Result:
    result = Result()
    scripts = [path for path in project.files if posixpath.basename(path) == "setup.py"]
    lists: set[str] = set()
    for path in scripts:
        folder = posixpath.dirname(path)
        _convert_script(project, path, result)
        readers = [path]
        for name, convert in _SETTINGS.items():
            if (settings := posixpath.join(folder, name)) in project:
                document = Document(settings, project.read(settings))
                convert(document)
                result.add(document)
                readers.append(settings)
        lists.update(_requirement_files(project, folder, readers))
    for path in sorted(lists):
        document = Document(path, project.read(path))
        requirements.convert_requirements_file(document)
        result.add(document)
    result.findings.sort()
    return result


def note_unconverted_modules(project: Project, result: Result) -> None:
    """For a target that has no rules about Python."""
    others = [path for path in project.modules() if posixpath.basename(path) != "setup.py"]
    if count := sum(map(project.imports_torch, others)):
        result.notes.append(
            "1 Python file still imports torch: only setup.py is converted."
            if count == 1
            else f"{count} Python files still import torch: only setup.py is converted."
        )


def _convert_script(project: Project, path: str, result: Result) -> None:
    content = project.read(path)
    try:
        script = Script(path, content)
    except UnreadableScriptError as error:
        if b"torch" in content:  # Others, such as a vendored library's, need no converting.
            outcome = unanalysed(
                f"the script is copied unchanged: {error}", "correct it and convert again"
            )
            document = Document(path, content)
            document.report(document.offset(error.line), "setup.py", outcome)
            result.add(document)
        return
    convert_setup_script(script, project)
    result.add(script.document)
    if needs_runtime(script):
        result.runtime = RUNTIME_FILES


def _requirement_files(project: Project, folder: str, readers: list[str]) -> Iterator[str]:
    """The requirements files under `folder` that `readers` name, and those that these name."""
    prefix = posixpath.join(folder, "")
    unread = [
        path
        for path in project.files
        if path.startswith(prefix) and _REQUIREMENTS_FILE.search(path.removeprefix(prefix))
    ]
    pending = list(readers)
    while pending:
        text = project.read(pending.pop()).decode(errors="replace")
        for path in [path for path in unread if _is_named(path.removeprefix(prefix), text)]:
            unread.remove(path)
            pending.append(path)
            yield path


def _is_named(path: str, text: str) -> bool:
    """Paths are often joined at run time, so each part is looked for on its own."""
    *folders, name = path.split("/")
    parts = [name, *(folder for folder in folders[-1:] if "requirements" not in folder.lower())]
    return all(re.search(rf"(?<![\w.-]){re.escape(part)}(?![\w.-])", text) for part in parts)
