"""`opferry check`: its status, its formats, and what it leaves out."""

import json
import subprocess

import pytest

from support import run, run_opferry
from support.paths import package_root
from support.samples import CONVERTED, INCLUDE, SOURCE, snapshot

UNSUPPORTED = INCLUDE + "auto f(at::Tensor x) { return x.to_sparse(); }\n"


def checked_files(*arguments, **keywords):
    result = run_opferry("check", "--format", "json", *arguments, status=None, **keywords)
    return sorted({finding["file"] for finding in json.loads(result.stdout)["findings"]})


@pytest.mark.parametrize(
    ("text", "any_use", "unsupported"),
    [
        ("int i;\n", 0, 0),
        (CONVERTED, 0, 0),
        (SOURCE, 1, 0),
        (UNSUPPORTED, 1, 1),
        (SOURCE + "Oops o;\n", 1, 1),
    ],
    ids=["plain", "ported", "portable", "unsupported", "unanalysed"],
)
def test_status(project, text, any_use, unsupported):
    root = project({"a.cpp": text})
    run_opferry("check", root, status=any_use)
    run_opferry("check", root, "--fail-on", "unsupported", status=unsupported)
    assert snapshot(root) == {"a.cpp": text.encode()}


def test_fix_converts_and_puts_the_runtime_at_each_projects_root(project):
    root = project(
        {
            f"{name}/{file}": text
            for name in "ab"
            for file, text in {"pyproject.toml": "", "src/a.cpp": SOURCE}.items()
        }
    )
    files = [root / name / "src/a.cpp" for name in "ab"]
    assert "becomes opferry::size(x, 0)" in run_opferry("check", "--fix", *files, status=1).stdout
    assert [file.read_text() for file in files] == [CONVERTED] * 2
    assert sorted(path.parent for path in root.rglob("opferry_runtime")) == [root / "a", root / "b"]
    fixed = snapshot(root)
    run_opferry("check", "--fix", root)
    assert snapshot(root) == fixed


def test_standard_input_is_filtered_and_nothing_is_written(project):
    root = project({"types.h": INCLUDE + "using T = at::Tensor;\n"})
    before = snapshot(root)
    text = '#include "types.h"\nlong f(T x) { return x.size(0); }\n'
    arguments = ["check", "-", "--stdin-filename", root / "new.cpp"]
    assert "new.cpp:2:24: note" in run_opferry(*arguments, stdin=text, status=1).stdout
    fixed = run_opferry(*arguments, "--fix", stdin=text, status=1)
    assert fixed.stdout == text.replace("x.size(0)", "opferry::size(x, 0)")
    assert run_opferry("check", "-", "--fix", stdin="int i;").stdout == "int i;"
    assert snapshot(root) == before


def test_python_from_standard_input_is_fixed_as_a_file_would_be(project):
    text = "import torch\nx = torch.zeros(2)\n"
    root = project({"setup.py": "", "saved.py": text})
    arguments = ["check", "-", "--stdin-filename", root / "new.py"]
    assert "new.py:2:5: note" in run_opferry(*arguments, stdin=text, status=1).stdout
    before = snapshot(root)
    fixed = run_opferry(*arguments, "--fix", stdin=text, status=1).stdout
    assert snapshot(root) == before
    run_opferry("check", "--fix", root / "saved.py", status=1)
    assert fixed == (root / "saved.py").read_text() != text


