"""The engine converts the corpus under AddressSanitizer and UBSan, to the same bytes as without."""

import shutil

import pytest

from support import convert
from support.corpus import CORPUS, PROJECT_NAMES, project_source
from support.paths import BUILD
from support.samples import snapshot

# Narrow, so that edited lines are broken again.
STYLE = "BasedOnStyle: Google\nIndentWidth: 4\nColumnLimit: 70\n"


@pytest.mark.parametrize("style", [None, STYLE], ids=["plain", "clang-format"])
@pytest.mark.parametrize("name", [*PROJECT_NAMES, "hard_shapes"])
def test_the_sanitizers_find_nothing(name, style, tmp_path, monkeypatch):
    original = (
        CORPUS / name if name == "hard_shapes" else project_source(name, tmp_path / "archive")
    )
    source = shutil.copytree(original, tmp_path / "in")
    if style:
        (source / ".clang-format").write_text(style)
    expected = convert(source, tmp_path / "expected")

    # Parses run in child processes, whose reports would otherwise be lost. Clang's own libraries
    # are not instrumented, so the poisoning in its inline allocators would raise false alarms.
    log = f"log_path={tmp_path / 'report'}"
    environment = {"ASAN_OPTIONS": f"{log}:allow_user_poisoning=0", "UBSAN_OPTIONS": log}
    monkeypatch.setenv("OPFERRY", str(BUILD / "bin" / "opferry_sanitized"))
    try:
        result = convert(source, tmp_path / "out", env=environment)
    finally:
        assert [path.read_text() for path in tmp_path.glob("report.*")] == []
    assert snapshot(result.output) == snapshot(expected.output)
