import os
import shutil
from pathlib import Path

import pytest

from support import run
from support.paths import ROOT

IDENTITY = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]


@pytest.fixture(scope="session")
def git():
    def run_git(folder, *arguments, **keywords):
        return run(["git", *IDENTITY, *arguments], cwd=folder, **keywords)

    return run_git


@pytest.fixture(scope="session")
def repository(tmp_path_factory, git):
    """The checkout as it stands, committed in a repository of its own."""
    copy = tmp_path_factory.mktemp("opferry")
    for name in git(ROOT, "ls-files", "-zco", "--exclude-standard").stdout.split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    git(copy, "init")
    git(copy, "add", "--all")
    git(copy, "commit", "-m", "All")
    return copy


@pytest.fixture(scope="session")
def outside():
    """An environment that leads to neither the checkout nor its PyTorch."""
    folders = [each for each in os.get_exec_path() if not Path(each).is_relative_to(ROOT)]
    return {"PATH": os.pathsep.join(folders), "OPFERRY_DATA_DIR": "", "PYTHONPATH": ""}
