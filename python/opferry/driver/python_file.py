"""Converting one Python file, be it a module or a setup.py: the passes, in their order."""

import ast
import functools
import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from opferry import RUNTIME
from opferry.builds import PACKAGING_MODULE, setup_script
from opferry.builds.prebuilt_wheels import disable_downloads
from opferry.builds.script_requirements import drop_torch_requirements
from opferry.engine.authorship import Origin, report_dropped_names
from opferry.engine.bindings import Bindings, Use
from opferry.engine.build_names import BuildNames
from opferry.engine.context import Context, is_build_script
from opferry.engine.import_plan import ImportPlan
from opferry.engine.inline_sources import Answer, InlineSources
from opferry.engine.markers import report_marked_uses
from opferry.engine.member_scope import TELLING_METHODS, is_distinctive
from opferry.engine.member_uses import MemberUses
from opferry.engine.module_names import ModuleNames
from opferry.engine.target import Delegate, Target
from opferry.leftovers.in_python import PythonLeftovers, may_hold_cpp
from opferry.project.files import Project
from opferry.project.modules import may_import_own_module
from opferry.readiness.traces import Importing, importing
from opferry.rules.dependents import Dependents
from opferry.rules.table import RuleTable
from opferry.syntax.imports import imports_in
from opferry.syntax.nodes import is_within
from opferry.syntax.parser import LARGEST_FILE, parse_imports
from opferry.syntax.script import Script
from opferry.syntax.tokens import LimitError, UnreadableError
from opferry.text.document import Document
from opferry.text.findings import CONFLICT, Outcome, unanalysed, unsupported
from opferry.text.patterns import deferred_pattern
from opferry.text.result import Result
from opferry.text.span import Span

_NAMES_TORCH = deferred_pattern(rf"\btorch\b|{RUNTIME}".encode())
_USES_TORCH = deferred_pattern(rb"\b(import|from)\s+torch\b|\btorch\.")


class Circumstances(NamedTuple):
    """What the rest of the run tells one file."""

    inline: Answer | None = None
    package_needs_runtime: bool = False  # For a setup.py.


class ConvertedFile(NamedTuple):
    result: Result
    imports_torch: bool = False  # Even now.
    importing: Importing | None = None  # If the file was parsed.


class _Draft(NamedTuple):
    script: Script
    lacks_converter: bool


