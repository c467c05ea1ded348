"""Messages that no client library would send."""

import json
import re

import pytest

from support import run_opferry


def frame(body):
    return f"Content-Length: {len(body.encode())}\r\n\r\n{body}"


def message(method, **fields):
    return frame(json.dumps({"jsonrpc": "2.0", "method": method, **fields}))


def replies(stdin, status=0):
    output = run_opferry("lsp", stdin=stdin, status=status).stdout
    return [json.loads(body) for body in re.split(r"Content-Length: \d+\s+", output)[1:]]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (frame("{not json"), -32700),
        (frame("[" * 100_000), -32700),
        (frame("[]"), -32600),
        (frame('{"id": 7, "method": "shutdown"}'), -32600),
        (frame('{"jsonrpc": "2.0"}'), -32600),
        ("Content-Length: 99999999999999\r\n\r\n", -32700),
        ("Content-Length: 2\r\n\r\n{...}", -32700),
        (message("no/such", id=7), -32601),
        (message("textDocument/hover", id=7, params={"position": 3}), -32602),
        (message("textDocument/didOpen", params={"textDocument": {"uri": "untitled:1"}}), None),
        (frame('{"jsonrpc": "2.0", "id": 9, "result": 1}'), None),
        ("no header\r\n\r\n", None),
    ],
    ids=range(12),
)
def test_the_server_answers_and_goes_on(text, code):
    start = message("initialize", id=1, params={})
    _, *errors, last = replies(start + text + message("shutdown", id=2) + message("exit"))
    assert [each["error"]["code"] for each in errors] == ([code] if code else [])
    assert last == {"jsonrpc": "2.0", "id": 2, "result": None}


def test_input_that_ends_without_a_shutdown_gives_status_1():
    assert replies("Content-Length: 50\r\n\r\n{", status=1) == []
