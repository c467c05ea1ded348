"""Writes a rule file's examples as a PyTorch project, with a function for each."""

from __future__ import annotations

import ast
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from . import markers

MODULE = "examples"
SOURCE = f"{MODULE}.cpp"

# The names in fixtures.py, which needs NumPy.
TENSORS = (
    *("x", "y", "xd", "xh", "xb", "xl", "xi", "xs", "xc", "xu", "mask", "pos", "ties", "nans", "v"),
    *("col", "w", "cube", "image", "xt", "strided", "expanded", "permuted", "nhwc", "f0", "d0"),
    *("l0", "one", "hollow", "idx", "picks"),
)
LEAVES = ("a", "b", "ad")
# What an example may use beside the tensors.
_HELPERS = {
    "undefined": "static torch::Tensor undefined;",
    "layout_of": "static torch::Tensor layout_of(torch::Tensor t) { return t.zero_(); }",
    "values_of": "static torch::Tensor values_of(torch::Tensor t) { return t.contiguous(); }",
}
_SETUP = """\
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CppExtension

setup(
    name={module!r},
    version="0",
    py_modules=[],
    ext_modules=[CppExtension({module!r}, [{source!r}], extra_compile_args={flags!r})],
    cmdclass={{"build_ext": BuildExtension}},
)
"""


@dataclass
class Example:
    number: int
    rule: str
    kind: str  # cpu, gpu or compile
    code: str
    is_python: bool
    converts: bool  # If not, its rule says that it is unsupported.
    problem: str = ""

    @property
    def name(self) -> str:
        return f"example_{self.number}"

    @property
    def runs(self) -> bool:
        return self.kind == "cpu" and self.converts

    @property
    def tensors(self) -> list[str]:
        words = set(re.findall(r"(?<![.\w])\w+", self.code))
        return [name for name in TENSORS + (LEAVES if self.is_python else ()) if name in words]


def write(folder: Path, examples: Sequence[Example], flags: Sequence[str]) -> None:
    folder.mkdir()
    for each in (each for each in examples if each.is_python):
        try:
            (folder / f"{each.name}.py").write_text(_python(each), encoding="utf-8")
        except (SyntaxError, IndexError, ValueError) as error:
            each.problem = f"is not Python: {error}"
    if native := [each for each in examples if not each.is_python]:
        (folder / SOURCE).write_text(_cpp(native), encoding="utf-8")
        setup = _SETUP.format(module=MODULE, source=SOURCE, flags=["-O0", "-g0", "-w", *flags])
        (folder / "setup.py").write_text(setup, encoding="utf-8")


def _python(example: Example) -> str:
    """A last expression is returned. A file for each keeps one's leftovers from the others."""
    statements = ast.parse(example.code).body
    if isinstance(last := statements[-1], ast.Expr):
        statements[-1] = ast.Return(last.value)
    body = textwrap.indent("\n".join(map(ast.unparse, statements)), "    ")
    return f"import torch\n\n\ndef {example.name}({', '.join(example.tensors)}):\n{body}\n"


def _cpp(examples: Sequence[Example]) -> str:
    head = [f"#include <{name}>" for name in ("torch/extension.h", *markers.STANDARD_HEADERS)]
    definitions, bindings = [], []
    for each in examples:
        marker, code = f"// example {each.number}", each.code.strip()
        if each.kind == "compile" and code.startswith("#"):
            definitions += [marker, code]
            continue
        while include := markers.LEADING_INCLUDE.match(code):
            head.append(include[1])
            code = code[include.end() :]
        parameters = ", ".join(f"torch::Tensor {name}" for name in each.tensors)
        value = f"[&] {code}\n()" if code.startswith("{") else code
        definitions += [
            marker,
            f"auto {each.name}({parameters}) {{",
            f"  return {value}",
            "  ;",
            "}",
        ]
        bindings += [marker, f'  m.def("{each.name}", &{each.name});'] if each.runs else []
    words = {word for each in examples for word in re.findall(r"\w+", each.code)}
    head += [text for name, text in _HELPERS.items() if name in words]
    module = [
        markers.END,
        "PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {",
        *bindings,
        markers.END,
        "}",
    ]
    return "\n".join([*head, *definitions, *module, ""])
