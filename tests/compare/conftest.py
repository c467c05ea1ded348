"""The sample is recorded once, and its recording replayed on several ports."""

import shutil
from types import SimpleNamespace

import pytest

from compare.running import SAMPLE, compare


@pytest.fixture(scope="session")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recorded")
    trees = shutil.copytree(SAMPLE, folder / "sample", ignore=shutil.ignore_patterns("*.pyc"))
    before = sorted(trees.rglob("*"))
    recording, checkpoint = folder / "calls.recording", folder / "checkpoint"
    command = ["use.py", "--offset", "0.5", "--checkpoint", checkpoint]
    result = compare(trees / "original", trees / "port", "--save", recording, "--", *command)
    new_files = sorted(set(trees.rglob("*")) - set(before))
    return SimpleNamespace(file=recording, result=result, new_files=new_files)
