"""Runs docs/tutorial.md.

A `console` block has commands after `$ `, each followed by its output, where `...` stands for any
text. A `python` block is the file that its first line names.
"""

import os
import re
import shutil
import sys
import tomllib
from pathlib import Path

from docs.pages import DOCS, blocks, read
from support import run
from support.corpus import CORPUS, verified_archive
from support.installing import build_environment
from support.paths import BUILD
from support.program import program, shared_cache

PAGE = DOCS / "tutorial.md"
PACKAGE = "torchsort"


def download_archives(folder):
    for archive, sha256 in tomllib.loads(read(CORPUS / "releases.toml"))[PACKAGE].items():
        if archive in read(PAGE):
            shutil.copy(verified_archive(PACKAGE, archive, sha256, BUILD / "corpus"), folder)


def environment(folder, site):
    """As the page's first step leaves it, with no nvcc on PATH. pip installs in `site`."""
    path = [each for each in os.get_exec_path() if not Path(each, "nvcc").exists()]
    return {
        **build_environment(folder),
        **shared_cache(),
        "PATH": os.pathsep.join([str(program().parent), str(Path(sys.executable).parent), *path]),
        "CFLAGS": "-g0 -O0",
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "PIP_NO_INDEX": "1",
        "PIP_ROOT_USER_ACTION": "ignore",
        "PIP_TARGET": str(site),
        "PYTHONPATH": str(site),
    }


def is_shown(output, shown):
    pattern = ".*".join(map(re.escape, shown.replace("...\n", "...").split("...")))
    return re.fullmatch(pattern, re.sub(r" +$", "", output, flags=re.M), re.DOTALL) is not None


def test_the_commands_print_what_the_page_shows(tmp_path):
    folder = tmp_path / "tutorial"
    folder.mkdir()
    download_archives(folder)
    variables = environment(folder, tmp_path / "site")
    commands, differences = [], []
    for language, text in blocks(PAGE):
        if language == "python":
            (folder / text.split()[1]).write_text(text)
        for step in re.split(r"^\$ ", text, flags=re.M)[1:] if language == "console" else ():
            command, _, shown = step.partition("\n")
            commands.append(command)
            # The page shows a conflict, which is the only reason for another status.
            status = 1 if re.search(r"^conflict ", shown, re.M) else 0
            script = f"exec 2>&1; {command}"
            output = run(["bash", "-c", script], cwd=folder, env=variables, status=status).stdout
            if not is_shown(output, shown):
                differences.append(f"$ {command}\n{output}")
    assert not differences, "\n".join(["these print something else:", *differences])
    assert {"convert", "compare", "edits"} <= set(re.findall(r"opferry (\w+)", " ".join(commands)))
    assert "torchsort/ops.py" in read(folder / "report.html")
