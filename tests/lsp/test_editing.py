"""The language server, through a real client."""

import asyncio
import os

import pytest
import pytest_lsp
from lsprotocol import types
from pygls.workspace import TextDocument
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

from support import convert
from support.program import program, shared_cache
from support.samples import INCLUDE, SOURCE

pytestmark = pytest.mark.asyncio

WIDE = "/* 形状 😀 */ auto n = x.size(0);"
TEXT = (
    f"{INCLUDE}long f(at::Tensor x) {{\n{WIDE}\n"
    "  x.cumsum(x.dim() - 1);\n  x.to_sparse();\n  return(x).size(1);\n}\n"
).replace("\n", "\r\n")


@pytest_lsp.fixture(
    config=ClientServerConfig(
        server_command=[
            "env",
            *(f"{k}={v}" for k, v in shared_cache().items()),
            os.fspath(program()),
            "lsp",
        ]
    )
)
async def client(lsp_client: LanguageClient):
    await lsp_client.initialize_session(
        types.InitializeParams(capabilities=client_capabilities("visual-studio-code"))
    )
    yield
    await lsp_client.shutdown_session()


def at(line, character):
    return types.Position(line, character)


class Editor:
    """One open document, whose text never reaches the disk."""

    def __init__(self, client, path, text):
        self.client, self.uri, self.version = client, path.as_uri(), 1
        self.document = TextDocument(self.uri, text)
        self.identifier = types.TextDocumentIdentifier(self.uri)
        client.text_document_did_open(
            types.DidOpenTextDocumentParams(types.TextDocumentItem(self.uri, "cpp", 1, text))
        )

    def replace(self, where, text):
        change = types.TextDocumentContentChangePartial(range=where, text=text)
        self.document.apply_change(change)
        self.version += 1
        identifier = types.VersionedTextDocumentIdentifier(uri=self.uri, version=self.version)
        self.client.text_document_did_change(
            types.DidChangeTextDocumentParams(identifier, [change])
        )

    async def hover(self, position):
        return await self.client.text_document_hover_async(
            types.HoverParams(self.identifier, position)
        )

    async def diagnostics(self):
        await self.hover(at(0, 0))  # It is answered once the current text is analysed.
        return self.client.diagnostics[self.uri]

    async def act(self, position, kind):
        context = types.CodeActionContext(diagnostics=[], only=[kind])
        parameters = types.CodeActionParams(
            self.identifier, types.Range(position, position), context
        )
        [action] = await self.client.text_document_code_action_async(parameters)
        for edit in reversed(action.edit.changes[self.uri]):
            self.replace(edit.range, edit.new_text)

    async def save(self):
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(self.identifier))
        await self.diagnostics()


async def test_diagnostics_follow_unsaved_text_in_utf16(client, tmp_path):
    editor = Editor(client, tmp_path / "never saved é.cpp", TEXT)
    by_line = {each.range.start.line: each for each in await editor.diagnostics()}
    assert by_line[2].range == types.Range(at(2, 23), at(2, 27))
    assert by_line[2].severity == types.DiagnosticSeverity.Information
    assert (by_line[4].severity, by_line[4].code) == (
        types.DiagnosticSeverity.Error,
        "unsupported-api",
    )

    editor.replace(types.Range(at(2, 23), at(2, 29)), "dim(")
    assert [each.message for each in await editor.diagnostics() if each.range.start.line == 2] == [
        "converted 'at::Tensor::dim': becomes opferry::dim(x)"
    ]
    await editor.save()
    assert list(tmp_path.iterdir()) == []


async def test_saving_keeps_edits_to_the_runtime(client, tmp_path):
    editor = Editor(client, tmp_path / "a.cpp", TEXT)
    await editor.act(at(5, 13), "quickfix")
    await editor.save()
    header = tmp_path / "opferry_runtime/opferry/tensor.h"
    header.write_text(edited := header.read_text() + "// mine\n")
    await editor.act(at(4, 5), "quickfix")
    await editor.save()
    assert (tmp_path / "opferry_runtime/opferry/ops.h").is_file()
    assert header.read_text() == edited


async def test_a_quick_fix_carries_its_arguments_its_include_and_the_runtime(client, tmp_path):
    editor = Editor(client, tmp_path / "a.cpp", TEXT)
    await editor.act(at(3, 5), "quickfix")
    assert editor.document.source == TEXT.replace(
        "x.cumsum(x.dim() - 1)", "opferry::cumsum(x, opferry::dim(x) - 1)"
    ).replace("ATen.h>\r\n", 'ATen.h>\r\n#include "opferry/ops.h"\r\n')
    await editor.save()
    assert (tmp_path / "opferry_runtime/opferry/ops.h").is_file()

    await editor.act(at(6, 13), "quickfix")
    assert "  return opferry::size(x, 1);\r\n" in editor.document.source


