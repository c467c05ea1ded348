"""Keeping a setup.py from installing upstream's wheel, which was built for PyTorch."""

import ast
import re

from opferry.builds import PACKAGING_MODULE
from opferry.engine.context import Context
from opferry.syntax.nodes import Function, dotted_name
from opferry.syntax.script import Script
from opferry.text.findings import caveat, unsupported
from opferry.text.patterns import deferred_pattern

_API = "prebuilt wheel"
_FUNCTIONS = ("requests.get", "urlopen", "urlretrieve")
_PROGRAMS = deferred_pattern(r"\b(curl|wget)\b|\bpip\b.*\b(download|install)\b", re.DOTALL)
_ABOUT_WHEELS = deferred_pattern("whl|wheel", re.IGNORECASE)

_DISABLED = caveat(
    "this download is disabled: it would install a build for PyTorch in place of the converted code"
)
_SUSPECT = unsupported(
    "this may download a wheel that was built for PyTorch, and install it in place of this code",
    "remove the download, so that the package is always built from source",
    "build-script",
)


def disable_downloads(context: Context) -> bool:
    """Returns whether it has disabled any."""
    script = context.script
    if not any(".whl" in (script.string_text(each) or "") for each in script.strings()):
        return False
    disabled: list[Function | None] = []
    for call in script.find(ast.Call):
        name = dotted_name(call.func)
        if not (name.endswith(_FUNCTIONS) or _runs_downloader(script, name, call)):
            continue
        if context.skips(call):
            continue
        function = next((up for up in script.ancestors(call) if isinstance(up, Function)), None)
        if name.endswith(_FUNCTIONS) and _ABOUT_WHEELS.search(script.text(function or call)):
            with script.document.converting(script.span(call)):
                refusal = f"{PACKAGING_MODULE}.refuse_download"
                script.document.discard(script.span(call.func), refusal)
            script.report(call.func, _API, _DISABLED, script.span(call))
            disabled.append(function)
        else:
            script.report(call.func, _API, _SUSPECT)
    for method in filter(None, dict.fromkeys(disabled)):
        _build_at_once(script, method)
    return bool(disabled)


def _runs_downloader(script: Script, name: str, call: ast.Call) -> bool:
    if not (name.startswith("subprocess.") or name == "os.system"):
        return False
    return bool(_PROGRAMS.search(text := script.text(call)) and _ABOUT_WHEELS.search(text))


def _build_at_once(script: Script, method: Function) -> None:
    """Working out the wheel's name often fails without PyTorch, so the command skips that too."""
    fallback = min(filter(_is_super_run, ast.walk(method)), key=script.start, default=None)
    first = method.body[-1 if len(method.body) == 1 else bool(ast.get_docstring(method))]
    if method.name == "run" and fallback and script.starts_line(first):
        document, start = script.document, script.start_with_decorators(first)
        line = f"return {script.text(fallback)}  # A prebuilt wheel would be PyTorch's.\n"
        document.insert(start, document.indentation(start) + line, first=True)


def _is_super_run(node: ast.AST) -> bool:
    match node:
        case ast.Call(func=ast.Attribute(value=ast.Call(func=ast.Name("super")), attr="run")):
            return True
    return False
