"""`.opferry.yaml`."""

import pytest

from support import convert, run_opferry
from support.paths import package_root
from support.samples import CONVERTED, SOURCE

# Version 1 as it was first written. Every later release must read this text.
VERSION_1 = """version: 1
target: paddle
rules: [tools/rules.yaml]
exclude: [src/old, "*_gen.cpp"]
torch-root: torch
compile-database: build
flags: [-DAXIS=FIRST, -I, "my headers"]
fail-on: unsupported
"""


@pytest.fixture
def configured(project):
    root = project(
        {
            ".opferry.yaml": VERSION_1,
            "tools/rules.yaml": "- {id: mine, method: at::Tensor::size, to: 'rows($self, $args)'}",
            "build/compile_commands.json": "[]",
            "my headers/first.h": "#define FIRST 0\n",
            "src/a.cpp": "#include <first.h>\n" + SOURCE.replace("(0)", "(AXIS)"),
            "src/old/b.cpp": SOURCE,
            "src/c_gen.cpp": SOURCE,
        },
        "in [1]",
    )
    (root / "torch").symlink_to(package_root("torch"))
    return root


def test_settings_apply_from_a_folder_below_them(configured, tmp_path):
    output = convert(configured / "src", tmp_path / "out").output
    assert "rows(x, AXIS)" in (output / "a.cpp").read_text()
    assert (output / "old/b.cpp").read_text() == (output / "c_gen.cpp").read_text() == SOURCE


def test_the_command_line_wins(configured, tmp_path):
    run_opferry("check", configured)
    run_opferry("check", configured, "--fail-on", "any", status=1)
    rules = tmp_path / "rules.yaml"
    rules.write_text("- {id: other, method: at::Tensor::size, to: 'extent($self, $args)'}")
    assert (
        "extent(x, AXIS)" in run_opferry("convert", configured, "--diff", "--rules", rules).stdout
    )


@pytest.mark.parametrize(
    "text", ["", "# nothing\n", "version: 1\nexclude:\nrules: []\n", "\ufefftarget: paddle\r\n"]
)
def test_all_of_it_is_optional(converted, text):
    assert (
        converted({".opferry.yaml": text, "a.cpp": SOURCE}).output / "a.cpp"
    ).read_text() == CONVERTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version: 2\n", ":1:1: key 'version': this release reads version 1, not 2"),
        ("version: 1\nexcludes: [a]\n", ":2:1: key 'excludes': is not a setting"),
        ("fail-on: never\n", "expected 'any' or 'unsupported'"),
        ("exclude: {a: b}\n", "key 'exclude': expected text"),
        ("exclude: [a\n", "not valid YAML"),
        ("- a\n", "expected keys with values"),
        ("rules: absent.yaml\n", "absent.yaml': No such file"),
    ],
)
def test_a_mistake_is_named(project, text, message):
    root = project({".opferry.yaml": text, "a.cpp": SOURCE})
    assert message in run_opferry("check", root, status=2).stderr
