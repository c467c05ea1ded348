"""Headless Chromium, driven over a pair of pipes by its DevTools protocol."""

import base64
import contextlib
import itertools
import json
import os
import select
import shutil
import signal
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_PATIENCE = 300  # Seconds, for one message.
_FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--no-sandbox",  # It does not start as root without this.
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
_AFTER_DRAWING = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


class Browser:
    """One tab. `requests` and `errors` are those of the page that was opened last."""

    def __init__(self, commands: int, answers: int) -> None:
        self._commands, self._answers, self._unread = commands, answers, b""
        self._ids, self._session = itertools.count(1), {}
        self._is_loaded = False
        self.requests: list[str] = []
        self.errors: list[Any] = []
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Network", "Runtime", "Log"):
            self.call(f"{domain}.enable")
        self.resize(1400, 900)

    def call(self, method: str, **params: Any) -> Any:
        session = {} if method.startswith("SystemInfo.") else self._session
        command = {"id": next(self._ids), "method": method, "params": params, **session}
        os.write(self._commands, json.dumps(command).encode() + b"\0")
        while (message := self._receive()).get("id") != command["id"]:
            pass
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        return message["result"]

    def _receive(self) -> Any:
        while b"\0" not in self._unread:
            ready = select.select([self._answers], [], [], _PATIENCE)[0]
            if not ready or not (chunk := os.read(self._answers, 1 << 20)):
                raise RuntimeError("Chromium has ended, or does not answer")
            self._unread += chunk
        text, _, self._unread = self._unread.partition(b"\0")
        message = json.loads(text)
        match message.get("method"):
            case "Page.loadEventFired":
                self._is_loaded = True
            case "Network.requestWillBeSent":
                self.requests.append(message["params"]["request"]["url"])
            case "Runtime.exceptionThrown" | "Log.entryAdded":
                self.errors.append(message["params"])
        return message

    def open(self, page: Path, fragment: str = "") -> None:
        """Returns when the page has been drawn."""
        for url in ("about:blank", f"{page.as_uri()}#{fragment}"):
            self._is_loaded, self.requests, self.errors = False, [], []
            self.call("Page.navigate", url=url)
            while not self._is_loaded:
                self._receive()
        self.evaluate(_AFTER_DRAWING)

    def evaluate(self, script: str) -> Any:
        answer = self.call(
            "Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True
        )
        if "exceptionDetails" in answer:
            raise RuntimeError(answer["result"].get("description", script))
        return answer["result"].get("value")

    def texts(self, selector: str) -> list[str]:
        return self.evaluate(f"{_all(selector)}.map((each) => each.textContent)")

    def rows(self, selector: str) -> list[list[str]]:
        return self.evaluate(f"{_all(selector)}.map((r) => [...r.cells].map((c) => c.textContent))")

    def click(self, selector: str, text: str = "") -> None:
        """On the first such element that holds `text`."""
        wanted = f"(each) => each.textContent.includes({json.dumps(text)})"
        self.evaluate(f"{_all(selector)}.find({wanted}).click()")
        self.evaluate(_AFTER_DRAWING)

    def type(self, text: str) -> None:
        self.evaluate("document.querySelector('input').focus()")
        self.call("Input.insertText", text=text)
        self.evaluate(_AFTER_DRAWING)

    def resize(self, width: int, height: int) -> None:
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)

    def screenshot(self) -> bytes:
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])


def _all(selector: str) -> str:
    return f"[...document.querySelectorAll({json.dumps(selector)})]"


@contextlib.contextmanager
def headless_browser() -> Iterator[Browser]:
    if (program := shutil.which("chromium")) is None:
        raise FileNotFoundError("chromium is not installed; run scripts/setup")
    (its_input, commands), (answers, its_output) = os.pipe(), os.pipe()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        # It reads descriptor 3 and writes to 4. Either pipe may hold one of those numbers now.
        moves = [(its_input, 200), (its_output, 201), (200, 3), (201, 4)]
        actions: list[Any] = [(os.POSIX_SPAWN_DUP2, *move) for move in moves]
        actions += [(os.POSIX_SPAWN_OPEN, each, os.devnull, os.O_WRONLY, 0) for each in (1, 2)]
        arguments = [program, *_FLAGS, f"--user-data-dir={profile}"]
        process = os.posix_spawn(program, arguments, os.environ, file_actions=actions, setsid=True)
        os.close(its_input)
        os.close(its_output)
        try:
            yield Browser(commands, answers)
        finally:
            os.killpg(process, signal.SIGKILL)
            os.waitpid(process, 0)
            os.close(commands)
            os.close(answers)
