"""The packages that bring PyTorch back, by the `python_import` and `python_requirement` rules."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from opferry.project.files import Project
from opferry.project.modules import owns
from opferry.rules.table import Row
from opferry.text.findings import Outcome, Status
from opferry.text.patterns import deferred_pattern

_KINDS = ("python_import", "python_requirement")
_REQUIREMENT = deferred_pattern(
    r"\s*([A-Za-z0-9][\w.-]*)\s*(?:\[([^\]]*)\]|$|[(<>=!~;@#\\{%]|--)", re.ASCII
)


class Dependent(NamedTuple):
    name: str
    reason: str
    hint: str
    rule: str = ""
    is_certain: bool = True  # If not, it may do without PyTorch, and is never more than a caveat.

    def outcome(self, *, is_needed: bool = False) -> Outcome:
        """`is_needed`: the port cannot be built or imported without it."""
        status: Status = "unsupported" if is_needed and self.is_certain else "caveat"
        return Outcome(status, "dependency", self.reason, self.hint, self.rule)


_TORCH = Dependent(
    "torch requirement", "this still asks for PyTorch", "remove it, unless the port needs it here"
)
_TORCH_EXTRA = "this extra installs PyTorch", "require the package without it"


class Dependents:
    """Of several rows for one name the first is in force. The project's own packages are none."""

    def __init__(self, project: Project, rows: Iterable[Row]) -> None:
        self.project = project
        self._modules: dict[str, Dependent | None] = {}
        self._distributions: dict[str, Dependent | None] = {}
        for row in (each for each in rows if each["kind"] in _KINDS):
            name, reason = row["name"], row["unsupported"] or row["caveat"]
            entry = Dependent(name, reason, row["hint"], row["id"], bool(row["unsupported"]))
            if row["kind"] == "python_import":
                self._modules.setdefault(name, entry if reason else None)
            elif row["kind"] == "python_requirement":
                self._distributions.setdefault(_normalized(name), entry if reason else None)
        entries = filter(None, self._modules.values())
        self.uncertain_rules = {each.rule for each in entries if not each.is_certain}
        tops = "|".join(sorted({name.partition(".")[0] for name in self._modules})) or "(?!)"
        self._mention = re.compile(rf"""(?:import|from|[,"'])[\s\\]*(?:{tops})\b""".encode())

    def may_be_imported_by(self, content: bytes) -> bool:
        return self._mention.search(content) is not None

    def for_module(self, module: str, importer: str) -> Dependent | None:
        """By the longest leading part of a dotted name that has a row."""
        name = module
        while name and name not in self._modules:
            name = name.rpartition(".")[0]
        entry = self._modules.get(name)
        return entry if entry and not owns(self.project, name.partition(".")[0], importer) else None

    def for_requirement(self, requirement: str, path: str) -> Dependent | None:
        """For a line such as `timm>=1`. Here PyTorch counts too, by its name on PyPI or conda's."""
        if not (found := _REQUIREMENT.match(requirement)):
            return None
        name = _normalized(found[1])
        if name in ("torch", "pytorch", "libtorch"):
            return _TORCH
        has_extra = {"torch", "pytorch"} & {*re.split(r"\W+", found[2] or "")}
        entry = self._distributions.get(name, Dependent(name, *_TORCH_EXTRA) if has_extra else None)
        return entry if entry and not owns(self.project, name.replace("-", "_"), path) else None


def _normalized(distribution: str) -> str:
    return re.sub(r"[-_.]+", "-", distribution).lower()
