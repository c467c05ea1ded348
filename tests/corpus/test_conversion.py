"""Each project converts whole, and always to the same bytes."""

from pathlib import Path

import pytest

from support import convert, newest_torch_root
from support.corpus import PROJECT_NAMES

pytestmark = pytest.mark.parametrize("name", PROJECT_NAMES)


def files(root: Path) -> dict[str, bytes]:
    paths = (path for path in root.rglob("*") if path.is_file() and ".opferry" not in path.parts)
    return {str(path.relative_to(root)): path.read_bytes() for path in paths}


def differing_files(first: Path, second: Path) -> list[str]:
    return sorted({path for path, _ in files(first).items() ^ files(second).items()})


def files_with_uses(conversion) -> set[str]:
    """The last pass also reports lists of requirements, which it leaves as they are."""
    return {each["file"] for each in conversion.findings() if each["code"] != "dependency"}


def test_nothing_is_left_unconverted(converted_corpus, name):
    conversion = converted_corpus(name)
    assert conversion.findings("unsupported", "unanalysed") == []
    sources = {path for path in files(conversion.source) if path.endswith((".cpp", ".cu", ".h"))}
    assert {finding["file"] for finding in conversion.findings()} >= {"setup.py", *sources}


def test_every_file_is_mirrored(converted_corpus, name):
    conversion = converted_corpus(name)
    original, output = files(conversion.source), files(conversion.output)
    assert {path for path in output if not path.startswith("opferry_runtime/")} == set(original)
    changed = {path for path in original if original[path] != output[path]}
    assert changed == files_with_uses(conversion)


def test_converting_the_output_changes_nothing(converted_corpus, name, tmp_path):
    first = converted_corpus(name)
    second = convert(first.output, tmp_path / "again")
    assert differing_files(first.output, second.output) == []
    assert files_with_uses(second) == set()


def test_the_newest_headers_give_the_same_output(converted_corpus, name, tmp_path):
    usual = converted_corpus(name)
    newest = convert(usual.source, tmp_path / "newest", "--torch-root", newest_torch_root())
    assert differing_files(usual.output, newest.output) == []
