"""Other people's code in a project: when it is there, and when its submodule is not."""

import pytest

from support import run_opferry
from support.samples import CONVERTED, SOURCE, snapshot

ROWS = "template <class T> long rows(const T& t) { return t.size(0); }\n"
LIBRARY = {
    "include/tiles/rows.h": ROWS,
    "include/tiles/broken.h": ROWS + "Undeclared parses_only_through_another_header;\n",
    "include/tiles/wide.h": "int i;".encode("utf-16"),
    "test/launch.cu": "__global__ void k();\nvoid go() { k<<<1, 1>>>(undeclared); }\n",
    "examples/with_torch.cpp": SOURCE + "Undeclared example;\n",
    "python/emit.py": "import torch\ntorch.no_such_function()\n",
    "CMakeLists.txt": "project(tiles)\n",
}
USER = "#include <tiles/rows.h>\n"
GITMODULES = '[submodule "a"]\n\tpath = csrc/tiles\n[submodule "b"]\n\tpath = docs/theme\n'
PLACES = {
    "folder": ("third_party/tiles", {}),
    "submodule": ("csrc/tiles", {".gitmodules": GITMODULES}),
    "submodule saved on Windows": ("csrc/tiles", {".gitmodules": GITMODULES.replace("\n", "\r\n")}),
    "licence": ("csrc/tiles", {"csrc/tiles/LICENSE": ""}),
    "bare copy": ("csrc/tiles", {f"csrc/tiles/include/tiles/{n}.h": "" for n in range(100)}),
}


def with_library(folder, more):
    return {f"{folder}/{name}": text for name, text in LIBRARY.items()} | more


@pytest.mark.parametrize("place", PLACES)
def test_a_library_is_neither_edited_nor_reported_on(converted, place):
    folder, more = PLACES[place]
    result = converted({"csrc/a.cpp": USER + SOURCE, **with_library(folder, more)})
    assert {finding["file"] for finding in result.findings()} == {"csrc/a.cpp"}
    assert snapshot(result.output / folder) == snapshot(result.source / folder)


def test_a_file_checked_alone_finds_the_librarys_headers(project):
    root = project(
        {"ops/a.cpp": USER + SOURCE, "pyproject.toml": "", **with_library(*PLACES["submodule"])}
    )
    run_opferry("check", root / "ops/a.cpp", "--fail-on", "unsupported")


def test_vendored_code_that_needs_pytorch_is_converted(converted):
    glue = "third_party/tiles/tools/glue.h"
    files = {
        "a.cpp": "#include <tools/glue.h>\n",
        **with_library("third_party/tiles", {glue: SOURCE}),
        "third_party/other/include/other.h": "",
        "third_party/other/src/other.cpp": SOURCE,
        "third_party/loose.cpp": SOURCE,
    }
    output = converted(files).output
    for name in glue, "third_party/other/src/other.cpp", "third_party/loose.cpp":
        assert (output / name).read_text() == CONVERTED


def test_a_librarys_source_that_the_build_compiles_gets_the_current_stream(converted):
    name = "third_party/tiles/src/k.cu"
    files = {
        "CMakeLists.txt": f"project(m CUDA)\nadd_library(m {name})\n",
        name: "__global__ void k();\nvoid go() { k<<<1, 1>>>(); }\n",
    }
    assert "opferry::current_stream()" in (converted(files).output / name).read_text()


BROKEN = {
    "a.cpp": "#include <tiles/rows.h>\n" + SOURCE + "tiles::Row row(at::zeros(tiles::kSize));\n",
    "b.cpp": '#include "b.h"\n'
    + SOURCE
    + "#ifdef WIDE\nlayout::Wide wide(at::Tensor x);\n#endif\n",
    "b.h": "#include <layout/shape.h>\n#include <tiles/more.h>\nlayout::Shape shape;\n",
}


def test_a_missing_submodule_is_one_finding(converted):
    result = converted({**BROKEN, ".gitmodules": GITMODULES}, status=1)
    [finding] = result.findings("unanalysed", "unsupported")
    assert (finding["file"], finding["line"], finding["code"]) == ("a.cpp", 1, "missing-header")
    assert "`git submodule update --init --recursive -- csrc/tiles`" in finding["hint"]
    assert "3 files" in finding["message"]
    assert CONVERTED in (result.output / "b.cpp").read_text()


