from pathlib import Path

import pytest

from support import convert


@pytest.fixture
def project(tmp_path):
    """Writes files, given as text or bytes by name, and returns their folder."""

    def write(files: dict[str, str | bytes], name: str = "in") -> Path:
        root = tmp_path / name
        for path, content in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(content.encode() if isinstance(content, str) else content)
        return root

    return write


@pytest.fixture
def converted(project, tmp_path):
    """Writes files and converts them."""

    def run(files, *options, **keywords):
        return convert(project(files), tmp_path / "out", *options, **keywords)

    return run
