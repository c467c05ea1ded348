"""Which files are converted, and that everything else about them survives."""

import os
import subprocess

import pytest

from support import convert, run_opferry
from support.program import program, shared_cache
from support.samples import CONVERTED, INCLUDE, SOURCE, snapshot

MACRO = "#define ROWS(t) \\\n\tt.size( \\\n\t\t0)\nlong g(at::Tensor x) { return ROWS((x + 1)); }"
MACRO_CONVERTED = (
    "#define ROWS(t) \\\n\topferry::size(t, \\\n\t\t0)\n"
    "long g(paddle::Tensor x) { return ROWS((opferry::add(x, 1))); }"
)
WITH_OPS = CONVERTED.replace("\n", '\n#include "opferry/ops.h"\n', 1)
FORMS = {
    "bom": lambda text: b"\xef\xbb\xbf" + text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "gbk": lambda text: text.replace("return", "/* 形状表 */ return").encode("gbk"),
    "latin1": lambda text: text.replace("return", "/* größe */ return").encode("latin-1"),
    "with space/{and} [more] 'odd'": str.encode,
}


def test_bytes_survive(converted):
    result = converted({f"{name}.cpp": form(SOURCE + MACRO) for name, form in FORMS.items()})
    for name, form in FORMS.items():
        assert (result.output / f"{name}.cpp").read_bytes() == form(WITH_OPS + MACRO_CONVERTED)


def test_an_include_goes_after_the_bom_and_the_guard(converted):
    body = b"inline long f(at::Tensor x) { return 1; }\n"
    heads = {
        "a.h": b"\xef\xbb\xbf",
        "b.h": b"// licence\n#pragma once\n",
        "c.h": b"#ifndef C\n#define C\n",
    }
    tails = {"c.h": b"#endif\n"}
    result = converted({name: head + body + tails.get(name, b"") for name, head in heads.items()})
    for name, head in heads.items():
        assert (
            (result.output / name)
            .read_bytes()
            .startswith(head + b'#include "opferry/tensor.h"\ninline')
        )


def test_mirrors_other_files_modes_and_links(project, tmp_path):
    source = project(
        {"src/a.cpp": SOURCE, "run.sh": "#!/bin/sh\n", "data.bin": b"\0\xff", ".git/HEAD": ""}
    )
    (source / "run.sh").chmod(0o750)
    (source / "src/a.cpp").chmod(0o440)
    (source / "absolute").symlink_to(source / "src")
    (source / "dangling").symlink_to("nowhere")
    output = convert(source, tmp_path / "out").output

    assert {k: v for k, v in snapshot(output).items() if "opferry_runtime" not in k} == {
        "src/a.cpp": CONVERTED.encode(),
        "run.sh": b"#!/bin/sh\n",
        "data.bin": b"\0\xff",
        "absolute": "src",
        "dangling": "nowhere",
    }
    assert [(output / name).stat().st_mode & 0o777 for name in ("run.sh", "src/a.cpp")] == [
        0o750,
        0o440,
    ]


def test_copies_only_the_runtime_that_is_used(converted):
    runtime = snapshot(converted({"a.cpp": SOURCE}).runtime)
    assert "opferry/tensor.h" in runtime
    assert not {"opferry/ops.h", "opferry/extension.h", "cpp_extension.py"} & set(runtime)


def test_a_rerun_touches_only_what_changed(project):
    source = project({"a.cpp": SOURCE, "b.cpp": SOURCE, "notes.txt": "text"})
    output = source / "ported"
    convert(source, output)
    inodes = {path: path.stat().st_ino for path in output.rglob("*")}
    (source / "b.cpp").write_text(SOURCE + "// new\n")
    convert(source, output)
    touched = [path for path in output.rglob("*") if path.stat().st_ino != inodes.get(path)]
    assert sorted(path.name for path in touched if path.parent.name != "base") == [
        "b.cpp",
        "record",
    ]