async def test_converting_the_file_makes_the_edits_of_the_command_line(client, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.cpp").write_bytes(TEXT.encode())
    expected = convert(tmp_path / "in", tmp_path / "out", status=1).output / "a.cpp"
    editor = Editor(client, tmp_path / "in/a.cpp", TEXT)
    await editor.act(at(0, 0), "source")
    assert editor.document.source.encode() == expected.read_bytes()


async def test_hover_shows_the_mapping_and_its_caveat(client, tmp_path):
    (tmp_path / ".opferry.yaml").write_text("rules: mine.yaml\n")
    (tmp_path / "mine.yaml").write_text(
        "- {id: a, method: at::Tensor::size, to: 'rows($self, $args)', caveat: is <b>slow</b>}"
    )
    editor = Editor(client, tmp_path / "a.cpp", TEXT)
    assert (await editor.hover(at(2, 24))).contents.value == (
        "**at::Tensor::size**: caveat\n\n```cpp\nrows(x, 0)\n```\n\nis \\<b\\>slow\\</b\\>"
    )
    assert await editor.hover(at(2, 22)) is None


async def test_an_edited_header_changes_what_its_includer_shows(client, tmp_path):
    header = Editor(client, tmp_path / "t.h", "struct T { long size(int); };\n")
    source = Editor(
        client, tmp_path / "a.cpp", '#include "t.h"\nlong f(T x) { return x.size(0); }\n'
    )
    assert list(await source.diagnostics()) == []
    header.replace(types.Range(at(0, 0), at(1, 0)), INCLUDE + "using T = at::Tensor;\n")
    while not client.diagnostics[source.uri]:
        await client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    assert "at::Tensor::size" in client.diagnostics[source.uri][0].message


async def test_stale_work_is_cancelled(client, tmp_path):
    editor = Editor(client, tmp_path / "a.cpp", SOURCE)
    await editor.diagnostics()
    # This would keep Clang busy for years.
    endless = (
        "".join(f"#define A{n} A{n - 1} + A{n - 1}\n" for n in range(1, 60)) + "#if A59\n#endif\n"
    )
    editor.replace(types.Range(at(2, 0), at(2, 0)), endless)
    pending = client.text_document_hover(types.HoverParams(editor.identifier, at(1, 33)))
    await asyncio.sleep(0.5)
    editor.replace(types.Range(at(2, 0), at(99, 0)), "")
    assert len(await asyncio.wait_for(editor.diagnostics(), 120)) == 3
    assert pending.exception().code == types.LSPErrorCodes.ContentModified


async def test_what_keeps_the_tool_from_running_is_a_diagnostic(client, tmp_path):
    (tmp_path / ".opferry.yaml").write_text("target: jax\n")
    [diagnostic] = await Editor(client, tmp_path / "a.cpp", SOURCE).diagnostics()
    assert "unknown target 'jax'" in diagnostic.message


PYTHON = "import torch\r\n\r\n名 = '😀'; x = torch.zeros(2)\r\ny = torch.ones(3)\r\n"


async def test_python_gets_diagnostics_and_hover_in_utf16(client, tmp_path):
    editor = Editor(client, tmp_path / "never saved.py", PYTHON)
    [use] = [each for each in await editor.diagnostics() if each.range.start.line == 2]
    assert use.range == types.Range(at(2, 14), at(2, 25))
    assert "```python\n" in (await editor.hover(at(2, 21))).contents.value

    editor.replace(types.Range(at(2, 20), at(2, 25)), "no_such_function")
    [use] = [each for each in await editor.diagnostics() if each.range.start.line == 2]
    assert use.severity == types.DiagnosticSeverity.Error
    assert list(tmp_path.iterdir()) == []


async def test_a_quick_fix_in_python_leaves_the_other_uses_working(client, tmp_path):
    editor = Editor(client, tmp_path / "a.py", PYTHON)
    await editor.act(at(2, 21), "quickfix")
    text = editor.document.source
    assert "torch.zeros" not in text
    assert "import torch\r\n" in text
    assert "y = torch.ones(3)\r\n" in text
    assert "opferry_runtime" in text


async def test_a_quick_fix_in_python_takes_the_methods_along(client, tmp_path):
    text = "import torch\ndef f():\n    x = torch.ones(4)\n    return x.split(2)\ntorch.ones(1)\n"
    editor = Editor(client, tmp_path / "a.py", text)
    await editor.act(at(2, 15), "quickfix")
    assert editor.document.source.endswith(".split(x, 2)\ntorch.ones(1)\n")


async def test_converting_a_python_file_makes_the_edits_of_the_command_line(client, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.py").write_bytes(PYTHON.encode())
    expected = convert(tmp_path / "in", tmp_path / "out").output / "a.py"
    editor = Editor(client, tmp_path / "in/a.py", PYTHON)
    await editor.act(at(0, 0), "source")
    assert editor.document.source.encode() == expected.read_bytes()


async def test_python_follows_an_unsaved_module_that_it_imports(client, tmp_path):
    (tmp_path / "pyproject.toml").touch()
    (tmp_path / "common.py").write_text("torch = None\n")
    user = Editor(client, tmp_path / "user.py", "from common import torch\ntorch.zeros(2)\n")
    assert not await user.diagnostics()
    await Editor(client, tmp_path / "common.py", "import torch\n").diagnostics()
    user.replace(types.Range(at(1, 12), at(1, 13)), "3")
    assert 1 in [each.range.start.line for each in await user.diagnostics()]
