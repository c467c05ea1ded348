"""Python files, through the program's commands."""

import json
import re
import sys

import pytest
import yaml

from python.examples import WITHOUT_TORCH
from support import ROOT, convert, run, run_opferry

OURS = "import torch\ntorch.cuda.synchronize()\n"
OURS_CONVERTED = "from opferry_runtime import cuda as _cuda\n_cuda.synchronize()\n"


@pytest.fixture
def project(tmp_path):
    def write(**files):
        root = tmp_path / "project"
        root.mkdir()
        (root / "pyproject.toml").touch()
        for name, text in files.items():
            (root / f"{name}.py").write_text(text)
        return root

    return write


def test_the_output_runs_without_pytorch_and_converts_to_itself(project, tmp_path):
    trap = tmp_path / "executed"
    source = project(
        main="import torch\nprint(torch.ones(2).erfc().add_(1).max().item() > 1)\n",
        trap=f"import torch\nopen({str(trap)!r}, 'w')\n",
    )
    (source / "link.py").symlink_to("main.py")
    (source / "dangling.py").symlink_to("nowhere.py")
    first = convert(source, tmp_path / "first")
    assert not trap.exists()
    assert (first.output / "link.py").is_symlink()
    assert not (first.runtime / "cuda.py").exists()
    done = run(
        [sys.executable, "-B", first.output / "link.py"], env={"PYTHONPATH": str(WITHOUT_TORCH)}
    )
    assert done.stdout == "True\n"
    again = run_opferry("convert", first.output, "--diff")
    assert (again.stdout, again.stderr.split()[0]) == ("", "0")


def test_check_finds_and_fixes(project):
    root = project(a=OURS)
    run_opferry("check", "--fail-on", "unsupported", root)
    assert "torch.cuda.synchronize" in run_opferry("check", root, status=1).stdout
    assert (root / "a.py").read_text() == OURS
    run_opferry("check", "--fix", "--hook", root / "a.py", status=1)
    assert (root / "a.py").read_text() == OURS_CONVERTED
    assert (root / "opferry_runtime" / "devices.py").exists()
    run_opferry("check", root)


def test_check_leaves_the_rest_to_convert(project):
    root = project(a="import torch\ntorch.vander(x)\n")
    report = json.loads(run_opferry("check", "--fix", "--format", "json", root, status=1).stdout)
    assert [(each["status"], each["code"]) for each in report["findings"]] == [
        ("caveat", "delegated")
    ]
    run_opferry("convert", "--in-place", root / "a.py")
    assert (root / "a.py").read_text() == "import paddle\npaddle.vander(x=x)\n"


def test_the_hooks_take_python_files():
    hooks = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert [bool(re.search(hook["files"], "pkg/ops.py")) for hook in hooks] == [True, True]


def test_a_users_rules_come_first(project, tmp_path):
    rules = tmp_path / "rules.yaml"
    rules.write_text(
        "- {id: mine, python: [torch.cuda.synchronize, torch.fx.*], to: my.helpers.$name}\n"
        "- {id: py.new_tensor, python_method: torch.Tensor.sum, unsupported: never, hint: avoid}\n"
    )
    source = project(a=f"{OURS}torch.fx.wrap(f)\n", b="import torch\nx.sum(), x.new_tensor\n")
    conversion = convert(source, tmp_path / "out", "--rules", rules, status=1)
    assert (conversion.output / "a.py").read_text() == (
        "import my.helpers\nmy.helpers.synchronize()\nmy.helpers.wrap(f)\n"
    )
    assert [each["rule"] for each in conversion.findings("unsupported")] == ["py.new_tensor"]


def test_rules_list_and_explain():
    assert re.search(r"^torch.cuda.Stream +converted", run_opferry("rules", "list").stdout, re.M)
    for api, rule in [("nvtx.range", "py.nvtx"), ("torch.jit.trace", "py.graph_capture")]:
        assert f"id: {rule}\n" in run_opferry("rules", "explain", api).stdout


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("python_method: numpy.max, to: a.b", "starts with 'torch.'"),
        ("python_method: torch.Tensor.*, to: a.b", "not a dotted name"),
        ("python: torch.max, to: a.b($args)", "expected a module and a name"),
        ("python: torch.max, to: a.b, params: [x]", "not a key of a rule about Python"),
        ("python: torch.max, function: at::max, to: a.b", "not a key of a rule about Python"),
        ("python: torch.max", "exactly one of"),
    ],
)
def test_a_mistake_in_a_rule_is_named(tmp_path, row, message):
    (tmp_path / "rules.yaml").write_text(f"- {{id: a, {row}}}\n")
    assert message in run_opferry("rules", "check", tmp_path / "rules.yaml", status=2).stderr


def test_a_target_without_python_rules_copies_the_files(project, tmp_path):
    conversion = convert(project(a=OURS), tmp_path / "out", "--target", "tvm-ffi")
    assert (conversion.output / "a.py").read_text() == OURS


def test_syntax_that_is_newer_than_the_interpreter(project, tmp_path):
    generic = "def first[T](x: T) -> T: ...\n"
    conversion = convert(project(a=OURS + generic), tmp_path / "out")
    assert (conversion.output / "a.py").read_text() == OURS_CONVERTED + generic
    assert (conversion.runtime / "cuda.py").exists()


def test_a_users_rules_and_comments_hold_in_a_build_script(project, tmp_path):
    rules = tmp_path / "rules.yaml"
    rules.write_text("- {id: mine, python_build: torch.__file__, to: my.paths.FRAMEWORK}\n")
    kept = "print(torch.__path__)  # opferry: ignore\n"
    source = project(setup=f"import torch\nprint(torch.__file__)\n{kept}")
    conversion = convert(source, tmp_path / "out", "--rules", rules)
    assert (conversion.output / "setup.py").read_text().endswith(f"(my.paths.FRAMEWORK)\n{kept}")
    assert conversion.report["suppressed"] == 1


def test_a_finding_has_its_replacement(project):
    root = project(a="import torch\né = torch.is_tensor(x.add(1))\n")
    report = json.loads(run_opferry("check", "--format", "json", root, status=1).stdout)
    assert [each["replacement"] for each in report["findings"][1:]] == [
        "paddle.is_tensor(_maths.add(x, 1))",
        "_maths.add(x, 1)",
    ]


def test_a_python_that_lacks_the_converter_is_tried_only_once(tmp_path):
    run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"])
    starts, python = tmp_path / "starts", tmp_path / "bin" / "python3"
    python.parent.mkdir()
    python.write_text(
        f'#!/bin/sh\ncase "$*" in *opferry.driver*) echo >> "{starts}";; esac\n'
        f'exec "{tmp_path}/bare/bin/python" "$@"\n'
    )
    python.chmod(0o755)
    env = {"PATH": str(python.parent), "OPFERRY_CACHE_DIR": str(tmp_path / "cache")}
    source = tmp_path / "in" / "a.py"
    source.parent.mkdir()
    for size in (1, 2):
        source.write_text(f"import torch\nx = torch.ones({size})\n")
        assert convert(source.parent, tmp_path / "out", env=env).summary["converted"] == 2
        assert starts.read_text() == "\n"
