"""`check --fix` in a port converts upstream's lines, and leaves those of its owner."""

import json
import shutil

import pytest

from support import run_opferry
from support.engine import write_files
from support.samples import INCLUDE, snapshot
from sync.ports import append, commit, edit, git

TRACE = "import torch\n\n\ndef traced(f):\n    return torch.jit.trace(f, torch.zeros_like(f))\n"
STEP = "import torch\n\n\ndef step(w, x):\n    y = torch.zeros_like(x)\n    a = 1\n    return y\n"
CPP = (
    f"{INCLUDE}at::Tensor step(at::Tensor x) {{\n  auto y = x.clone();\n  int a;\n  return y;\n}}\n"
)
EVIDENT = "\n\ndef halves():\n    x = paddle.ones([4])\n    return x.split(2)\n"
UNCLEAR = "\n\ndef halves(x):\n    return x.split(2)\n"


def fix(root, *options, status=1):
    """The code and the API of each finding."""
    result = run_opferry("check", "--fix", "--hook", "--format=json", root, *options, status=status)
    return [(each["code"], each["api"]) for each in json.loads(result.stdout)["findings"]]


@pytest.mark.parametrize("has_record", [True, False], ids=["record", "no record"])
@pytest.mark.parametrize(
    ("own", "doubts"),
    [
        (EVIDENT, []),
        ("\nparts = paddle.ones([4]).split(2)\n", []),
        ("\nstream = paddle.ones([4]).cuda()\n", []),
        (UNCLEAR, [("unknown-origin", "torch.Tensor.split")]),
    ],
    ids=["function", "statement", "same in both", "unclear"],
)
def test_hand_written_python_is_left_beside_an_unsupported_use(ported, has_record, own, doubts):
    port = ported({"a.py": TRACE}, status=1).port
    if not has_record:
        shutil.rmtree(port / ".opferry")
        # Release 0.1.0, which wrote no record, kept the import for such a use.
        edit(port / "a.py", ", unsupported as _unsupported\n", "\nimport paddle\nimport torch\n")
        edit(port / "a.py", "_unsupported.torch", "torch")
    append(port / "a.py", own)
    before = snapshot(port)

    dropped_import = [] if has_record else [("converted", "torch")]
    assert fix(port) == [*dropped_import, ("unsupported-api", "torch.jit.trace"), *doubts]
    assert (
        (port / "a.py")
        .read_text()
        .endswith(f"_unsupported.torch.jit.trace(f, _creation.zeros_like(f))\n{own}")
    )
    assert (snapshot(port) == before) == has_record


def test_a_project_with_both_frameworks_keeps_the_targets_calls(ported):
    theirs = "\n\ndef pairs(x):\n    return torch.is_tensor(x).split(2)\n"
    text = ported({"a.py": "import paddle\nimport torch\n" + EVIDENT + theirs}).text("a.py")
    assert EVIDENT in text
    assert text.endswith(".split(paddle.is_tensor(x), 2)\n")


@pytest.fixture
def merged(ported):
    """A port that is a branch of upstream's repository, and has merged a change to `name`."""

    def merge(name, text, old, new):
        pair = ported({name: text})
        commit(pair.upstream)
        shutil.copytree(pair.upstream / ".git", pair.port / ".git")
        commit(pair.port)
        edit(pair.upstream / name, old, new)
        commit(pair.upstream)
        git(pair.port, "pull", "--no-rebase", "--no-commit", pair.upstream, "main")
        return pair

    return merge


@pytest.mark.parametrize("is_committed", [False, True], ids=["merging", "merged"])
@pytest.mark.parametrize(
    ("name", "text", "new"),
    [
        ("a.py", STEP, "    w += 1\n    y = x.max(1)\n"),
        ("a.cpp", CPP, "  y = x.slice(0, 1) / x.sum();\n"),
    ],
    ids=["python", "c++"],
)
def test_lines_that_git_merged_from_upstream_are_converted(merged, name, text, new, is_committed):
    end = text[text.rindex("\n", 0, text.index("return")) + 1 :]
    pair = merged(name, text, end, new + end)
    if is_committed:
        commit(pair.port)
    assert new in pair.text(name)

    assert {code for code, _ in fix(pair.port)} == {"converted"}

    fresh = pair.upstream.with_name("fresh")
    run_opferry("convert", pair.upstream, "-o", fresh)
    assert pair.text(name).partition("step(")[2] == (fresh / name).read_text().partition("step(")[2]
    assert fix(pair.port, status=0) == []


