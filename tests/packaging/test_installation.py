"""`cmake --install` and the wheel, each used outside the checkout."""

import shutil
import sys
import zipfile

import pytest

from support import convert, run
from support.paths import BUILD, ROOT, package_root
from support.program import shared_cache
from support.samples import SOURCE, snapshot

EXAMPLE = ROOT / "test_corpus" / "rms_norm"


def assert_converts_the_example(command, folder, environment):
    options = ["-o", folder / "out", "--torch-root", package_root("torch")]
    run([*command, "convert", EXAMPLE, *options], cwd=folder, env=environment)
    assert snapshot(folder / "out") == snapshot(convert(EXAMPLE, folder / "expected").output)


def assert_needs_no_llvm(prefix, environment):
    assert "llvm" not in run(["ldd", prefix / "bin/opferry"]).stdout.lower()
    report = run([prefix / "bin/opferry", "doctor"], env=environment, status=None).stdout
    assert f"Clang's headers    {prefix}/share/opferry/clang\n" in report


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    run(["cmake", "--install", BUILD, "--prefix", folder / "first"])
    return (folder / "first").rename(folder / "moved")


def test_a_program_builds_against_the_installed_library(prefix, tmp_path, outside):
    source = shutil.copytree(ROOT / "examples/library", tmp_path / "source")
    run(
        [
            "cmake",
            "-S",
            source,
            "-B",
            tmp_path,
            "-DCMAKE_CXX_COMPILER=g++",
            f"-DCMAKE_PREFIX_PATH={prefix}",
        ]
    )
    run(["cmake", "--build", tmp_path])
    environment = {**outside, **shared_cache()}
    lines = run(
        [tmp_path / "preview", tmp_path / "a.cpp"], stdin=SOURCE, env=environment
    ).stdout.splitlines()
    assert "line 2: converted 'at::Tensor::size': becomes opferry::size(x, 0)" in lines
    assert '13 bytes at 9: "opferry/tensor.h"' in lines
    assert_needs_no_llvm(prefix, environment)


def test_the_wheel_converts_a_project(repository, tmp_path, outside):
    """pip builds it from a git URL. The hook's test installs from a clone in the same way."""
    pip = [sys.executable, "-m", "pip"]
    run(
        [
            *pip,
            "wheel",
            "--no-deps",
            "--no-cache-dir",
            "-w",
            tmp_path,
            f"git+{repository.as_uri()}",
        ],
        env=outside,
    )
    [wheel] = tmp_path.glob("*.whl")
    names = " ".join(zipfile.ZipFile(wheel).namelist())
    for part in (
        "scripts/opferry",
        "clang/include/stddef.h",
        "rules/schema.json",
        "opferry/tensor.h",
    ):
        assert part in names

    venv = tmp_path / "a venv"
    run([sys.executable, "-m", "venv", "--without-pip", venv])
    run([*pip, "--python", venv / "bin/python", "install", "--no-compile", wheel], env=outside)
    environment = {**outside, "OPFERRY_CACHE_DIR": str(tmp_path / "cache")}
    assert_needs_no_llvm(venv, environment)
    assert_converts_the_example([venv / "bin/python", "-m", "opferry"], tmp_path, environment)
