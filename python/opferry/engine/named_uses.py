"""Converting what a file names of PyTorch's, such as `torch.cuda.Stream`, and its imports.

Each use is decided first, then each import by the fate of its uses, and then the text is edited.
Modules and build scripts differ only in what a rule is chosen from, and in how it is spelled.
"""

import abc
import ast
import functools
from collections import defaultdict
from collections.abc import Callable
from typing import ClassVar, NamedTuple

from opferry.engine.bindings import Binding, Bindings, Use
from opferry.engine.context import Context
from opferry.engine.import_plan import ImportPlan
from opferry.engine.target import Template
from opferry.rules.table import Rule
from opferry.syntax.imports import Import
from opferry.syntax.nodes import dotted_name, is_within
from opferry.text.findings import Outcome, caveat
from opferry.text.span import Span

Edit = Callable[[], None]

_REBOUND_LATER = caveat(
    "this is taken for PyTorch's, though the name is given another value further down",
    "check that the function is not called after that, or use another name there",
)


class Decision(NamedTuple):
    use: Use
    link: int  # The one of the chain that is converted.
    choice: Rule | Template | None  # None for a use that is skipped, or no concern of ours.
    fails_when_run: bool = False  # It is unsupported, and the target's placeholder stands for it.

    @property
    def node(self) -> ast.expr:
        return self.use.chain[self.link]

    @property
    def converts(self) -> bool:
        choice = self.choice
        return isinstance(choice, Template) or bool(choice and choice.replacement)

    def stays_as(self, target: str | None) -> bool:
        """Whether the text is right as it is, once its first name stands for `target`."""
        rest = self.use.meanings[self.link].removeprefix(self.use.meanings[0])
        return isinstance(self.choice, Rule) and self.choice.replacement == f"{target}{rest}"


