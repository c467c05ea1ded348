"""A port has the parts of a header that its code names, and a sync brings those of a hand edit."""

import pytest

from support.samples import SOURCE

ADDS = SOURCE.replace("x.size(0)", "(x + 1).size(0)")


def parts(pair):
    found = (path.stem for path in (pair.port / "opferry_runtime/opferry/ops").iterdir())
    return {"indexing", "joining", "linspace", "matmul", "sorting", "statistics"} & set(found)


def test_only_the_parts_that_are_named_are_copied(ported):
    pair = ported({"a.cpp": SOURCE.replace("x.size(0)", "x.clone().addmm_(x, x).size(0)")})
    assert parts(pair) == {"matmul"}


@pytest.mark.parametrize(
    ("name", "text", "part"),
    [
        ("a.cpp", "void g(paddle::Tensor x) { opferry::tril_out(x, x); }", "joining"),
        ("own.h", "#define CALL(f, x) opferry::f(x)\n#define SPREAD(x) CALL(var, x)", "statistics"),
        ("own.py", 'SOURCE = "auto order = opferry::argsort(x);"', "sorting"),
    ],
)
def test_a_sync_brings_the_part_that_a_hand_edit_names(ported, name, text, part):
    pair = ported({"a.cpp": ADDS})
    assert parts(pair) == set()
    with (pair.port / name).open("a") as file:
        file.write(f"{text}\n")
    pair.sync()
    assert parts(pair) == {part}
    assert pair.sync().stdout.endswith("\n0 files written\n")
