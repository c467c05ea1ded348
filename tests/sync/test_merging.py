"""Converting into a port merges the last output, the new one, and the port as it stands."""

import re
import shutil

import pytest

from support import ROOT, convert, run_opferry
from support.engine import write_files
from support.samples import CONVERTED, INCLUDE, SOURCE, snapshot
from sync.ports import CONFLICT, Pair, append, commit, edit, git, numbered

TEXT = numbered("line")
OTHER = numbered("other")
PADDING = numbered("// padding", 4)
TENSOR_H = "opferry_runtime/opferry/tensor.h"


def test_edits_survive_in_files_that_upstream_changed_or_left(ported):
    pair = ported({"a.cpp": SOURCE + PADDING, "b.cpp": SOURCE, "c.txt": TEXT})
    edit(pair.port / "a.cpp", "padding 3", "mine")
    append(pair.port / "b.cpp", "// mine\n")
    (pair.port / "own.txt").write_text("mine\n")
    edit(pair.upstream / "a.cpp", "size(0)", "size(1)")
    append(pair.upstream / "c.txt", "more\n")
    (pair.upstream / "d.txt").write_text(OTHER)

    synced = pair.sync()

    assert synced.outcomes == {"a.cpp": "merged", "c.txt": "updated", "d.txt": "added"}
    assert synced.stdout.endswith(
        "   added  d.txt\n updated  c.txt\n  merged  a.cpp\n3 files written\n"
    )
    assert pair.text("a.cpp") == (
        CONVERTED.replace("x, 0", "x, 1") + PADDING.replace("padding 3", "mine")
    )
    assert (pair.text("b.cpp"), pair.text("own.txt")) == (CONVERTED + "// mine\n", "mine\n")
    assert pair.sync().stdout.endswith("\n0 files written\n")


def test_a_port_with_no_edits_becomes_the_new_conversion(ported, tmp_path):
    pair = ported({"a.cpp": SOURCE.replace("x.size(0)", "(x + 1).size(0)"), "old/b.txt": TEXT})
    assert (pair.port / "opferry_runtime/opferry/ops.h").exists()
    shutil.rmtree(pair.upstream)
    write_files(pair.upstream, {"a.cpp": SOURCE, "c.txt": OTHER})

    assert "removed  opferry_runtime/opferry/ops.h\n" in pair.sync("--dry-run", "-v").stdout
    summary = pair.sync().stdout
    assert re.search(r"removed  old/b.txt\n removed  \d+ in opferry_runtime/, which -v", summary)

    fresh = convert(pair.upstream, tmp_path / "fresh").output
    assert snapshot(pair.port, with_record=True) == snapshot(fresh, with_record=True)
    assert not (pair.port / "old").exists()


def test_what_upstream_deleted_stays_if_it_was_edited(ported):
    pair = ported({"a.txt": TEXT, "b.txt": OTHER, "c.txt": "stays\n"})
    append(pair.port / "a.txt", "mine\n")
    for name in ("a.txt", "b.txt"):
        (pair.upstream / name).unlink()
    assert pair.sync().outcomes == {"a.txt": "kept", "b.txt": "removed"}

    (pair.upstream / "a.txt").write_text("back\n" + TEXT)
    assert pair.sync().outcomes == {"a.txt": "merged"}
    assert pair.text("a.txt") == f"back\n{TEXT}mine\n"


def test_what_its_owner_deleted_stays_away_until_it_is_restored(ported):
    pair = ported({"a.txt": TEXT, "b.txt": OTHER, "c.txt": ""})
    (pair.port / "a.txt").unlink()
    append(pair.port / "b.txt", "mine\n")
    append(pair.upstream / "a.txt", "more\n")
    assert pair.sync().outcomes == {"a.txt": "left-out"}

    restored = pair.sync("--restore", "a.txt", "--restore", "b.txt")
    assert restored.outcomes == {"a.txt": "added", "b.txt": "saved"}
    assert (pair.text("a.txt"), pair.text("b.txt")) == (TEXT + "more\n", OTHER)
    assert pair.text(".opferry/saved/b.txt.orig") == OTHER + "mine\n"
    assert "cannot restore 'typo'" in pair.refusal("--restore", "typo")


