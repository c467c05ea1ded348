"""PyTorch's names in a module: by the target's rules, or else by its own converter."""

import ast
import functools

from opferry.engine.bindings import Binding, Bindings, Use
from opferry.engine.context import Context
from opferry.engine.import_plan import ImportPlan
from opferry.engine.importers import unconverted_importers
from opferry.engine.named_uses import Decision, Edit, NamedUses
from opferry.engine.target import Delegate, Template
from opferry.project.exports import public_names
from opferry.rules.table import Rule
from opferry.syntax.imports import Import
from opferry.syntax.nodes import is_annotation, is_read
from opferry.syntax.tree import Inherited
from opferry.text.findings import Outcome, caveat, converted, unsupported
from opferry.text.patterns import deferred_pattern
from opferry.text.span import Span

_QUOTED_NAME = deferred_pattern(r"(?<![\w.])torch(\.\w+)+")
_ESCAPES = caveat(
    "this is now another module, and what is looked up in it from here may be absent or differ",
    "name what is needed directly",
)
_STOOD_IN = unsupported("an earlier conversion could not convert this", "port it by hand", "marked")
_STAR = unsupported("the names that this brings are not known", "import each by name")


class ModuleNames(NamedUses):
    """`left_over` is the outcome of a use that nothing converts."""

    ASSIGNED = unsupported("assigning to this would not reach its other users", "remove the patch")
    AMBIGUOUS = unsupported(
        "this name is imported from several places, or also assigned",
        "import each under a name of its own",
    )
    LOOKED_UP = unsupported(
        "PyTorch is looked up by name", "use an import statement, which is converted"
    )
    LOOKUPS = frozenset(["__import__", "find_spec", "import_module", "importorskip"])

    def __init__(
        self,
        context: Context,
        bindings: Bindings,
        imports: ImportPlan,
        delegate: Delegate | None,
        left_over: Outcome,
    ) -> None:
        super().__init__(context, bindings, imports)
        self._target = target = context.target
        self._modules = {"torch": target.module, **context.rules.modules}
        self._delegate = delegate
        self._left_over = left_over
        self._public = public_names(context.script) or {}

    def plan(self, uses: list[Use]) -> list[Edit]:
        edits = super().plan(uses)
        if self._target.converts_python:
            self.report_lookups()
        for binding in self.bindings.all:
            source = binding.written.source if binding.written else None
            if source and source == self.placeholder() and not self.context.skips(binding.alias):
                self.script.report(binding.alias, binding.alias.name, _STOOD_IN, mark=False)
        return edits + self._quoted_annotations()

    def is_ours(self, use: Use) -> bool:
        if self._target.converts_python:
            return super().is_ours(use)
        return (rule := self.rules.for_name(use.meanings[-1])) is not None and not rule.keeps

    def is_final(self, outcome: Outcome) -> bool:
        """With the converter still to come, a marker would only have to be taken out again."""
        return outcome is not self._left_over or bool(self._delegate) or not self._target.converter

    def placeholder(self) -> str | None:
        return self._target.placeholder

    def is_patch(self, decision: Decision) -> bool:
        name = decision.use.meanings[decision.link]
        return not is_read(decision.node) and self.rules.for_name(name) is not None

    def spell(self, target: str, decision: Decision) -> str:
        return self.imports.spell(target, decision.node, decision.use.served_by)

    def choose(self, use: Use) -> Decision:
        last, name, node = len(use.chain) - 1, use.meanings[-1], use.chain[-1]
        if name in self._modules:
            return Decision(use, last, self._rule_for_module(name, node))
        rule = self.rules.for_call(name) if self.script.call_of(node) else None
        if rule:
            return Decision(use, last, self.context.judge(rule, node))
        if rule := self._rule_for_type_test(name, node):
            return Decision(use, last, rule)
        rule = self.rules.for_name(name)
        if rule and rule.keeps and rule.api.startswith("torch.Tensor."):
            rule = rule._replace(replacement=rule.api.replace("torch", self._target.module, 1))
        if rule and not rule.keeps:
            decision = self.by_rule(use, rule)
            assert isinstance(decision.choice, Rule)
            # A method that is called through its class has one more argument than its row says.
            is_unbound = rule.api.startswith("torch.Tensor.")
            where = use.chain[0] if is_unbound else decision.node
            choice = rule if decision.choice is rule else decision.choice._replace(api=rule.api)
            return Decision(use, decision.link, self.context.judge(choice, where))
        given = self._delegated(use)
        if given and rule and rule.outcome.status == "caveat":
            given = given._replace(outcome=rule.outcome)
        left_over = _STOOD_IN if use.stands_in and not self._delegate else self._left_over
        return Decision(use, last, given or Rule(name, left_over, None))

    def _rule_for_type_test(self, name: str, node: ast.expr) -> Rule | None:
        kinds = parent if isinstance(parent := self.script.parent(node), ast.Tuple) else node
        match self.script.parent(kinds):
            case ast.Call(ast.Name("isinstance"), [_, second]) if second is kinds:
                return self._rule_for_special_method(name, "__instancecheck__")
        return None

    def _rule_for_special_method(self, name: str, method: str) -> Rule | None:
        """The longest match may also be a rule for `name` itself, which does not count."""
        rule = self.rules.for_name(f"{name}.{method}")
        if rule and rule.api.endswith(f".{method}") and rule.replacement:
            return rule._replace(api=name)
        return None

    def _rule_for_module(self, name: str, node: ast.expr) -> Rule:
        outcome, module = _ESCAPES, self._modules[name]
        match self.script.parent(node):
            case ast.Call(ast.Name("hasattr" | "getattr"), [_, ast.Constant(str() as member), *_]):
                # `hasattr(F, "gelu")` is right if the new module has the name under a rule.
                rule = self.rules.for_name(f"{name}.{member}")
                if rule and rule.replacement == f"{module}.{member}":
                    outcome = rule.outcome
            case ast.Call(ast.Name("hasattr" | "getattr"), [owner, *_]) if owner is node:
                if rule := self._rule_for_special_method(name, "__getattr__"):
                    return rule
        return Rule(name, outcome, module)

    def _delegated(self, use: Use) -> Rule | Template | None:
        name, call = use.meanings[-1], self.script.call_of(use.chain[-1])
        if not self._may_delegate(name):
            return None
        assert self._delegate is not None
        if call is None or use.is_ambiguous:
            return self._delegate.name(name)
        spell = functools.partial(self.imports.spell, self._target.module, call, use.served_by)
        return self._delegate.call(name, call, spell)

    def _may_delegate(self, name: str) -> bool:
        proofs = self._target.proofs
        return self._delegate is not None and not (proofs and proofs.differs(name))

    def convert_import(self, binding: Binding, decisions: list[Decision]) -> str | None:
        meaning, is_unused = binding.meaning, not decisions
        is_probe = binding.is_vendors and is_unused and not self.rules.for_name(meaning)
        is_needed = not all(each.converts or each.fails_when_run for each in decisions) or is_probe
        if is_needed or not self._target.converts_python or self.context.skips(binding.alias):
            self.imports.keep(binding)
            return None
        if self._is_global(binding) and (importer := self._importers.get(binding.name)):
            message = f"this import stays: {importer} takes it from here, and is not converted"
            outcome = Outcome("caveat", "dependency", message, "convert both files together")
            self.script.report(binding.alias, binding.imported, outcome)
            self.imports.keep(binding)
            return None
        rule = self._rule_for_import(binding, decisions)
        if rule is not None and rule.replacement is None:
            self.report_import(binding, meaning, rule.outcome)
            is_refused = rule.outcome.status == "unsupported" and self.is_final(rule.outcome)
            if is_refused and binding.is_torch and (placeholder := self.placeholder()):
                name = meaning.rpartition(".")[2]
                self.imports.replace(binding, Import.binding(binding.name, f"{placeholder}.{name}"))
            else:
                self.imports.keep(binding)
            return None
        self.report_import(binding, binding.imported, converted("the import is converted"))
        if rule is not None and rule.replacement is not None:
            self.imports.replace(binding, Import.binding(binding.name, rule.replacement))
            return rule.replacement
        if is_unused and meaning == "torch":  # It may be a test for the framework.
            self.imports.spell(self._target.module, binding.alias, [binding])
        return None

    def _rule_for_import(self, binding: Binding, decisions: list[Decision]) -> Rule | None:
        """None if the name is no longer needed."""
        meaning = binding.meaning
        if binding.name == "*":
            return Rule(meaning, _STAR, None)
        is_public = self._is_global(binding) and binding.name in self._public
        if meaning in self._modules:
            target = self._modules[meaning]
            # A bare name may also stand for something else, as after `except ImportError`.
            is_bare = any(len(each.use.chain) == 1 for each in decisions)
            serves = meaning != "torch" and any(each.stays_as(target) for each in decisions)
            is_wanted = is_bare or serves or is_public or binding.name in self._deleted
            return Rule(meaning, _ESCAPES, target) if is_wanted else None
        # Other modules may import the name from this one, so it is kept wherever it can be.
        rule = self._rule_for_whole(meaning)
        if rule is not None and (rule.replacement or is_public or not decisions):
            return rule
        is_module = isinstance(binding.statement, ast.Import)
        is_spare = (decisions or is_module) and not is_public
        return None if is_spare else Rule(meaning, self._left_over, None)

    def _rule_for_whole(self, meaning: str) -> Rule | None:
        rule = self.rules.for_name(meaning)
        if rule is not None and rule.api != meaning:
            return None
        if rule is None or rule.keeps:
            return (
                self._delegate.name(meaning)
                if self._delegate and self._may_delegate(meaning)
                else None
            )
        return rule

    def can_rename(self, meaning: str) -> bool:
        if meaning in self._modules:
            return True
        return (rule := self._rule_for_whole(meaning)) is not None and bool(rule.replacement)

    def _is_global(self, binding: Binding) -> bool:
        return self.script.scopes.scope_of(binding.statement) is self.script.module

    @functools.cached_property
    def _importers(self) -> dict[str, str]:
        names = frozenset(each.name for each in self.bindings.all if each.is_torch)
        return unconverted_importers(self.context.project, self.script.document.path, names)

    @functools.cached_property
    def _deleted(self) -> set[str]:
        nodes = (node for each in self.script.tree.by_type[ast.Delete] for node in ast.walk(each))
        return {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Del)}

    def _quoted_annotations(self) -> list[Edit]:
        script = self.script
        edits: list[Edit] = []
        ours = [each for each in self.bindings.all if each.is_torch and each.name == "torch"]
        in_annotation = Inherited(script.tree, lambda *edge: is_annotation(*edge) or None, False)
        for string in script.find(ast.Constant) if ours else ():
            if not (isinstance(string.value, str) and "torch." in string.value):
                continue
            if not in_annotation(string):
                continue
            for found in _QUOTED_NAME.finditer(script.document.text, *script.span(string)):
                rule = self.rules.for_name(found[0])
                if rule is None and self._delegate and self._may_delegate(found[0]):
                    rule = self._delegate.name(found[0])
                if rule and rule.replacement and not self.context.skips(string):
                    name = Span(found.start(), found.start() + len(rule.api))
                    script.report(name, rule.api, rule.outcome, name)
                    text = self.imports.spell(rule.replacement, string, ours)
                    edits.append(functools.partial(self.fill, name, [(name, text)]))
        return edits
