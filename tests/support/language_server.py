"""A bare client of `opferry lsp`, for those that watch its processes."""

import json
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from support.process import Argument


class LanguageServer:
    def __init__(self, command: Sequence[Argument]) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.send(method="initialize", id=1, params={})
        self.receive()

    def send(self, **message: object) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> Any:
        assert self.process.stdout
        length = int(self.process.stdout.readline().split(b":")[1])
        self.process.stdout.readline()
        return json.loads(self.process.stdout.read(length))

    def notify(self, event: str, source: Path, document: dict[str, Any], **others: object) -> None:
        parameters = {"textDocument": {"uri": source.as_uri(), **document}, **others}
        self.send(method=f"textDocument/{event}", params=parameters)

    def open(self, source: Path) -> None:
        document = {"languageId": "cpp", "version": 0, "text": source.read_text()}
        self.notify("didOpen", source, document)

    def change(self, source: Path, text: str, version: int = 1) -> None:
        self.notify("didChange", source, {"version": version}, contentChanges=[{"text": text}])

    def diagnostics(self) -> list[dict[str, Any]]:
        """The next ones that it publishes."""
        return self.receive()["params"]["diagnostics"]
