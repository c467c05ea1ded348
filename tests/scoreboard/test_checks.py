"""The scoreboard's checks can fail: on a file that does not compile, and on a missing symbol."""

import json
import sys
from pathlib import Path

import pytest

from scoreboard.compiler import BuildError, build_units
from support import paddle_framework, run
from support.installing import without_torch

LOADER = Path(__file__).with_name("loader.py")


def test_a_build_goes_on_after_an_error_and_still_fails(tmp_path):
    units = ["int first = undeclared;", "int second;"]
    with pytest.raises(BuildError, match="undeclared"):
        build_units(paddle_framework(), tmp_path, units, [], tmp_path / "broken.so")
    assert (tmp_path / "broken-build" / "unit1.o").stat().st_size > 0


def test_a_module_does_not_load_if_it_calls_what_nothing_defines(tmp_path):
    units = {"whole": "int f() { return 1; }", "lacking": "int gone(); int f() { return gone(); }"}
    libraries = [
        build_units(paddle_framework(), tmp_path, [text], [], tmp_path / f"{name}.so")
        for name, text in units.items()
    ]
    loading = run([sys.executable, "-P", LOADER, *libraries], env=without_torch())
    assert json.loads(loading.stdout) == ["", "undefined symbol: _Z4gonev"]