def test_a_merged_line_means_pytorchs_module_by_a_name_that_is_now_the_targets(merged):
    text = "import torch.nn.functional as F\ndef f(x):\n    x = F.silu(x)\n    a\n    return x\n"
    pair = merged("a.py", text, "return x", "return F.one_hot(x)")
    assert "functional as F\n" in pair.text("a.py")
    assert fix(pair.port) == [("converted", "torch.nn.functional.one_hot")]
    assert "F.one_hot" not in pair.text("a.py")


def test_a_merged_name_whose_import_was_dropped_is_reported(merged):
    text = "import torch.jit as J\ndef f(x):\n    x = J.is_scripting()\n    a\n    return x\n"
    pair = merged("a.py", text, "return x", "return J.is_tracing()")
    assert "as J" not in pair.text("a.py")
    assert fix(pair.port) == [("unresolved-name", "J")]


UNCLEAR_LINES = pytest.mark.parametrize(
    ("name", "text", "line", "converted"),
    [
        ("a.py", STEP, "    w += 1", "iadd(w, 1)"),
        ("a.cpp", CPP, "  y = x.slice(0, 1);", "opferry::slice(x, 0, 1)"),
    ],
    ids=["python", "c++"],
)


def add_line(file, line):
    lines = file.read_text().splitlines()
    index = next(index for index, each in enumerate(lines) if "return" in each)
    file.write_text("\n".join([*lines[:index], line, *lines[index:], ""]))


@UNCLEAR_LINES
def test_a_new_line_of_unknown_origin_is_reported_until_its_owner_says(
    ported, name, text, line, converted
):
    port = ported({name: text}).port
    add_line(port / name, line)
    before = snapshot(port)
    assert [code for code, _ in fix(port)] == ["unknown-origin"]
    assert snapshot(port) == before

    fix(port, "--assume-upstream")
    assert converted in (port / name).read_text()
    assert fix(port, status=0) == []


@UNCLEAR_LINES
def test_a_line_that_was_committed_to_the_port_is_its_owners(ported, name, text, line, converted):
    port = ported({name: text}).port
    commit(port)
    add_line(port / name, f"{line}  {'#' if name == 'a.py' else '//'} opferry: ignore")
    assert fix(port, status=0) == []
    add_line(port / name, line.replace("1", "2"))
    commit(port)

    assert "suppresses nothing" not in run_opferry("check", "--fix", port).stdout
    assert git(port, "status", "--porcelain") == ""
    assert converted not in (port / name).read_text()


@pytest.mark.parametrize("has_record", [True, False], ids=["record", "no record"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", "import torch\ntorch.no_such_function(1)\n"),
        ("a.py", "import torch\ntorch.is_tensor(x).sparse_mask(y)\n"),
        ("a.cpp", f"{INCLUDE}void f(at::Tensor x) {{ x.to_sparse(); }}\n"),
    ],
    ids=["function", "method", "c++"],
)
def test_a_use_that_we_marked_fails_until_it_is_gone(ported, has_record, name, text):
    port = ported({name: text}, status=1).port
    if not has_record:
        shutil.rmtree(port / ".opferry")
    result = run_opferry("check", "--fail-on", "unsupported", "--format=json", port, status=1)
    assert json.loads(result.stdout)["summary"]["unsupported"] == 1

    lines = (port / name).read_text().splitlines(keepends=True)
    words = ("torch", "sparse")
    write_files(port, {name: "".join(x for x in lines if not any(word in x for word in words))})
    run_opferry("check", port)
