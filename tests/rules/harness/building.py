"""Builds a file of examples against a framework, setting aside those that do not compile."""

import fcntl
import hashlib
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from support import BUILD, ROOT, Framework, link_module, paddle_framework, run, torch_framework
from support.comparing import markers
from support.modules import compile_object, compiler, tvm_ffi_framework
from support.paths import package_root
from support.targets import runtime_sources

from . import sources

WORK = BUILD / "rule-examples"
INCLUDE = Path(__file__).parent / "include"

_REMOVED = ROOT / "lib/parse/prelude/torch/removed.h"
_FLAGS = ("-std=c++17", "-O0", "-fPIC", "-fvisibility=hidden", "-w")
# Clang's precompiled headers hold instantiated templates, which makes PyTorch's headers nearly
# free. Converted code is built with GCC, as users build it.
_CLANG = shutil.which("clang++-22")


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


@contextmanager
def locked(folder: Path) -> Iterator[Path]:
    """Makes `folder`, and keeps other test runs out of it."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield folder


def build_original(source: str, folder: Path) -> dict[int, str]:
    """Leaves FOLDER/examples.so, and returns the compiler's errors by example."""
    framework = torch_framework()
    flags = [*_FLAGS, *framework.compile_flags, "-DTORCH_EXTENSION_NAME=examples"]
    command = [*compiler(), *flags]
    if _CLANG:
        # Later versions mangle some templates differently from GCC, which built PyTorch.
        flags.append("-fclang-abi-compat=17")
        command = [_CLANG, *flags, "-ferror-limit=0", "-include-pch", _precompiled_torch(flags)]
    # Examples of what PyTorch has removed are built on the declarations that opferry parses with.
    command += ["-include", _REMOVED]
    headers = [path.read_bytes() for path in (*sorted(INCLUDE.rglob("*.h")), _REMOVED)]
    stamp = folder / f"{digest(source, command, headers)}.built"
    if stamp.exists():
        return {}
    shutil.rmtree(folder, ignore_errors=True)
    errors = _build(framework, [*command, "-isystem", INCLUDE / "torch"], source, folder)
    if not errors:
        stamp.touch()
    return errors


def build_converted(source: str, roots: Sequence[Path], folder: Path) -> dict[int, str]:
    """Like build_original, with the runtime's headers under `roots`."""
    framework = paddle_framework()
    command = [*compiler(), *_FLAGS, *framework.compile_flags, "-DPADDLE_EXTENSION_NAME=examples"]
    # A user's file may declare paddle::add and its kin first. Argument-dependent lookup must not
    # divert the runtime's own calls to them.
    command += ["-include", "paddle/phi/api/ext/tensor_compat.h"]
    command += [f"-I{root}" for root in (*roots, INCLUDE / "paddle")]
    return _build(framework, command, source, folder)


def build_for_tvm_ffi(source: str, roots: Sequence[Path], folder: Path) -> dict[int, str]:
    """Like build_converted. The examples are still run through pybind11: Paddle's copy of it."""
    framework = tvm_ffi_framework()
    command = [*compiler(), *_FLAGS, *framework.compile_flags, "-DOPFERRY_EXTENSION_NAME=examples"]
    command += ["-isystem", package_root("paddle") / "include/third_party"]
    command += ["-include", "pybind11/pybind11.h"]
    command += [f"-I{root}" for root in (*roots, INCLUDE / "tvm_ffi")]
    runtime = [
        compile_object(framework, path, folder / f"{path.stem}.o", include_dirs=roots)
        for path in runtime_sources(roots)
    ]
    return _build(framework, command, source, folder, runtime)


def _precompiled_torch(flags: Sequence[str]) -> Path:
    header = package_root("torch") / "include/torch/extension.h"
    version = run([_CLANG, "--version"]).stdout
    with locked(WORK / f"header-{digest(version, flags, header.stat().st_mtime_ns)}") as folder:
        output = folder / "torch.pch"
        if not output.exists():
            (folder / "torch.h").write_text("#include <torch/extension.h>\n")
            precompile = ["-fpch-instantiate-templates", "-x", "c++-header", folder / "torch.h"]
            run([_CLANG, *flags, *precompile, "-o", output])
    return output


def _build(
    framework: Framework,
    command: Sequence[str | Path],
    source: str,
    folder: Path,
    objects: Sequence[Path] = (),
) -> dict[int, str]:
    folder.mkdir(parents=True, exist_ok=True)
    errors: dict[int, str] = {}
    while True:
        (folder / "examples.cpp").write_text(sources.without(source, errors))
        result = run([*command, "-c", "examples.cpp"], cwd=folder, status=None)
        if result.returncode == 0:
            break
        blamed = markers.blame(result.stderr, source)
        if blamed.keys() <= errors.keys():
            raise AssertionError(f"{folder}/examples.cpp does not compile:\n{result.stderr[:6000]}")
        errors |= blamed
    link_module(framework, [folder / "examples.o", *objects], folder / "examples.so")
    return errors
