"""Converting one setup.py."""

import itertools
import posixpath
import re
from dataclasses import dataclass

import libcst as cst
from libcst.helpers import get_full_name_for_node

from opferry.build_rules import PACKAGING_MODULE, RUNTIME, is_within
from opferry.findings import caveat, converted, unsupported
from opferry.prebuilt_wheels import disable_downloads
from opferry.project import Project
from opferry.rewrite_uses import rewrite_uses
from opferry.script import Script, string_value
from opferry.script_requirements import drop_torch_requirements
from opferry.torch_uses import Binding, bindings_of, find_bindings

# Functions that take the name of a module or a distribution as text.
_LOOKUPS = {
    "__import__",
    "distribution",
    "find_spec",
    "get_distribution",
    "import_module",
    "version",
}
_RUNTIME_IMPORT = re.compile(rf"\b(import|from)\s+{RUNTIME}\b")

_LOOKED_UP = unsupported(
    "PyTorch is looked up by name", "use an import statement, which is converted", "build-script"
)
_INSTALLS_RUNTIME = converted(f"this now installs what the package needs of {RUNTIME}")
_NO_SETUP_CALL = caveat(
    f"no call of setup() was found, so nothing installs {RUNTIME} with the package",
    f"pass distclass={PACKAGING_MODULE}.with_runtime() to it",
)
_NESTED = caveat(
    f"{RUNTIME}/ is outside this script's folder, so its source distribution would lack it",
    "to publish this package, convert its folder on its own",
)


@dataclass(frozen=True)
class Surroundings:
    """What becomes of the project's other Python files."""

    are_converted: bool  # If not, they go on using PyTorch.
    now_need_runtime: bool


def convert_setup_script(script: Script, project: Project, others: Surroundings) -> None:
    bindings = find_bindings(script)
    uses_torch = any(binding.is_torch for binding in bindings)
    if others.are_converted:
        drop_torch_requirements(script)
    rewrite_uses(script, bindings)
    _report_lookups(script)
    if not others.are_converted:
        _report_local_imports(script, bindings, project)
    if uses_torch or any(is_within(binding.imported, RUNTIME) for binding in bindings):
        disable_downloads(script)
    if (uses_torch or others.now_need_runtime) and ".with_runtime(" not in script.document.text:
        _install_runtime(script, is_needed=others.now_need_runtime)
    folder = posixpath.dirname(script.document.path)
    own = {b.imported for b in bindings if project.file_importing_torch(b.imported, folder)}
    _import_runtime(script, own if others.are_converted else set())


def needs_runtime(script: Script) -> bool:
    return _RUNTIME_IMPORT.search(script.document.edited_text()) is not None


def _called_name(call: cst.Call) -> str:
    return get_full_name_for_node(call.func) or ""


def _report_lookups(script: Script) -> None:
    for call in script.find(cst.Call):
        name = string_value(call.args[0].value) if call.args else None
        if name and is_within(name, "torch") and _called_name(call).split(".")[-1] in _LOOKUPS:
            script.report(call, name, _LOOKED_UP)


def _report_local_imports(script: Script, bindings: list[Binding], project: Project) -> None:
    folder = posixpath.dirname(script.document.path)
    for binding in bindings:
        culprit = project.file_importing_torch(binding.imported, folder)
        if culprit and culprit != script.document.path and not binding.is_torch:
            outcome = unsupported(
                "this runs a file of the project that imports PyTorch",
                f"only setup.py is converted; move what it needs out of {culprit}",
                "build-script",
            )
            script.report(binding.alias, binding.imported, outcome)


def _install_runtime(script: Script, is_needed: bool) -> None:
    own = {function.name.value for function in script.find(cst.FunctionDef)}
    names = {"setuptools.setup", "distutils.core.setup", "skbuild.setup", *({"setup"} - own)}
    calls = [call for call in script.find(cst.Call) if _called_name(call) in names]
    if is_needed and not calls:
        script.document.report(0, "setup.py", _NO_SETUP_CALL)
    for call in calls:
        script.report(call, "setup()", _INSTALLS_RUNTIME)
        keywords = [argument for argument in call.args if argument.keyword or argument.star == "**"]
        given = [
            each.value for each in keywords if each.keyword and each.keyword.value == "distclass"
        ]
        if given:
            span = script.span(given[0])
            script.document.insert(span.start, f"{PACKAGING_MODULE}.with_runtime(")
            script.document.insert(span.end, ")")
        else:
            _add_keyword(script, call, keywords, f"distclass={PACKAGING_MODULE}.with_runtime()")


def _add_keyword(script: Script, call: cst.Call, keywords: list[cst.Arg], text: str) -> None:
    """Ahead of the other keywords, and on a line of its own if they are."""
    document = script.document
    if keywords:
        start = script.span(keywords[0]).start
        indentation = document.text[document.line_at(start).start : start]
        document.insert(start, f"{text}, " if indentation.strip() else f"{text},\n{indentation}")
    else:
        lacks_comma = call.args and not isinstance(call.args[-1].comma, cst.Comma)
        document.insert(script.span(call).end - 1, f", {text}" if lacks_comma else text)


def _import_runtime(script: Script, own: set[str]) -> None:
    document = script.document
    line = f"import {PACKAGING_MODULE}\n"
    is_missing = f"{PACKAGING_MODULE}." in document.edited_text() and line[:-1] not in document.text
    if found := _RUNTIME_IMPORT.search(document.text):
        if is_missing:
            statement = next(
                each for each in script.module.body if script.span(each).end > found.start()
            )
            document.insert(document.line_at(script.span(statement).start).start, line)
    elif is_missing or needs_runtime(script):
        _add_search_path(script, own, line if is_missing else "")


def _add_search_path(script: Script, own: set[str], imports_after: str) -> None:
    """Puts the runtime's parent on sys.path: pip's build back end does not."""
    document = script.document
    depth = document.path.count("/")
    folder = "os.path.abspath(__file__)"
    for _ in range(depth + 1):
        folder = f"os.path.dirname({folder})"
    line = f"sys.path.insert(0, {folder})"
    preamble = list(itertools.takewhile(lambda each: _is_preamble(each, own), script.module.body))
    imports = [each for statement in preamble for each in script.find(cst.Import, statement)]
    known = {b.name for each in imports for b in bindings_of(each) if b.name == b.meaning}
    text = "".join(f"import {name}\n" for name in ("os", "sys") if name not in known)
    text += f"{line}  # Finds {RUNTIME}.\n{imports_after}"
    statement = script.module.body[len(preamble)]
    first = min(
        script.span(node).start for node in [statement, *script.find(cst.Decorator, statement)]
    )
    if preamble:
        offset = document.line_at(script.span(preamble[-1]).end).end
    else:
        offset = document.line_at(first).start
    document.insert(offset, text, first=True)
    if depth:
        document.report(first, "setup.py", _NESTED)


def _is_preamble(statement: cst.BaseStatement, own: set[str]) -> bool:
    """The docstring, and imports that have nothing to do with PyTorch or the runtime.

    `own` are the imports of the project's modules that do.
    """
    if not isinstance(statement, cst.SimpleStatementLine):
        return False
    return all(_is_inert(each, own) for each in statement.body)


def _is_inert(statement: cst.BaseSmallStatement, own: set[str]) -> bool:
    if isinstance(statement, cst.Import | cst.ImportFrom):
        return not any(
            b.is_torch or is_within(b.imported, RUNTIME) or b.imported in own
            for b in bindings_of(statement)
        )
    return isinstance(statement, cst.Expr) and isinstance(statement.value, cst.SimpleString)
