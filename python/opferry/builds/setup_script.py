"""What a setup.py needs besides the conversion of its names: to find and install the runtime."""

import ast
import itertools
import posixpath

from opferry import RUNTIME
from opferry.builds import PACKAGING_MODULE
from opferry.engine.bindings import Binding
from opferry.engine.context import Context
from opferry.project.modules import file_importing_torch
from opferry.syntax.imports import Import
from opferry.syntax.nodes import ImportStatement, dotted_name, is_string, is_within
from opferry.syntax.script import Script
from opferry.text.findings import caveat, converted, unsupported
from opferry.text.patterns import deferred_pattern

_INSTALLS_RUNTIME = converted(f"this now installs what the package needs of {RUNTIME}")
_NO_SETUP_CALL = caveat(
    f"no call of setup() was found, so nothing installs {RUNTIME} with the package",
    f"pass distclass={PACKAGING_MODULE}.with_runtime() to it",
)
_NESTED = caveat(
    f"{RUNTIME}/ is outside this script's folder, so its source distribution would lack it",
    "to publish this package, convert its folder on its own",
)
_ENDS_IN_COMMA = deferred_pattern(r",[\s\\]*\)\Z")


def report_local_imports(context: Context, bindings: list[Binding]) -> None:
    """For a target that leaves the project's other files on PyTorch."""
    path = context.script.document.path
    for binding in bindings:
        culprit = file_importing_torch(context.project, binding.imported, posixpath.dirname(path))
        if (
            culprit
            and culprit != path
            and not binding.is_torch
            and not context.skips(binding.alias)
        ):
            outcome = unsupported(
                "this runs a file of the project that imports PyTorch",
                f"only setup.py is converted; move what it needs out of {culprit}",
                "build-script",
            )
            context.script.report(binding.alias, binding.imported, outcome)


def install_runtime(context: Context, *, is_needed: bool) -> bool:
    """Tells setup() to. Returns whether that took an edit."""
    script, document = context.script, context.script.document
    if ".with_runtime(" in document.text:
        return False
    own = {function.name for function in script.find(ast.FunctionDef)}
    names = {"setuptools.setup", "distutils.core.setup", "skbuild.setup", *({"setup"} - own)}
    calls = [call for call in script.find(ast.Call) if dotted_name(call.func) in names]
    if is_needed and not calls and not script.suppressions.take_at(0):
        document.report(0, "setup.py", _NO_SETUP_CALL)
    calls = [call for call in calls if not context.skips(call)]
    for call in calls:
        script.report(call.func, "setup()", _INSTALLS_RUNTIME, script.span(call))
        given = [each.value for each in call.keywords if each.arg == "distclass"]
        with document.converting(script.span(call)):
            if given:
                document.insert(script.start(given[0]), f"{PACKAGING_MODULE}.with_runtime(")
                document.insert(script.span(given[0]).end, ")")
            else:
                _add_keyword(script, call, f"distclass={PACKAGING_MODULE}.with_runtime()")
    return bool(calls)


def _add_keyword(script: Script, call: ast.Call, text: str) -> None:
    """Ahead of the other keywords, and on a line of its own if they are."""
    document, span = script.document, script.span(call)
    if call.keywords:
        start = script.start(call.keywords[0])
        indentation = document.text[document.line_at(start).start : start]
        document.insert(start, f"{text}, " if indentation.strip() else f"{text},\n{indentation}")
    else:
        lacks_comma = call.args and not _ENDS_IN_COMMA.search(script.code, *span)
        document.insert(span.end - 1, f", {text}" if lacks_comma else text)


def import_runtime(
    context: Context, bindings: list[Binding], modules: set[str], *, is_imported: bool
) -> None:
    """Imports `modules`, and sees that the runtime is found if they or other imports need it.

    `is_imported`: an import of PyTorch has become one of the runtime.
    """
    script, document = context.script, context.script.document
    missing = sorted(modules - {each.imported for each in bindings if each.name == RUNTIME})
    lines = "".join(f"import {module}\n" for module in missing)
    present = [each.statement for each in bindings if is_within(each.imported, RUNTIME)]
    if present and lines:
        *_, outermost, _ = present[0], *script.ancestors(present[0])
        document.insert(script.start_with_decorators(outermost), lines)
    elif not present and (lines or is_imported):
        _add_search_path(script, _needing_runtime(context, bindings), lines)


def _needing_runtime(context: Context, bindings: list[Binding]) -> set[ast.stmt]:
    """The imports of PyTorch, and those of the project's modules that are converted."""
    folder = posixpath.dirname(context.script.document.path)
    return {
        each.statement
        for each in bindings
        if each.is_torch
        or (
            context.target.converts_python
            and file_importing_torch(context.project, each.imported, folder)
        )
    }


def _add_search_path(script: Script, later: set[ast.stmt], imports_after: str) -> None:
    """Puts the runtime's parent on sys.path, ahead of the `later` imports: pip does not."""
    document, body = script.document, script.module.body
    depth = document.path.count("/")
    folder = "os.path.dirname(" * (depth + 1) + "os.path.abspath(__file__)" + ")" * (depth + 1)
    preamble = list(itertools.takewhile(lambda each: _is_inert(each, later), body[:-1]))
    while preamble and not script.starts_line(body[len(preamble)]):
        preamble.pop()
    imports = [Import.of(s, a) for s in preamble if isinstance(s, ast.Import) for a in s.names]
    known = {each.name for each in imports if each.name == each.meaning}
    text = "".join(f"import {name}\n" for name in ("os", "sys") if name not in known)
    text += f"sys.path.insert(0, {folder})  # Finds {RUNTIME}.\n{imports_after}"
    first = script.start_with_decorators(body[len(preamble)])
    offset = script.logical_line(script.start(preamble[-1])).end if preamble else first
    document.insert(offset, text, first=True)
    if depth:
        document.report(first, "setup.py", _NESTED)


def _is_inert(statement: ast.stmt, later: set[ast.stmt]) -> bool:
    """The docstring, and imports that have nothing to do with PyTorch or the runtime."""
    if isinstance(statement, ImportStatement):
        return statement not in later
    return isinstance(statement, ast.Expr) and is_string(statement.value)
