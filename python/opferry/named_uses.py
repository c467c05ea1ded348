"""Converting what a module names of PyTorch's, such as `torch.cuda.Stream`, and its imports."""

import functools
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import libcst as cst
from libcst.helpers import get_full_name_for_node
from libcst.metadata import ExpressionContext

from opferry.build_rules import is_within
from opferry.delegated_uses import Delegate, Template
from opferry.document import Span
from opferry.findings import Outcome, caveat, converted, unsupported
from opferry.import_plan import ImportPlan
from opferry.imports import import_as
from opferry.python_rules import Rule, RuleTable
from opferry.script import Script, string_value
from opferry.suppressions import Suppressions
from opferry.torch_uses import Binding, Use, follow_attributes, is_read

# Paddle has modules of these names too, so `F.relu` can stay as it is.
_MODULES = {"torch", "torch.nn", "torch.nn.functional", "torch.nn.init", "torch.distributed"}
_LOOKUPS = {"__import__", "find_spec", "import_module", "importorskip"}
_QUOTED_NAME = re.compile(r"(?<![\w.])torch(\.\w+)+")
# What makes tensors or parameters from nothing.
_ALLOCATING = re.compile(
    r"torch\.(logspace|range|normal|\w+_window|tri[lu]_indices|scalar_tensor|nn\.(Linear|Bilinear"
    r"|Conv\w+|\w+Norm\w*|Embedding\w*|PReLU|MultiheadAttention|Transformer\w*|RNN\w*|LSTM\w*|GRU\w*))"
)
_ON_CURRENT_DEVICE = caveat(
    "on Paddle's GPU build, this and the file's other layers start on the current GPU, not the CPU",
    "pass a device, or move the result",
)
_ESCAPES = caveat(
    "this is now Paddle's module, and what is looked up in it from here is not converted",
    "name what is needed directly",
)
_ASSIGNED = unsupported("assigning to this would not reach its other users", "remove the patch")
_AMBIGUOUS = unsupported(
    "this name is imported from several places", "import each under a name of its own"
)
_STAR = unsupported("the names that this brings are not known", "import each by name")
_LOOKED_UP = unsupported(
    "PyTorch is looked up by name", "use an import statement, which is converted"
)
NO_RULE = unsupported(
    "neither a rule nor PaConvert converts this", "rewrite it for Paddle", "no-rule"
)


