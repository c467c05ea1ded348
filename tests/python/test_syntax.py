"""All valid Python is read, whichever release it is for, and what is past a limit is refused."""

import ast
import sysconfig
from pathlib import Path

import pytest

from opferry.syntax.imports import imports_in
from opferry.syntax.parser import DEEPEST_TREE, LARGEST_FILE, parse_imports
from opferry.syntax.script import Script
from opferry.syntax.tokens import UnreadableError

USE, CONVERTED = "torch.pi", "paddle.pi"


@pytest.mark.parametrize(
    "source",
    [
        "try:\n    USE\nexcept ValueError :\n    pass\n",
        "if a: pass\n" + "elif a: USE\n" * 400,
        "x = " + " + ".join(["USE"] * 1000) + "\n",
        "x = " + "(" * 150 + "USE" + ")" * 150 + "\n",
        "\fif a:\n\f\tUSE\n",
        "x = \\\n\\\n  USE\n",
        "x = 1if a else-USE\n",
        "é = 'é' + f'é{é!r:{USE}}' '\\N{BULLET}' rf'\\{USE}'\n",
        "match USE:\n    case [a, *b] if a > USE: pass\n",
        "try: pass\nexcept* E: USE\n",
        "with (a as b, USE as c): pass\n",
        "@(lambda f: USE)\nasync def f(a=USE, /, *b: USE): await USE\n",
        "x = '\\d', USE",
    ],
    ids=lambda source: source[:24],
)
@pytest.mark.filterwarnings("ignore:invalid (decimal literal|escape sequence)")
def test_valid_python_is_converted(convert_text, source):
    result = convert_text("import torch\n" + source.replace("USE", USE))
    assert result.text == "import paddle\n" + source.replace("USE", CONVERTED)


@pytest.mark.parametrize(
    "source",
    [
        "def f[T: USE, *U, **V](x: T) -> T: USE\n",
        "class A[T = USE](B[T]): USE\n",
        "type Pair[T] = tuple[T, USE]\n",
        'x = f"{a["key"] + USE}"\n',
        'x = f"{\n  USE  # why\n}"\n',
        'x = t"{USE!r:>4}"\n',
        "try: USE\nexcept KeyError, ValueError: USE\n",
    ],
)
def test_so_is_that_of_later_releases(convert_text, source):
    result = convert_text("import torch\n" + source.replace("USE", USE), is_newer=True)
    assert result.text == "import paddle\n" + source.replace("USE", CONVERTED)


def test_each_name_in_the_standard_library_is_found_where_it_is_written():
    paths = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))[::4]
    assert len(paths) > 30
    for path in paths:
        content = path.read_bytes()
        script = Script(path.name, content)
        names = script.find(ast.Name)
        expected = [node.id for node in ast.walk(ast.parse(content)) if isinstance(node, ast.Name)]
        assert sorted(script.document[script.span(name)] for name in names) == sorted(expected)


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("#" * LARGEST_FILE, "larger than 8 MiB"),
        ("x = " + "[" * 300 + "]" * 300, "nests deeper"),
        ("x = " + "1 + " * DEEPEST_TREE + "1", "nests deeper"),
        ("x = " + "-" * 1_000_000 + "1", "nests deeper"),
        ("x = " + 'f"{' * 1000 + "1" + '}"' * 1000, "f-strings nest"),
        ("x" + ".add(1)" * 300, "once it is converted"),
    ],
    ids=["size", "brackets", "a long sum", "signs", "f-strings", "a long chain of calls"],
)
def test_a_file_past_a_limit_is_copied_and_reported(convert_text, source, reason):
    result = convert_text(f"import torch\n{source}\n").result
    (finding,) = result.findings
    assert (result.changed, finding.status, finding.code) == ({}, "unanalysed", "limit")
    assert reason in finding.message


@pytest.mark.parametrize(
    ("rest", "imported"),
    [
        ("def f(): pass\n", ["a"]),
        ("def f():\n    import b\n", ["a", "b"]),
        ("class C: pass\nfrom b import c\n", ["a", "b.c"]),
        ("'''\ndef is in a string\n'''\n", ["a"]),
        ("x = (a\n@ a)\n", ["a"]),
        ("def f[T](x: T): pass\n", ["a"]),
        ("def f():\n    nonlocal x\n", ["a"]),
    ],
)
def test_every_import_of_an_edited_text_is_found(rest, imported):
    found = imports_in(parse_imports(f"import a\n{rest}"))
    assert sorted(each.imported for each in found) == imported


def test_an_edited_text_is_checked_beyond_its_imports():
    with pytest.raises(UnreadableError):
        parse_imports("import a\ndef f():\n    return helper(x, , y)\n")
