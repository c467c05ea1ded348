"""Converting and reading build files through the interface that the program uses."""

import json
import textwrap
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pytest

from opferry.build_reader.__main__ import read_build
from support.engine import Answer, built_in_rows, convert_twice


@pytest.fixture
def convert_files(tmp_path_factory) -> Callable[..., Answer]:
    """By the rules about builds, after any `rules` given, and without the last pass."""

    def convert(files: Mapping[str, str | bytes], target: str = "paddle", rules=()) -> Answer:
        rows = [*rules, *(row for row in built_in_rows(target) if row["kind"] == "python_build")]
        folder = tmp_path_factory.mktemp("build")
        answer = convert_twice(folder, files, target, rules=rows, others=[], delegate=False)
        for path, content in answer.changed.items():
            if path.endswith(".py"):
                compile(content, path, "exec")
        return answer

    return convert


@pytest.fixture
def project_root(tmp_path) -> Path:
    return tmp_path / "my [project]"


@pytest.fixture
def read_project(project_root) -> Callable[..., dict[str, Any]]:
    """Lays out a project and reads its build. In the flags, the root is written as `.`."""

    def read(files: Mapping[str, str | bytes], *sources: str, **options: Any) -> dict[str, Any]:
        for path, content in {**dict.fromkeys(sources, ""), **files}.items():
            (project_root / path).parent.mkdir(parents=True, exist_ok=True)
            data = content if isinstance(content, bytes) else textwrap.dedent(content).encode()
            (project_root / path).write_bytes(data)
        named = [path for path in files if path.endswith((".py", "CMakeLists.txt"))]
        response = read_build(str(project_root), named, **options)
        return json.loads(json.dumps(response).replace(str(project_root), "."))

    return read