def test_sarif_and_annotations_keep_source_text_as_text(project, tmp_path):
    line = "/* 😀 */ auto y = at::zeros({n[0] % 2}); // \x1b[31m\n::error::injected\n"
    project({"a, b:%.cpp": INCLUDE + "int n[1];\n" + line})

    def output(name):
        return run_opferry("check", "in", "--format", name, cwd=tmp_path, status=1).stdout

    log = json.loads(output("sarif"))
    [sarif_run] = log["runs"]
    [result] = [r for r in sarif_run["results"] if "at::zeros" in r["message"]["text"]]
    [location] = result["locations"]
    assert log["version"] == "2.1.0"
    assert {"id": result["ruleId"]} in sarif_run["tool"]["driver"]["rules"]
    assert result["message"]["text"].endswith(r"opferry::zeros({{n\[0\] % 2}})")
    assert location["physicalLocation"]["artifactLocation"]["uri"] == "in/a%2C%20b%3A%25.cpp"
    assert location["physicalLocation"]["region"] == {"startLine": 3, "startColumn": 19}

    annotations = output("github").splitlines()
    assert len(annotations) == len(sarif_run["results"])
    assert (
        "::notice file=in/a%2C b%3A%25.cpp,line=3,col=19,title=opferry converted::"
        "converted 'at::zeros': becomes opferry::zeros({n[0] %25 2})"
    ) in annotations
    assert "\x1b" not in output("text")
    assert not any(line.lstrip().startswith("::") for line in output("text").splitlines())


def test_comments_suppress_findings_and_edits(project):
    kept = """void f(paddle::Tensor x) {
  x.to_sparse();  // opferry: ignore, it is never run
  /* opferry: ignore-next-line */
  x.size(0);
  // opferry: off
  x.size(1);
  x.size(2);
  // opferry: on
  "// opferry: ignore-file";  // opferry: ignore
  // opferry: ingore
"""
    start = '#include "opferry/tensor.h"\n' + kept
    root = project(
        {"a.cpp": start + "x.size(3); }\n", "b.cpp": SOURCE + "// opferry: ignore-file\n"}
    )
    report = json.loads(run_opferry("check", root, "--fix", "--format=json", status=1).stdout)
    assert (root / "a.cpp").read_text() == start + "opferry::size(x, 3); }\n"
    assert (root / "b.cpp").read_text().startswith(SOURCE)
    assert (report["summary"]["uses"], report["suppressed"]) == (1, 7)
    assert report["notes"] == [
        "a.cpp:11: 'opferry: ingore' means nothing here",
        "a.cpp:10: this comment suppresses nothing",
    ]
    run_opferry("check", root)


def test_gitignore_is_read_as_git_reads_it(project):
    stems = {
        "": ["a", "gen", "keep_gen", "top", "local", "#hash"],
        "src/": ["top", "build", "x_gen", "old", "local", "deep/er/old"],
        "build/": ["a"],
        "docs/": ["a/b", "c"],
    }
    names = [f"{folder}{stem}.cpp" for folder in stems for stem in stems[folder]]
    patterns = "# text\r\n*gen.cpp\r\n!keep_*\n/top.cpp  \nbuild*/\nsrc/**/old.cpp\n"
    patterns += "docs/**\n!docs/c.cpp\n\\#*\n"
    root = project(
        {**dict.fromkeys(names, INCLUDE), ".gitignore": patterns, "src/.gitignore": "local.cpp"}
    )
    run(["git", "init", root])
    seen = subprocess.check_output(
        ["git", "ls-files", "-o", "--exclude-standard", "*.cpp"], cwd=root, text=True
    ).split()
    assert 0 < len(seen) < len(names)
    assert checked_files(root) == seen
    assert checked_files(root / "src") == [name for name in seen if name.startswith("src/")]
    assert checked_files(root / "gen.cpp") == ["gen.cpp"]


def test_excludes_and_environments_are_left_out(project):
    root = project(
        {
            "a.cpp": SOURCE,
            "old/b.cpp": SOURCE,
            "env/pyvenv.cfg": "",
            "env/c.cpp": SOURCE,
            "setup.py": "",
        }
    )
    assert checked_files(root, "-e", "old") == ["a.cpp"]
    assert checked_files(root / "old/b.cpp", "-e", "old") == []


def test_doctor_says_what_is_found_and_missing(tmp_path):
    assert (
        f"found    PyTorch's headers  {package_root('torch').resolve()}/include\n"
        in run_opferry("doctor").stdout
    )
    lacking = run_opferry("doctor", env={"CUDA_HOME": str(tmp_path)}).stdout
    assert "missing  CUDA toolkit" in lacking
    assert "no PyTorch headers" in run_opferry("doctor", "--torch-root", tmp_path, status=2).stderr
