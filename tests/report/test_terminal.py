"""What a run prints for people: the plan, the listing, the order of a patch, and its progress."""

import contextlib
import os
import pty
import re
import subprocess
import sys

import pytest
import yaml

from report.sample import TORCH, write_files
from rules.harness.tables import load_rules
from support import ROOT, convert, run_opferry
from support.program import program, shared_cache

SEED = "a seed gives other numbers than in PyTorch"


def outline(text):
    """The headings of a plan, and the first line of each cause."""
    plan = text.partition("\nWhat to do next\n")[2].splitlines()
    return [" ".join(line.split()) for line in plan if line and not line.startswith(" " * 9)]


def test_causes_are_ranked_by_what_they_block_and_the_library_comes_first(sample):
    assert outline(sample.stdout) == [
        "The library: 9 causes; 11 of 21 Python modules cannot be imported",
        "Stops an import",
        "3 torchvision (1 of them stops 5 modules)",
        "3 torch.npu.current_device, torch.xpu.device_count, torch.xpu.synchronize "
        "(2 of them stop 2 modules)",
        "3 torch.fx.Node, torch.fx.Tracer, torch.fx.wrap (1 of them stops 1 module)",
        "1 torch.cat (stops 1 module)",
        "1 torch.Tensor.untyped_storage (stops 1 module)",
        "1 parse-error (stops 1 module)",
        "Fails when run",
        "30 torch._assert_async",
        "Can change a result",
        "25 torch.manual_seed",
        "Minor differences",
        "1 torch.__version__",
        "Tests and examples: 2 causes; 1 of 2 Python modules cannot be imported",
        "Stops an import",
        "1 timm (stops 1 module)",
        "Fails when run",
        "1 torch.cuda._sleep",
        "--all lists every finding. --html FILE writes a page to plan from.",
    ]


def test_a_repeated_caveat_is_said_once(sample):
    assert sample.stdout.count(SEED) == 1
    assert f"{sample.source}/shapes/random.py:3:5; 1 more in tests and examples\n" in sample.stdout
    assert "[caveat]" not in sample.stdout


@pytest.mark.parametrize(
    "command", ["convert --diff --all", "convert --diff -v", "check --all", "check --format text"]
)
def test_the_whole_listing_stays_available(sample, command):
    result = run_opferry(*command.split(), sample.source, status=1)
    text = result.stderr if "--diff" in command else result.stdout
    assert text.count(f"warning: caveat 'torch.manual_seed': {SEED} [caveat]\n") == 26
    assert "Unsupported APIs:\n     30  torch._assert_async\n" in text
    assert "more causes" not in text


def test_a_few_findings_are_listed_but_for_caveats_that_repeat(tmp_path):
    text = TORCH + "def f():\n    torch.cuda._sleep(1)\n" + "    torch.manual_seed(1)\n" * 2
    shown = convert(write_files(tmp_path / "in", {"a.py": text}), tmp_path / "out", status=1).stdout
    assert "a.py:3:5: error: unsupported 'torch.cuda._sleep'" in shown
    assert shown.count(SEED) == 1


def test_a_caveat_about_what_is_switched_off_is_dropped(tmp_path):
    text = TORCH + "".join(
        f"torch.autocast('cpu', enabled={on})\n" for on in ("False", "True", "x")
    )
    conversion = convert(write_files(tmp_path / "in", {"a.py": text}), tmp_path / "out")
    assert [each["line"] for each in conversion.findings("caveat")] == [3, 4]


def test_a_long_list_of_causes_is_cut_short_and_adds_up(tmp_path):
    text = TORCH + "def f():\n" + "".join(f"    torch.no{i}()\n" * i for i in range(1, 11))
    shown = convert(write_files(tmp_path / "in", {"a.py": text}), tmp_path / "out", status=1).stdout
    causes = [f"{i} torch.no{i}" for i in range(10, 4, -1)]
    assert outline(shown)[2:-1] == [*causes, "10 from 4 more causes"]


