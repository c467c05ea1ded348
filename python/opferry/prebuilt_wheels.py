"""Keeping a setup.py from installing upstream's wheel, which was built for PyTorch."""

import re

import libcst as cst
from libcst.helpers import get_full_name_for_node

from opferry.build_rules import PACKAGING_MODULE
from opferry.findings import caveat, unsupported
from opferry.script import Script, string_value

_API = "prebuilt wheel"
_FUNCTIONS = ("requests.get", "urlopen", "urlretrieve")
_PROGRAMS = re.compile(r"\b(curl|wget)\b|\bpip\b.*\b(download|install)\b", re.DOTALL)
_ABOUT_WHEELS = re.compile("whl|wheel", re.IGNORECASE)

_DISABLED = caveat(
    "this download is disabled: it would install a build for PyTorch in place of the converted code"
)
_SUSPECT = unsupported(
    "this may download a wheel that was built for PyTorch, and install it in place of this code",
    "remove the download, so that the package is always built from source",
    "build-script",
)


def disable_downloads(script: Script) -> None:
    strings = [*script.find(cst.SimpleString), *script.find(cst.FormattedString)]
    if not any(".whl" in (string_value(string) or "") for string in strings):
        return
    skipped: set[cst.FunctionDef] = set()
    for call in script.find(cst.Call):
        name = get_full_name_for_node(call.func) or ""
        functions = [each for each in script.ancestors(call) if isinstance(each, cst.FunctionDef)]
        context = script.document[script.span(functions[0] if functions else call)]
        if name.endswith(_FUNCTIONS) and _ABOUT_WHEELS.search(context):
            script.document.replace(script.span(call.func), f"{PACKAGING_MODULE}.refuse_download")
            script.report(call, _API, _DISABLED)
            skipped.update(functions[:1])
        elif name.endswith(_FUNCTIONS) or _runs_downloader(script, name, call):
            script.report(call, _API, _SUSPECT)
    for method in skipped:
        _build_at_once(script, method)


def _runs_downloader(script: Script, name: str, call: cst.Call) -> bool:
    text = script.document[script.span(call)]
    is_command = name.startswith("subprocess.") or name == "os.system"
    return is_command and bool(_PROGRAMS.search(text) and _ABOUT_WHEELS.search(text))


def _build_at_once(script: Script, method: cst.FunctionDef) -> None:
    """Working out the wheel's name often fails without PyTorch, so the command skips that too."""
    fallbacks = [call for call in script.find(cst.Call, method) if _is_super_run(call)]
    if method.name.value == "run" and fallbacks and isinstance(method.body, cst.IndentedBlock):
        document = script.document
        statements = method.body.body
        first = statements[bool(method.get_docstring())]
        start = document.line_at(script.span(first).start).start
        line = f"return {script.text(fallbacks[0])}  # A prebuilt wheel would be PyTorch's.\n"
        document.insert(start, document.indentation(start) + line, first=True)


def _is_super_run(call: cst.Call) -> bool:
    match call.func:
        case cst.Attribute(
            value=cst.Call(func=cst.Name(value="super")), attr=cst.Name(value="run")
        ):
            return True
    return False
