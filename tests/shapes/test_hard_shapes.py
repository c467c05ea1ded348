"""Runs test_corpus/hard_shapes under PyTorch and, converted, under Paddle."""

import re

import numpy as np
import pytest

from support import convert, run_opferry
from support.modules import build_module, import_module, paddle_framework, torch_framework
from support.paths import ROOT

SOURCE = ROOT / "test_corpus" / "hard_shapes"
CASES = [
    name
    for path in sorted(SOURCE.glob("*.inc"))
    for name in re.findall(r"^CASE\((\w+)\)", path.read_text(), re.MULTILINE)
]
X = np.arange(12, dtype="float32").reshape(3, 4) * 0.75 - 2
N = np.arange(12, dtype="int64").reshape(4, 3) * 3 + 1


@pytest.fixture(scope="module")
def conversion(tmp_path_factory):
    return convert(SOURCE, tmp_path_factory.mktemp("shapes") / "out")


def build_converted(conversion, name, flags=()):
    framework = paddle_framework()
    sources = [conversion.output / "module.cpp"]
    library = build_module(
        framework,
        name,
        sources,
        conversion.output.parent,
        include_dirs=[conversion.runtime],
        flags=flags,
    )
    return import_module(framework, library)


@pytest.fixture(scope="module")
def converted(conversion):
    return build_converted(conversion, "shapes_paddle")


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    framework = torch_framework()
    folder = tmp_path_factory.mktemp("original")
    return import_module(
        framework,
        build_module(framework, "shapes_torch", [SOURCE / "module.cpp"], folder, flags=["-w"]),
    )


@pytest.mark.parametrize("case", CASES)
def test_computes_what_the_original_does(original, converted, case):
    import paddle
    import torch

    expected = getattr(original, case)(torch.tensor(X), torch.tensor(N))
    assert getattr(converted, case)(paddle.to_tensor(X), paddle.to_tensor(N)) == expected


def test_a_branch_that_was_inactive_is_right_too(conversion):
    import paddle

    late = build_converted(conversion, "shapes_late", ["-DLATE"])
    result = late.inactive_branches(paddle.to_tensor(X), paddle.to_tensor(N))
    assert result == (N / 2 + 3 + 100).flatten().tolist()


def test_strides_and_wide_scalars_arrive_intact(converted):
    import paddle

    base = paddle.zeros([2, 3], "float64")
    assert converted.write_strided(base.T) == 3 + 2**40
    assert base.tolist() == [[0, 1e-300, 0], [0, 0, 0]]


def test_comments_and_strings_survive(conversion):
    for path in SOURCE.glob("*.inc"):
        text = (conversion.output / path.name).read_text()
        pattern = r'//.*|/\*.*?\*/|"[^"\n]*"'
        added = re.sub(r'#include "opferry/.*\n', "", text)
        assert re.findall(pattern, added) == re.findall(pattern, path.read_text())


def test_the_only_caveats_are_writes_to_parameters_and_the_macro_that_nothing_expands(conversion):
    assert [(f["file"], f["code"]) for f in conversion.findings("caveat")] == [
        *[("edits.inc", "implicit-autograd")] * 3,
        ("macros.inc", "unexpanded-macro"),
    ]


def test_converting_the_output_changes_nothing(conversion):
    assert run_opferry("convert", conversion.output, "--diff").stdout == ""


def test_the_output_does_not_depend_on_the_number_of_jobs(conversion, tmp_path):
    serial = convert(SOURCE, tmp_path / "out", "-j", "1")
    assert serial.report == conversion.report
    for path in SOURCE.rglob("*.*"):
        name = path.relative_to(SOURCE)
        assert (serial.output / name).read_bytes() == (conversion.output / name).read_bytes()
