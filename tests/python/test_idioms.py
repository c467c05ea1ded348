"""Each function of idioms.py gives on Paddle what it gives under PyTorch."""

import re
from pathlib import Path

import pytest

from python.examples import Trial, run_examples
from support import convert

SOURCE = Path(__file__).with_name("idioms.py").read_text()
NAMES = re.findall(r"^def example_(\w+)", SOURCE, re.M)


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("idioms")
    (folder / "source").mkdir()
    (folder / "source" / "examples.py").write_text(SOURCE)
    conversion = convert(folder / "source", folder / "converted")
    assert [each for each in conversion.findings() if each["code"] == "unproved"] == []
    return run_examples("torch", folder / "source"), run_examples("paddle", conversion.output)


@pytest.mark.parametrize("name", NAMES)
def test_idiom(outcomes, name):
    trial = Trial([], f" {name}", *(each[f"example_{name}"] for each in outcomes))
    assert trial.returns, trial.original
    trial.assert_same()
