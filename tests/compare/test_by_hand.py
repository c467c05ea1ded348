"""A port made by hand: right as it stands, and then with a fault in each of many functions."""

import shutil
import sys
from pathlib import Path

import pytest

from compare.running import ENVIRONMENT, SAMPLE, compare
from support import run

# By the function that must be named: the kind of difference, and the edit that causes it.
FAULTS = {
    "functions.scale": ("value", "x * by", "x * by * 1.0001"),
    "functions.reduce": ("dtype", ".astype(dtype)", ""),
    "functions.stats": ("value", "x.max().item()", "x.abs().max().item() + 1"),
    "functions.pair": ("structure", "x + 1, x - 1", "x + 1"),
    "functions.column": ("shape", "x.sum(1, keepdim=True)", "x.sum(1)"),
    "functions.first_row": ("aliasing", "x[0]", "x[0].clone()"),
    "functions.overwrite": ("argument", "target[...] = source", "target = source"),
    "functions.shift_then_sum": ("value", "part[...] = 7.0", "part.clone()[...] = 7.0"),
    "functions.row_step": ("value", "x.strides[0]", "x.shape[1]"),
    "functions.checked": ("exception", "x.ndim != 2", "False"),
    "functions.product": ("exception", "x @ y", "x * y"),
    "functions.stopped": ("gradient", "x.detach() * x", "x * x"),
    "functions.total": ("crash", "x.sum()\n\n\ndef h", "__import__('os').abort()\n\n\ndef h"),
    "functions.halved": ("timeout", "return x / 2", "while True: pass"),
    "functions.doubled": ("exception", "return x * 2", "import torch"),
    "functions.negated": ("missing", "def negated", "def minus"),
    "functions.slope": ("value", "3 * x * x", "2 * x * x"),
    "layers.Norm.__init__": ("value", "self.eps = eps", "self.eps = eps / 2"),
    "layers.Average.forward": ("state", "0.9 * self.mean", "0.8 * self.mean"),
    "layers.Block.__init__": (
        "state",
        "(width, width)",
        "(width, width, paddle.ParamAttr(trainable=False))",
    ),
    "layers.Ramp.__init__": ("state", "linspace(0, 1,", "linspace(0, 2,"),
}


def reasons(result):
    return {each["function"]: each["reason"] for each in result.report["not_compared"]}


def test_a_right_port_has_no_difference(recorded):
    report = recorded.result.report
    assert (report["schema"], report["differences"]) == (1, [])
    assert report["summary"] == {"calls": 56, "same": 51, "different": 0, "not_compared": 5}
    assert recorded.new_files == []


def test_modules_their_copies_and_the_scripts_own_functions_are_compared(recorded):
    for function, count in {"toolkit.layers.Block.forward": 6, "use.loss_of": 2}.items():
        assert [each["verdict"] for each in recorded.result.calls_of(function)] == ["same"] * count


def test_a_call_is_recorded_once(recorded):
    assert len(recorded.result.calls_of("toolkit.functions.outermost")) == 1
    assert recorded.result.report["passed_over"] >= 49


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        ("noisy", "it draws random numbers"),
        ("seeded", "another result when called again"),
        ("ticketed", "another result when called again"),
        ("applied", "an argument cannot be recorded: its type is function"),
        ("saved", "it writes a file"),
    ],
)
def test_a_call_that_cannot_be_compared_has_its_reason(recorded, function, reason):
    assert reason in reasons(recorded.result)[f"toolkit.functions.{function}"]
    assert reason in recorded.result.stdout


def test_what_nothing_called_is_listed(recorded):
    [spare] = recorded.result.report["never_called"]
    lines = (SAMPLE / "port" / spare["file"]).read_text().splitlines()
    assert (spare["function"], lines[spare["line"] - 1]) == (
        "toolkit.functions.spare",
        "def spare(x):",
    )
    assert "toolkit.functions.spare" in recorded.result.stdout


@pytest.fixture(scope="module")
def faulty_port(tmp_path_factory):
    port = shutil.copytree(SAMPLE / "port", tmp_path_factory.mktemp("faulty") / "it's a port")
    for function, (_, old, new) in FAULTS.items():
        path = port / "toolkit" / f"{function.partition('.')[0]}.py"
        assert path.read_text().count(old) == 1
        path.write_text(path.read_text().replace(old, new))
    return port


@pytest.fixture(scope="module")
def faulty(recorded, faulty_port):
    options = ["--timeout", "3", "--scripts", faulty_port.with_name("scripts")]
    # There is no such Python, so nothing here can use PyTorch.
    return compare(recorded.file, faulty_port, *options, "--source-python", "absent", status=1)


@pytest.mark.parametrize("function", FAULTS)
def test_a_fault_is_found_in_its_function(faulty, faulty_port, function):
    found = faulty.causes[f"toolkit.{function}"]
    assert found["kind"] == FAULTS[function][0]
    places = {SAMPLE / "original": found["original"], faulty_port: found}
    for tree, place in list(places.items())[: 1 if found["kind"] == "missing" else 2]:
        line = (tree / place["file"]).read_text().splitlines()[place["line"] - 1]
        assert f"def {function.rpartition('.')[2]}(" in line


def test_no_caller_is_blamed_and_the_innermost_come_first(faulty):
    assert faulty.causes.keys() == {f"toolkit.{function}" for function in FAULTS}
    order = [each["function"] for each in faulty.report["differences"]]
    chain = [order.index(f"toolkit.functions.{name}") for name in ("scale", "shifted", "outermost")]
    assert chain == sorted(chain)
    assert order.index("toolkit.functions.slope") < order.index("toolkit.functions.Cube.backward")


def test_the_error_has_its_size_and_pytorch_cannot_be_imported(faulty):
    error = faulty.causes["toolkit.functions.scale"]["error"]
    assert error["relative"] == pytest.approx(1e-4, rel=0.01)
    assert "No module named 'torch'" in faulty.causes["toolkit.functions.doubled"]["message"]


def test_a_script_reproduces_the_difference_until_it_is_mended(faulty, faulty_port):
    script = faulty.causes["toolkit.functions.column"]["script"]
    assert len(Path(script).read_text().splitlines()) < 40
    result = run([sys.executable, script], env=ENVIRONMENT, status=1)
    assert "expected shape [4, 1], got [4]" in result.stdout
    file = faulty_port / "toolkit/functions.py"
    text = file.read_text()
    file.write_text(text.replace("x.sum(1)", "x.sum(1).unsqueeze(1)"))
    run([script], env=ENVIRONMENT)
    file.write_text(text)


def test_the_user_sets_tolerances_and_names(recorded, tmp_path):
    port = shutil.copytree(SAMPLE / "port", tmp_path / "port")
    file = (port / "toolkit").rename(port / "kit") / "functions.py"
    text = file.read_text().replace("x * by", "x * by * 1.0001").replace("def negated", "def minus")
    file.write_text(text.replace("x / 2", "x / 2.1").replace("x * 2", "x * 2 + 1"))
    renames = [
        "--rename",
        "toolkit=kit",
        "--rename",
        "toolkit.functions.negated=kit.functions.minus",
    ]
    options = ["--rtol", "float32=1e-3", "--atol", "1e-4", "--skip", "*.doubled"]
    result = compare(recorded.file, port, *renames, *options, status=1)
    assert {name: each["file"] for name, each in result.causes.items()} == {
        "toolkit.functions.halved": "kit/functions.py"
    }
