"""The last pass: reporting the files and linked folders that name PyTorch and are not converted."""

import itertools
import json
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from opferry.builds import cmake_files
from opferry.leftovers.file_kinds import Kind, is_template, kind_by_first_line, kind_by_name
from opferry.leftovers.mentions import Mention, Search, notebook_code
from opferry.project.files import Project
from opferry.rules.dependents import Dependents
from opferry.text.document import Document
from opferry.text.findings import Outcome
from opferry.text.result import Result
from opferry.text.suppressions import Suppressions

_BYTES_TO_TELL_TEXT = 1 << 12
_BYTES_SEARCHED = 1 << 20
_BYTES_OF_A_NOTEBOOK = 1 << 26  # Its pictures are part of it.
_FILES_SEARCHED_BEHIND_A_LINK = 2000

_BUILT = Outcome(
    "unsupported",
    "leftover",
    "the build uses this file, which names PyTorch and is copied as it is",
    "port it by hand",
)


def report_other_files(
    dependents: Dependents, paths: Iterable[str], result: Result, *, only_build: bool
) -> None:
    """`result` holds what has become of the files that are converted."""
    project = dependents.project
    known: defaultdict[str, set[int]] = defaultdict(set)
    for finding in result.findings:
        known[finding.file].add(finding.line)
    last_pass = _LastPass(project, dependents, known, only_build)
    wanted = [
        path
        for path in paths
        if not (path.endswith(".py") or cmake_files.is_cmake_file(path) or path in project.vendored)
    ]
    links = [path for path in wanted if project.is_link_to_other_folder(path)]
    links = [path for path in links if not project.exists(f"{path}/pyvenv.cfg")]
    files = [
        path
        for path in wanted
        if kind_by_name(path) is not Kind.PASSIVE
        and project.is_own_name(path)
        and os.access(project.location(path), os.R_OK)
    ]
    reports = project.for_each(files, last_pass.report_file, lambda path: frozenset(known[path]))
    result.merge(reports.values())
    result.merge(project.for_each(links, last_pass.report_link).values())


@dataclass
class _LastPass:
    project: Project
    dependents: Dependents
    known: defaultdict[str, set[int]]  # The lines of each file that have a finding already.
    only_build: bool

    def report_file(self, path: str) -> Result:
        """The first mention; in a list of requirements, each that has not been dealt with."""
        self.project.stamp(path)
        kind, document = _read(Path(self.project.location(path)), path)
        code = _code_of(kind, document)
        suppressions = Suppressions(code)
        known = self.known[path]
        mentions: Iterator[Mention] = (
            mention
            for mention in self._search(kind, code)
            if code.line_number(mention.offset) not in known or mention.outcome.rule
        )
        mentions = (each for each in mentions if not suppressions.take_at(each.offset))
        is_list = kind in (Kind.REQUIREMENTS, Kind.INI) or path.endswith("pyproject.toml")
        for mention in itertools.islice(mentions, None if is_list else 1):
            is_built = mention.outcome.code == "leftover" and self._is_built(path, kind)
            offset = mention.offset if code is document else _in_notebook(document, code, mention)
            document.report(offset, mention.api, _BUILT if is_built else mention.outcome)
        return Result(findings=document.findings(), suppressed=code.suppressed)

    def report_link(self, path: str) -> Result:
        link = Document(path, b"")
        folder = Path(self.project.location(path))
        for file in itertools.islice(_files_below(folder), _FILES_SEARCHED_BEHIND_A_LINK):
            name = posixpath.join(path, file.relative_to(folder))
            if kind_by_name(name) is Kind.PASSIVE:
                continue
            kind, document = _read(file, name)
            if self._search(kind, _code_of(kind, document)):
                is_built = kind is Kind.SOURCE and self._is_named_by_build(path)
                outcome = Outcome(
                    "caveat",
                    "linked-folder",
                    f"this link leads out of the project, and {name} names PyTorch",
                    "convert that folder too, or put a copy of it in the place of the link",
                )
                link.report(
                    0, "torch", outcome._replace(status="unsupported") if is_built else outcome
                )
                break
        return Result(findings=link.findings(), is_transient=True)

    def _search(self, kind: Kind, code: Document) -> list[Mention]:
        if kind is Kind.PASSIVE:
            return []
        return Search(code.path, self.dependents, self.only_build).mentions(kind, code.text)

    def _is_built(self, path: str, kind: Kind) -> bool:
        if path == "meson.build":
            return "pyproject.toml" in self.project and b"mesonpy" in self.project.read(
                "pyproject.toml"
            )
        # Other sources, such as those for another vendor's devices, are built on request.
        return kind is Kind.SOURCE and is_template(path) and self._is_named_by_build(path)

    def _is_named_by_build(self, path: str) -> bool:
        name = re.escape(posixpath.basename(path))
        named = re.compile(rf"""^[^#\n]*?(?<![\w.-]){name}(?![\w.-])""".encode(), re.MULTILINE)
        builds = (
            posixpath.join(folder, script)
            for folder in self.project.folders_above(path)
            for script in ("setup.py", "CMakeLists.txt")
        )
        return any(named.search(self.project.read(each)) for each in builds if each in self.project)


def _read(location: Path, path: str) -> tuple[Kind, Document]:
    """No more of a file than it takes."""
    if not os.access(location, os.R_OK):
        return Kind.PASSIVE, Document(path, b"")
    kind = kind_by_name(path)
    with location.open("rb") as file:
        content = file.read(_BYTES_TO_TELL_TEXT)
        if "\0" in Document(path, content).text:
            return Kind.PASSIVE, Document(path, b"")
        content += file.read(_BYTES_OF_A_NOTEBOOK if kind is Kind.NOTEBOOK else _BYTES_SEARCHED)
    document = Document(path, content)
    return kind_by_first_line(document.text) if kind is Kind.SOURCE else kind, document


def _code_of(kind: Kind, document: Document) -> Document:
    if kind is not Kind.NOTEBOOK:
        return document
    return Document(document.path, notebook_code(document.text).encode(errors="replace"))


def _in_notebook(notebook: Document, code: Document, mention: Mention) -> int:
    """Where the JSON spells the line of a mention."""
    line = code[code.line_at(mention.offset)].strip()
    return max(notebook.text.find(json.dumps(line, ensure_ascii=False)[1:-1]), 0)


def _files_below(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name != ".git")
        yield from filter(os.path.isfile, (Path(parent, name) for name in sorted(names)))
