"""The other ways in which a run could cost somebody their work."""

import itertools
import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import run_opferry
from support.engine import write_files
from support.samples import CONVERTED, SOURCE, snapshot
from sync.ports import Pair, append, commit, edit, git, numbered, temporary_files

SCRIPT = "import torch\ntorch.cuda.synchronize()\n"
TEXT = numbered("line")
IN_PLACE = pytest.mark.parametrize("command", ["convert --in-place", "check --fix"])
FOREIGN = {
    "conda/conda-meta/history": "",
    "conda/lib/a.py": SCRIPT,
    "env/pyvenv.cfg": "",
    "env/a.py": SCRIPT,
    "target/site-packages/a.py": SCRIPT,
    "libtorch/build-version": "2.11.0",
    "libtorch/include/a.h": SOURCE,
    "third_party/pytorch/aten/src/ATen/ATen.h": SOURCE,
    "third_party/pytorch/c10/a.cpp": SOURCE,
}


def in_place(command, *inputs):
    return run_opferry(*command.split(), *inputs, status=None)


@IN_PLACE
def test_environments_and_pytorch_are_never_edited(tmp_path, command):
    write_files(tmp_path, {"pyproject.toml": "", "libtorch_demo/a.py": SCRIPT, **FOREIGN})
    assert in_place(command, tmp_path).returncode < 2
    assert (tmp_path / "libtorch_demo/a.py").read_text() != SCRIPT
    for named in ("conda", "conda/lib/a.py", "libtorch/include/a.h", "target/site-packages"):
        assert in_place(command, tmp_path / named).returncode < 2
    assert {name: (tmp_path / name).read_text() for name in FOREIGN} == FOREIGN


@IN_PLACE
def test_an_ignored_file_is_edited_only_if_it_is_named_or_tracked(tmp_path, command):
    ignored = {"scratch/a.py": SCRIPT, "made.h": SOURCE}
    files = {".gitignore": "scratch/\nmade.h\nold.py\n", "a.cpp": '#include "made.h"\n'}
    write_files(tmp_path, {**files, **ignored, "old.py": SCRIPT})
    commit(tmp_path)
    git(tmp_path, "add", "--force", "old.py")

    result = in_place(command, tmp_path)

    assert {name: (tmp_path / name).read_text() for name in ignored} == ignored
    assert (tmp_path / "old.py").read_text() != SCRIPT
    assert all(name in result.stdout for name in ignored)
    in_place(command, tmp_path / "scratch", tmp_path / "made.h")
    assert (tmp_path / "scratch/a.py").read_text() != SCRIPT
    assert (tmp_path / "made.h").read_text() == CONVERTED


def at_each_point(arguments, reset, variables_at):
    """Runs the program with a fault at its first call, then its second, and so on to its last."""
    for at in itertools.count(1):
        reset()
        result = run_opferry(*arguments, env=variables_at(at), status=None)
        if "fault\n" not in result.stderr:
            assert at > 5
            return
        yield result


def resetter(folder):
    """Gives the function that puts `folder` back as it is now."""
    copy = shutil.copytree(folder, folder.with_name("copy"))

    def reset():
        shutil.rmtree(folder)
        shutil.copytree(copy, folder)

    return reset


@pytest.fixture
def behind(ported):
    """A port whose next sync merges, renames and removes."""
    pair = ported({"a.txt": TEXT, "b.txt": numbered("second"), "c.txt": numbered("third")})
    edit(pair.port / "a.txt", "line 1\n", "mine\n")
    append(pair.port / "b.txt", "mine too\n")
    edit(pair.upstream / "a.txt", "line 6\n", "theirs\n")
    (pair.upstream / "new").mkdir()
    (pair.upstream / "b.txt").rename(pair.upstream / "new/b.txt")
    (pair.upstream / "c.txt").unlink()
    return pair


def test_a_save_at_any_point_of_a_run_in_place_is_kept_and_converted(tmp_path, fault):
    root = tmp_path / "project"
    write_files(root, {"a.py": "import torch\nx = torch.is_tensor(y)\n"})
    saves = at_each_point(
        ["convert", "--in-place", root],
        resetter(root),
        lambda at: fault("save", at, root, root / "a.py", "saved = 1\n"),
    )
    for result in saves:
        assert result.returncode == 0
        assert snapshot(root) == {"a.py": b"import paddle\nx = paddle.is_tensor(y)\nsaved = 1\n"}


def test_a_save_at_any_point_of_a_sync_is_merged(behind, fault):
    port = behind.port
    saves = at_each_point(
        ["convert", behind.upstream, "-o", port],
        resetter(port),
        lambda at: fault("save", at, port, port / "a.txt", "saved\n"),
    )
    merged = TEXT.replace("line 1\n", "mine\n").replace("line 6\n", "theirs\n")
    for result in saves:
        assert result.returncode == 0
        assert behind.text("a.txt") == merged + "saved\n"


