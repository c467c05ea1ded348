"""Converting build files through the interface that the program uses."""

import base64
import json
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from opferry import convert_build
from opferry.build_reader.__main__ import read_build


@dataclass(frozen=True)
class Response:
    changed: dict[str, bytes]
    findings: list[dict[str, Any]]
    runtime: list[str]
    notes: list[str]
    inline: dict[str, str]
    suppressed: int
    provisional: bool

    def text(self, path: str = "setup.py") -> str:
        return self.changed[path].decode()

    def apis(self, status: str) -> list[str]:
        return [finding["api"] for finding in self.findings if finding["status"] == status]


def ask(folder: Path, files: Mapping[str, str | bytes], target: str) -> Response:
    root = folder / "project"
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    request, response = folder / "request.json", folder / "response.json"
    request.write_text(json.dumps({"target": target, "root": str(root), "files": list(files)}))
    convert_build.main([str(request), str(response)])
    answer = json.loads(response.read_text())
    changed = {file["path"]: base64.b64decode(file["base64"]) for file in answer.pop("files")}
    return Response(changed, **answer)


@pytest.fixture
def convert_files(tmp_path_factory) -> Callable[..., Response]:
    """Converts a project, and checks what must hold for every one."""

    def convert(files: Mapping[str, str | bytes], target: str = "paddle") -> Response:
        first = ask(tmp_path_factory.mktemp("first"), files, target)
        for path, content in first.changed.items():
            if path.endswith(".py"):
                compile(content, path, "exec")
        second = ask(tmp_path_factory.mktemp("second"), {**files, **first.changed}, target)
        assert second.changed == {}
        assert second.runtime == first.runtime
        return first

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