@pytest.mark.parametrize("movers", [["upstream"], ["port"], ["upstream", "port"]], ids="+".join)
def test_edits_follow_a_rename(ported, movers):
    pair = ported({"old.txt": TEXT, "other.txt": OTHER})
    edit(pair.port / "old.txt", "line 1\n", "mine\n")
    edit(pair.upstream / "old.txt", "line 9\n", "theirs\n")
    for root in (getattr(pair, mover) for mover in movers):
        (root / "src").mkdir()
        (root / "old.txt").rename(root / "src/new.txt")

    pair.sync()

    merged = TEXT.replace("line 1\n", "mine\n").replace("line 9\n", "theirs\n")
    assert snapshot(pair.port) == {"src/new.txt": merged.encode(), "other.txt": OTHER.encode()}
    append(pair.upstream / ("src/new.txt" if "upstream" in movers else "old.txt"), "later\n")
    assert pair.sync().outcomes == {"src/new.txt": "merged"}


def test_a_conflict_leaves_markers_until_it_is_resolved(ported):
    pair = ported({"a.cpp": SOURCE, "b.txt": TEXT})
    edit(pair.port / "a.cpp", "x, 0", "x, -1")
    edit(pair.upstream / "a.cpp", "size(0)", "size(1)")
    append(pair.upstream / "b.txt", "more\n")
    head, line = CONVERTED.splitlines(keepends=True)
    ours, theirs = line.replace("0", "-1"), line.replace("0", "1")
    marked = f"{head}<<<<<<< port\n{ours}=======\n{theirs}>>>>>>> upstream\n"

    for outcomes in ({"b.txt": "updated"}, {}):
        synced = pair.sync(status=1)
        assert synced.outcomes == {"a.cpp": "conflict", **outcomes}
        assert synced.findings("merge-conflict") == [("a.cpp", 2)]
        assert f"{pair.port}/a.cpp:2:1" in synced.stdout
        assert pair.text("a.cpp") == marked
    assert "merge-conflict" in run_opferry("check", "--fix", pair.port, status=1).stdout
    assert pair.text("a.cpp") == marked

    (pair.port / "a.cpp").write_text(head + ours)
    assert pair.sync().outcomes == {}
    assert pair.text("a.cpp") == head + ours


def test_what_upstream_does_during_a_conflict_is_merged_afterwards(ported):
    pair = ported({"a.txt": TEXT})
    edit(pair.port / "a.txt", "line 1\n", "mine\n")
    edit(pair.upstream / "a.txt", "line 1\n", "theirs\n")
    pair.sync(status=1)
    append(pair.upstream / "a.txt", "later\n")
    pair.sync(status=1)
    (pair.port / "a.txt").write_text(CONFLICT.sub(r"\1", pair.text("a.txt")))
    assert pair.sync().outcomes == {"a.txt": "merged"}
    assert pair.text("a.txt") == TEXT.replace("line 1\n", "mine\n") + "later\n"


def test_a_new_file_of_both_sides_is_a_conflict(ported):
    pair = ported({"a.txt": TEXT})
    (pair.port / "b.txt").write_text("mine\n")
    (pair.upstream / "b.txt").write_text("theirs\n")
    pair.sync(status=1)
    assert CONFLICT.findall(pair.text("b.txt")) == [("mine\n", "theirs\n")]


def test_a_binary_conflict_puts_upstreams_version_beside(ported):
    pair = ported({"logo.png": b"\0old"})
    (pair.port / "logo.png").write_bytes(b"\0mine")
    (pair.upstream / "logo.png").write_bytes(b"\0theirs")
    for _ in range(2):
        assert pair.sync(status=1).findings("merge-conflict") == [("logo.png", 1)]
    assert snapshot(pair.port) == {"logo.png": b"\0mine", "logo.png.opferry-upstream": b"\0theirs"}
    (pair.port / "logo.png.opferry-upstream").unlink()
    assert pair.sync().outcomes == {}


def test_markers_that_upstream_has_for_its_own_reasons_are_no_conflict(ported):
    pair = ported({"howto.txt": f"<<<<<<< ours\n{TEXT}=======\n>>>>>>> theirs\n"})
    edit(pair.port / "howto.txt", "line 1\n", "mine\n")
    edit(pair.upstream / "howto.txt", "line 9\n", "theirs\n")
    assert pair.sync().outcomes == {"howto.txt": "merged"}
    assert pair.sync().outcomes == {}


