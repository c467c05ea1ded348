"""--verify runs the real compilers with the build's flags, and blames lines of the input."""

import re

from support import convert
from support.samples import CONVERTED, INCLUDE, SOURCE, snapshot

SETUP = """from setuptools import setup
from torch.utils.cpp_extension import CUDAExtension
flags = {"cxx": ["-Werror=vla"], "nvcc": ["-DONLY_FOR_NVCC"]}
setup(ext_modules=[CUDAExtension("m", ["src/a.cpp", "src/b.cu"], extra_compile_args=flags)])
"""


def errors(result):
    findings = result.findings("unanalysed")
    assert {finding["code"] for finding in findings} == {"does-not-compile"}
    return {(finding["file"], finding["line"]): finding["message"] for finding in findings}


def test_an_error_is_reported_at_its_line_in_the_input(converted, tmp_path):
    rules = tmp_path / "rules.yaml"
    rules.write_text("- {id: mine, method: at::Tensor::dim, to: no_such_function($self)}\n")
    header = INCLUDE * 4 + "inline long g(at::Tensor x) {\n  return x.dim();\n}\n"
    files = {"a folder/a.cpp": '#include "../bad.h"\n', "bad.h": header}
    found = errors(converted(files, "--verify", "--rules", rules, status=1))
    assert list(found) == [("bad.h", 6)]
    assert "no_such_function" in found["bad.h", 6]


def test_what_only_the_real_compilers_and_flags_refuse(project, tmp_path):
    files = {
        "setup.py": SETUP,
        "src/a.cpp": SOURCE + "int g(int n) {\n  int v[n];\n  return sizeof v;\n}\n",
        # Without --extended-lambda nvcc refuses this, and Clang needs no such flag.
        "src/b.cu": SOURCE + "#ifdef ONLY_FOR_NVCC\nvoid g() { [] __device__() {}; }\n#endif\n",
    }
    source = project(files)
    before = snapshot(source)
    result = convert(source, tmp_path / "out", "--verify", status=1)
    assert list(errors(result)) == [("src/a.cpp", 4), ("src/b.cu", 4)]
    assert "/2] verifying src/b.cu\n" in result.stderr
    assert snapshot(source) == before


def test_a_good_conversion_passes(converted):
    assert (converted({"a.cpp": SOURCE}, "--verify").output / "a.cpp").read_text() == CONVERTED


def test_only_what_reads_a_changed_file_is_compiled_again(project, tmp_path):
    checked = '#include "a $b#/size.h"\nstatic_assert(SIZE == 1);\n'
    files = {"a.cpp": SOURCE + checked, "b.cpp": SOURCE, "a $b#/size.h": "#define SIZE 1\n"}
    source = project(files)

    def compiled(status=0):
        result = convert(source, tmp_path / "out", "--verify", status=status)
        return sorted(re.findall(r"verifying (\S+)", result.stderr))

    assert [compiled(), compiled()] == [["a.cpp", "b.cpp"], []]
    (source / "a $b#/size.h").write_text("#define SIZE 2\n")
    assert [compiled(status=1), compiled(status=1)] == [["a.cpp"], ["a.cpp"]]
