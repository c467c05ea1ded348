"""Converting one Python file other than setup.py."""

import ast
import functools
import re
import warnings
from dataclasses import dataclass, field, replace
from typing import Literal

import libcst as cst

from opferry import delegation
from opferry.build_rules import RUNTIME
from opferry.delegated_uses import Delegate
from opferry.dependents import Dependents
from opferry.document import Document
from opferry.findings import Finding, Outcome, unsupported
from opferry.import_plan import ImportPlan
from opferry.member_uses import MemberUses
from opferry.named_uses import NO_RULE, NamedUses
from opferry.python_leftovers import PythonLeftovers
from opferry.python_rules import RuleTable
from opferry.receivers import Receivers
from opferry.script import Script, UnreadableScriptError
from opferry.suppressions import Suppressions
from opferry.torch_uses import find_bindings

# Whether PaConvert is asked about what no rule covers, is left for later, or does not apply.
Delegation = Literal["now", "later", "never"]

_NAMES_TORCH = re.compile(rb"\btorch\b")
_USES_TORCH = re.compile(rb"\b(import|from)\s+torch\b|\btorch\.")
_DEVICE_MEMBERS = {"cuda", "cuda_stream", "record_stream"}

NOT_INSTALLED = unsupported(
    f"no rule converts this, and PaConvert {delegation.VERSION} is not installed",
    "pip install 'opferry[paconvert]', and convert again",
    "no-rule",
)
_DEFERRED = Outcome(
    "caveat",
    "delegated",
    "no rule converts this, and only `opferry convert` asks PaConvert",
    "run `opferry convert --diff` on this file",
)
_UNDELEGATED = unsupported("no rule converts this", "rewrite it without PyTorch", "no-rule")


@dataclass
class ConvertedModule:
    content: bytes
    findings: list[Finding] = field(default_factory=list)
    helpers: dict[str, str] = field(default_factory=dict)  # New modules of the runtime, by name.
    notes: list[str] = field(default_factory=list)
    suppressed: int = 0
    lacks_delegate: bool = False


def is_distinctive(member: str) -> bool:
    """Whether a name says by itself that its receiver is most likely PyTorch's."""
    return member in _DEVICE_MEMBERS or (member.endswith("_") and not member.endswith("__"))


@functools.cache
def _distinctive_pattern(rules: RuleTable) -> re.Pattern[bytes]:
    names = "|".join(sorted(filter(is_distinctive, rules.member_names()))) or "(?!)"
    return re.compile(rf"\.\s*({names})\b".encode())


@functools.cache
def _vendor_pattern(rules: RuleTable) -> re.Pattern[bytes]:
    names = "|".join(sorted(rules.vendors())) or "(?!)"
    return re.compile(rf"\b(import|from)\b.*\b({names})\b".encode())


def needs_reading(content: bytes, rules: RuleTable) -> bool:
    text = content.replace(b"\0", b"")  # So that a file saved as UTF-16 is reported.
    patterns = _NAMES_TORCH, _distinctive_pattern(rules), _vendor_pattern(rules)
    return any(pattern.search(text) for pattern in patterns)


def convert_module(
    path: str,
    content: bytes,
    rules: RuleTable,
    mode: Delegation,
    dependents: Dependents | None = None,
) -> ConvertedModule:
    """With `dependents`, what the file goes on needing of PyTorch is reported too."""
    try:
        result = _convert(Script(path, content), rules, mode, dependents)
        if result.content != content and not _is_as_valid(result.content, content):
            raise UnreadableScriptError("the edits would not leave it valid Python")
        return result
    except UnreadableScriptError as caught:
        error = caught
    except Exception as caught:  # One file must not cost the others their conversion.
        error = UnreadableScriptError(f"converting it failed with {caught!r}")
    document = Document(path, content)
    if _USES_TORCH.search(content.replace(b"\0", b"")):
        message = f"the file is copied unchanged: {error}"
        outcome = Outcome("unanalysed", "parse-error", message, "correct it and convert again")
        document.report(document.line_at(document.offset(error.line)).start, "", outcome)
    # An interpreter that has PaConvert may also have a LibCST that reads newer syntax.
    is_lacking = bool(document.findings) and mode == "now" and not delegation.is_installed()
    return ConvertedModule(content, document.findings, lacks_delegate=is_lacking)


def _convert(
    script: Script, rules: RuleTable, mode: Delegation, dependents: Dependents | None
) -> ConvertedModule:
    bindings = [
        replace(binding, is_vendors=rules.leads_to_vendors_rule(binding.imported))
        for binding in find_bindings(script)
    ]
    imports_torch = any(binding.is_torch for binding in bindings)
    is_ported = any(b.imported.partition(".")[0] in ("paddle", RUNTIME) for b in bindings)
    delegate = Delegate(script, rules) if mode == "now" and delegation.is_installed() else None
    left_over = {"now": NO_RULE if delegate else NOT_INSTALLED, "later": _DEFERRED}
    imports, suppressions = ImportPlan(script, bindings), Suppressions(script)

    names = NamedUses(
        script, bindings, rules, imports, suppressions, delegate, left_over.get(mode, _UNDELEGATED)
    )
    uses = list(names.find())
    unbound = [use for use in uses if not use.bindings]
    merged = set() if imports_torch else {_statement(script, use.chain[0]) for use in unbound}

    def is_wanted(node: cst.CSTNode, member: str) -> bool:
        """Many of Paddle's methods have the same names as PyTorch's, and other meanings."""
        if imports_torch or (merged and _statement(script, node) in merged):
            return True
        return member in _DEVICE_MEMBERS if is_ported else is_distinctive(member)

    members = MemberUses(
        script,
        rules,
        Receivers(script, bindings),
        imports,
        suppressions,
        delegate if imports_torch or unbound else None,
        is_wanted,
    )
    # All markers are placed first, since an edit may start at the very beginning of a line.
    edits = [*members.plan(), *names.plan(uses)]
    if dependents:
        PythonLeftovers(script, suppressions, dependents).report(filter(imports.keeps, bindings))
    for edit in edits:
        edit()
    imports.apply()
    return ConvertedModule(
        script.document.content(),
        script.document.findings,
        delegate.helpers if delegate else {},
        suppressions.notes(),
        script.document.suppressed,
        lacks_delegate=mode == "now" and not delegate and (imports_torch or bool(unbound)),
    )


def _statement(script: Script, node: cst.CSTNode) -> cst.CSTNode:
    return next(each for each in script.ancestors(node) if isinstance(each, cst.BaseStatement))


def _is_as_valid(edited: bytes, original: bytes) -> bool:
    """LibCST reads newer syntax than the running Python does, but is less strict."""
    if _is_valid(edited) or _is_valid(original):
        return _is_valid(edited)
    try:
        cst.parse_module(edited)
    except cst.ParserSyntaxError:
        return False
    return True


def _is_valid(content: bytes) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(content)
    except (SyntaxError, ValueError):
        return False
    return True
