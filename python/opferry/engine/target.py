"""What the engine has to know about a target, beyond its rules.

A target's `target.yaml` gives the first few facts. Its adapter, if it has one, is a package with a
function `adapt(target)` that returns the target with the rest.
"""

import ast
import re
from collections.abc import Callable
from typing import NamedTuple, Protocol

from opferry.rules.table import Rule, RuleTable
from opferry.syntax.script import Script
from opferry.text.findings import Outcome
from opferry.text.span import Span


class Template(NamedTuple):
    """The new text around the arguments of a call, which stay where they are."""

    outcome: Outcome
    gaps: list[tuple[Span, str]]


class Delegate(Protocol):
    """Converts the uses in one file that no rule covers. None means that it cannot either."""

    helpers: dict[str, str]  # The modules that it adds to the runtime, by name.

    def name(self, api: str) -> Rule | None:
        """For a use that is not a call."""

    def call(self, api: str, call: ast.Call, spell: Callable[[], str]) -> Rule | Template | None:
        """`spell` gives the name under which the file knows the target's module."""

    def knows(self, method: str) -> bool:
        """Whether this may be a method of PyTorch's."""

    def method(self, name: str, call: ast.Call) -> Rule | None:
        """None if the call needs no edit."""


class Converter(NamedTuple):
    """The target's own converter, which is optional."""

    name: str
    version: str
    how_to_install: str
    load: Callable[[], bool]  # Whether it is installed.
    start: Callable[[Script, RuleTable], Delegate]


class Target(NamedTuple):
    module: str  # What a port imports in place of torch.
    converts_python: bool  # If not, only build scripts are, and the rest goes on using PyTorch.
    title: str = "the target"
    # PyTorch's modules that it has too, so that `F.relu` can stay as it is.
    same_modules: frozenset[str] = frozenset(["torch"])
    # Members that its own tensors lack or have with the same meaning, so that even a port has them
    # converted.
    foreign_members: frozenset[str] = frozenset()
    # What is said of the first call in a file that matches and has no `device`.
    first_allocation: tuple[re.Pattern[str], Outcome] | None = None
    converter: Converter | None = None

    def counterpart(self, module: str) -> str:
        """For one of `same_modules`."""
        return module.replace("torch", self.module, 1)