@dataclass
class NamedUses:
    script: Script
    bindings: list[Binding]
    rules: RuleTable
    imports: ImportPlan
    suppressions: Suppressions
    delegate: Delegate | None
    left_over: Outcome  # Of a use that nothing converts.

    def find(self) -> Iterator[Use]:
        names = {binding.name for binding in self.bindings if binding.is_ruled} | {"torch"}
        for name in self.script.find(cst.Name):
            if name.value not in names or not is_read(self.script, name):
                continue
            definitions = self.script.definitions(name)
            imports = [
                b for b in self.bindings if b.name == name.value and b.statement in definitions
            ]
            if ours := [binding for binding in imports if binding.is_ruled]:
                is_ambiguous = len({binding.meaning for binding in imports}) > 1
                yield follow_attributes(self.script, name, ours[0].meaning, ours, is_ambiguous)
            elif name.value == "torch" and not definitions:  # As a merge into a port leaves it.
                yield follow_attributes(self.script, name, "torch", [], is_ambiguous=False)

    def plan(self, uses: list[Use]) -> list[Callable[[], None]]:
        """Reports each use, and returns the edits."""
        by_binding: defaultdict[Binding, list[Use]] = defaultdict(list)
        decisions = {use.chain[0]: self._decide(use) for use in uses}
        for use in uses:
            for binding in use.bindings:
                by_binding[binding].append(use)
        renamed: dict[Binding, str] = {}
        for binding in self.bindings:
            if binding.is_ruled:
                own = [(use, decisions[use.chain[0]]) for use in by_binding[binding]]
                if target := self._convert_import(binding, own):
                    renamed[binding] = target
        edits = [
            edit
            for use in uses
            if (edit := self._edit(use, decisions[use.chain[0]], renamed)) is not None
        ]
        self._report_lookups()
        return edits + self._quoted_annotations()

    def _decide(self, use: Use) -> "_Decision":
        is_others = not is_within(use.meanings[0], "torch") and not self.rules.for_name(
            use.meanings[-1]
        )
        if is_others or self.suppressions.take(use.chain[0]):
            return _Decision(0, None)
        index, choice = self._choose(use)
        node = use.chain[index]
        if isinstance(choice, Rule) and choice.replacement:
            is_stored = self.script.context(node) is not ExpressionContext.LOAD
            if use.is_ambiguous and index > 0:
                choice = Rule(choice.api, _AMBIGUOUS, None)
            elif is_stored and self.rules.for_name(use.meanings[index]):
                choice = Rule(choice.api, _ASSIGNED, None)
        if choice.outcome.status == "converted" and self._is_first_allocation(node, use, index):
            choice = replace(choice, outcome=_ON_CURRENT_DEVICE.by_rule(choice.outcome.rule))
        # With PaConvert still to come, a marker would only have to be taken out again.
        is_final = choice.outcome is not self.left_over or self.delegate is not None
        self.script.report(node, use.meanings[index], choice.outcome, mark=is_final)
        return _Decision(index, choice)

    def _is_first_allocation(self, node: cst.CSTNode, use: Use, index: int) -> bool:
        call = self.script.parent(node)
        return (
            isinstance(call, cst.Call)
            and call.func is node
            and _ALLOCATING.fullmatch(use.meanings[index]) is not None
            and not any(each.keyword and each.keyword.value == "device" for each in call.args)
            and all(f.message != _ON_CURRENT_DEVICE.message for f in self.script.document.findings)
        )

    def _choose(self, use: Use) -> tuple[int, Rule | Template]:
        """The link of the chain that is converted, and how."""
        last, name = len(use.chain) - 1, use.meanings[-1]
        rule = self.rules.for_name(name)
        if rule and not rule.keeps:
            if rule.api in use.meanings:
                return use.meanings.index(rule.api), rule
            rest = use.meanings[0].removeprefix(rule.api)
            return 0, Rule(name, rule.outcome, rule.replacement and rule.replacement + rest)
        if name in _MODULES:
            return last, Rule(name, _ESCAPES, _in_paddle(name))
        choice: Rule | Template | None = None
        if self.delegate:
            call = self.script.parent(use.chain[-1])
            if isinstance(call, cst.Call) and call.func is use.chain[-1] and not use.is_ambiguous:
                choice = self.delegate.call(
                    name, call, lambda: self.imports.spell("paddle", call, use.bindings)
                )
            else:
                choice = self.delegate.name(name)
        if choice and rule and rule.outcome.status == "caveat":
            choice = replace(choice, outcome=rule.outcome)
        return last, choice or Rule(name, self.left_over, None)

    def _convert_import(self, binding: Binding, uses: list[tuple[Use, "_Decision"]]) -> str | None:
        """Returns what the name stands for from now on, if it is kept."""
        script, meaning = self.script, binding.meaning
        if any(not decision.converts for _, decision in uses):
            self.imports.keep(binding)
            return None
        is_probe = binding.is_vendors and not uses and not self.rules.for_name(meaning)
        if is_probe or self.suppressions.take(binding.alias):
            self.imports.keep(binding)
            return None
        rule = self._rule_for_import(binding, uses)
        if rule is not None and rule.replacement is None:
            script.report(binding.alias, meaning, rule.outcome, mark=self.delegate is not None)
            self.imports.keep(binding)
            return None
        script.report(binding.alias, binding.imported, converted("the import is converted"))
        if rule is not None and rule.replacement is not None:
            self.imports.replace(binding, import_as(rule.replacement, binding.name))
            return rule.replacement
        if not uses and meaning == "torch":  # It may be a test for the framework.
            self.imports.spell("paddle", binding.alias, [binding])
        return None

    def _rule_for_import(
        self, binding: Binding, uses: list[tuple[Use, "_Decision"]]
    ) -> Rule | None:
        """None if the name is no longer needed."""
        meaning = binding.meaning
        if binding.name == "*":
            return Rule(meaning, _STAR, None)
        if meaning in _MODULES:
            target = _in_paddle(meaning)
            # A bare name may also stand for something else, as after `except ImportError`.
            is_bare = any(len(use.chain) == 1 for use, _ in uses) or any(
                name.value == binding.name and self.script.context(name) is ExpressionContext.DEL
                for name in self.script.find(cst.Name)
            )
            serves = any(decision.stays_as(use, target) for use, decision in uses)
            is_wanted = is_bare or (serves and meaning != "torch")
            return Rule(meaning, _ESCAPES, target) if is_wanted else None
        # Other modules may import the name from this one, so it is kept wherever it can be.
        rule = self.rules.for_name(meaning)
        if rule is not None and rule.api != meaning:
            rule = None
        elif rule is None or rule.keeps:
            rule = self.delegate.name(meaning) if self.delegate else None
        if rule is not None and (rule.replacement or not uses):
            return rule
        is_module = isinstance(binding.statement, cst.Import)
        return None if uses or is_module else Rule(meaning, self.left_over, None)

    def _edit(
        self, use: Use, decision: "_Decision", renamed: dict[Binding, str]
    ) -> Callable[[], None] | None:
        document, choice = self.script.document, decision.choice
        if isinstance(choice, Template):
            gaps = choice.gaps

            def fill() -> None:
                for span, text in gaps:
                    document.replace(span, text)

            return fill
        if choice is None or choice.replacement is None:
            return None
        targets = {renamed.get(binding) for binding in use.bindings}
        is_misleading = use.meanings[0] == "torch" and decision.index > 0
        if len(targets) == 1 and not is_misleading and decision.stays_as(use, targets.pop()):
            return None
        node = use.chain[decision.index]
        text = self.imports.spell(choice.replacement, node, use.bindings)
        for comment in self.script.find(cst.Comment, node):
            if self.script.span(node).start < self.script.span(comment).start:
                self.script.comment_above(node, comment.value)
        return lambda: document.replace(self.script.span(node), text)

    def _report_lookups(self) -> None:
        for call in self.script.find(cst.Call):
            name = string_value(call.args[0].value) if call.args else None
            if name and is_within(name, "torch"):
                called = (get_full_name_for_node(call.func) or "").rpartition(".")[2]
                if called in _LOOKUPS and not self.suppressions.take(call):
                    self.script.report(call, name, _LOOKED_UP)

    def _quoted_annotations(self) -> list[Callable[[], None]]:
        script, edits = self.script, []
        ours = [
            binding for binding in self.bindings if binding.is_torch and binding.name == "torch"
        ]
        for annotation in script.find(cst.Annotation) if ours else ():
            if "torch." not in script.text(annotation):
                continue
            for string in script.find(cst.SimpleString, annotation):
                span = script.span(string)
                for found in _QUOTED_NAME.finditer(script.document.text, span.start, span.end):
                    rule = self.rules.for_name(found[0])
                    if rule is None and self.delegate:
                        rule = self.delegate.name(found[0])
                    if rule and rule.replacement and not self.suppressions.take(string):
                        script.report(string, rule.api, rule.outcome)
                        text = self.imports.spell(rule.replacement, string, ours)
                        edits.append((Span(found.start(), found.start() + len(rule.api)), text))
        return [functools.partial(script.document.replace, *edit) for edit in edits]


@dataclass(frozen=True)
class _Decision:
    index: int
    choice: Rule | Template | None  # None for a use that is suppressed, or no concern of ours.

    @property
    def converts(self) -> bool:
        choice = self.choice
        return isinstance(choice, Template) or bool(choice and choice.replacement)

    def stays_as(self, use: Use, target: str | None) -> bool:
        """Whether the text is right as it is, once its first name stands for `target`."""
        rest = use.meanings[self.index].removeprefix(use.meanings[0])
        return isinstance(self.choice, Rule) and self.choice.replacement == f"{target}{rest}"


def _in_paddle(module: str) -> str:
    return module.replace("torch", "paddle", 1)