@pytest.mark.parametrize(("kind", "statuses"), [("kill", {-9}), ("full", {0, 2})])
def test_the_next_run_finishes_one_that_failed_at_any_point(behind, fault, kind, statuses):
    reset = resetter(behind.port)
    behind.sync()
    expected = snapshot(behind.port, with_record=True)
    arguments = ["convert", behind.upstream, "-o", behind.port]
    for result in at_each_point(arguments, reset, lambda at: fault(kind, at, behind.port)):
        assert result.returncode in statuses
        assert result.returncode != 2 or "No space left on device" in result.stderr
        behind.sync()
        assert snapshot(behind.port, with_record=True) == expected


def test_runs_at_the_same_time_give_the_result_of_one(behind):
    reset = resetter(behind.port)
    behind.sync()
    expected = snapshot(behind.port, with_record=True)
    reset()
    with ThreadPoolExecutor(4) as pool:
        runs = [pool.submit(behind.sync) for _ in range(4)]
    assert sorted(len(each.result().outcomes) for each in runs) == [0, 0, 0, 3]
    assert snapshot(behind.port, with_record=True) == expected


@IN_PLACE
def test_the_next_run_removes_what_a_killed_one_left(tmp_path, fault, command):
    root, scratch = tmp_path / "project", {"TMPDIR": str(tmp_path / "scratch")}
    write_files(tmp_path, {"project/src/a.py": SCRIPT, "scratch/other": ""})
    for folder, at in ((tmp_path / "scratch", 2), (root, 3)):
        run_opferry(*command.split(), root, env=scratch | fault("kill", at, folder), status=-9)
        assert temporary_files(folder)
    append(root / "src/a.py", "# edited\n")
    run_opferry(*command.split(), root, env=scratch, status=None)
    assert temporary_files(tmp_path) == []


@pytest.mark.parametrize("command", ["check", "convert --diff"])
def test_a_report_replaces_only_a_report(tmp_path, command):
    files = {"src/a.cpp": SOURCE, "src/b.cpp": SOURCE, "src/__init__.py": "", "src/c.json": "{}"}
    write_files(tmp_path, files)
    before = snapshot(tmp_path)
    for report, source in (("a.cpp", "b.cpp"), ("__init__.py", "b.cpp"), ("c.json", ".")):
        arguments = [*command.split(), "--report", f"src/{report}", f"src/{source}"]
        refusal = run_opferry(*arguments, cwd=tmp_path, status=2).stderr
        assert f"the report would replace 'src/{report}'" in refusal
    assert snapshot(tmp_path) == before

    for _ in range(2):
        run_opferry(*command.split(), "--report", "src/report", "src", cwd=tmp_path, status=None)
    assert json.loads((tmp_path / "src/report").read_text())["schema"] == 1


@pytest.mark.parametrize("has_record", [True, False], ids=["record", "no record"])
@pytest.mark.parametrize("link", ["src/a.txt", "src", ".opferry/base", ".opferry"])
def test_a_link_in_the_output_is_not_followed(ported, tmp_path, has_record, link):
    pair = ported({"src/a.txt": TEXT, "b.txt": ""})
    outside = shutil.copytree(pair.port, tmp_path / "outside")
    if not has_record:
        (pair.port / ".opferry/record").unlink()
    (pair.port / link).rename(tmp_path / "discarded")
    (pair.port / link).symlink_to(outside / link)
    append(pair.upstream / "src/a.txt", "more\n")
    before = snapshot(outside, with_record=True)

    if link.startswith(".opferry"):
        assert "must be a folder" in pair.refusal()
    elif has_record:
        assert pair.sync(status=1).outcomes == {"src/a.txt": "conflict"}
    else:
        assert "saved" in pair.sync().outcomes[link]
        assert pair.text("src/a.txt") == TEXT + "more\n"
    assert snapshot(outside, with_record=True) == before


@IN_PLACE
def test_a_link_out_of_the_project_is_not_followed_in_place(tmp_path, command):
    write_files(tmp_path, {"outside.py": SCRIPT, "project/pyproject.toml": ""})
    (tmp_path / "project/a.py").symlink_to("../outside.py")
    assert "leads out of the project" in in_place(command, tmp_path / "project").stdout
    assert (tmp_path / "outside.py").read_text() == SCRIPT


@IN_PLACE
@pytest.mark.parametrize("has_record", [True, False], ids=["record", "no record"])
def test_a_fix_keeps_edits_to_the_runtime(tmp_path, command, has_record):
    pair = Pair.converted(tmp_path, {"a.cpp": SOURCE, "a.py": SCRIPT})
    if not has_record:
        shutil.rmtree(pair.port / ".opferry")
    runtime = pair.port / "opferry_runtime"
    append(runtime / "opferry/tensor.h", "// mine\n")
    append(runtime / "devices.py", "# mine\n")
    before = snapshot(runtime)
    write_files(pair.port, {"b.cpp": SOURCE, "b.py": SCRIPT})
    in_place(command, pair.port)
    assert pair.text("b.cpp") == CONVERTED
    assert snapshot(runtime) == before
