"""A converted package finds the runtime once installed, and can compile as it runs."""

import shutil
import sys
from pathlib import Path

import pytest

from support import Conversion, convert, run
from support.installing import build_environment, pip_install, without_torch

INLINE = r"""
import torch.utils.cpp_extension

DECLARATION = "int64_t rows(at::Tensor x);"
SOURCE = r'''
int64_t rows(at::Tensor x) {  // Kept.
  TORCH_CHECK(x.dim() == 2, "wants \"two\" dimensions");
  return x.size(0) * FACTOR;
}
'''

def build():
    return torch.utils.cpp_extension.load_inline(
        "inlined",
        [DECLARATION, SOURCE, "at::Tensor twice(at::Tensor x) {\n  return x.detach() * 2;\n}"],
        functions={"rows": 'the "rows"', "twice": ""},
        extra_cflags=["-DFACTOR=10 -O0"],
    )
"""
LOADED = """
import os
from torch.utils.cpp_extension import load

def build(source="answer.cpp", **options):
    return load("loaded", os.path.join(os.path.dirname(__file__), source), **options)
"""
ANSWER = """
#include <Python.h>
#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
PyMODINIT_FUNC JOIN(PyInit_, PADDLE_EXTENSION_NAME)() {
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "module"};
  PyObject* module = PyModule_Create(&definition);
  PyModule_AddIntConstant(module, "value", VALUE);
  return module;
}
"""
PYPROJECT = "[project]\nname = '{0}'\nversion = '1'\ndependencies = ['torch']\n"


def converted(folder: Path, files: dict[str, str], status: int = 0) -> Conversion:
    for name, text in files.items():
        (folder / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "in" / name).write_text(text)
    return convert(folder / "in", folder / "out", status=status)


def printed(code: str, folder: Path, *site: Path) -> list[str]:
    environment = {**build_environment(folder), **without_torch(*site)}
    environment["TORCH_EXTENSIONS_DIR"] = str(folder / "extensions")
    return run([sys.executable, "-P", "-c", code], env=environment).stdout.splitlines()


@pytest.fixture(scope="module")
def compiling(tmp_path_factory) -> tuple[Conversion, Path]:
    folder = tmp_path_factory.mktemp("compiling")
    script = "from setuptools import setup\nsetup(name='jit', packages=['jit'], package_data=DATA)"
    files = {
        "setup.py": script.replace("DATA", "{'': ['*.cpp']}"),
        "jit/__init__.py": "",
        "jit/inline.py": INLINE,
        "jit/loaded.py": LOADED,
        "jit/answer.cpp": ANSWER,
    }
    conversion = converted(folder, files)
    pip_install(shutil.copytree(conversion.output, folder / "copy"), folder / "site")
    shutil.rmtree(folder / "copy")
    return conversion, folder


def test_inline_sources_are_converted_where_they_stand(compiling, tmp_path):
    conversion, _ = compiling
    text = (conversion.output / "jit/inline.py").read_text()
    assert 'DECLARATION = "int64_t rows(paddle::Tensor x);"' in text
    assert "int64_t rows(paddle::Tensor x) {  // Kept.\n  OPFERRY_CHECK(" in text
    (size,) = [f for f in conversion.findings() if f["api"] == "at::Tensor::size"]
    assert INLINE.split("\n")[size["line"] - 1][size["column"] - 1 :].startswith("size(0)")
    again = convert(conversion.output, tmp_path / "again")
    assert again.summary["uses"] == 0


def test_load_inline_builds_them(compiling):
    _, folder = compiling
    code = """
import paddle, jit.inline
module = jit.inline.build()
print(module.rows(paddle.ones([3, 2])), module.twice(paddle.ones([1])).tolist())
print(module is jit.inline.build(), 'the "rows"' in module.rows.__doc__)
try:
    module.rows(paddle.ones([1]))
except RuntimeError as error:
    print(error)
"""
    lines = printed(code, folder, folder / "site")
    assert lines[-3:] == ["30 [2.0]", "True True", 'wants "two" dimensions']


def test_load_rebuilds_for_other_flags_and_names_a_compilers_complaint(compiling):
    _, folder = compiling
    code = """
from jit.loaded import build
print([build(extra_cflags=[f"-DVALUE={n}"]).value for n in (1, 2, 1)])
print(build(extra_cflags=["-DVALUE=3"], is_python_module=False).endswith(".so"))
try:
    build()
except RuntimeError as error:
    print("VALUE" in str(error))
"""
    assert printed(code, folder, folder / "site") == ["[1, 2, 1]", "True", "True"]


def test_a_source_that_is_not_spelled_out_is_reported(tmp_path):
    call = "from torch.utils.cpp_extension import load_inline\nload_inline('a', f'{code}')\n"
    (finding,) = converted(tmp_path, {"a.py": call}, status=1).findings("unanalysed")
    assert (finding["line"], finding["api"]) == (2, "inline source")


def test_removing_one_package_leaves_the_runtime_of_another(tmp_path):
    site = tmp_path / "site"
    uses = {"one": "torch.version.hip", "two": "torch.library.define"}
    for name, use in uses.items():
        files = {"pyproject.toml": PYPROJECT.format(name), f"{name}.py": f"import torch\nx = {use}"}
        if name == "two":
            files["pyproject.toml"] += "[tool.setuptools]\npy-modules = ['two']\n"
        else:
            files["one/__init__.py"] = files.pop("one.py")
        pip_install(converted(tmp_path / name, files).output, site, "--upgrade")
    assert printed("import one, two; print(one.x)", tmp_path, site)[-1] == "None"

    # What `pip uninstall two` does, where the folder is one of Python's own.
    for line in next(site.glob("two-*.dist-info/RECORD")).read_text().splitlines():
        (site / line.partition(",")[0]).unlink(missing_ok=True)
    code = f"import site; site.addsitedir({str(site)!r}); import one; print(one.x)"
    assert printed(code, tmp_path) == ["None"]


def test_an_editable_install_finds_the_runtime(tmp_path):
    module = "import torch\nx = torch.version.hip"
    files = {"pyproject.toml": PYPROJECT.format("one"), "src/one/__init__.py": module}
    pip_install(converted(tmp_path, files).output, tmp_path / "site", "--editable")
    code = f"import site; site.addsitedir({str(tmp_path / 'site')!r}); import one; print(one.x)"
    assert printed(code, tmp_path) == ["None"]
