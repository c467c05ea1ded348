"""Converting build files through the interface that the program uses."""

import base64
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from opferry import convert_build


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
