"""What the engine has to know about a target, beyond its rules.

A target's `target.yaml` gives the first few facts. Its adapter, if it has one, is a package with a
function `adapt(target)` that returns the target with the rest.
"""

import ast
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import NamedTuple, Protocol

from opferry.engine.proofs import Proofs
from opferry.rules.table import Rule, RuleTable
from opferry.syntax.script import Script
from opferry.text.findings import Outcome
from opferry.text.span import Span


class Template(NamedTuple):
    """The new text around the arguments of a call, which stay where they are."""

    outcome: Outcome
    gaps: list[tuple[Span, str]]


class Delegate(Protocol):
    """Converts the names in one file that no rule covers. None means that it cannot either."""

    def name(self, api: str) -> Rule | None:
        """For a use that is not a call."""

    def call(self, api: str, call: ast.Call, spell: Callable[[], str]) -> Rule | Template | None:
        """`spell` gives the name under which the file knows the target's module."""


class Converter(NamedTuple):
    """The target's own converter, which is optional."""

    name: str
    version: str
    how_to_install: str
    is_installed: Callable[[], bool]
    start: Callable[[Script, RuleTable], Delegate]


class Target(NamedTuple):
    module: str  # What a port imports in place of torch.
    converts_python: bool  # If not, only build scripts are, and the rest goes on using PyTorch.
    title: str = "the target"
    # Its modules that earlier releases imported in place of PyTorch's, and which those were.
    former_modules: Mapping[str, str] = MappingProxyType({})
    placeholder: str | None = None  # The module whose names stand for unsupported ones.
    proofs: Proofs | None = None
    # Members that its own tensors lack or have with the same meaning, so that even a port has them
    # converted.
    foreign_members: frozenset[str] = frozenset()
    converter: Converter | None = None
