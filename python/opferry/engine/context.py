"""All that the passes over one Python file share."""

import ast
import bisect
import posixpath
from dataclasses import dataclass, field

from opferry.engine.target import Target
from opferry.project.files import Project
from opferry.rules.table import Rule, RuleTable
from opferry.syntax.script import Script
from opferry.text.span import Span


def is_build_script(path: str) -> bool:
    return posixpath.basename(path) == "setup.py"


@dataclass
class Context:
    script: Script
    rules: RuleTable
    target: Target
    project: Project
    only: Span | None = None  # For an editor's fix: the part of the file that is converted.
    held: list[Span] = field(default_factory=list)  # Lines in order, whose edits would collide.

    def skips(self, where: ast.AST | Span) -> bool:
        """Whether a use is to stay as it is, with no finding. A suppressed one is counted."""
        offset = self._offset(where)
        return self.script.suppressions.take_at(offset) or self._is_set_aside(offset)

    def would_skip(self, where: ast.AST | Span) -> bool:
        """The same, without counting."""
        offset = self._offset(where)
        return self.script.suppressions.covers(offset) or self._is_set_aside(offset)

    def judge(self, rule: Rule, node: ast.AST, *, is_guess: bool = False) -> Rule | None:
        """As Proofs.judge, for the name at `node`."""
        proofs = self.target.proofs
        return proofs.judge(rule, node, self.script.call_of(node), is_guess) if proofs else rule

    def origin_at(self, offset: int) -> str:
        """The letter of an Origin, if the file is in a port with a record."""
        line = self.script.document.line_number(offset)
        return self.project.origins(self.script.document.path)[line - 1 : line]

    def _offset(self, where: ast.AST | Span) -> int:
        return where.start if isinstance(where, Span) else self.script.start(where)

    def _is_set_aside(self, offset: int) -> bool:
        index = bisect.bisect_left(self.held, (offset + 1,))
        is_held = index > 0 and offset < self.held[index - 1].end
        return is_held or (self.only is not None and not self.only.start <= offset < self.only.end)