FORMS = {
    "bom": lambda text: b"\xef\xbb\xbf" + text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "latin-1": lambda text: text.replace("line 5", "größe").encode("latin-1"),
}


@pytest.mark.parametrize("side", ["upstream", "port"])
def test_a_file_that_is_saved_in_another_form_merges_and_keeps_it(ported, side):
    pair = ported(dict.fromkeys(FORMS, TEXT))
    ours, theirs = TEXT.replace("line 2\n", "mine\n"), TEXT.replace("line 8\n", "theirs\n")
    for name, form in FORMS.items():
        (pair.port / name).write_bytes(form(ours) if side == "port" else ours.encode())
        (pair.upstream / name).write_bytes(form(theirs) if side == "upstream" else theirs.encode())
    pair.sync()
    merged = ours.replace("line 8\n", "theirs\n")
    assert snapshot(pair.port) == {name: form(merged) for name, form in FORMS.items()}


def test_line_endings_that_changed_on_some_lines_are_no_conflict(ported):
    pair = ported({"a.txt": TEXT})
    edit(pair.port / "a.txt", "line 1\n", "mine\n")
    edit(pair.port / "a.txt", "line 8\n", "line 8\r\n")
    edit(pair.upstream / "a.txt", "line 8\n", "theirs\n")
    pair.sync()
    assert pair.text("a.txt") == TEXT.replace("line 1\n", "mine\n").replace("line 8", "theirs")


def test_names_stay_text(ported):
    names = ["a b%20.txt", "-rf", "new\nline", 'quote"$(x)', "形状.txt", "tab\t\x1b[31m"]
    pair = ported({name: numbered(str(index)) for index, name in enumerate(names)})
    for name in names:
        append(pair.port / name, "mine\n")
        edit(pair.upstream / name, " 0\n", " theirs\n")
    synced = pair.sync()
    assert synced.outcomes == dict.fromkeys(names, "merged")
    assert "\x1b" not in synced.stdout

    git(pair.upstream, "apply", stdin=run_opferry("edits", pair.port).stdout)
    assert snapshot(pair.upstream) == snapshot(pair.port)


def test_modes_are_merged_too(ported):
    pair = ported({"a.sh": TEXT, "b.sh": OTHER})
    (pair.port / "a.sh").chmod(0o755)
    append(pair.upstream / "a.sh", "more\n")
    (pair.upstream / "b.sh").chmod(0o755)
    append(pair.port / "b.sh", "mine\n")
    pair.sync()
    assert [(pair.port / name).stat().st_mode & 0o100 for name in ("a.sh", "b.sh")] == [0o100] * 2
    assert (pair.text("a.sh"), pair.text("b.sh")) == (TEXT + "more\n", OTHER + "mine\n")


@pytest.mark.parametrize("autocrlf", ["false", "true"])
def test_a_fresh_clone_can_sync(ported, tmp_path, autocrlf):
    files = {
        "a.cpp": SOURCE + PADDING,
        "b.txt": TEXT,
        "gone.txt": OTHER,
        ".gitignore": ".*\nbase\n",
    }
    first = ported(files)
    edit(first.port / "a.cpp", "padding 3", "mine")
    commit(first.port)
    git(tmp_path, "-c", f"core.autocrlf={autocrlf}", "clone", first.port, "clone")
    pair = Pair(first.upstream.rename(tmp_path / "elsewhere"), tmp_path / "clone")
    edit(pair.upstream / "a.cpp", "size(0)", "size(1)")
    append(pair.upstream / "b.txt", "more\n")
    (pair.upstream / "gone.txt").unlink()

    outcomes = pair.sync().outcomes

    outcomes.pop(".gitignore")  # It ignores itself.
    assert outcomes == {"a.cpp": "merged", "b.txt": "updated", "gone.txt": "removed"}
    merged = CONVERTED.replace("x, 0", "x, 1") + PADDING.replace("padding 3", "mine")
    assert pair.text("a.cpp") == merged.replace("\n", "\r\n" if autocrlf == "true" else "\n")


