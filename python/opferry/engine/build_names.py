"""PyTorch's names in a build script: by the `python_build` rules, and spelled out in full.

A build script must load wherever it did, so each import is replaced where it stands.
"""

import ast
import functools

from opferry import RUNTIME
from opferry.engine.bindings import Binding, Bindings, Use
from opferry.engine.context import Context
from opferry.engine.import_plan import ImportPlan
from opferry.engine.named_uses import Decision, Edit, NamedUses
from opferry.rules.table import Rule
from opferry.syntax.imports import Import
from opferry.syntax.nodes import is_read
from opferry.text.findings import caveat, converted, unsupported

_FRAMEWORK_MODULE = f"{RUNTIME}.framework"  # It answers what a script asks torch itself.
_NO_RULE = unsupported(
    "no rule converts this in a build script", "rewrite it without PyTorch", "no-rule"
)
_STILL_NEEDED = unsupported(
    "the script still needs PyTorch", "remove this import once its marked uses are gone"
)


class BuildNames(NamedUses):
    ASSIGNED = unsupported(
        "assigning to this would no longer affect the build",
        "remove the assignment, or set the environment variable that it stands for",
    )
    AMBIGUOUS = unsupported(
        "this name is also imported from elsewhere", "import each under a name of its own"
    )
    LOOKED_UP = unsupported(
        "PyTorch is looked up by name",
        "use an import statement, which is converted",
        "build-script",
    )
    LOOKUPS = frozenset(
        ["__import__", "distribution", "find_spec", "get_distribution", "import_module", "version"]
    )

    def __init__(self, context: Context, bindings: Bindings, imports: ImportPlan) -> None:
        super().__init__(context, bindings, imports)
        self.unplaced: set[str] = set()  # Modules that are needed, and have no import to replace.

    def plan(self, uses: list[Use]) -> list[Edit]:
        answers = [self._answer_hasattr(use) for use in uses]
        edits = super().plan([use for use, edit in zip(uses, answers, strict=True) if not edit])
        self.report_lookups()
        return [*filter(None, answers), *edits]

    def _answer_hasattr(self, use: Use) -> Edit | None:
        """Replaces `hasattr(torch.backends, "mps")` by its value, if a rule knows the name."""
        match call := self.script.parent(use.chain[-1]):
            case ast.Call(func=ast.Name("hasattr"), args=[first, name]) if first is use.chain[-1]:
                api = f"{use.meanings[-1]}.{self.script.string_text(name)}"
            case _:
                return None
        rule = self.rules.for_name(api)
        is_converted = rule is not None and rule.api == api and rule.replacement is not None
        is_known = is_converted or self.rules.leads_to_rules(api)
        if not is_known or use.is_ambiguous or self.context.would_skip(first):
            return None
        answer, span = str(not self.rules.is_add_on(api)), self.script.span(call)
        self.script.report(call, api, converted(f"converted to {answer}"), span)
        return functools.partial(self.fill, span, [(span, answer)])

    def choose(self, use: Use) -> Decision:
        name = use.meanings[-1]
        rule = self._rule_for(name)
        if rule.api == name and rule.replacement and self.rules.leads_to_rules(name):
            unchecked = "but what is done with the module from here is not checked"
            outcome = caveat(f"converted to {rule.replacement}, {unchecked}")
            rule = rule._replace(outcome=outcome.by_rule(rule.outcome.rule))
        return self.by_rule(use, rule)

    def _rule_for(self, name: str) -> Rule:
        rule = self.rules.for_name(name)
        return rule if rule and not rule.keeps else Rule(name, _NO_RULE, None)

    def can_rename(self, meaning: str) -> bool:
        rule = self._rule_for(meaning)
        return rule.api == meaning and rule.replacement is not None

    def is_patch(self, decision: Decision) -> bool:
        match decision.use.meanings[decision.link], self.script.parent(decision.node):
            case "torch._C._GLIBCXX_USE_CXX11_ABI", ast.Assign(value=ast.Constant(True)):
                return False  # There is no other ABI.
        return not is_read(decision.node)

    def spell(self, target: str, decision: Decision) -> str:
        """The imports that the use starts at bring the module, once they are converted."""
        use = decision.use
        if use.through:
            self.imports.add_beside(use.through[0].statement, Import(None, _module_of(target)))
        elif not use.bindings:
            self.unplaced.add(_module_of(target))
        return target

    def convert_import(self, binding: Binding, decisions: list[Decision]) -> str | None:
        is_skipped = any(each.choice is None for each in decisions)
        has_unsupported = any(each.choice and not each.converts for each in decisions)
        name = binding.imported.removesuffix(".*")
        rule, renamed = self._rule_for(name), None
        is_package = self.rules.leads_to_rules(binding.meaning)
        if is_skipped or self.context.skips(binding.alias):
            self.imports.keep(binding)
        elif is_package and (has_unsupported or not self.can_rename(binding.meaning)):
            self._convert_package(binding, decisions, has_unsupported)
        elif rule.replacement is None or rule.api != name:
            outcome = _NO_RULE if rule.replacement else rule.outcome
            self.report_import(binding, binding.imported, outcome)
            self.imports.keep(binding)
        else:
            self.report_import(binding, binding.imported, rule.outcome)
            self.imports.replace(binding, _renamed(binding, rule.replacement))
            renamed = rule.replacement
        for module in self._modules_for(binding, decisions, renamed):
            self.imports.replace(binding, Import(None, module))
        return renamed

    def stays(self, decision: Decision, target: str | None) -> bool:
        if any(binding.name == "*" for binding in decision.use.bindings):
            target = f"{target}.{decision.use.meanings[0].rpartition('.')[2]}"
        return decision.stays_as(target)

    def _convert_package(
        self, binding: Binding, decisions: list[Decision], has_unsupported: bool
    ) -> None:
        """For a name such as `torch`, whose uses are rewritten one by one."""
        if has_unsupported or not self.rules.leads_to_rules(binding.imported):
            is_known = self.rules.leads_to_rules(binding.imported)
            outcome = _STILL_NEEDED if is_known else self._rule_for(binding.imported).outcome
            self.report_import(binding, binding.imported, outcome)
            self.imports.keep(binding)
            return
        modules = self._modules_for(binding, decisions, None)
        if not modules:  # It may be a test for the framework, so one that can fail takes its place.
            modules = [self._natural_module(binding)]
            self.imports.replace(binding, Import(None, modules[0]))
        outcome = converted(f"converted to {' and '.join(modules)}")
        self.report_import(binding, binding.imported, outcome)

    def _modules_for(
        self, binding: Binding, decisions: list[Decision], renamed: str | None
    ) -> list[str]:
        """With `import torch` beside `import torch.utils.cpp_extension`, each yields one module."""
        modules = set()
        for decision in decisions:
            target = decision.choice.replacement if isinstance(decision.choice, Rule) else None
            if target and not self.stays(decision, renamed):
                module, all_of_them = _module_of(target), decision.use.bindings
                closest = [each for each in all_of_them if self._natural_module(each) == module]
                if binding in (closest or all_of_them):
                    modules.add(module)
        return sorted(modules)

    def _natural_module(self, binding: Binding) -> str:
        is_module = self.rules.leads_to_rules(binding.imported) and self.can_rename(
            binding.imported
        )
        return (is_module and self._rule_for(binding.imported).replacement) or _FRAMEWORK_MODULE


def _module_of(target: str) -> str:
    root, *rest = target.split(".")
    return f"{root}.{rest[0]}" if root == RUNTIME else target.rpartition(".")[0]


def _renamed(binding: Binding, target: str) -> Import:
    if binding.name == "*":
        return Import(target, "*")
    if isinstance(binding.statement, ast.Import):
        return Import(None, target, binding.name)
    return Import.binding(binding.name, target)
