"""A port's record: its format, its damage, and folders that have none."""

import shutil

import pytest

from support.engine import write_files
from support.samples import CONVERTED, SOURCE, snapshot
from sync.ports import CONFLICT, Pair, append, edit, numbered

TEXT = numbered("line")


@pytest.mark.parametrize("newline", ["\n", " \r\n\r\n"])
def test_a_record_of_version_1_is_read(tmp_path, newline):
    digest = "53d4000ff4f48ebe139fec8d1f0e33c3"
    lines = ["opferry record 1", f"{digest} file,text a%20b.txt", "end", ""]
    write_files(
        tmp_path,
        {
            "port/.opferry/record": newline.join(lines),
            f"port/.opferry/base/{digest}": bytes.fromhex(
                "0600000000000000789c33e432e232e6020002b400b5"
            ),
            "port/a b.txt": "mine\n2\n3\n",
            "upstream/a b.txt": "1\n2\ntheirs\n",
        },
    )
    pair = Pair(tmp_path / "upstream", tmp_path / "port")
    assert pair.sync().outcomes == {"a b.txt": "merged"}
    assert pair.text("a b.txt") == "mine\n2\ntheirs\n"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("record 1", "record 2", "has version 2, and this opferry reads up to 1"),
        ("end\n", "", "its end is missing"),
        (" a.txt", " ../a.txt", "is damaged at line 2"),
        (" a.txt", " .git/config", "is damaged at line 2"),
        ("end\n", "<<<<<<< HEAD\nend\n", "holds a conflict"),
    ],
)
def test_a_record_that_cannot_be_read_is_refused(ported, old, new, message):
    pair = ported({"a.txt": TEXT})
    edit(pair.port / ".opferry/record", old, new)
    append(pair.upstream / "a.txt", "more\n")
    assert message in pair.refusal()


def test_a_lost_base_makes_a_conflict_of_each_difference(ported):
    pair = ported({"a.txt": TEXT})
    [base] = (pair.port / ".opferry/base").iterdir()
    base.write_bytes(base.read_bytes()[:-3])
    edit(pair.port / "a.txt", "line 0\n", "mine\n")
    edit(pair.upstream / "a.txt", "line 11\n", "theirs\n")
    assert "is missing or damaged" in pair.sync(status=1).stdout
    assert CONFLICT.findall(pair.text("a.txt")) == [
        ("mine\n", "line 0\n"),
        ("line 11\n", "theirs\n"),
    ]


def test_what_upstream_keeps_out_of_git_is_not_stored(ported):
    pair = ported({".gitignore": ".env\n", ".env": "TOKEN=1\n"})
    assert " file .env\n" in pair.text(".opferry/record")
    assert len(list((pair.port / ".opferry/base").iterdir())) == 1


def test_with_no_record_what_is_replaced_is_saved_and_named(ported):
    pair = ported({"a.cpp": SOURCE, "same.txt": TEXT})
    shutil.rmtree(pair.port / ".opferry")
    append(pair.port / "a.cpp", "// mine\n")
    append(pair.port / "opferry_runtime/opferry/tensor.h", "// mine\n")
    (pair.port / "own.txt").write_text("mine\n")
    before = snapshot(pair.port)

    synced = pair.sync()

    assert synced.outcomes == {"a.cpp": "saved", "opferry_runtime/opferry/tensor.h": "saved"}
    for name in synced.outcomes:
        assert (
            f"saved  {name} (replaced; the old file is .opferry/saved/{name}.orig)" in synced.stdout
        )
        assert (pair.port / f".opferry/saved/{name}.orig").read_bytes() == before[name]
    assert (pair.text("a.cpp"), pair.text("own.txt")) == (CONVERTED, "mine\n")


def test_a_saved_file_is_never_replaced(ported):
    pair = ported({"a.txt": TEXT})
    for text in ("first\n", "second\n"):
        (pair.port / ".opferry/record").unlink()
        (pair.port / "a.txt").write_text(text)
        pair.sync()
    saved = snapshot(pair.port / ".opferry/saved", with_record=True)
    assert saved == {"a.txt.orig": b"first\n", "a.txt.orig.2": b"second\n"}


# A file of the runtime as release 0.1.0 wrote it, with no line that says so.
RELEASED_NAME = "opferry_runtime/opferry/deterministic/index_add.h"
RELEASED_TEXT = """// index_add, on the kernel library's kernel while determinism is asked for.
#pragma once

#include "opferry/kernel_ops/index_add.h"
#include "opferry/ops.h"

OPFERRY_DETAIL_OPEN_ROUTE(index_add, kernel_ops::index_add_)
"""


def test_the_runtime_of_the_first_release_is_known_for_ours(tmp_path):
    write_files(tmp_path / "upstream", {"a.cpp": SOURCE})
    write_files(tmp_path / "port", {"a.cpp": CONVERTED, RELEASED_NAME: RELEASED_TEXT})
    assert Pair(tmp_path / "upstream", tmp_path / "port").sync().outcomes == {
        RELEASED_NAME: "removed"
    }
