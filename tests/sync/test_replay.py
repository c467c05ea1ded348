"""Ports of public packages follow their real releases, with hand edits in place.

The counts of conflicts are those of docs/sync.md.
"""

import itertools
import shutil
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path

import pytest

from support import convert, run
from support.corpus import CORPUS, unpacked_archive
from support.installing import pip_install, without_torch
from support.samples import snapshot
from sync.ports import CONFLICT, Pair, append, commit, git

RELEASES = tomllib.loads((CORPUS / "releases.toml").read_text(encoding="utf-8"))
TAG = "by hand"


@dataclass(frozen=True)
class Edit:
    """Adds a line after the first one that holds `anchor`."""

    file: str
    anchor: str
    line: str

    def make(self, port: Path) -> None:
        lines = (port / self.file).read_text().splitlines(keepends=True)
        index = next(index for index, line in enumerate(lines) if self.anchor in line)
        lines.insert(index + 1, f"{self.line}\n")
        (port / self.file).write_text("".join(lines))


@dataclass(frozen=True)
class Fork:
    edits: list[Edit]
    check: str  # Runs in the installed port.
    conflicts: dict[str, int]


def common_edits(cpp: str, python: str) -> list[Edit]:
    return [
        Edit(cpp, "PYBIND11_MODULE", f'    m.attr("edited") = true;  // {TAG}'),
        Edit(python, "opferry_runtime import", f"EDITED = True  # {TAG}"),
        Edit("setup.py", "    url=", f'    maintainer="The port",  # {TAG}'),
        Edit("setup.py", "    version=", f'    platforms=["Linux"],  # {TAG}'),
        Edit("opferry_runtime/opferry/extension.h", "#pragma once", f"#define EDITED 1  // {TAG}"),
    ]


FORKS = {
    "torchsort": Fork(
        common_edits("torchsort/isotonic_cpu.cpp", "torchsort/ops.py"),
        "from torchsort import isotonic_cpu, ops\n"
        "assert isotonic_cpu.edited and ops.EDITED\n"
        "assert ops.soft_rank(paddle.to_tensor([[30.0, 10.0, 20.0]])).tolist() == [[3, 1, 2]]\n",
        {"git": 6, "opferry": 0, "git, edited": 8, "opferry, edited": 2},
    ),
    "torch-discounted-cumsum": Fork(
        common_edits(
            "torch_discounted_cumsum/discounted_cumsum_cpu.cpp",
            "torch_discounted_cumsum/discounted_cumsum.py",
        ),
        "from torch_discounted_cumsum import discounted_cumsum as ops\n"
        "assert ops.torch_discounted_cumsum_cpu.edited and ops.EDITED\n"
        "sums = ops.discounted_cumsum_left(paddle.ones([1, 3]), 0.5)\n"
        "assert sums.tolist() == [[1, 1.5, 1.75]]\n",
        {"git": 21, "opferry": 0, "git, edited": 24, "opferry, edited": 3},
    ),
}


def conflicts_of_git(old: Path, port: Path, new: Path, folder: Path) -> int:
    """Of merging upstream's step from `old` to `new` into the port, as a fork does."""

    def commit_tree(tree: Path) -> None:
        git(folder, "rm", "-r", "--quiet", "--ignore-unmatch", ".")
        shutil.copytree(tree, folder, dirs_exist_ok=True, copy_function=shutil.copy)
        commit(folder)

    folder.mkdir()
    commit(folder)
    commit_tree(old)
    git(folder, "branch", "upstream")
    commit_tree(port)
    git(folder, "switch", "upstream")
    commit_tree(new)
    git(folder, "switch", "main")
    git(folder, "merge", "upstream", status=None)
    unmerged = git(folder, "diff", "--name-only", "--diff-filter=U").splitlines()
    count = sum(len(CONFLICT.findall((folder / name).read_text())) or 1 for name in unmerged)
    shutil.rmtree(folder)
    return count


def resolve(file: Path) -> None:
    """Takes upstream's side, and the hand edits that made the conflict."""

    def both(conflict):
        own = [line for line in conflict[1].splitlines(keepends=True) if TAG in line]
        assert own, f"a conflict with no hand edit in {file}:\n{conflict[0]}"
        return conflict[2] + "".join(own)

    file.write_text(CONFLICT.sub(both, file.read_text()))


def check_installed(fork: Fork, port: Path, folder: Path) -> None:
    """The copy keeps its objects, so only what a release has changed is compiled again."""
    project, site = folder / "project", folder / "site"
    for old in project.iterdir() if project.exists() else ():
        if old.name != "build":
            shutil.rmtree(old) if old.is_dir() else old.unlink()
    shutil.copytree(port, project, dirs_exist_ok=True)
    shutil.rmtree(site, ignore_errors=True)
    pip_install(project, site, env={"CFLAGS": "-g0 -O0"})
    assert not [path for path in site.rglob("*") if ".opferry" in path.parts]
    run([sys.executable, "-P", "-c", f"import paddle\n{fork.check}"], env=without_torch(site))


@pytest.mark.parametrize("name", FORKS)
def test_a_port_follows_successive_releases(name, tmp_path):
    fork = FORKS[name]
    releases = [unpacked_archive(name, *pin, tmp_path) for pin in RELEASES[name].items()]
    plain = convert(releases[0], tmp_path / "plain").output
    edited = shutil.copytree(plain, tmp_path / "edited")
    for edit in fork.edits:
        edit.make(edited)
    append(edited / "README.md", f"\nThis is a port, finished {TAG}.\n")
    check_installed(fork, edited, tmp_path)

    counts = dict.fromkeys(["git", "opferry", "git, edited", "opferry, edited"], 0)
    for old, new in itertools.pairwise(releases):
        counts["git"] += conflicts_of_git(old, plain, new, tmp_path / "git")
        counts["opferry"] += len(Pair(new, plain).sync().findings("merge-conflict"))
        fresh = convert(new, tmp_path / f"fresh {new.name}").output
        assert snapshot(plain, with_record=True) == snapshot(fresh, with_record=True)

        counts["git, edited"] += conflicts_of_git(old, edited, new, tmp_path / "git")
        conflicts = Pair(new, edited).sync(status=None).findings("merge-conflict")
        counts["opferry, edited"] += len(conflicts)
        for file in {file for file, _ in conflicts}:
            resolve(edited / file)
        Pair(new, edited).sync()

        for edit in fork.edits:
            assert (edited / edit.file).read_text().count(f"{edit.line}\n") == 1
        assert f"finished {TAG}" in (edited / "README.md").read_text()
        assert without_edits(snapshot(edited)) == without_edits(snapshot(fresh))
        check_installed(fork, edited, tmp_path)
    assert counts == fork.conflicts


def without_edits(files: dict) -> dict:
    return {
        name: [line for line in content.splitlines() if line and TAG.encode() not in line]
        for name, content in files.items()
    }
