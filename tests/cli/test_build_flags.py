"""The macros and include folders of a project's own build reach the parse."""

import json

import pytest

from support import convert, run_opferry
from support.samples import INCLUDE, SOURCE

# It parses only with the build's macro, and with the right one of two headers of the same name.
FILES = {
    "csrc/a.cpp": INCLUDE
    + "#include <axis.h>\nlong f(at::Tensor t) { return t.size(AXIS) * HEAD; }\n",
    "csrc/old/axis.h": "",
    "new headers/axis.h": "#define AXIS 1\n",
}
EXPECTED = "opferry::size(t, AXIS) * HEAD"
SETUP = """from setuptools import setup
from torch.utils.cpp_extension import CppExtension, CUDAExtension
setup(ext_modules=[{}])
"""
BUILDS = {
    "setup.py": SETUP.format(
        'CppExtension("m", ["csrc/a.cpp"], include_dirs=["new headers"], '
        'define_macros=[("HEAD", 8)])'
    ),
    "csrc/jit.py": """from pathlib import Path
from torch.utils.cpp_extension import load
here = Path(__file__).parent
load("m", [str(here / "a.cpp")], extra_cflags=["-DHEAD=8"],
     extra_include_paths=[str(here.parent / "new headers")])
""",
    "CMakeLists.txt": """project(m CXX)
add_library(m SHARED csrc/a.cpp)
target_include_directories(m PRIVATE "new headers")
target_compile_definitions(m PRIVATE HEAD=8)
""",
}


@pytest.mark.parametrize("build", BUILDS)
def test_flags_come_from_the_build(project, tmp_path, build):
    root = project({**FILES, build: BUILDS[build], "pyproject.toml": ""})
    assert EXPECTED in (convert(root, tmp_path / "out").output / "csrc/a.cpp").read_text()
    assert EXPECTED in run_opferry("convert", root / "csrc/a.cpp", "--diff").stdout


def test_a_changed_build_is_read_again(project, tmp_path):
    root = project({**FILES, "setup.py": BUILDS["setup.py"].replace("HEAD", "TAIL")})
    convert(root, tmp_path / "out", status=1)
    (root / "setup.py").write_text(BUILDS["setup.py"])
    convert(root, tmp_path / "out")


def test_the_build_is_not_run(converted, tmp_path):
    converted({**FILES, "setup.py": f"open({str(tmp_path / 'ran')!r}, 'w')\n" + BUILDS["setup.py"]})
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("flags", [["-ftemplate-depth=1500"], ["--ftemplate-depth", "1500"]])
def test_templates_nest_as_deep_as_the_build_allows(converted, flags):
    text = """template <int N> long down(const at::Tensor& x) { return down<N - 1>(x); }
template <> long down<0>(const at::Tensor& x) { return x.size(3); }
long start(at::Tensor x) { return down<1100>(x); }
"""
    script = SETUP.format(f'CUDAExtension("m", ["a.cu"], extra_compile_args={{"nvcc": {flags}}})')
    result = converted({"a.cu": SOURCE + text, "setup.py": script})
    assert "opferry::size(x, 3)" in (result.output / "a.cu").read_text()


def test_undefining_pytorchs_switches_of_half_takes_effect(project, tmp_path):
    text = SOURCE + "#include <cuda_fp16.h>\n__device__ float g(__half h) { return (float)h; }\n"
    flag = "-U__CUDA_NO_HALF_CONVERSIONS__"
    root = project({"a.cu": text})
    convert(root, tmp_path / "neither", status=1)
    convert(root, tmp_path / "given", "--", flag)
    extension = f'CUDAExtension("m", ["a.cu"], extra_compile_args={{"nvcc": ["{flag}"]}})'
    (root / "setup.py").write_text(SETUP.format(extension))
    convert(root, tmp_path / "read")


@pytest.mark.parametrize(
    "words", [["--options-file", "flags.rsp"], ["-optf=none.rsp,flags.rsp"], ["@flags.rsp"]]
)
def test_a_database_may_keep_flags_in_a_file(project, tmp_path, words):
    options = '--include-path="../in/new headers" -Xcompiler -O2,-DHEAD=8 --options-file flags.rsp'
    command = ["ccache", "nvcc", *words, "-c", "../in/csrc/a.cpp", "-o", "a.o"]
    entry = {"directory": str(tmp_path / "b"), "file": "../in/csrc/a.cpp", "arguments": command}
    database = project({"compile_commands.json": json.dumps([entry]), "flags.rsp": options}, "b")
    result = convert(project(FILES), tmp_path / "out", "-p", database)
    assert EXPECTED in (result.output / "csrc/a.cpp").read_text()


def test_a_flag_that_names_pytorch_is_reported(converted):
    extension = 'CppExtension("m", ["a.cpp"], extra_compile_args=["-DSCALAR=at::Half"])'
    result = converted({"a.cpp": SOURCE, "setup.py": SETUP.format(extension)}, status=1)
    assert [(f["file"], f["line"], f["api"]) for f in result.findings("unsupported")] == [
        ("setup.py", 3, "-DSCALAR=at::Half")
    ]


def test_a_forced_include_is_part_of_the_file(converted):
    flags = '["-include", "all.pre", "-Wp,-DFIRST=0"]'
    files = {
        "setup.py": SETUP.format(f'CppExtension("m", ["a.cpp"], extra_compile_args={flags})'),
        "all.pre": INCLUDE + "using T = at::Tensor;\n",
        "a.cpp": "long f(T x) { return x.size(FIRST); }\n",
    }
    output = converted(files).output
    assert "using T = paddle::Tensor;" in (output / "all.pre").read_text()
    assert "opferry::size(x, FIRST)" in (output / "a.cpp").read_text()


def test_each_way_that_the_build_compiles_a_file_is_seen(converted):
    build = """project(m CXX)
foreach(kind Box Tensor)
  add_library(${kind} a.cpp b.c)
  target_compile_definitions(${kind} PRIVATE KIND=${kind})
endforeach()
"""
    files = {
        "CMakeLists.txt": build,
        "kinds.h": INCLUDE + "using at::Tensor;\nstruct Box { long size(int); };\n",
        "a.cpp": '#include "kinds.h"\nlong f(KIND x) { return x.size(0); }\n',
        "b.c": '#include "kinds.h"\nlong g(Tensor x) { return x.size(1); }\n',
    }
    output = converted(files).output
    assert "OPFERRY_IF_TENSOR(x, opferry::size(opferry_self, 0)" in (output / "a.cpp").read_text()
    assert "opferry::size(x, 1)" in (output / "b.c").read_text()
