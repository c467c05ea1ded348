"""`opferry selftest`, as far as it goes with no GPU. tests/cuda/on_gpu.py runs its scenarios."""

import runpy
import sys
import textwrap

import pytest

from cuda.on_gpu import gpu_architecture
from cuda.proof import running, sources
from support import ROOT, run
from support.program import run_opferry
from support.targets import TARGETS, description

WITHOUT_TORCH = {"PYTHONPATH": str(ROOT / "tests/support/without_torch")}


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("selftest") / "a folder"
    run_opferry("selftest", "-o", folder, env=WITHOUT_TORCH)
    return folder


@pytest.mark.skipif(gpu_architecture() is not None, reason="there is a GPU")
@pytest.mark.parametrize("target", TARGETS)
def test_no_gpu_gives_77_and_describes_the_machine(target):
    output = run_opferry("selftest", "--target", target, env=WITHOUT_TORCH, status=77).stdout
    rows = dict(map(str.strip, line.split("|")[1:3]) for line in output.splitlines() if "|" in line)
    assert rows["GPUs"] == "none"
    assert rows["opferry"].endswith(f"for {target}")
    assert description(target)["requirement"].partition(">")[0] in rows["Packages"]
    assert "passed" not in output


def test_a_missing_framework_is_named(written):
    result = run([sys.executable, "-S", written / "run.py"], status=2)
    assert "needs Paddle, which is not installed" in result.stderr


def test_a_folder_with_files_is_left_alone(tmp_path):
    (tmp_path / "run.py").write_text("mine")
    assert "not an empty folder" in run_opferry("selftest", "-o", tmp_path, status=2).stderr
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("run.py", "mine")]


@pytest.mark.parametrize("paddle", ["", ROOT / "tests/plain_cuda/python"], ids=["real", "double"])
def test_the_converted_scenarios_import_without_pytorch(written, paddle):
    code = "import sys; sys.modules['torch'] = None; import streams_and_graphs, triton_kernels"
    run([sys.executable, "-c", code], cwd=written / "scenarios", env={"PYTHONPATH": str(paddle)})


def test_each_scenario_gets_its_own_outcome(tmp_path):
    module = tmp_path / "sample.py"
    source = """
        import os, unittest
        def passes(): print("no line break", end="")
        def fails(): assert 1 | 2 == 4
        def crashes(): os.abort()
        def _helps(): pass
        def is_skipped(): raise unittest.SkipTest("no second GPU")
        def needs_pytorch(): import torch
        def exits(): os._exit(0)
    """
    module.write_text(textwrap.dedent(source))
    outcomes = running.run_scenarios("", module, running.names_in(module))

    table = runpy.run_path(str(sources.SELFTEST / "table.py"), run_name="__main__")
    text = table["results"]([table["Row"]("Python", *each) for each in outcomes.items()])
    rows = [line.split("|")[2:4] for line in text.splitlines()[2:] if line.startswith("|")]
    assert [tuple(map(str.strip, row)) for row in rows] == [
        ("passes", "passed"),
        ("fails", "FAILED"),
        ("crashes", "FAILED"),
        ("is skipped", "skipped: no second GPU"),
        ("needs pytorch", "FAILED"),
        ("exits", "FAILED"),
    ]
    assert "assert 1 | 2 == 4 (sample.py:4)" in text
    assert "crashed with status -6" in text
    assert text.endswith("1 passed, 4 failed, 1 skipped")
