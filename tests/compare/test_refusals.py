"""What gives status 2, and with which cause."""

import json
import sys
import zipfile

import pytest

from compare.running import SAMPLE, compare
from support import run, run_opferry

ORIGINAL, PORT = SAMPLE / "original", SAMPLE / "port"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([ORIGINAL, PORT], "say what to run after --"),
        ([ORIGINAL, "absent", "--", "use.py"], "absent is not a folder"),
        (["absent", PORT, "--", "use.py"], "absent does not exist"),
        ([ORIGINAL, "--", "use.py"], "name the PORT"),
        ([ORIGINAL, PORT, "--", "pytest", "tests"], "-m pytest"),
        ([ORIGINAL, PORT, "--target", "other", "--", "use.py"], "choose from: paddle, tvm-ffi"),
        ([ORIGINAL, PORT, "--rtol", "-1", "--", "use.py"], "not a number of 0 or more"),
        ([ORIGINAL, PORT, "--save", "absent/file", "--", "use.py"], "cannot write absent/file"),
        ([ORIGINAL, PORT, "--source-python", "absent", "--", "use.py"], "no program absent"),
        ([ORIGINAL, PORT, "--", "absent.py"], "`python absent.py` ended with status 1"),
        ([ORIGINAL, PORT, "--", "-c", "exit(3)"], "ended with status 3"),
        ([ORIGINAL, PORT, "--", "-c", "pass"], "no call was recorded"),
        ([ORIGINAL, PORT, "--", "-I", "use.py"], "-E, -I or -S"),
        ([ORIGINAL / "use.py", PORT], "is not a recording"),
    ],
)
def test_a_mistake_is_named(arguments, cause):
    assert cause in compare(*arguments, status=2).stderr


@pytest.mark.parametrize(("side", "package"), [("source", "torch"), ("target", "paddle")])
def test_a_missing_framework_is_named(tmp_path, side, package):
    run([sys.executable, "-m", "venv", "--without-pip", tmp_path])
    python = [f"--{side}-python", tmp_path / "bin/python"]
    assert f"has no {package}" in compare(ORIGINAL, PORT, *python, "--", "use.py", status=2).stderr


def test_the_help_says_that_the_projects_code_is_run():
    assert "this runs the project's code" in run_opferry("compare", "--help").stdout
    assert "compare" in run_opferry("--help").stdout


def rewritten(source, path, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        entries = {name: old.read(name) for name in old.namelist()}
        index = json.loads(entries["recording.json"])
        change(index, entries)
        for name, data in {**entries, "recording.json": json.dumps(index)}.items():
            new.writestr(name, data)
    return path


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda index, _: index.update(version=2), "a recording of version 2"),
        (lambda index, _: index.update(calls=[{}]), "is damaged"),
        (lambda _, entries: entries.update({f"data/{0:032}": b"other"}), "has been changed"),
        (lambda _, entries: entries.update(large=bytes(2 << 20)), "more than --max-size"),
    ],
)
def test_a_bad_recording_is_refused(recorded, tmp_path, change, cause):
    file = rewritten(recorded.file, tmp_path / "bad", change)
    assert cause in compare(file, PORT, "--max-size", "1", status=2).stderr


def test_a_recording_calls_nothing_but_the_ports_own_functions(recorded, tmp_path):
    port, victim = tmp_path / "port", tmp_path / "victim"
    port.mkdir()
    victim.touch()
    (port / "own.py").write_text("import os\nfrom os import remove\n")
    names = [("os", "remove"), ("own", "os.remove"), ("own", "remove"), ("torch", "save")]

    def change(index, _):
        first = index["calls"][0]
        first["inputs"].update(args=[str(victim)], labels=["path"], kwargs={})
        index["calls"] = [
            {**first, "id": f"{module} {path}", "is_direct": False}
            | {"function": {**first["function"], "module": module, "path": path}}
            for module, path in names
        ]

    result = compare(rewritten(recorded.file, tmp_path / "odd", change), port, status=2)
    assert result.report["summary"]["not_compared"] == len(names)
    assert victim.exists()
