"""Pointing a build script's uses and imports of PyTorch at the runtime."""

from collections import defaultdict
from dataclasses import dataclass, field

import libcst as cst
from libcst.metadata import ExpressionContext

from opferry.build_rules import (
    ADD_ONS,
    BUILD_MODULE,
    FRAMEWORK_MODULE,
    RULES,
    TORCH_BUILD_MODULE,
    Rule,
    find_rule,
    leads_to_rules,
)
from opferry.findings import caveat, converted, unsupported
from opferry.imports import Import, as_written, import_as, rewrite_import
from opferry.script import Script, string_value
from opferry.torch_uses import Binding, Use, find_uses

_ASSIGNED = unsupported(
    "assigning to this would no longer affect the build",
    "remove the assignment, or set the environment variable that it stands for",
)
_AMBIGUOUS = unsupported(
    "this name is also imported from elsewhere", "import each under a name of its own"
)
_ESCAPES = caveat(
    f"converted to {BUILD_MODULE}, but what is done with the module from here is not checked"
)
_STILL_NEEDED = unsupported(
    "the script still needs PyTorch", "remove this import once its marked uses are gone"
)


@dataclass
class _Needs:
    """What the uses of a name ask of the import that bound it."""

    modules: set[str] = field(default_factory=set)
    pytorch: bool = False


def rewrite_uses(script: Script, bindings: list[Binding]) -> None:
    needs: defaultdict[Binding, _Needs] = defaultdict(_Needs)
    found = [use for use in find_uses(script, bindings) if not _answer_hasattr(script, use)]
    uses = [(use, *_choose_rule(script, use)) for use in found]
    for use, node, api, rule in uses:
        script.report(node, api, rule.outcome)
        for binding in use.bindings:
            needs[binding].pytorch |= rule.replacement is None
    for use, node, _, rule in uses:
        if rule.replacement and _is_respelled(use.bindings[0], needs[use.bindings[0]]):
            script.document.replace(script.span(node), rule.replacement)
            module = ".".join(rule.replacement.split(".")[:2])
            # With `import torch` beside `import torch.utils.cpp_extension`, each yields one module.
            closest = [binding for binding in use.bindings if _natural_module(binding) == module]
            for binding in closest or use.bindings:
                needs[binding].modules.add(module)
    for statement in dict.fromkeys(binding.statement for binding in bindings if binding.is_torch):
        own = [binding for binding in bindings if binding.statement is statement]
        new = [each for b in own for each in _convert_binding(script, b, needs[b])]
        rewrite_import(script, statement, list(map(as_written, own)), new)


def _answer_hasattr(script: Script, use: Use) -> bool:
    """Replaces `hasattr(torch.backends, "mps")` by its value, if a rule knows the name."""
    argument, call, *_ = script.ancestors(use.chain[-1])
    match call:
        case cst.Call(func=cst.Name(value="hasattr"), args=[first, name]) if first is argument:
            api = f"{use.meanings[-1]}.{string_value(name.value)}"
            is_converted = api in RULES and RULES[api].replacement is not None
            if (is_converted or leads_to_rules(api)) and not use.is_ambiguous:
                answer = str(api not in ADD_ONS)
                script.document.replace(script.span(call), answer)
                script.report(call, api, converted(f"converted to {answer}"))
                return True
    return False


def _sets_the_only_abi(script: Script, node: cst.CSTNode, api: str) -> bool:
    match [*script.ancestors(node)][1]:
        case cst.Assign(value=cst.Name(value="True")):
            return api == "torch._C._GLIBCXX_USE_CXX11_ABI"
    return False


def _is_respelled(binding: Binding, needs: _Needs) -> bool:
    """Whether the name's uses are rewritten one by one. If not, its import alone changes."""
    if binding.meaning == TORCH_BUILD_MODULE:
        return needs.pytorch
    return leads_to_rules(binding.meaning)


def _choose_rule(script: Script, use: Use) -> tuple[cst.BaseExpression, str, Rule]:
    api, rule = find_rule(use.meanings[-1])
    node = use.chain[use.meanings.index(api) if api in use.meanings else 0]
    if use.is_ambiguous and leads_to_rules(use.meanings[0]):
        rule = Rule(_AMBIGUOUS)
    elif rule.replacement and script.context(node) is not ExpressionContext.LOAD:
        rule = rule if _sets_the_only_abi(script, node, api) else Rule(_ASSIGNED)
    elif api == TORCH_BUILD_MODULE:
        rule = Rule(_ESCAPES, rule.replacement)
    return node, api, rule


def _natural_module(binding: Binding) -> str:
    return BUILD_MODULE if binding.imported == TORCH_BUILD_MODULE else FRAMEWORK_MODULE


def _convert_binding(script: Script, binding: Binding, needs: _Needs) -> list[Import]:
    if not binding.is_torch:
        return [as_written(binding)]
    if _is_respelled(binding, needs):
        return _convert_package(script, binding, needs)
    if binding.imported == f"{TORCH_BUILD_MODULE}.*":
        script.report(binding.alias, binding.imported, converted(f"converted to {BUILD_MODULE}"))
        return [Import(BUILD_MODULE, "*")]
    _, rule = find_rule(binding.imported)
    script.report(binding.alias, binding.imported, rule.outcome)
    if rule.replacement is None:
        return [as_written(binding)]
    if isinstance(binding.statement, cst.Import):
        return [Import(None, f"{rule.replacement} as {binding.name}")]
    return [import_as(rule.replacement, binding.name)]


def _convert_package(script: Script, binding: Binding, needs: _Needs) -> list[Import]:
    imports = [Import(None, module) for module in sorted(needs.modules)]
    if not leads_to_rules(binding.imported):
        script.report(binding.alias, binding.imported, find_rule(binding.imported)[1].outcome)
        return [*imports, as_written(binding)]
    if needs.pytorch:
        script.report(binding.alias, binding.imported, _STILL_NEEDED)
        return [*imports, as_written(binding)]
    # An unused import may be a test for the framework, so one that can fail takes its place.
    imports = imports or [Import(None, _natural_module(binding))]
    names = " and ".join(each.item for each in imports)
    script.report(binding.alias, binding.imported, converted(f"converted to {names}"))
    return imports