class NamedUses(abc.ABC):
    ASSIGNED: ClassVar[Outcome]
    AMBIGUOUS: ClassVar[Outcome]
    LOOKED_UP: ClassVar[Outcome]
    LOOKUPS: ClassVar[frozenset[str]]  # Functions that take the name of a module as text.

    def __init__(self, context: Context, bindings: Bindings, imports: ImportPlan) -> None:
        self.context = context
        self.script = context.script
        self.rules = context.rules
        self.bindings = bindings
        self.imports = imports

    @abc.abstractmethod
    def choose(self, use: Use) -> Decision:
        """For a use that is not skipped."""

    @abc.abstractmethod
    def convert_import(self, binding: Binding, decisions: list[Decision]) -> str | None:
        """Returns what the name stands for from now on, if that is not PyTorch's any more."""

    @abc.abstractmethod
    def spell(self, target: str, decision: Decision) -> str:
        """How the file is to write a dotted name, for which it gets the import."""

    @abc.abstractmethod
    def can_rename(self, meaning: str) -> bool:
        """Whether an import of this can be converted on its own, and keep its name."""

    @abc.abstractmethod
    def is_patch(self, decision: Decision) -> bool:
        """Whether the use assigns to a name, where that would not have the same effect."""

    def is_ours(self, use: Use) -> bool:
        """Of another vendor's package, only what has a rule is."""
        return is_within(use.meanings[0], "torch") or bool(self.rules.for_name(use.meanings[-1]))

    def placeholder(self) -> str | None:
        """The module that stands for unsupported names, if they are not to keep their import."""
        return None

    def is_final(self, outcome: Outcome) -> bool:
        """Whether an unsupported use is marked."""
        return True

    def stays(self, decision: Decision, target: str | None) -> bool:
        """Whether the use needs no edit, once its import has become one of `target`."""
        return decision.stays_as(target)

    def plan(self, uses: list[Use]) -> list[Edit]:
        """Reports each use, and returns the edits."""
        decisions = list(map(self._decide, uses))
        by_binding: defaultdict[Binding, list[Decision]] = defaultdict(list)
        for decision in decisions:
            for binding in decision.use.bindings:
                by_binding[binding].append(decision)
        ruled = (binding for binding in self.bindings.all if binding.is_ruled)
        renamed = {binding: self.convert_import(binding, by_binding[binding]) for binding in ruled}
        return [edit for decision in decisions if (edit := self._edit(decision, renamed))]

    def by_rule(self, use: Use, rule: Rule) -> Decision:
        """The rule may be for a link of the chain, or for a module that holds its first."""
        if rule.api in use.meanings:
            return Decision(use, use.meanings.index(rule.api), rule)
        rest = use.meanings[0].removeprefix(rule.api)
        replacement = rule.replacement and rule.replacement + rest
        return Decision(use, 0, rule._replace(api=use.meanings[-1], replacement=replacement))

    def report_import(self, binding: Binding, api: str, outcome: Outcome) -> None:
        if binding.written or outcome.status != "converted":
            whole, mark = self.script.span(binding.statement), self.is_final(outcome)
            self.script.report(binding.alias, api, outcome, whole, mark=mark, can_go_alone=False)

    def report_lookups(self) -> None:
        for call in self.script.tree.by_type[ast.Call]:
            name = self.script.string_text(call.args[0]) if call.args else None
            if name and is_within(name, "torch"):
                called = dotted_name(call.func).rpartition(".")[2]
                if called in self.LOOKUPS and not self.context.skips(call):
                    self.script.report(call, name, self.LOOKED_UP)

    def _decide(self, use: Use) -> Decision:
        if not self.is_ours(use) or self.context.skips(use.chain[0]):
            return Decision(use, 0, None)
        decision = self.choose(use)
        choice, api = decision.choice, use.meanings[decision.link]
        assert choice is not None
        if decision.converts:
            # An ambiguous name is right only if the import changes and the use does not.
            needs_edit = decision.link > 0 or bool(use.through) or not self.can_rename(api)
            if use.is_ambiguous and (decision.link > 0 or (use.has_rival and needs_edit)):
                choice = Rule(api, self.AMBIGUOUS, None)
            elif self.is_patch(decision):
                choice = Rule(api, self.ASSIGNED, None)
            elif use.is_rebound_later and needs_edit and choice.outcome.status == "converted":
                choice = choice._replace(outcome=_REBOUND_LATER.by_rule(choice.outcome.rule))
        mark = self.is_final(choice.outcome)
        fails = mark and choice.outcome.status == "unsupported" and is_within(api, "torch")
        decision = Decision(
            use, decision.link, choice, fails and not use.is_ambiguous and bool(self.placeholder())
        )
        self.script.report(decision.node, api, choice.outcome, self._whole(decision), mark=mark)
        return decision

    def _whole(self, decision: Decision) -> Span:
        return self.script.span(self.script.call_of(decision.node) or decision.node)

    def _edit(self, decision: Decision, renamed: dict[Binding, str | None]) -> Edit | None:
        use, choice, script = decision.use, decision.choice, self.script
        if isinstance(choice, Template):
            return functools.partial(self.fill, self._whole(decision), choice.gaps)
        if decision.fails_when_run and not use.stands_in:
            text = self.spell(f"{self.placeholder()}.{use.meanings[0]}", decision)
            return functools.partial(
                self.fill, self._whole(decision), [(script.span(use.chain[0]), text)]
            )
        if choice is None or choice.replacement is None:
            return self._bypass_module(use)
        targets = {renamed[binding] for binding in use.bindings}
        is_misleading = use.meanings[0] == "torch" and decision.link > 0
        if len(targets) == 1 and not is_misleading and self.stays(decision, targets.pop()):
            return None
        if use.has_rival:  # Another use has kept the import as it was.
            return None
        node = decision.node
        for comment in script.comments_in(node):
            script.comment_above(script.start(node), comment)
        text = self.spell(choice.replacement, decision)
        return functools.partial(self.fill, self._whole(decision), [(script.span(node), text)])

    def _bypass_module(self, use: Use) -> Edit | None:
        """A use that stays cannot go on reaching PyTorch through a module that is converted."""
        if not use.through or use.has_rival or self.context.only is not None:
            return None
        binding, origin = use.through
        name = self.imports.private_name(origin.meaning)
        self.imports.add_beside(binding.statement, Import.binding(name, origin.meaning))
        span = self.script.span(use.chain[0])
        return functools.partial(self.fill, span, [(span, name)])

    def fill(self, whole: Span, gaps: list[tuple[Span, str]]) -> None:
        with self.script.document.converting(whole):
            for span, text in gaps:
                self.script.document.replace(span, text)
