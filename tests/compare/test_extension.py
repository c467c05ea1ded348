"""A converted extension, built by compare itself, for each target; and a few planted faults."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from compare.planting.faults import python_faults, wire_cpp
from compare.planting.trial import NAMED, Subject, drawn
from compare.running import compare
from support import convert
from support.modules import compiler

EXTENSION = Path(__file__).with_name("extension")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extension")
    original = shutil.copytree(
        EXTENSION, folder / "original", ignore=shutil.ignore_patterns("*.pyc")
    )
    port = convert(original, folder / "port").output
    faults = [*wire_cpp(port, ["decay.cpp"]), *python_faults(port, "decay/__init__.py")]
    environment = {"CXX": " ".join(compiler()), "OPFERRY_CACHE_DIR": str(folder / "cache")}
    before, recording = set(folder.glob("[op]*/**/*")), folder / "calls.recording"
    options = ["--vary", "--save", recording, "--", "tests/use.py"]
    result = compare(original, port, *options, env=environment)
    subject = Subject(port, recording, result, lambda _: True, environment)
    new_files = set(folder.glob("[op]*/**/*")) - before
    return SimpleNamespace(original=original, subject=subject, faults=faults, new_files=new_files)


def test_both_sides_are_built_outside_their_trees(built):
    assert built.new_files == set()
    assert built.subject.clean.report["summary"]["not_compared"] == 0


@pytest.mark.parametrize(
    "function", ["decay._C.backward", "decay._C.sweep_into", "decay::halve", "decay.Sweep.forward"]
)
def test_backward_passes_child_processes_and_operators_are_recorded(built, function):
    assert {each["verdict"] for each in built.subject.clean.calls_of(function)} == {"same"}


def test_a_compiled_function_that_nothing_called_is_listed(built):
    assert [each["function"] for each in built.subject.clean.report["never_called"]] == ["version"]


def test_calls_are_varied(built):
    variants = {each["variant"] for each in built.subject.clean.calls_of("decay._C.forward")}
    assert variants >= {"with gaps", "with size 3 cut to 0", "with size 4 cut to 3"}


@pytest.mark.parametrize(
    ("language", "kind", "function"),
    [
        ("C++", "value", "backward"),
        ("C++", "lost write", "sweep_into"),
        ("Python", "gradient", None),
    ],
)
def test_a_planted_fault_is_named(built, language, kind, function):
    fitting = [
        f for f in built.subject.reached(built.faults) if (f.language, f.kind) == (language, kind)
    ]
    fault = next(each for each in drawn(fitting, 0) if each.function == (function or "average"))
    assert built.subject.verdict_on(fault)[0] == NAMED


def test_tvm_ffi_gets_the_compiled_calls_and_a_fault_has_its_line(built, tmp_path):
    port = convert(built.original, tmp_path / "port", "--target", "tvm-ffi").output
    source = port / "decay.cpp"
    source.write_text(source.read_text().replace("decay, true)", "decay, false)"))
    result = compare(built.subject.recording, port, env=built.subject.environment, status=1)
    # PyTorch records the write into `y` once that needs a gradient, which only a variant tries.
    kinds = {name: (each["kind"], bool(each["variant"])) for name, each in result.causes.items()}
    assert kinds == {
        "decay._C.backward": ("value", False),
        "decay._C.sweep_into": ("gradient", True),
    }
    found = result.causes["decay._C.backward"]
    for tree, place in ((port, found), (built.original, found["original"])):
        assert " backward(" in (tree / place["file"]).read_text().splitlines()[place["line"] - 1]
    assert {each["verdict"] for each in result.calls_of("decay._C.forward")} == {"same"}
    assert "still uses PyTorch" in result.calls_of("decay.average")[0]["reason"]