def test_edits_survive_a_change_of_settings(ported):
    pair = ported({"a.cpp": SOURCE + PADDING})
    edit(pair.port / "a.cpp", "padding 3", "mine")
    assert pair.sync("--exclude", "a.cpp").outcomes["a.cpp"] == "merged"
    assert snapshot(pair.port) == {
        "a.cpp": (SOURCE + PADDING.replace("padding 3", "mine")).encode()
    }


@pytest.fixture
def upgraded(tmp_path):
    """The variable that makes the program one whose runtime has another tensor.h."""
    for folder in ("kernels", "lib/parse/prelude", "python", "rules", "runtime", "targets"):
        shutil.copytree(ROOT / folder, tmp_path / "data" / folder)
    [header] = (tmp_path / "data/runtime").rglob("opferry/tensor.h")
    edit(header, "#pragma once\n", "#pragma once\n// upgraded\n")
    return {"OPFERRY_DATA_DIR": str(tmp_path / "data")}


@pytest.mark.parametrize("command", ["sync", "fix"])
def test_edits_to_the_runtime_survive_an_upgrade(ported, upgraded, command):
    pair = ported({"a.cpp": SOURCE})
    append(pair.port / TENSOR_H, "// mine\n")
    if command == "fix":
        append(pair.port / "a.cpp", "long g(at::Tensor x) { return x.size(1); }\n")
        run_opferry("check", "--fix", pair.port, status=1, env=upgraded)
    else:
        assert pair.sync(env=upgraded).outcomes == {TENSOR_H: "merged"}
    text = pair.text(TENSOR_H)
    assert "// upgraded\n" in text
    assert text.endswith("// mine\n")
    pair.sync(env=upgraded)
    assert pair.text(TENSOR_H) == text


def test_each_file_of_the_runtime_says_where_it_comes_from(ported):
    pair = ported(
        {
            "a.cpp": SOURCE.replace("x.size(0)", "x.index_add(0, x, x).size(0)"),
            "a.py": "import torch\ntorch.cuda.synchronize()\ntorch.var_mean(x, 1)\n",
            "CMakeLists.txt": "find_package(Torch REQUIRED)\n",
        },
        status=None,
    )
    files = snapshot(pair.port / "opferry_runtime")
    assert {name.rpartition(".")[2] for name in files} >= {"h", "py", "cmake"}
    for name, text in files.items():
        assert b"Copied by opferry" in b"".join(text.splitlines()[:2]), name


def test_the_runtime_that_only_hand_written_code_needs_stays(ported):
    pair = ported({"a.cpp": SOURCE.replace("x.size(0)", "(x + 1).size(0)")})
    (pair.port / "own.cpp").write_text('#include "opferry/ops.h"\n')
    (pair.upstream / "a.cpp").write_text(SOURCE)
    pair.sync()
    assert (pair.port / "opferry_runtime/opferry/ops.h").exists()


UNSUPPORTED = {
    "a.cpp": (
        f"{INCLUDE}void f(at::Tensor x) {{\n  x.to_sparse();\n}}\n{PADDING}"
        "void g(at::Tensor x) {\n  x.to_sparse();\n}\n",
        "to_sparse",
        "  my_sparse(x);\n",
    ),
    "a.py": (
        f"import torch\ntorch.jit.trace(f)\n{numbered('# padding', 4)}torch.jit.trace(g)\n",
        "torch.jit.trace",
        "my_trace(f)\n",
    ),
}


