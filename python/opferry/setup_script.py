"""Converting one setup.py."""

import itertools
import posixpath
import re

import libcst as cst
from libcst.helpers import get_full_name_for_node

from opferry.build_rules import RUNTIME, is_within
from opferry.findings import caveat, unsupported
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
_DOWNLOADS = ("requests.get", "urlopen", "urlretrieve")
_RUNTIME_IMPORT = re.compile(rf"\b(import|from)\s+{RUNTIME}\b")

_LOOKED_UP = unsupported(
    "PyTorch is looked up by name", "use an import statement, which is converted", "build-script"
)
_DOWNLOADED = unsupported(
    "this may download a wheel that was built for PyTorch, and install it in place of this code",
    "remove the download, so that the package is always built from source",
    "build-script",
)
_NESTED = caveat(
    f"{RUNTIME}/ is outside this script's folder, so its source distribution would lack it",
    "to publish this package, convert its folder on its own",
)


def convert_setup_script(script: Script, project: Project) -> None:
    bindings = find_bindings(script)
    drop_torch_requirements(script)
    rewrite_uses(script, bindings)
    _report_lookups(script)
    _report_local_imports(script, bindings, project)
    if any(is_within(b.imported, "torch") or is_within(b.imported, RUNTIME) for b in bindings):
        _report_wheel_downloads(script)
    if needs_runtime(script) and not _RUNTIME_IMPORT.search(script.document.text):
        _add_search_path(script)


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


def _report_wheel_downloads(script: Script) -> None:
    """A script that fetches upstream's wheel would install the PyTorch build without a word."""
    strings = [*script.find(cst.SimpleString), *script.find(cst.FormattedString)]
    if any(".whl" in (string_value(string) or "") for string in strings):
        for call in script.find(cst.Call):
            if _called_name(call).endswith(_DOWNLOADS):
                script.report(call, "prebuilt wheel", _DOWNLOADED)


def _add_search_path(script: Script) -> None:
    """Puts the runtime's parent on sys.path: pip's build back end does not."""
    document = script.document
    depth = document.path.count("/")
    folder = "os.path.abspath(__file__)"
    for _ in range(depth + 1):
        folder = f"os.path.dirname({folder})"
    line = f"sys.path.insert(0, {folder})"
    preamble = list(itertools.takewhile(_is_preamble, script.module.body))
    imports = [each for statement in preamble for each in script.find(cst.Import, statement)]
    known = {b.name for each in imports for b in bindings_of(each) if b.name == b.meaning}
    text = "".join(f"import {name}\n" for name in ("os", "sys") if name not in known)
    text += f"{line}  # Finds {RUNTIME}.\n"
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


def _is_preamble(statement: cst.BaseStatement) -> bool:
    """The docstring, and imports that have nothing to do with PyTorch or the runtime."""
    if not isinstance(statement, cst.SimpleStatementLine):
        return False
    return all(map(_is_inert, statement.body))


def _is_inert(statement: cst.BaseSmallStatement) -> bool:
    if isinstance(statement, cst.Import | cst.ImportFrom):
        return not any(b.is_torch or is_within(b.imported, RUNTIME) for b in bindings_of(statement))
    return isinstance(statement, cst.Expr) and isinstance(statement.value, cst.SimpleString)
