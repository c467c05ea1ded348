"""What keeps the tool from running gives one message, status 2, and no output."""

import pytest

from support import run_opferry
from support.samples import SOURCE, snapshot

BROKEN_RULES = "version: 1\nrules:\n  - id: a\n    function: at::relu\n    too: f($args)\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent -o out", "cannot read 'absent': No such file"),
        ("in -o in", "would overwrite the input"),
        ("in -o in/../in/", "would overwrite the input"),
        ("in -o in/src", "would overwrite the input"),
        ("in -o alias", "would overwrite the input"),
        ("in/src/a.cpp -o in/src", "would overwrite the input"),
        ("in -o .", "would overwrite the input"),
        ("in -o rules.yaml", "is not a folder"),
        ("in -o out --torch-root in", "no PyTorch headers in 'in'"),
        ("in -o out --rules rules.yaml", "rules.yaml:5:5: key 'too'"),
        ("in -o out --rules comma.yaml", "comma.yaml:1:8: not valid YAML"),
        ("in -o out --rules absent.yaml", "cannot read 'absent.yaml'"),
        ("in -o out --target jax", "unknown target 'jax'; choose from: paddle"),
        ("in -o out -p in", "there is no compile database"),
        ("in -o out -p rules.yaml", "is no compile database"),
        ("in", "choose exactly one of"),
        ("in -o out --in-place", "choose exactly one of"),
        ("-o out", "name a file or folder"),
    ],
)
def test_refuses(project, tmp_path, arguments, message):
    project({"src/a.cpp": SOURCE, "in/src/a.cpp": "// would land on src/a.cpp\n"})
    (tmp_path / "rules.yaml").write_text(BROKEN_RULES)
    (tmp_path / "comma.yaml").write_text("{id: a},\n{id: b}\n")
    (tmp_path / "alias").symlink_to("in")
    before = snapshot(tmp_path)

    result = run_opferry("convert", *arguments.split(), cwd=tmp_path, status=2)

    assert message in result.stderr
    assert result.stderr.count("\n") == 1
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    "arguments", ["", "frobnicate", "convert . --diff --bogus", "convert . --diff -j 0", "rules"]
)
def test_usage_errors(arguments):
    assert "--help" in run_opferry(*arguments.split(), status=2).stderr


def test_a_failed_write_changes_no_file(project, tmp_path):
    source = project({"a.cpp": SOURCE, "z.cpp": SOURCE})
    output = project({"a.cpp": "old", "z.cpp/in_the_way": ""}, "out")
    before = snapshot(output)
    assert "z.cpp" in run_opferry("convert", source, "-o", output, status=2).stderr
    assert snapshot(output) == before
