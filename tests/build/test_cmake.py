"""What a CMake file's uses of PyTorch become, and that the result builds."""

import sys
from importlib.machinery import EXTENSION_SUFFIXES

import pytest

from support import convert, cuda_home, run
from support.installing import without_torch
from support.modules import compiler

FOUND = 'Opferry REQUIRED PATHS "${CMAKE_CURRENT_LIST_DIR}/opferry_runtime" NO_DEFAULT_PATH'


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("find_package(Torch 2.1 REQUIRED CONFIG)", f"find_package({FOUND})"),
        (
            "FIND_PACKAGE ( Torch # why\r\n REQUIRED )\r\n",
            f"FIND_PACKAGE ( {FOUND} # why\r\n )\r\n",
        ),
        (
            'find_library(PY torch_python PATHS "${TORCH_INSTALL_PREFIX}/lib")',
            "set(PY Opferry::runtime)",
        ),
        (
            'execute_process(COMMAND py -c "import torch; print(torch.utils.cmake_prefix_path)")',
            'execute_process(COMMAND py -c "print()")',
        ),
    ],
)
def test_a_use_is_converted(convert_files, before, after):
    response = convert_files({"CMakeLists.txt": before})
    assert response.text("CMakeLists.txt") == after
    assert {finding.status for finding in response.findings} == {"converted"}


def test_a_command_with_two_faults_is_marked_once_for_each(convert_files):
    command = 'execute_process(COMMAND py -c "import torch" lib/libtorch.so)\n'
    text = convert_files({"CMakeLists.txt": command}).text("CMakeLists.txt")
    assert text.count("# opferry: unsupported") == 2


def test_comments_and_strings_are_no_commands(convert_files):
    text = '# find_package(Torch)\n#[=[\nfind_package(Torch)]=]\nmessage("find_package(Torch)")\n'
    response = convert_files({"CMakeLists.txt": text + "find_package(TorchVision)\n"})
    assert (response.changed, response.findings, response.runtime) == ({}, [], [])


def test_a_file_in_a_folder_and_a_template(convert_files):
    search = "find_package(Torch)"
    response = convert_files({"a/b.cmake": search, "C.cmake.in": f"@PACKAGE_INIT@\n{search}"})
    assert '"${CMAKE_CURRENT_LIST_DIR}/../opferry_runtime"' in response.text("a/b.cmake")
    assert response.text("C.cmake.in") == "@PACKAGE_INIT@\nfind_package(Opferry)"
    assert [finding.status for finding in response.findings] == ["caveat", "converted"]


@pytest.mark.parametrize(
    "command",
    [
        'execute_process(COMMAND python -c "import os, torch; print(torch.__version__)")',
        'target_link_libraries(a "${TORCH_INSTALL_PREFIX}/lib/libtorch_python.so")',
    ],
)
def test_other_uses_are_reported_and_marked(convert_files, command):
    response = convert_files({"CMakeLists.txt": f"  {command}\n"})
    assert response.apis("unsupported") == ["torch"]
    marker, kept = response.text("CMakeLists.txt").splitlines()
    assert marker.startswith("  # opferry: unsupported torch;")
    assert kept == f"  {command}"


@pytest.mark.parametrize("broken", ["set(a", 'set(a "b)', ")"])
def test_a_file_that_is_not_cmake_is_copied_and_reported(convert_files, broken):
    response = convert_files({"CMakeLists.txt": f"find_package(Torch)\n{broken}\n"})
    assert response.changed == {}
    assert [(f.status, f.line) for f in response.findings] == [("unanalysed", 2)]


PROJECT = {
    "CMakeLists.txt": """
cmake_minimum_required(VERSION 3.18)
project(twice CXX CUDA)
set(CMAKE_CXX_STANDARD 14)
find_package(Python REQUIRED COMPONENTS Interpreter Development.SABIModule)
find_package(Torch REQUIRED)
find_library(TORCH_PYTHON torch_python PATHS "${TORCH_INSTALL_PREFIX}/lib")
Python_add_library(twice MODULE USE_SABI 3.9 WITH_SOABI twice.cpp flags.cu)
target_compile_definitions(twice PRIVATE TORCH_EXTENSION_NAME=twice Py_LIMITED_API=0x03090000)
target_link_libraries(twice PRIVATE ${TORCH_LIBRARIES} ${TORCH_PYTHON} torch_cpu)
""",
    "twice.cpp": """
#include <torch/extension.h>
int nvcc_defaults();
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
  m.def("rows", [](torch::Tensor x) { return x.size(0) * nvcc_defaults(); });
}
""",
    "flags.cu": "int nvcc_defaults() { return 2 * __CUDA_NO_HALF_OPERATORS__; }\n",
}


def test_a_converted_project_builds_and_imports(tmp_path):
    (tmp_path / "in").mkdir()
    for name, text in PROJECT.items():
        (tmp_path / "in" / name).write_text(text)
    project = convert(tmp_path / "in", tmp_path / "my project").output
    build = tmp_path / "build"
    settings = [
        f"-DPython_EXECUTABLE={sys.executable}",
        f"-DCMAKE_CUDA_COMPILER={cuda_home()}/bin/nvcc",
        f"-DCMAKE_CXX_COMPILER_LAUNCHER={';'.join(compiler()[:-1])}",
        "-DCMAKE_CUDA_ARCHITECTURES=80",
    ]
    libraries = {"LIBRARY_PATH": str(cuda_home() / "lib"), **without_torch()}
    run(["cmake", "-S", project, "-B", build, *settings], env=libraries)
    run(["cmake", "--build", build], env=libraries)
    assert [path.name for path in build.glob("*.so")] == [f"twice{EXTENSION_SUFFIXES[0]}"]
    code = "import paddle, twice; print(twice.rows(paddle.ones([3, 4])))"
    assert run([sys.executable, "-c", code], env=without_torch(build)).stdout.split()[-1] == "6"
