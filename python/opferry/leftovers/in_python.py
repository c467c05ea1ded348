"""What a Python file needs of PyTorch though no name in its code resolves to it.

That is the packages that it imports, and the names and the code that it has in strings.
"""

import ast
import re
from collections.abc import Iterable, Iterator

from opferry.builds.requirements import names_torch
from opferry.builds.script_requirements import requirement_lines, requirement_strings
from opferry.engine.bindings import Binding
from opferry.engine.context import Context, is_build_script
from opferry.leftovers.import_time import is_always_run
from opferry.rules.dependents import Dependents
from opferry.syntax.nodes import Function, dotted_name, is_read, is_within
from opferry.text.findings import Outcome
from opferry.text.patterns import deferred_pattern
from opferry.text.span import Span

_EVALUATORS = {"eval", "exec", "compile", "timeit", "Timer"}
_PATCHERS = {
    "patch",
    "patch.object",
    "patch.multiple",
    "monkeypatch.setattr",
    "monkeypatch.delattr",
}
_IMPORTERS = {"__import__", "find_spec", "import_module", "importorskip"}
_RESOLVERS = {"distribution", "get_distribution", "locate", "resolve_name", "run_module", "version"}

_NAME = deferred_pattern(r"(?<![\w./-])torch\.(?:\w+(?:\.\w+)*|\{|%|$)")
# With the line breaks that a string spells as escapes.
_IMPORT = deferred_pattern(
    r"(?:^|;|\\n)[ \t]*(?:import (?:\w+, *)*torch(?=$|[.,;\r\n\\]| as )|from torch[.\w]* import)",
    re.MULTILINE,
)
_DOCTEST = deferred_pattern(
    r"^[ \t]*(?:>>>|\.\.\.) [^#\n]*?(?<![\w./-])(?P<use>torch\b[.\w]*)", re.M
)
_PRINTED_DTYPE = deferred_pattern(r"torch\.(?:(?:u?int|b?float|complex)(?:\d\w*|\{\})|bool|\{\})?")
_CPP = deferred_pattern(
    r"""(?P<include>#[ \t]*include[ \t]*(?:<|\\?")(?:torch|ATen|c10)/)"""
    r"|\b(?:at|torch|c10)::\w[^;{\n]{0,200}[;{]|^(?:at|torch|c10)::k?[A-Z]\w*$"
)
# It starts at the punctuation, which is found much faster than the start of a word.
_MAY_HOLD_CPP = deferred_pattern(
    rb"::(?:(?<=\bat::)|(?<=\btorch::)|(?<=\bc10::))|/(?:(?<=\btorch/)|(?<=\bATen/)|(?<=\bc10/))"
)


def _in_string(message: str, hint: str) -> Outcome:
    return Outcome("caveat", "name-in-string", message, hint)


_EVALUATED = _in_string("code in a string is not converted", "write it as code, which is")
_RESOLVED = _in_string("this looks PyTorch up by name", "name what it has become in the port")
_IN_DOCTEST = _in_string("this file's doctests are not converted", "rewrite them for the port")
_PRINTED = _in_string(
    "the port's types do not print as PyTorch's do", "compare the types, and not their names"
)
_EMBEDDED = _in_string(
    "C++ in a string is converted only where it is given to load_inline",
    "move it to a C++ file of the project",
)


def may_hold_cpp(content: bytes) -> bool:
    """The strings of a file that calls load_inline are converted, or reported, as its sources."""
    return b"load_inline" not in content and _MAY_HOLD_CPP.search(content) is not None


