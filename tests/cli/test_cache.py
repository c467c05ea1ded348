"""The cache: that it is used, notices every change, and survives what happens to it."""

import ctypes
import json
import os
import shutil
import stat
import subprocess
import time

import pytest

from support import run
from support.language_server import LanguageServer
from support.paths import package_root
from support.program import program
from support.samples import CONVERTED, INCLUDE, SOURCE


class Bench:
    """A project, a cache of its own, and a PyTorch that precompiles in a few seconds."""

    def __init__(self, folder, torch):
        self.folder, self.torch = folder, torch
        self.cache = folder / "cache"
        self.source = folder / "in" / "a.cpp"
        self.source.parent.mkdir()
        self.source.write_text(SOURCE)

    def command(self, *options, output="out", executable=None):
        words = ["convert", self.source, "-o", self.folder / output, "--torch-root", self.torch]
        return ["env", f"OPFERRY_CACHE_DIR={self.cache}", executable or program(), *words, *options]

    def convert(self, *options, status=0, before=(), executable=None):
        run([*before, *self.command(*options, executable=executable)], status=status)
        return (self.folder / "out" / "a.cpp").read_text()

    def entries(self, pattern):
        """An entry that is written again gets a new inode."""
        return {path.name: path.stat().st_ino for path in self.cache.glob(f"*/{pattern}")}


@pytest.fixture(scope="module")
def small_torch(tmp_path_factory):
    """The real headers, of which the two that include everything include only the tensor's."""
    root = tmp_path_factory.mktemp("torch")
    shutil.copytree(package_root("torch") / "include", root / "include", copy_function=os.symlink)
    for name in ("torch/extension.h", "ATen/ATen.h"):
        (root / "include" / name).unlink()
        (root / "include" / name).write_text("#pragma once\n#include <ATen/core/TensorBody.h>\n")
    return root


@pytest.fixture
def cold(tmp_path, small_torch):
    return Bench(tmp_path, small_torch)


@pytest.fixture(scope="module")
def filled_cache(tmp_path_factory, small_torch):
    bench = Bench(tmp_path_factory.mktemp("filled"), small_torch)
    bench.convert()
    return bench.cache


@pytest.fixture
def warm(cold, filled_cache):
    shutil.copytree(filled_cache, cold.cache)
    copied = cold.entries("*.pch")
    assert cold.convert() == CONVERTED
    assert cold.entries("*.pch") == copied, "a cache that was moved is still good"
    return cold


def test_an_unchanged_file_is_not_parsed_again(warm):
    entries = warm.entries("*")
    warm.source.touch()
    assert warm.convert() == CONVERTED
    assert warm.entries("*") == entries


