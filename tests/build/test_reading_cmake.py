"""What the build reader finds in CMake files. The real CMake is the oracle."""

import codecs
import json
import shlex

import pytest

from support import cuda_home, run
from support.cmake_sample import CORE, HELPERS, TOP


def real_flags(entry, root):
    """The words of a compile command, without the compiler, its files and CMake's own."""
    words = shlex.split(entry["command"].replace("-isystem=", "-isystem "))[1:]
    words = words[: words.index("-x" if entry["file"].endswith(".cu") else "-o")]
    return [w.replace(str(root), ".") for w in words if w != "-forward-unknown-to-host-compiler"]


@pytest.fixture
def project_root(tmp_path):
    return tmp_path / "my project"  # CMake would take brackets for a pattern.


def test_the_flags_are_those_that_cmake_gives(read_project, project_root, tmp_path):
    files = {"CMakeLists.txt": TOP, "cmake/Helpers.cmake": HELPERS, "core/CMakeLists.txt": CORE}
    sources = ["src/a.cpp", "src/a.h", "src/k.cu", "src/deep/b.cpp", "src/hip.cpp", "core/c.cpp"]
    response = read_project(files, *sources)
    options = [
        "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
        f"-DCMAKE_CUDA_COMPILER={cuda_home()}/bin/nvcc",
    ]
    options += ["-DCMAKE_CXX_COMPILER_FORCED=ON", "-DCMAKE_CUDA_COMPILER_FORCED=ON"]
    run(["cmake", "-G", "Ninja", "-S", project_root, "-B", tmp_path / "build", *options])
    expected = {
        entry["file"].removeprefix(f"{project_root}/"): real_flags(entry, project_root)
        for entry in json.loads((tmp_path / "build" / "compile_commands.json").read_text())
    }
    found = {
        source: target["nvcc" if source.endswith(".cu") else "cxx"]
        for target in response["targets"]
        for source in target["sources"]
    }
    assert set(found) == set(expected)
    for source, flags in expected.items():
        assert sorted(found[source]) == sorted(flags), source
        folders = [word for word in flags if word.startswith("-I")]
        assert [word for word in found[source] if word.startswith("-I")] == folders
    assert all(t["all_flags_known"] and t["all_sources_known"] for t in response["targets"])
    assert response["problems"] == []
    assert {"cmake/Helpers.cmake", "src/deep"} <= set(response["read"])


@pytest.fixture
def read_lists(read_project):
    def read(text, **files):
        return read_project({"CMakeLists.txt": f"project(p)\n{text}", **files}, "a.cpp", "k.cu")

    return read


@pytest.mark.parametrize("package", ["Torch", "Opferry"])
def test_pytorch_and_the_toolkit_are_found_and_add_no_flag(read_lists, package):
    (target,) = read_lists(f"""
        find_package({package} REQUIRED)
        find_package(Python3 COMPONENTS Development)
        find_package(OpenMP)
        find_package(HIP)
        set(CMAKE_CXX_FLAGS "${{TORCH_CXX_FLAGS}}")
        pybind11_add_module(m NO_EXTRAS a.cpp)
        target_link_libraries(m PRIVATE ${{TORCH_LIBRARIES}} OpenMP::OpenMP_CXX)
        target_include_directories(m PRIVATE ${{TORCH_INCLUDE_DIRS}} ${{Python3_INCLUDE_DIRS}})
        if(Torch_VERSION VERSION_GREATER 2.4 AND CUDA_FOUND AND NOT HIP_FOUND)
          target_compile_definitions(m PRIVATE WITH_CUDA)
        endif()
    """)["targets"]
    assert (target["cxx"], target["all_flags_known"]) == (["-DWITH_CUDA", "-fopenmp"], True)
    assert (target["sources"], target["all_sources_known"]) == (["a.cpp"], True)


def test_the_older_cuda_module(read_lists):
    (target,) = read_lists("""
        find_package(CUDA)
        list(APPEND CUDA_NVCC_FLAGS -DA "-gencode arch=compute_80,code=sm_80")
        cuda_include_directories(inc)
        cuda_add_library(m SHARED k.cu OPTIONS -DB)
    """)["targets"]
    assert target["nvcc"] == ["-I./inc", "-DA", "-gencode", "arch=compute_80,code=sm_80", "-DB"]


