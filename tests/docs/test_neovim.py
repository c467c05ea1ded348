"""The set-up of docs/editors.md, in the real Neovim."""

import json
import os
import re
from pathlib import Path

from docs.pages import DOCS, blocks
from support import run
from support.program import program, shared_cache
from support.samples import SOURCE


def set_up_for_this_neovim():
    version = re.match(r"NVIM v(\d+)\.(\d+)", run(["nvim", "--version"]).stdout)
    newer, older = (each.text for each in blocks(DOCS / "editors.md") if each.language == "lua")
    return newer if tuple(map(int, version.groups())) >= (0, 11) else older


def test_diagnostics_hover_and_a_fix(tmp_path):
    project, home = tmp_path / "project", tmp_path / "home"
    project.mkdir()
    (project / ".opferry.yaml").write_text("version: 1\n")
    (project / "a.cpp").write_text(SOURCE)
    (tmp_path / "init.lua").write_text(set_up_for_this_neovim())
    environment = {
        **shared_cache(),
        **{f"XDG_{kind}_HOME": str(home) for kind in ("CONFIG", "DATA", "STATE", "CACHE")},
        "PATH": f"{program().parent}{os.pathsep}{os.environ['PATH']}",
        "SCRIPT": str(Path(__file__).with_name("use_neovim.lua")),
    }
    options = ["--headless", "-u", tmp_path / "init.lua", "-c", "lua dofile(vim.env.SCRIPT)"]
    run(["nvim", *options, "a.cpp"], cwd=project, env=environment)

    seen = json.loads((project / "seen.json").read_text())
    assert any(line == 2 and "at::Tensor::size" in text for line, text in seen["diagnostics"])
    assert "opferry::size(x, 0)" in seen["hover"]
    assert "return opferry::size(x, 0);" in (project / "a.cpp").read_text()
