"""A project on Python's limited API builds and imports, and is no longer called abi3."""

import sys
import zipfile
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import pytest

from support import convert, run
from support.installing import build_environment, without_torch

SETUP = "from torch.utils.cpp_extension import CppExtension\n"
FINDS_TORCH = {"cmake/torch.cmake": "find_package(Torch)"}


def caveats(response) -> list[tuple[str, int]]:
    return [(f.file, f.line) for f in response.findings if f.api == "Py_LIMITED_API"]


@pytest.mark.parametrize("target", ["paddle", "tvm-ffi"])
@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("setup.py", f"{SETUP}CppExtension('a', [], py_limited_api=True)\n"),
        ("setup.py", f"{SETUP}flags = ['-DPy_LIMITED_API=3']\n"),
        ("setup.cfg", "\ufeff[bdist_wheel]\r\npy_limited_api = cp39\r\n"),
        ("pyproject.toml", "[tool.distutils.bdist_wheel]\npy-limited-api = 'cp39'\n"),
        ("CMakeLists.txt", "project(a)\nadd_compile_definitions(Py_LIMITED_API=3)\n"),
    ],
)
def test_the_request_is_a_caveat(convert_files, path, text, target):
    files = {"setup.py": SETUP, path: text}
    response = convert_files(files, target)
    assert caveats(response) == [(path, 2)]
    assert caveats(convert_files(files | response.changed, target)) == []


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.cmake", "Python_add_library(a USE_SABI ${V} a.cpp)", "Python_add_library(a a.cpp)"),
        ("a.cmake", "f(a # why\r\n  USE_SABI 3\r\n  B)", "f(a # why\r\n\r\n  B)"),
        ("a.cmake", "set(USE_SABI USE_SABI 3.9)", "set(USE_SABI)"),
        ("a.cmake", "nanobind_add_module(a STABLE_ABI a.cpp)", "nanobind_add_module(a a.cpp)"),
        ("a.cmake", "link(a Python3::SABIModule)", "link(a Python3::Module)"),
        ("a.cmake", 'set(s ".abi3.so" .${Python_SOSABI})', 'set(s ".so" .${Python_SOABI})'),
        ("pyproject.toml", "wheel.py-api = 'cp310'\n", "wheel.py-api = ''\n"),
    ],
)
def test_other_builds_than_setuptools_lose_the_name(convert_files, path, before, after):
    response = convert_files({**FINDS_TORCH, path: before})
    assert response.text(path) == after
    assert [file for file, _ in caveats(response)] == [path]


@pytest.mark.parametrize(
    "files",
    [
        {"setup.py": "import torch\nExtension('a', [], py_limited_api=True)\n"},
        {"setup.py": f"{SETUP}CppExtension('a', [], py_limited_api=False)  # Not abi3.\n"},
        {"a.cmake": "Python_add_library(a USE_SABI 3.9 a.c)"},
        {**FINDS_TORCH, "a.cmake": "# f(a USE_SABI 3.9)\n"},
    ],
)
def test_what_is_not_asked_or_not_ours_stays(convert_files, files):
    response = convert_files(files)
    assert caveats(response) == []
    assert "a.cmake" not in response.changed


def test_loading_the_module_by_its_old_file_name_is_reported(convert_files):
    loader = '"""Loads a.abi3.so."""\nload("a.abi3.so")\nload(f"{name}.abi3.so")\n'
    response = convert_files({"setup.py": SETUP, "a/loader.py": loader})
    assert [f.line for f in response.findings if f.status == "unsupported"] == [2, 3]
    assert response.text("a/loader.py").count("# opferry: unsupported abi3;") == 2


SCRIPT = """
import sysconfig
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CppExtension
module = CppExtension(
    "limited._C", ["module.cpp"], include_dirs=[sysconfig.get_path("include")], py_limited_api=True
)
setup(name="limited", version="1", packages=["limited"], ext_modules=[module],
      cmdclass={"build_ext": BuildExtension}, options={"bdist_wheel": {"py_limited_api": "cp39"}})
"""
LIMITED = """
#ifdef Py_LIMITED_API
constexpr long kFromTheBuild = Py_LIMITED_API;
#undef Py_LIMITED_API
#else
constexpr long kFromTheBuild = 0;
#endif
#define Py_LIMITED_API 0x03090000
#include <Python.h>
#include <vector>
#define VERSIONS std::vector<long>{kFromTheBuild, Py_LIMITED_API}
"""
FOR_PADDLE = """
#include <torch/library.h>
PyMODINIT_FUNC PyInit__C() {
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_C"};
  return PyModule_Create(&definition);
}
TORCH_LIBRARY(limited, m) { m.def("versions", [] { return VERSIONS; }); }
"""
FOR_TVM_FFI = """
#include <torch/extension.h>
PYBIND11_MODULE(_C, m) { m.def("versions", [] { return VERSIONS; }); }
"""


@pytest.mark.parametrize(
    ("target", "source", "package"),
    [
        (
            "paddle",
            FOR_PADDLE,
            "import torch\nfrom . import _C\nversions = torch.ops.limited.versions",
        ),
        ("tvm-ffi", FOR_TVM_FFI, "from ._C import versions"),
    ],
    ids=["paddle", "tvm-ffi"],
)
def test_the_wheel_is_for_this_python_and_works(tmp_path: Path, target, source, package):
    (tmp_path / "in/limited").mkdir(parents=True)
    (tmp_path / "in/setup.py").write_text(SCRIPT)
    (tmp_path / "in/module.cpp").write_text(LIMITED + source)
    (tmp_path / "in/limited/__init__.py").write_text(package + "\n")
    project = convert(tmp_path / "in", tmp_path / "out", "--target", target).output
    environment = {**build_environment(project), "CFLAGS": "-O0 -g0"}
    run([sys.executable, "setup.py", "bdist_wheel"], cwd=project, env=environment)

    (wheel,) = (project / "dist").iterdir()
    python = f"cp{sys.version_info.major}{sys.version_info.minor}"
    assert wheel.name.startswith(f"limited-1-{python}-{python}-")
    with zipfile.ZipFile(wheel) as archive:
        assert f"limited/_C{EXTENSION_SUFFIXES[0]}" in archive.namelist()
        archive.extractall(tmp_path / "site")
    code = "import limited; print(*map(hex, limited.versions()))"
    result = run([sys.executable, "-P", "-c", code], env=without_torch(tmp_path / "site"))
    assert result.stdout.split()[-2:] == ["0x30a0000", "0x3090000"]