def test_an_unknown_condition_gives_both_arms_but_no_macro_of_one(read_lists):
    (target,) = read_lists("""
        find_package(Needed)
        if(NOT Needed_FOUND)
          message(FATAL_ERROR "install it")
        else()
          add_definitions(-DNEEDED)
        endif()
        execute_process(COMMAND probe OUTPUT_VARIABLE answer)
        Python_add_library(m MODULE USE_SABI 3.9 WITH_SOABI a.cpp)
        if(answer STREQUAL "yes")
          target_sources(m PRIVATE k.cu)
          target_compile_definitions(m PRIVATE EXTRA)
          target_include_directories(m PRIVATE extra ${Needed_INCLUDE_DIRS})
        endif()
    """)["targets"]
    assert target["sources"] == ["a.cpp", "k.cu"]
    assert target["cxx"] == ["-DPy_LIMITED_API=0x03090000", "-DNEEDED", "-I./extra"]
    assert not target["all_flags_known"]


@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": "[tool.scikit-build.cmake.define]\nGPU = {env = 'G', default = true}"},
        {"pyproject.toml": "[tool.scikit-build]\ncmake.args = ['-DGPU:BOOL=ON']"},
        {
            "setup.py": """
            import setuptools, subprocess, torch
            from setuptools.command.build_ext import build_ext
            class Build(build_ext):
                def run(self):
                    gpu = 'ON' if torch.cuda.is_available() else 'OFF'
                    subprocess.check_call(['cmake', '..', f'-DGPU={gpu}'], cwd=self.build_temp)
            setuptools.setup(cmdclass={'build_ext': Build})
            """
        },
    ],
)
def test_the_options_that_the_package_passes_to_cmake_count(read_lists, files):
    text = 'option(GPU "" OFF)\nadd_library(m a.cpp $<$<BOOL:${GPU}>:k.cu>)'
    (target,) = read_lists(text, **files)["targets"]
    assert target["sources"] == ["a.cpp", "k.cu"]


def test_a_folder_that_the_top_leaves_out_is_read_alone_and_in_doubt(read_lists):
    files = {"tests/CMakeLists.txt": "add_executable(t ../a.cpp)"}
    (target,) = read_lists("if(TESTS)\nadd_subdirectory(tests)\nendif()", **files)["targets"]
    assert (target["sources"], target["all_flags_known"]) == (["a.cpp"], False)


def test_a_file_as_windows_saves_it(read_project):
    text = b"project(p)\r\nadd_definitions(-DA\r\n)\r\nADD_LIBRARY(m a.cpp)\r\n"
    (target,) = read_project({"CMakeLists.txt": codecs.BOM_UTF8 + text}, "a.cpp")["targets"]
    assert (target["line"], target["sources"], target["cxx"]) == (4, ["a.cpp"], ["-DA"])


@pytest.mark.parametrize(
    "text",
    [
        "set(x a)\nwhile(ON)\nset(x ${x}${x})\nendwhile()",
        "foreach(n RANGE 999999999999)\nendforeach()",
        "macro(again)\nagain()\nendmacro()\nagain()",
    ],
)
def test_a_file_cannot_run_without_end(read_lists, text):
    response = read_lists(f"add_library(m a.cpp)\n{text}")
    assert [(t["sources"], t["all_flags_known"]) for t in response["targets"]] == [
        (["a.cpp"], False)
    ]
    assert "too many steps" in response["problems"][0]["message"]


@pytest.mark.parametrize("text", ["\nset(a", "\nif(a)", "\nendforeach()"])
def test_a_malformed_file_is_named_and_does_not_lose_the_others(read_lists, text):
    files = {"bad/CMakeLists.txt": text}
    response = read_lists("add_subdirectory(bad)\nadd_library(m a.cpp)", **files)
    message = "it cannot be read: not valid CMake"
    assert response["problems"] == [{"file": "bad/CMakeLists.txt", "line": 2, "message": message}]
    assert [target["name"] for target in response["targets"]] == ["m"]


def test_precompiled_headers_are_forced_includes(read_project):
    lists = """
        project(a)
        add_library(a a.cpp)
        target_precompile_headers(a PRIVATE pch.h <vector> [["found.h"]])
        add_library(b a.cpp)
        target_precompile_headers(b REUSE_FROM a)
    """
    expected = ["-include", "./pch.h", "-include", "vector", "-include", "found.h"]
    targets = read_project({"CMakeLists.txt": lists}, "a.cpp")["targets"]
    assert [target["cxx"] for target in targets] == [expected, expected]