def test_the_plan_follows_edits_of_the_imports(tmp_path):
    source = write_files(tmp_path, {"a.py": "import timm\n", "b.py": "", "c.py": "import b\n"})
    for text, stopped in [("", 1), ("import a\n", 3), ("def f():\n    import a\n", 1)]:
        (source / "b.py").write_text(text)
        assert f"; {stopped} of 3 Python" in run_opferry("check", source, status=1).stdout


def test_a_call_in_an_f_string_stops_an_import(tmp_path):
    source = write_files(tmp_path, {"a.py": TORCH + 'count = f"{torch.xpu.device_count()}"\n'})
    assert "1 of 1 Python module cannot" in run_opferry("check", source, status=1).stdout


def test_a_use_that_was_ported_by_hand_leaves_the_plan(tmp_path):
    source = write_files(tmp_path / "in", {"a.py": TORCH + "count = torch.xpu.device_count()\n"})
    assert "1 of 1 Python module cannot" in convert(source, tmp_path / "out", status=1).stdout
    (tmp_path / "out/a.py").write_text("count = 0\n")
    assert "What to do next" not in convert(source, tmp_path / "out").stdout


@pytest.mark.parametrize("has_port", [False, True])
def test_a_patch_has_the_projects_files_before_the_runtimes(sample, tmp_path, has_port):
    options = ["-o", tmp_path / "out"] if has_port else []
    patch = run_opferry("convert", sample.source, "--diff", *options, status=1).stdout
    is_runtime = [name == "opferry_runtime" for name in re.findall(r"(?m)^\+\+\+ b/(\w+)", patch)]
    assert is_runtime == sorted(is_runtime)
    assert set(is_runtime) == {False, True}


def test_the_table_of_effects_names_only_rules_that_have_a_caveat():
    table = yaml.safe_load((ROOT / "lib/report/data/caveat_effects.yaml").read_text())
    rules = [*load_rules(None), *load_rules(None, python=True)]
    with_caveat = {rule.id for rule in rules if "caveat" in rule.fields}
    ids = {each for each in table["mild"] + table["can_change_a_result"] if " " not in each}
    assert ids <= with_caveat


def test_a_caveat_is_ranked_by_what_it_can_do(tmp_path):
    files = {
        "setup.py": "from setuptools import setup\nsetup(install_requires=['torch'])\n",
        "a.py": TORCH
        + "torch.compile(abs)\nis_half = str(torch.ones(1).dtype) == 'torch.float16'\n",
    }
    shown = convert(write_files(tmp_path / "in", files), tmp_path / "out").stdout
    assert outline(shown)[1:] == [
        *("Can change a result", "1 torch.float16"),
        *("Minor differences", "1 torch.compile", "1 torch requirement"),
    ]


def slow_conversion(folder, seconds):
    """The command and the environment of a conversion whose Python stage takes that long."""
    script = f'#!/bin/sh\ncase "$*" in *opferry.driver*) sleep {seconds};; esac\n'
    write_files(folder, {"in/a.py": TORCH, "bin/python3": f'{script}exec {sys.executable} "$@"\n'})
    (folder / "bin/python3").chmod(0o755)
    path = f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"
    command = [program(), "convert", folder / "in", "-o", folder / "out"]
    return command, {**os.environ, **shared_cache(), "PATH": path, "TERM": "xterm"}


def test_a_long_stage_shows_on_a_terminal(tmp_path):
    command, environment = slow_conversion(tmp_path, 3)
    reader, writer = pty.openpty()
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=writer, env=environment, check=True)
    os.close(writer)
    shown = b""
    with open(reader, "rb", buffering=0) as terminal, contextlib.suppress(OSError):
        while chunk := terminal.read(65536):
            shown += chunk
    assert re.search(rb"\r\x1b\[K\d:\d\d converting Python", shown)
    assert shown.endswith(b"\r\x1b[K")


def test_a_long_stage_shows_in_a_log(tmp_path):
    command, environment = slow_conversion(tmp_path, 17)
    log = subprocess.run(command, env=environment, capture_output=True, check=True).stderr
    assert re.search(rb"(?m)^opferry: \d:\d\d converting Python", log)
    assert b"\x1b" not in log
