"""Files that PyTorch saved load without it, PyTorch loads the port's, and bad ones are refused."""

import collections
import io
import os
import pickle
import random
import shutil
import zipfile

import pytest

from python.ports import PROGRAMS, converted, on_paddle, on_pytorch

SCRIPT = "checkpoints.py"
WHOLE = ("archive", "legacy", "mapped", "rare", "trusted-model", "trusted-object")
SCRAMBLED = 150


class RunsCode:
    def __init__(self, trace):
        self.trace = trace

    def __reduce__(self):
        return os.mkdir, (str(self.trace),)


def rewritten(archive, change, compression=zipfile.ZIP_STORED):
    """`change` is given each member's name and bytes, and returns the new bytes, or None."""
    result = io.BytesIO()
    with zipfile.ZipFile(archive) as old, zipfile.ZipFile(result, "w", compression) as new:
        for name in old.namelist():
            if (data := change(name.partition("/")[2], old.read(name))) is not None:
                new.writestr(name, data)
    return result.getvalue()


def without_checksums(archive):
    """As PyTorch saves after set_crc32_options(False)."""
    with zipfile.ZipFile(io.BytesIO(archive)) as members:
        for member in members.infolist():
            archive = archive.replace(member.CRC.to_bytes(4, "little"), bytes(4))
    return archive


def variants(folder):
    archive, legacy = ((folder / f"{name}.pt").read_bytes() for name in ("mapped", "legacy"))

    def with_member(wanted, change):
        return rewritten(io.BytesIO(archive), lambda n, data: change(data) if n == wanted else data)

    def with_pickle(data):
        return with_member("data.pkl", lambda _: data)

    attack = pickle.dumps(RunsCode(folder / "trace"), 2)
    on_gpu = with_member("data.pkl", lambda data: data.replace(b"\3\0\0\0cpu", b"\6\0\0\0cuda:1"))
    one = b"\0\0\x80?"
    return {
        "compressed": rewritten(io.BytesIO(archive), lambda _, data: data, zipfile.ZIP_DEFLATED),
        "unchecked": without_checksums(archive),
        "moved": on_gpu,
        "on-gpu": on_gpu,
        "empty": b"",
        "pointer": b"version https://git-lfs.github.com/spec/v1\n",
        "safetensors": b"\x08\0\0\0\0\0\0\0{}      ",
        "cut": archive[: len(archive) // 2],
        "legacy-cut": legacy[:-10],
        "flipped": archive.replace(one + b"\0\0\0@", one + b"\0\0\1@"),
        "no-storage": with_member("data/0", lambda _: None),
        "short-storage": with_member("data/0", lambda data: data[:-4]),
        "no-pickle": with_member("data.pkl", lambda _: None),
        "outside": with_member("data.pkl", lambda data: data.replace(b"QK\x0c", b"QK\x7f")),
        "code": with_pickle(attack),
        "bare-code": attack,
        "legacy-code": legacy[: legacy.index(b".") + 1] + attack,
        "changes-class": with_pickle(b"\x80\2ccollections\nCounter\nN}X\1\0\0\0aK\1s\x86b."),
        "changes-dtype": with_pickle(b"\x80\2ctorch\nfloat32\nK\1b."),
        "objects": b"\x80\2cnumpy\ndtype\nX\2\0\0\0O8\x85R.",
    }


def scrambled(folder):
    """With right checksums, so that the damage reaches the reader of the pickle."""
    chance = random.Random(0)

    def change(name, data):
        at = chance.randrange(len(data))
        return data[:at] + chance.randbytes(1) + data[at + 1 :] if name == "data.pkl" else data

    return {f"scrambled{n}": rewritten(folder / "mapped.pt", change) for n in range(SCRAMBLED)}


Seen = collections.namedtuple("Seen", "by_pytorch by_port resaved folder")


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    def result_in(folder):
        return pickle.loads((folder / "seen.pickle").read_bytes())

    root = tmp_path_factory.mktemp("checkpoints")
    (original := root / "original").mkdir()
    on_pytorch(PROGRAMS / SCRIPT, "save", original, "load", original)
    folder = shutil.copytree(original, root / "loaded", ignore=shutil.ignore_patterns("again"))
    for name, content in (variants(folder) | scrambled(folder)).items():
        (folder / f"{name}.pt").write_bytes(content)
    on_paddle(converted(SCRIPT, root), SCRIPT, "load", folder)
    for path in folder.glob("again/scrambled*"):
        path.unlink()
    on_pytorch(PROGRAMS / SCRIPT, "load", folder / "again")
    return Seen(result_in(original), result_in(folder), result_in(folder / "again"), folder)


@pytest.mark.parametrize("name", WHOLE)
def test_the_port_loads_what_pytorch_does(seen, name):
    assert isinstance(seen.by_pytorch[name], list)
    assert seen.by_port[name] == seen.by_pytorch[name]


@pytest.mark.parametrize("name", [each for each in WHOLE if each != "trusted-model"])
def test_pytorch_loads_what_the_port_saves(seen, name):
    assert seen.resaved[name] == seen.by_pytorch[name]


@pytest.mark.parametrize("name", ["compressed", "unchecked", "moved"])
def test_other_forms_of_an_archive_hold_the_same(seen, name):
    assert seen.by_port[name] == seen.by_pytorch["mapped"][:1]


@pytest.mark.parametrize(
    ("name", "kind", "cause"),
    [
        ("on-gpu", "RuntimeError", "pass map_location='cpu'"),
        ("empty", "EOFError", "empty.pt is empty"),
        ("pointer", "UnpicklingError", "it begins b'version https://git-lfs"),
        ("safetensors", "UnpicklingError", "is a safetensors file"),
        ("cut", "RuntimeError", "cut short"),
        ("legacy-cut", "RuntimeError", "is damaged: it ends"),
        ("flipped", "RuntimeError", "is damaged: Bad CRC-32"),
        ("no-storage", "RuntimeError", "should have 96 bytes, and is missing"),
        ("short-storage", "RuntimeError", "should have 96 bytes, and is of 92"),
        ("no-pickle", "RuntimeError", "it has no data.pkl"),
        ("outside", "RuntimeError", "needs 139 elements of a storage that has 24"),
        ("code", "UnpicklingError", "posix.mkdir, which could run code"),
        ("bare-code", "UnpicklingError", "posix.mkdir, which could run code"),
        ("legacy-code", "UnpicklingError", "posix.mkdir, which could run code"),
        ("changes-class", "UnpicklingError", "sets the state of a type"),
        ("changes-dtype", "UnpicklingError", "sets the state of a DataType"),
        ("objects", "UnpicklingError", "no kind of number"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(seen, name, kind, cause):
    assert seen.by_port[name].startswith(kind)
    assert cause in seen.by_port[name]
    assert not (seen.folder / "trace").exists()


def test_a_changed_byte_gives_a_result_or_an_error_that_names_the_file(seen):
    outcomes = {f"scrambled{n}": seen.by_port[f"scrambled{n}"] for n in range(SCRAMBLED)}
    errors = {name: each for name, each in outcomes.items() if isinstance(each, str)}
    assert len(errors) > SCRAMBLED / 2
    assert {name: each for name, each in errors.items() if f"{name}.pt" not in each} == {}