def test_an_edit_is_noticed_whatever_the_files_time(warm):
    times = warm.source.stat()
    warm.source.write_text(SOURCE.replace("size(0)", "dim(  )"))
    os.utime(warm.source, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert "opferry::dim(x" in warm.convert()


def test_other_headers_and_flags_are_noticed(warm):
    first, second = warm.folder / "first", warm.folder / "second"
    first.mkdir()
    second.mkdir()
    warm.source.write_text(INCLUDE + "#include <t.h>\nlong f(T x) { return x.size(0); }\n")
    flags = ["--", f"-I{first}", f"-I{second}"]
    tensor, box = "using T = at::Tensor;\n", "struct T { long size(int); };\n"

    assert "x.size(0)" in warm.convert(*flags, status=1)
    (second / "t.h").write_text(tensor)
    assert "opferry::size(x, 0)" in warm.convert(*flags)
    (second / "t.h").write_text(box)
    assert "x.size(0)" in warm.convert(*flags)
    (first / "t.h").write_text(tensor)
    assert "opferry::size(x, 0)" in warm.convert(*flags)
    assert "x.size(0)" in warm.convert("--", f"-I{second}")


def test_a_header_that_a_macro_names_is_noticed_once_it_is_an_input(warm):
    warm.source.write_text(INCLUDE + 'using T = at::Tensor;\n#define H "h.h"\n#include H\n')
    warm.source.with_name("h.h").write_text("long f(T x) { return x.size(0); }\n")
    warm.convert()
    warm.source = warm.source.parent
    warm.convert()
    assert "opferry::size(x, 0)" in (warm.folder / "out/h.h").read_text()


def test_rules_are_noticed(warm):
    warm.source.write_text(INCLUDE + "#include <cstdio>\n" + 'int i = std::puts("");\n')
    rules = warm.folder / "rules.yaml"
    assert "std::puts" in warm.convert()
    for name in ("say", "tell"):
        rules.write_text(f"- {{id: a, external: true, function: puts, to: {name}($args)}}\n")
        assert f"int i = {name}(" in warm.convert("--rules", rules)


def test_another_build_of_the_program_parses_again(warm):
    parses = warm.entries("parse-*")
    assert warm.convert(executable=shutil.copy(program(), warm.folder)) == CONVERTED
    assert len(warm.entries("parse-*")) == len(parses) + 1


def test_a_changed_pytorch_header_is_noticed(cold):
    cold.torch = shutil.copytree(cold.torch, cold.folder / "torch", symlinks=True)
    cold.source.write_text(INCLUDE + "long f(Added x) { return x.size(0); }\n")
    cold.convert(status=1)
    with (cold.torch / "include/torch/extension.h").open("a") as header:
        header.write("using Added = at::Tensor;\n")
    assert "opferry::size(x, 0)" in cold.convert(status=None)


def test_the_language_server_notices_a_changed_pytorch_header_on_saving(cold):
    def finds_size():
        return any("opferry::size(x, 0)" in each["message"] for each in server.diagnostics())

    torch = shutil.copytree(cold.torch, cold.folder / "torch", symlinks=True)
    cold.source.write_text(INCLUDE + "long f(Added x) { return x.size(0); }\n")
    command = ["env", f"OPFERRY_CACHE_DIR={cold.cache}", program(), "lsp", "--torch-root", torch]
    server = LanguageServer(command)
    with server.process:
        server.open(cold.source)
        assert not finds_size()
        server.notify("didSave", cold.source, {})  # The server now trusts the headers again.
        assert not finds_size()
        with (torch / "include/torch/extension.h").open("a") as header:
            header.write("using Added = at::Tensor;\n")
        server.notify("didSave", cold.source, {})
        assert finds_size()


@pytest.mark.parametrize("pattern", ["*", "*.pch"])
def test_damage_is_survived(warm, pattern):
    for path in warm.cache.glob(f"*/{pattern}"):
        times, content = path.stat(), bytearray(path.read_bytes())
        content[len(content) // 2 :: 7] = bytes(len(content[len(content) // 2 :: 7]))
        path.write_bytes(content)
        os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert warm.convert() == CONVERTED
    warm.source.write_text(SOURCE + "\n")
    assert warm.convert() == CONVERTED + "\n"


def test_runs_share_the_cache_and_outlive_one_that_is_killed(cold):
    victim = subprocess.Popen(cold.command(), stdout=subprocess.DEVNULL)
    while not cold.entries("*.lock"):
        assert victim.poll() is None
        time.sleep(0.01)
    others = [
        subprocess.Popen(cold.command(output=name), stdout=subprocess.DEVNULL) for name in "abc"
    ]
    victim.kill()
    victim.wait()
    assert [other.wait() for other in others] == [0, 0, 0]
    assert [(cold.folder / name / "a.cpp").read_text() for name in "abc"] == [CONVERTED] * 3
    assert len(cold.entries("*.pch")) == 1


def test_a_cache_that_cannot_be_written_is_done_without(cold):
    cold.cache.write_text("not a folder")
    assert cold.convert() == CONVERTED


def test_a_disk_with_no_room_for_the_headers_is_survived(cold):
    assert (
        cold.convert(before=["prlimit", "--fsize=2000000", "env", "TMPDIR=/no/such"]) == CONVERTED
    )
    assert cold.entries("*.pch") == {}


def test_the_size_is_bounded_and_the_oldest_go_first(warm):
    def size():
        return sum(path.stat().st_size for path in warm.cache.glob("*/*"))

    limit = size() // 2**20 + 2
    precompiled = warm.entries("*.pch")
    foreign = warm.cache / "not ours"
    foreign.write_text("")
    for count in range(20):
        warm.source.write_text(SOURCE + "\n" * count)
        warm.convert(before=["env", f"OPFERRY_CACHE_MIB={limit}"])
    assert size() <= limit * 2**20
    assert 0 < len(warm.entries("parse-*")) < 20
    assert warm.entries("*.pch") == precompiled
    assert foreign.exists()


def test_it_is_private(filled_cache):
    for path in [filled_cache, *filled_cache.rglob("*")]:
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path


def test_a_link_in_place_of_its_folder_is_not_followed(cold):
    elsewhere = cold.folder / "elsewhere"
    elsewhere.mkdir()
    cold.cache.mkdir()
    (cold.cache / "entries-1").symlink_to(elsewhere)
    assert cold.convert() == CONVERTED
    assert list(elsewhere.iterdir()) == []


# A library that is large enough to get a preamble. Its macros decide whether `Value` is a tensor.
LIBRARY = {
    "lib/lib.h": """#pragma once
#include <lib/bulk.h>
#include <lib/box.h>
#define LIB_VERSION 2
#define LIB_JOIN(a, b) a##b
#if LIB_JOIN(LIB_, BOXED) || __has_include(<lib/boxes_please.h>)
using Value = Box;
#else
using Value = at::Tensor;
#endif
#ifdef LIB_CHECK
inline constexpr int checked = sizeof(LIB_CHECK(at::Tensor()));
#endif
""",
    "lib/box.h": "#pragma once\nstruct Box { long size(int); };\n",
    "lib/bulk.h": "".join(f"struct Filler{i} {{ int first, second; }};\n" for i in range(5000)),
    "lib/unguarded.h": "struct Once { at::Tensor value; };\n",
}
OPENING = "#include <lib/unguarded.h>\n#include <lib/lib.h>\n"
BODY = "long f(Value x, Once y) { return x.size(0) + y.value.size(1); }\n"


class OpenWatch:
    """Tells whether a file is opened, which a header in a preamble is not."""

    IN_OPEN = 0x20

    def __init__(self, path):
        libc = ctypes.CDLL(None)
        self.events = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        assert libc.inotify_add_watch(self.events, bytes(path), self.IN_OPEN) >= 0

    def count(self):
        try:
            return len(os.read(self.events, 4096))
        except BlockingIOError:
            return 0
        finally:
            os.close(self.events)


class Preambled:
    """A file whose opening has a preamble, and a second cache that never has one."""

    def __init__(self, bench):
        self.bench = bench
        self.library = bench.folder / "library"
        (self.library / "lib").mkdir(parents=True)
        for name, text in LIBRARY.items():
            (self.library / name).write_text(text)
        self.plain_cache = shutil.copytree(bench.cache, bench.folder / "plain-cache")
        self.edits = 0
        self.used_preamble = False

    def check(self, cache, flags):
        command = ["env", f"OPFERRY_CACHE_DIR={cache}", program(), "check", "--format=json"]
        command += [self.bench.source.parent, "--torch-root", self.bench.torch]
        command += ["--", *flags, f"-I{self.library}", f"-I{self.bench.source.parent}"]
        return json.loads(run(command, status=1).stdout)

    def sizes(self, opening=OPENING, body=BODY, flags=()):
        """Edits the file, and counts its calls of a tensor's size(), the same warm as cold."""
        self.edits += 1
        self.bench.source.write_text(f"{INCLUDE}{opening}{body}// {self.edits}\n")
        for kind in ("openings", "parse"):
            for entry in self.plain_cache.glob(f"*/{kind}-*"):
                entry.unlink()
        cold = self.check(self.plain_cache, flags)
        bulk = OpenWatch(self.library / "lib/bulk.h")
        assert self.check(self.bench.cache, flags) == cold
        self.used_preamble = bulk.count() == 0
        return sum(finding["api"] == "at::Tensor::size" for finding in cold["findings"])

    def settle(self, *arguments, **keywords):
        """The first parse notes the opening, the second makes the preamble, the third has it."""
        (count,) = {self.sizes(*arguments, **keywords) for _ in range(3)}
        return count


@pytest.fixture
def preambled(warm):
    file = Preambled(warm)
    assert file.settle() == 2
    assert file.used_preamble
    return file


def test_a_preamble_outlasts_what_it_does_not_depend_on(preambled):
    made = preambled.bench.entries("preamble-*.pch")
    branches = "#ifdef WITH_MORE\nlong g(Value x) { return x.size(0); }\n#endif\n"
    header = preambled.bench.source.with_name("own.h")
    header.write_text(f"#ifndef OWN_H\n#define OWN_H\n{OPENING}inline {BODY}#endif\n")
    for count, changes in [
        (2, {"opening": '#include "own.h"\n', "body": ""}),
        (3, {"body": BODY + branches}),
        (2, {"flags": ["-DUNRELATED=1"]}),
        (2, {"opening": f"#define UNRELATED 1\n{OPENING}#if LIB_VERSION == 2\n#endif\n"}),
    ]:
        assert preambled.sizes(**changes) == count
        assert preambled.used_preamble, changes
        header.unlink(missing_ok=True)
    assert preambled.bench.entries("preamble-*.pch") == made


def test_macros_and_flags_that_a_preamble_depends_on_are_noticed(preambled):
    assert preambled.settle("#define LIB_BOXED 1\n" + OPENING) == 1
    assert preambled.used_preamble
    assert preambled.sizes("#define LIB_BOXED 0\n" + OPENING) == 2
    assert preambled.sizes(flags=["-DLIB_BOXED"]) == 1
    assert preambled.settle() == 2
    assert preambled.used_preamble

    # The library defines this only later.
    early = "#if LIB_VERSION\n#define ARGUMENT Box\n#else\n#define ARGUMENT Value\n#endif\n"
    assert preambled.settle(early + OPENING, BODY.replace("Value", "ARGUMENT")) == 2
    # The project's own text, in the library.
    assert preambled.settle("#define LIB_CHECK(t) C10_LIKELY(true)\n" + OPENING) == 2
    assert not preambled.used_preamble
    # The project's code comes first, so the library is not there yet.
    assert preambled.sizes("long g(Value x) { return x.size(0); }\n" + OPENING) == 2


def test_headers_that_a_preamble_depends_on_are_noticed(preambled):
    (preambled.library / "lib/boxes_please.h").write_text("")
    assert preambled.settle() == 1
    assert preambled.used_preamble
    (preambled.library / "lib/box.h").write_text("using Box = at::Tensor;\n")
    assert preambled.sizes() == 2

    nearer = preambled.bench.folder / "nearer"
    (nearer / "lib").mkdir(parents=True)
    assert preambled.settle(flags=[f"-I{nearer}"]) == 2
    (nearer / "lib/box.h").write_text(LIBRARY["lib/box.h"])
    assert preambled.sizes(flags=[f"-I{nearer}"]) == 1

    for path in preambled.bench.cache.glob("*/preamble-*.pch"):
        path.write_bytes(path.read_bytes()[::-1])
    assert preambled.sizes() == 2


def test_a_vendored_header_that_comes_to_use_pytorch_is_converted(warm):
    preambled = Preambled(warm)
    vendored = warm.source.parent / "third_party"
    vendored.mkdir()
    preambled.library = preambled.library.rename(vendored / "library")
    # It takes a name of PyTorch's to make a header the project's.
    for name in ("lib/lib.h", "lib/unguarded.h"):
        (preambled.library / name).write_text(LIBRARY[name].replace("at::Tensor", "Alias"))
    alias = warm.folder / "alias.h"
    alias.write_text("using Alias = at::Tensor;\n")
    opening = f'#include "{alias}"\n{OPENING}'
    assert preambled.settle(opening) == 2
    assert preambled.used_preamble
    with (preambled.library / "lib/box.h").open("a") as header:
        header.write("inline long g(at::Tensor x) { return x.size(0); }\n")
    assert preambled.settle(opening) == 3