def test_a_header_is_converted_once_however_it_is_reached(project):
    source = project(
        {
            "src/util.h": SOURCE.replace("long f", "#ifndef U\n#define U\nlong f") + "#endif\n",
            "a.cpp": '#include "src/util.h"\n',
            "b.cu": '#include <util.h>\n#include "inc/util.h"\n',
        }
    )
    (source / "inc").mkdir()
    (source / "inc/util.h").symlink_to("../src/util.h")
    result = run_opferry("convert", source, "--in-place")

    assert "3 uses" in result.stdout
    assert os.readlink(source / "inc/util.h") == "../src/util.h"
    assert (source / "src/util.h").read_text().count("opferry::size(x, 0)") == 1


def test_one_file_brings_its_headers_and_finds_the_project_root(project):
    header = "__global__ void k() {}\ninline long f(at::Tensor x) { return x.size(0); }\n"
    source = project(
        {
            "pyproject.toml": "",
            "csrc/a.cu": '#include "impl.cuh"\n',
            "csrc/impl.cuh": header,
            "csrc/b.cpp": SOURCE,
        }
    )
    run_opferry("convert", "-i", "a.cu", "--in-place", cwd=source / "csrc")

    assert "opferry::size(x, 0)" in (source / "csrc/impl.cuh").read_text()
    assert (source / "csrc/b.cpp").read_text() == SOURCE
    assert (source / "opferry_runtime/opferry/tensor.h").is_file()


def test_excluded_files_are_copied(converted):
    names = ["old/a.cpp", "x/gen_b.cpp", "x/[c].cpp", "x/keep.cpp"]
    result = converted(
        dict.fromkeys(names, SOURCE), "-e", "old/", "--exclude", "gen_*", "-e", "[x]/[[]*"
    )
    assert [(result.output / name).read_text() for name in names] == [SOURCE] * 3 + [CONVERTED]


def test_repeated_includes_are_dropped(converted):
    text = (
        '#include "opferry/tensor.h"\n#include <torch/extension.h>\n'
        + INCLUDE
        + "#include <vector>\n"
    )
    assert (converted({"a.cpp": text}).output / "a.cpp").read_text() == (
        '#include "opferry/tensor.h"\n#include "opferry/extension.h"\n#include <vector>\n'
    )


def test_only_edited_lines_are_formatted(converted):
    untouched = "int   g( ) ;\n"
    style = "BasedOnStyle: LLVM\nColumnLimit: 40\n"
    result = converted({".clang-format": style, "a.cpp": untouched + SOURCE + untouched})
    assert (result.output / "a.cpp").read_text() == (
        f'{untouched}#include "opferry/tensor.h"\n'
        f"long f(paddle::Tensor x) {{\n  return opferry::size(x, 0);\n}}\n{untouched}"
    )


def test_the_diff_applies_and_equals_the_output(project, tmp_path):
    files = {f"{name}.cpp": form(SOURCE + "\n" * 9 + MACRO) for name, form in FORMS.items()}
    source = project(files)
    expected = snapshot(convert(source, tmp_path / "out").output)
    environment = {**os.environ, **shared_cache()}
    diff = subprocess.run(
        [program(), "convert", source, "--diff"], capture_output=True, check=True, env=environment
    )

    assert snapshot(source) == files
    subprocess.run(
        ["git", "apply", "--whitespace=nowarn"], input=diff.stdout, cwd=source, check=True
    )
    assert snapshot(source) == expected


@pytest.mark.parametrize("moment", ["staging", "renaming"])
def test_a_kill_leaves_each_file_whole(project, moment):
    names = [f"{index:03}.h" for index in range(300)]
    old = dict(zip(names, (f"at::Tensor f{index}();\n" for index in range(300)), strict=True))
    source = project(
        {**old, "all.cpp": INCLUDE + "".join(f'#include "{name}"\n' for name in names)}
    )
    environment = {**os.environ, **shared_cache()}
    with subprocess.Popen(
        [program(), "convert", source, "--in-place"], env=environment, stdout=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            if (
                any(source.glob(".opferry-*"))
                if moment == "staging"
                else (source / names[0]).read_text() != old[names[0]]
            ):
                process.kill()

    for name, text in old.items():
        assert (source / name).read_text() in (
            text,
            '#include "opferry/tensor.h"\n' + text.replace("at::", "paddle::"),
        )