@pytest.mark.parametrize("name", UNSUPPORTED)
def test_a_use_that_was_ported_by_hand_stops_counting(ported, name):
    text, api, own = UNSUPPORTED[name]
    pair = ported({name: text}, status=1)
    lines = pair.text(name).splitlines(keepends=True)
    places = [(name, number) for number, line in enumerate(text.splitlines(), 1) if api in line]
    uses = [index for index, line in enumerate(lines) if api in line]

    (pair.port / name).write_text("".join(lines) + "\n")  # An edit that ports nothing.
    assert pair.sync(status=1).report["summary"]["unsupported"] == 2
    for ported_lines, left in ((uses[len(uses) // 2 :], 1), (uses, 0)):
        edited = [own if index in ported_lines else line for index, line in enumerate(lines)]
        (pair.port / name).write_text("".join(edited))
        synced = pair.sync(status=left)
        assert synced.report["summary"]["unsupported"] == left
        assert synced.findings("ported-by-hand") == places[left:]


def test_deleting_a_marker_ports_nothing(ported):
    pair = ported({"a.py": UNSUPPORTED["a.py"][0]}, status=1)
    lines = pair.text("a.py").splitlines(keepends=True)
    (pair.port / "a.py").write_text("".join(line for line in lines if "opferry:" not in line))
    assert pair.sync(status=1).report["summary"]["unsupported"] == 2


def test_a_preview_writes_nothing_and_its_patch_is_the_sync(ported, tmp_path):
    pair = ported({"a.txt": TEXT, "b.txt": OTHER, "c.txt": numbered("third")})
    edit(pair.port / "a.txt", "line 1\n", "mine\n")
    edit(pair.upstream / "a.txt", "line 9\n", "theirs\n")
    (pair.upstream / "b.txt").unlink()
    (pair.upstream / "c.txt").rename(pair.upstream / "d.txt")
    before = snapshot(pair.port, with_record=True)

    listed, patch = pair.sync("--dry-run"), pair.sync("--diff")

    assert snapshot(pair.port, with_record=True) == before
    patched = shutil.copytree(pair.port, tmp_path / "patched")
    git(patched, "apply", stdin=patch.stdout)
    assert pair.sync().outcomes == listed.outcomes
    assert listed.outcomes == {"a.txt": "merged", "b.txt": "removed", "d.txt": "renamed"}
    assert snapshot(patched) == snapshot(pair.port)


def test_own_edits_are_a_patch_on_the_pure_output(ported, tmp_path):
    pair = ported({"a.cpp": SOURCE, "b.txt": TEXT, "c.txt": OTHER, ".gitignore": "*.log\n"})
    pure = shutil.copytree(pair.port, tmp_path / "pure")
    assert run_opferry("edits", cwd=pair.port).stdout == ""
    append(pair.port / "a.cpp", "// mine\n")
    append(pair.port / TENSOR_H, "// mine")
    (pair.port / "b.txt").unlink()
    (pair.port / "c.txt").rename(pair.port / "moved.txt")
    (pair.port / "own.txt").write_text("mine\n")
    expected = snapshot(pair.port)
    write_files(pair.port, {"run.log": "", "build/a.o": "", "__pycache__/a.pyc": ""})

    git(pure, "apply", stdin=run_opferry("edits", pair.port).stdout)

    assert snapshot(pure) == expected
    assert "has no record" in run_opferry("edits", pair.upstream, status=2).stderr


def test_a_part_of_upstream_leaves_the_rest_of_the_port(ported):
    pair = ported({"src/a.txt": TEXT, "b.txt": OTHER, "doc/c.txt": "c\n"})
    append(pair.upstream / "src/a.txt", "more\n")
    assert Pair(pair.upstream / "src", pair.port).sync().outcomes == {"src/a.txt": "updated"}
    assert snapshot(pair.port) == snapshot(pair.upstream)


def test_another_project_does_not_take_a_port_apart(ported, tmp_path):
    pair = ported({"a.txt": TEXT, "b.txt": OTHER, "c.txt": "c\n"})
    write_files(tmp_path / "typo", {"z.txt": "z\n"})
    before = snapshot(pair.port)
    result = run_opferry("convert", tmp_path / "typo", "-o", pair.port)
    assert "taken for another project" in result.stdout
    assert snapshot(pair.port) == before | {"z.txt": b"z\n"}
    assert pair.sync().outcomes == {"z.txt": "removed"}


def test_without_git_a_merge_is_refused(ported, tmp_path):
    pair = ported({"a.txt": TEXT})
    edit(pair.port / "a.txt", "line 1\n", "mine\n")
    append(pair.upstream / "a.txt", "more\n")
    before = snapshot(pair.port)
    arguments = ["convert", pair.upstream, "-o", pair.port]
    result = run_opferry(*arguments, env={"PATH": str(tmp_path)}, status=2)
    assert "cannot merge 'a.txt', which needs git" in result.stderr
    assert snapshot(pair.port) == before