class PythonLeftovers:
    def __init__(self, context: Context, dependents: Dependents) -> None:
        self.context = context
        self.script = context.script
        self.dependents = dependents

    def report(self, kept_imports: Iterable[Binding]) -> None:
        self._report_imports(kept_imports)
        self._report_strings()
        self.report_cpp()
        if self._is_setup_script():
            self._report_requirements()

    def _report_imports(self, bindings: Iterable[Binding]) -> None:
        """Once for each package of a statement."""
        seen = set()
        for binding in bindings:
            entry = self.dependents.for_module(binding.imported, self.script.document.path)
            if entry and (binding.statement, entry) not in seen:
                seen.add((binding.statement, entry))
                outcome = entry.outcome(is_needed=self._is_always_run(binding.statement))
                self._report(binding.statement, entry.name, outcome)

    def _report_strings(self) -> None:
        has_doctest = False
        for string, text in self._strings():
            if not isinstance(self.script.parent(string), ast.Expr):
                self._report_string(string, text)
            elif not has_doctest and ">>>" in text:
                has_doctest = self._report_doctest(string)

    def report_cpp(self) -> None:
        """Once for a file. What setup.py spells out with PyTorch's headers, it compiles."""
        if not may_hold_cpp(self.script.document.original):
            return
        for string, text in self._strings():
            if isinstance(self.script.parent(string), ast.Expr) or not (found := _CPP.search(text)):
                continue
            is_built = found["include"] and self._is_setup_script()
            outcome = _EMBEDDED._replace(status="unsupported") if is_built else _EMBEDDED
            if self._report(string, "C++ source", outcome):
                return

    def _strings(self) -> Iterator[tuple[ast.expr, str]]:
        return ((each, self.script.string_text(each) or "") for each in self.script.strings())

    def _report_requirements(self) -> None:
        """Of a setup.py, whose requirements of PyTorch itself are dropped."""
        for string in requirement_strings(self.script):
            for line in filter(
                lambda line: not names_torch(line), requirement_lines(self.script, string)
            ):
                if entry := self.dependents.for_requirement(line, self.script.document.path):
                    self._report(string, entry.name, entry.outcome())

    def _report_string(self, string: ast.AST, text: str) -> None:
        entry = self.dependents.for_module(text, self.script.document.path)
        if "torch" not in text and not entry:
            return
        is_name = is_within(text, "torch")
        for user, called in self._users(string):
            last = called.rpartition(".")[2]
            is_patch = any(f".{called}".endswith(f".{name}") for name in _PATCHERS)
            if entry and (is_patch or last in _IMPORTERS):
                self._report(string, entry.name, entry.outcome())
            elif last in _EVALUATORS and called != "re.compile" and (found := _NAME.search(text)):
                self._report_run(user, string, found[0].rstrip(".{%"), _EVALUATED, last == "eval")
            elif last in _EVALUATORS and _IMPORT.search(text):
                self._report_run(user, string, "torch", _EVALUATED, last == "exec")
            elif is_name and self._is_reported_lookup(string, user, last):
                pass
            elif is_name and (is_patch or last in _IMPORTERS | _RESOLVERS):
                self._report_run(user, string, text, _RESOLVED, last != "find_spec")
            elif is_name and called == "sys.modules":
                self._report(string, text, _RESOLVED)
            elif is_name and called == "__module__":
                self._report(string, text, _PRINTED)
            else:
                continue
            return
        if _PRINTED_DTYPE.fullmatch(text):
            self._report(string, text, _PRINTED)
        elif _IMPORT.search(text):
            self._report(string, "torch", _EVALUATED)

    def _users(self, value: ast.AST, *, follow: bool = True) -> Iterator[tuple[ast.AST, str]]:
        """The expressions that `value` goes into, in its statement or through one variable.

        Each comes with the name of what it calls, or of the table or attribute that it consults.
        """
        for outer in self.script.ancestors(value):
            match outer:
                case ast.Call() | ast.Subscript() | ast.Compare():
                    text = self.script.text(outer)
                    if isinstance(outer, ast.Call):
                        yield outer, dotted_name(outer.func)
                    yield from ((outer, n) for n in ("sys.modules", "__module__") if n in text)
                case ast.Assign(targets=[ast.Name() as target]) if follow:
                    scopes = self.script.scopes
                    mentions = scopes.mentions(scopes.variable(target))
                    for name in sorted(filter(is_read, mentions), key=self.script.start):
                        yield from self._users(name, follow=False)
            if isinstance(outer, ast.stmt):
                return

    def _is_reported_lookup(self, string: ast.AST, call: ast.AST, function: str) -> bool:
        """Whether the file's conversion has found it already."""
        is_first = isinstance(call, ast.Call) and bool(call.args) and call.args[0] is string
        return is_first and function in (
            _IMPORTERS | _RESOLVERS if self._is_setup_script() else _IMPORTERS
        )

    def _is_setup_script(self) -> bool:
        return is_build_script(self.script.document.path)

    def _is_always_run(self, node: ast.AST) -> bool:
        return is_always_run(self.script, node, self.dependents.project)

    def _calls_own_function(self, user: ast.AST) -> bool:
        """One that is only named like the library's, and is often there to catch its error."""
        if not (isinstance(user, ast.Call) and isinstance(user.func, ast.Name)):
            return False
        definitions = self.script.scopes.definitions(user.func)
        return any(isinstance(each, Function) for each in definitions)

    def _report_run(
        self, user: ast.AST, string: ast.AST, api: str, outcome: Outcome, raises: bool
    ) -> None:
        """For a string that `user` resolves. `raises`: it fails at once without PyTorch."""
        is_fatal = raises and self._is_always_run(user) and not self._calls_own_function(user)
        self._report(string, api, outcome._replace(status="unsupported") if is_fatal else outcome)

    def _report_doctest(self, string: ast.AST) -> bool:
        span, document = self.script.span(string), self.script.document
        found = _DOCTEST.search(document.text, span.start, span.end)
        if not found or self.context.skips(string) or self.context.skips(Span(span.end, span.end)):
            return False
        document.report(Span(*found.span("use")), found["use"], _IN_DOCTEST)
        return True

    def _report(self, node: ast.AST, api: str, outcome: Outcome) -> bool:
        if is_reported := not self.context.skips(node):
            self.script.report(node, api, outcome)
        return is_reported