@dataclass
class Engine:
    project: Project
    target: Target
    module_rules: RuleTable
    build_rules: RuleTable
    dependents: Dependents
    wants_converter: bool  # Whether the target's own is asked now, or is left to `opferry convert`.

    @functools.cached_property
    def has_converter(self) -> bool:
        converter = self.target.converter
        return self.wants_converter and converter is not None and converter.is_installed()

    def convert(self, path: str, circumstances: Circumstances) -> ConvertedFile:
        content = self.project.read(path)
        if not self._needs_reading(path, content):
            return ConvertedFile(Result())
        try:
            return self._finish(self._settled_draft(path, circumstances, None))
        except UnreadableError as error:
            return ConvertedFile(self._unreadable(path, content, error))

    def fix(self, path: str, offset: int, api: str, circumstances: Circumstances) -> Result:
        """Converts the use that has this finding, with those in its arguments and all members."""
        whole = self._settled_draft(path, circumstances, None)
        document = whole.script.document
        found = (r for r in document.reports if document.byte_offset(r.name.start) == offset)
        chosen = next((report for report in found if report.api == api), None)
        if chosen is None or (chosen.use is None and chosen.can_go_alone):
            return Result()
        # The imports follow their uses: the last use takes them along.
        use = chosen.use if chosen.can_go_alone else None
        others = (r.use for r in document.reports if r.use and r.can_go_alone)
        is_last = use is None or (all(map(use.holds, others)) and circumstances.inline is None)
        needs_all = is_last or api.endswith(".load_inline")
        return self._finish(
            whole if needs_all else self._settled_draft(path, circumstances, use)
        ).result

    def inline_sources(self, path: str) -> dict[str, str]:
        try:
            context = self._context(path)
        except UnreadableError:  # That is reported when the file is converted.
            return {}
        return InlineSources(context, Bindings(context).uses()).files

    def _needs_reading(self, path: str, content: bytes) -> bool:
        """Most files that have nothing to do with PyTorch are told by a search."""
        if is_build_script(path) or len(content) > LARGEST_FILE:
            return True
        if self.project.origins(path).strip(Origin.PORT.value):
            return True
        text = content.replace(b"\0", b"")  # So that a file saved as UTF-16 is reported.
        if _NAMES_TORCH.search(text) or self._ruled_words.search(text):
            return True
        if self.target.converts_python and may_import_own_module(self.project, path):
            return True
        may_have_leftovers = self.dependents.may_be_imported_by(content) or may_hold_cpp(content)
        return may_have_leftovers and not self.project.is_vendored(path)

    @functools.cached_property
    def _ruled_words(self) -> re.Pattern[bytes]:
        members = (
            name
            for name in self.module_rules.member_names
            if is_distinctive(name, self.target) or name in TELLING_METHODS
        )
        distinctive = "|".join(sorted(members)) or "(?!)"
        vendors = (
            "|".join(sorted(self.module_rules.vendors - self.module_rules.standard_modules))
            or "(?!)"
        )
        return re.compile(rf"\.[\s\\]*(?:{distinctive})\b|\b(?:{vendors})\b|dim\s*=".encode())

    def _context(self, path: str) -> Context:
        rules = self.build_rules if is_build_script(path) else self.module_rules
        return Context(Script(path, self.project.read(path)), rules, self.target, self.project)

    def _settled_draft(self, path: str, circumstances: Circumstances, only: Span | None) -> _Draft:
        """Statements whose edits collide stay as they are, and the rest is converted."""
        draft = self._draft(path, circumstances, only, [])
        if overlaps := draft.script.document.edits.overlaps():
            lines = sorted({draft.script.logical_line(each.start) for each in overlaps})
            return self._draft(path, circumstances, only, lines)
        return draft

    def _draft(
        self, path: str, circumstances: Circumstances, only: Span | None, held: list[Span]
    ) -> _Draft:
        context = self._context(path)
        context.only, context.held = only, held
        script = context.script
        for line in held:
            start = line.start + len(script.document.indentation(line.start))
            end = line.start + len(script.code[line.start : line.end].rstrip())
            script.report(Span(start, end), "statement", CONFLICT)

        bindings = Bindings(context)
        uses, imports = bindings.uses(), ImportPlan(context, bindings.all)
        delegate = None if is_build_script(path) else self._delegate_for(script)
        # Once the file names the target, nothing shows that its members are PyTorch's. So any fix
        # takes them all along.
        members = MemberUses(replace(context, only=None), bindings, uses, imports)
        names = (
            BuildNames(context, bindings, imports)
            if is_build_script(path)
            else ModuleNames(context, bindings, imports, delegate, self._left_over)
        )
        # All markers are placed first, since an edit may start at the very beginning of a line.
        edits = members.plan()
        script.has_markers = only is None
        edits += names.plan(uses)
        report_marked_uses(context)
        report_dropped_names(context, bindings)
        self._report_leftovers(context, bindings, imports)
        if isinstance(names, BuildNames):
            self._prepare_build(context, bindings, uses, imports, names, circumstances)
        for edit in edits:
            edit()
        if self.target.converts_python:
            InlineSources(context, uses).write_back(circumstances.inline)
        imports.apply()
        is_left = any(report.outcome is self._left_over for report in script.document.reports)
        return _Draft(script, is_left and self.lacks_converter)

    def _report_leftovers(self, context: Context, bindings: Bindings, imports: ImportPlan) -> None:
        if self.project.is_vendored(context.script.document.path):
            return
        leftovers = PythonLeftovers(context, self.dependents)
        if self.target.converts_python:
            leftovers.report(filter(imports.keeps, bindings.all))
        else:
            leftovers.report_cpp()

    def _prepare_build(
        self,
        context: Context,
        bindings: Bindings,
        uses: list[Use],
        imports: ImportPlan,
        names: BuildNames,
        circumstances: Circumstances,
    ) -> None:
        if self.target.converts_python:
            drop_torch_requirements(context)
        else:
            setup_script.report_local_imports(context, bindings.all)
        named = [each.alias for each in bindings.all if each.is_torch] + [u.chain[0] for u in uses]
        uses_torch = not all(
            map(context.script.suppressions.covers, map(context.script.start, named))
        )
        is_port = any(is_within(each.imported, RUNTIME) for each in bindings.all)
        modules, is_needed = set(names.unplaced), circumstances.package_needs_runtime
        if (uses_torch or is_port) and disable_downloads(context):
            modules.add(PACKAGING_MODULE)
        if (uses_torch or is_needed) and setup_script.install_runtime(context, is_needed=is_needed):
            modules.add(PACKAGING_MODULE)
        is_imported = any(is_within(each.imported, RUNTIME) for each in imports.added())
        setup_script.import_runtime(context, bindings.all, modules, is_imported=is_imported)

    def _delegate_for(self, script: Script) -> Delegate | None:
        converter = self.target.converter
        return (
            converter.start(script, self.module_rules) if converter and self.has_converter else None
        )

    @property
    def lacks_converter(self) -> bool:
        return self.wants_converter and self.target.converter is not None and not self.has_converter

    @functools.cached_property
    def _left_over(self) -> Outcome:
        """Of a use in a module that nothing converts."""
        if (converter := self.target.converter) is None:
            return unsupported("no rule converts this", "rewrite it without PyTorch", "no-rule")
        if not self.wants_converter:
            message = f"no rule converts this, and only `opferry convert` asks {converter.name}"
            return Outcome(
                "caveat", "delegated", message, "run `opferry convert --diff` on this file"
            )
        if not self.has_converter:
            message = (
                f"no rule converts this, and {converter.name} {converter.version} is not installed"
            )
            return unsupported(message, f"{converter.how_to_install}, and convert again", "no-rule")
        message = f"neither a rule nor {converter.name} converts this"
        return unsupported(message, f"rewrite it for {self.target.title}", "no-rule")

    def _finish(self, draft: _Draft) -> ConvertedFile:
        script, document = draft.script, draft.script.document
        result = Result.of(document)
        module = _parse_edited(document) if result.changed else script.module
        imported = [each.imported for each in imports_in(module)]
        needed = {name.split(".")[1] for name in imported if name.startswith(f"{RUNTIME}.")}
        result.runtime = [f"{name}.py" for name in sorted(needed - {"*"})]
        if self._is_converted(document.path):
            result.notes = script.suppressions.notes()
        result.provisional = draft.lacks_converter
        return ConvertedFile(
            result,
            any(is_within(name, "torch") for name in imported),
            importing(script, module, result.findings, self.dependents),
        )

    def _is_converted(self, path: str) -> bool:
        return is_build_script(path) or bool(self.module_rules)

    def _unreadable(self, path: str, content: bytes, error: UnreadableError) -> Result:
        """A file that does not name PyTorch needs no converting, such as a library's Python 2."""
        document = Document(path, content[:LARGEST_FILE])
        text, hint = content.replace(b"\0", b""), "correct it and convert again"
        message = f"the file is copied unchanged: {error}"
        line = document.line_at(min(error.offset, len(document.text))).start
        if isinstance(error, LimitError):
            if self._is_converted(path):
                document.report(
                    line, "", Outcome("unanalysed", "limit", message, "split it, or exclude it")
                )
        elif is_build_script(path):
            if b"torch" in text:
                outcome = unanalysed(f"the script is copied unchanged: {error}", hint)
                document.report(line, "setup.py", outcome)
        elif self._is_converted(path) and _USES_TORCH.search(text):
            document.report(line, "", Outcome("unanalysed", "parse-error", message, hint))
        return Result(findings=document.findings())


def _parse_edited(document: Document) -> ast.Module:
    try:
        return parse_imports(document.edited_text())
    except LimitError:
        raise LimitError("once it is converted, its brackets would nest too deep") from None
    except UnreadableError:
        raise UnreadableError("the edits would not leave it valid Python") from None