def test_an_archive_without_its_submodule_is_told_by_the_build(converted):
    build = "project(m CXX)\ninclude_directories(csrc/tiles/include)\nadd_library(m a.cpp b.cpp)\n"
    [finding] = converted({**BROKEN, "CMakeLists.txt": build}, status=1).findings("unanalysed")
    assert "csrc/tiles/include" in finding["message"]


def test_each_missing_library_is_one_finding_and_other_errors_stay(converted):
    result = converted({**BROKEN, "c.cpp": SOURCE + "Undeclared u;\n"}, status=1)
    assert [(f["file"], f["line"], f["code"]) for f in result.findings("unanalysed")] == [
        ("a.cpp", 1, "missing-header"),
        ("b.h", 1, "missing-header"),
        ("c.cpp", 3, "parse-error"),
    ]


def test_an_unrelated_submodule_is_not_blamed(converted):
    modules = '[submodule "b"]\n\tpath = docs/theme\n'
    [finding] = converted({**BROKEN, ".gitmodules": modules}, status=1).findings("unanalysed")
    assert "submodule" not in finding["message"]
    assert "-I" in finding["hint"]


def test_a_submodule_that_only_plain_cpp_needs_is_missed_too(converted):
    build = "project(m CXX)\ninclude_directories(csrc/tiles/include)\nadd_library(m a.cpp b.cpp)\n"
    files = {"CMakeLists.txt": build, ".gitmodules": GITMODULES, "a.cpp": SOURCE, "b.cpp": USER}
    [finding] = converted(files, status=1).findings("unanalysed")
    assert "the submodule csrc/tiles is not checked out" in finding["message"]


def test_a_projects_own_folder_with_a_licence_is_no_library(converted):
    files = {"pkg/LICENSE": "", "pkg/include/a.h": "", "pkg/ops/b.cpp": SOURCE}
    assert (converted(files).output / "pkg/ops/b.cpp").read_text() == CONVERTED


def test_a_vendored_header_with_only_pytorchs_macros_is_converted(converted):
    files = {
        "a.cpp": '#include "checks.h"\n' + SOURCE + "void g(at::Tensor x) { DENSE(x); }\n",
        "third_party/util/checks.h": "#define DENSE(x) TORCH_CHECK(x.is_contiguous())\n",
    }
    assert "OPFERRY_CHECK" in (converted(files).output / "third_party/util/checks.h").read_text()


def test_a_submodule_of_pybind11_is_not_blamed_for_another_library(converted):
    files = {**BROKEN, ".gitmodules": '[submodule "a"]\n\tpath = pybind11\n'}
    for finding in converted(files, status=1).findings("unanalysed"):
        assert "submodule" not in finding["message"] + finding["hint"]


def test_a_source_that_the_build_passes_over_gets_the_flag_that_excludes_it(converted):
    build = "project(m CXX)\nadd_library(m a.cpp)\n"
    files = {"a.cpp": USER + SOURCE, "on npu.cpp": "#include <npu/api.h>\n" + SOURCE}
    built, other = converted({**files, "CMakeLists.txt": build}, status=1).findings("unanalysed")
    assert "-e " not in built["hint"]
    assert "`-e 'on npu.cpp'`" in other["hint"]


def test_one_flag_excludes_a_folder_unless_the_build_needs_some_of_it(converted):
    lacking = "#include <npu/api.h>\n" + SOURCE
    files = {f"{folder}/{name}.cpp": lacking for folder in ("npu", "mixed") for name in "bc"}
    files |= {"a.cpp": '#include "mixed/shared.h"\n' + SOURCE, "mixed/shared.h": "int shared;\n"}
    files["CMakeLists.txt"] = "project(m CXX)\nadd_library(m a.cpp)\n"
    (finding,) = converted(files, status=1).findings("unanalysed")
    assert "`-e mixed/b.cpp -e mixed/c.cpp -e npu`" in finding["hint"]


def test_a_stray_header_without_pytorch_may_lack_its_includes(converted):
    result = converted({"a.cpp": SOURCE, "patch/rows.h": '#include "../gone.h"\n' + ROWS})
    assert not result.findings("unanalysed", "unsupported")
