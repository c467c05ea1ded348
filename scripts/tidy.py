"""Runs clang-tidy on the project's C++ and CUDA, one file to a core. scripts/lint calls it.

Code written against PyTorch is left out: it is the converter's input, and not our style.
Arguments are parts of paths, and choose the files to check.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import sysconfig
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support.paths import BUILD, ROOT
from support.targets import runtime_roots

CUDA = Path(os.environ["CUDA_HOME"])
PADDLE = Path(sysconfig.get_path("platlib"), "paddle")
RUNTIME_ROOTS = [root for root in runtime_roots() if root != ROOT / "kernels"]
BINDINGS = sorted(path for root in RUNTIME_ROOTS for path in root.glob("opferry/bindings/*.cpp"))

_USES_PYTORCH = re.compile(r'^#include [<"](torch|ATen|c10)/', re.MULTILINE)
_LIBRARY_HEADERS = [
    PADDLE / "include",
    PADDLE / "include" / "third_party",
    CUDA / "include",
    CUDA / "include" / "cccl",
    sysconfig.get_path("include"),
]
_RUNTIME_FLAGS = [
    "-std=c++17",
    "-Wno-pragma-once-outside-header",
    *(f"-isystem{folder}" for folder in _LIBRARY_HEADERS),
]
_PADDLE_FLAGS = [
    *(f"-I{root}" for root in runtime_roots()),
    "-DOPFERRY_WITH_KERNELS",
    *("-DPADDLE_WITH_CUSTOM_KERNEL", "-DPADDLE_EXTENSION_NAME=module", "-fopenmp"),
]
_TVM_FFI_FLAGS = [
    *(f"-I{root}" for root in runtime_roots("tvm-ffi")),
    f"-isystem{PADDLE.with_name('tvm_ffi') / 'include'}",
    "-DOPFERRY_WITH_CUDA",
]
_CUDA_FLAGS = [
    *("-xcuda", "--cuda-host-only", "-nocudalib", f"--cuda-path={CUDA}"),
    "-Wno-unknown-cuda-version",
]


def sources() -> list[Path]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    # Only generated files include the last of these.
    patterns = ["*.cpp", "*.cc", "*.cu", "tests/rules/*/example.h"]
    names = subprocess.check_output([*command, *patterns], cwd=ROOT, text=True)
    paths = [ROOT / name for name in names.split("\0") if not name.startswith("test_corpus/")]
    paths = [path for path in paths if path not in BINDINGS]
    return [path for path in paths if path.is_file() and not _USES_PYTORCH.search(path.read_text())]


def all_runtime_headers() -> Path:
    """One file that includes them all, so that Paddle's headers are parsed once."""
    names = [path.relative_to(root) for root in RUNTIME_ROOTS for path in root.glob("*/**/*.h")]
    file = BUILD / "lint" / "runtime_headers.cu"
    file.parent.mkdir(parents=True, exist_ok=True)
    lines = [f'#include "{name}"' for name in sorted(names)]
    for path in BINDINGS:
        lines += ["#undef PADDLE_EXTENSION_NAME", f"#define PADDLE_EXTENSION_NAME {path.stem}"]
        lines.append(f'#include "{path}"  // NOLINT(bugprone-suspicious-include)')
    file.write_text("\n".join(lines) + "\n")
    return file


def preprocessor_flags(command: str) -> Iterator[str]:
    """The part of an nvcc command that Clang understands too."""
    return (word for word in shlex.split(command) if word.startswith(("-I", "-D")))


def arguments(file: Path, database: dict[Path, str]) -> list[str]:
    if file.is_relative_to(ROOT / "examples"):
        return [str(file), "--", "-std=c++20", f"-I{ROOT / 'include'}"]
    if file in database and file.suffix != ".cu":
        return ["-p", str(BUILD), str(file)]
    flags = [*_RUNTIME_FLAGS, *(_CUDA_FLAGS if file.suffix == ".cu" else ["-xc++"])]
    if file in database:
        flags += preprocessor_flags(database[file])
    elif {"tvm-ffi", "tvm_ffi"} & set(file.relative_to(ROOT).parts):
        flags += _TVM_FFI_FLAGS
    else:  # The Python tests build these, against Paddle.
        flags += [*_PADDLE_FLAGS, *(f"-I{folder}" for folder in ROOT.glob("tests/**/include"))]
    return [str(file), "--", *flags]


def check(file: Path, database: dict[Path, str]) -> bool:
    start = time.monotonic()
    command = ["clang-tidy-22", "--quiet", *arguments(file, database)]
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    passed = result.returncode == 0
    heading = f"{time.monotonic() - start:5.1f} s  {file.relative_to(ROOT)}"
    print(heading if passed else f"{heading}\n{result.stdout}", flush=True)
    return passed


def main(filters: list[str]) -> int:
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    database = {Path(entry["file"]).resolve(): entry["command"] for entry in entries}
    files = [all_runtime_headers(), *sources()]
    files = [file for file in files if not filters or any(part in str(file) for part in filters)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(lambda file: check(file, database), files))
    print(f"clang-tidy: {sum(passed)} of {len(files)} files are clean")
    return 0 if files and all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
