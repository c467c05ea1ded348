"""opferry against `clang++-22 -fsyntax-only` on the same files. Fails if a target is missed."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from measuring import Cost, measure, median, opferry, print_heading, print_row
from scoreboard.packages import load_packages
from support import cuda_home, torch_framework
from support.corpus import project_source

ROUNDS = 9
FILES = ("torchsort/isotonic_cpu.cpp", "torchsort/isotonic_cuda.cu")
MAX_WARM_MEGABYTES = 500
NVCC_SWITCHES = ("HALF_OPERATORS", "HALF_CONVERSIONS", "BFLOAT16_CONVERSIONS", "HALF2_OPERATORS")
# What mmcv's build compiles, under its mmcv/ops/csrc.
MMCV_SOURCES = ("pytorch/*.cpp", "pytorch/cpu/*.cpp", "pytorch/cuda/*.cpp", "pytorch/cuda/*.cu")
MMCV_INCLUDES = ("pytorch", "common", "common/cuda")


def plain_parse(source: Path, flags: Sequence[str] = ()) -> Cost:
    """Of a CUDA file, only the host's pass. One that Clang finds errors in is still parsed."""
    command = ["clang++-22", "-fsyntax-only", "-std=c++17", "-w", "-DTORCH_EXTENSION_NAME=module"]
    command += [*torch_framework().compile_flags, f"-isystem{cuda_home()}/include", *flags]
    if source.suffix == ".cu":
        command += ["--cuda-host-only", "-nocudalib", f"--cuda-path={cuda_home()}"]
        command += [
            f"-isystem{cuda_home()}/include/cccl",
            *(f"-D__CUDA_NO_{name}__" for name in NVCC_SWITCHES),
        ]
    return measure([*command, source], worst_status=1 if flags else 0)


class Editor:
    def __init__(self, cache: Path) -> None:
        self.server = subprocess.Popen(
            opferry(cache, "lsp"), stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )

    def exchange(self, **message: object) -> Any:
        """Sends a message, and returns the server's next one."""
        assert self.server.stdin
        assert self.server.stdout
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()
        length = int(self.server.stdout.readline().split(b":")[1])
        self.server.stdout.readline()
        return json.loads(self.server.stdout.read(length))


def edit_to_diagnostics(source: Path, cache: Path) -> float:
    editor, text = Editor(cache), source.read_text()
    document = {"uri": source.as_uri(), "languageId": "cpp", "version": 0}
    editor.exchange(method="initialize", id=1, params={})
    opened = editor.exchange(
        method="textDocument/didOpen", params={"textDocument": {**document, "text": text}}
    )
    times = []
    for version in range(1, ROUNDS + 1):
        change = {"text": f"{text}\nlong typed(at::Tensor x) {{ return x.size({version}); }}\n"}
        parameters = {"textDocument": {**document, "version": version}, "contentChanges": [change]}
        start = time.perf_counter()
        published = editor.exchange(method="textDocument/didChange", params=parameters)
        times.append(time.perf_counter() - start)
        assert len(published["params"]["diagnostics"]) == len(opened["params"]["diagnostics"]) + 2
    editor.server.communicate()
    return statistics.median(times)


def row(case: str, plain: float, seconds: float, target: float, megabytes: float | None) -> bool:
    memory = "" if megabytes is None else f"{megabytes:.0f}"
    print_row(case, f"{plain:.1f}", f"{seconds:.3f}", f"{plain / seconds:.1f}", target, memory)
    return plain / seconds >= target


def one_file(source: Path, cache: Path) -> bool:
    check = opferry(cache, "check", source)

    def after_edit(number: int) -> Cost:
        with source.open("a") as file:
            file.write(f"\nint edit{number};\n")
        return measure(check, worst_status=1)

    plain = median(plain_parse(source) for _ in range(3)).seconds
    cold = measure(check, worst_status=1)
    edited = median(map(after_edit, range(ROUNDS)))
    same = median(measure(check, worst_status=1) for _ in range(ROUNDS))
    kind = source.suffix
    return all(
        [
            row(f"{kind}, empty cache", plain, cold.seconds, 1.5, cold.megabytes),
            row(f"{kind}, edited", plain, edited.seconds, 30, edited.megabytes),
            row(f"{kind}, unchanged", plain, same.seconds, 200, same.megabytes),
            row(f"{kind}, language server", plain, edit_to_diagnostics(source, cache), 50, None),
            edited.megabytes <= MAX_WARM_MEGABYTES,
        ]
    )


def whole_package(scratch: Path, sample: int) -> bool:
    package, cores = load_packages()["mmcv"], len(os.sched_getaffinity(0))
    root = package.unpack(scratch)
    native = root / "mmcv/ops/csrc"
    flags = ["-DMMCV_WITH_CUDA", *(f"-I{native / folder}" for folder in MMCV_INCLUDES)]
    sources = [path for pattern in MMCV_SOURCES for path in sorted(native.glob(pattern))]
    with ThreadPoolExecutor(cores) as pool:
        costs = list(pool.map(lambda path: plain_parse(path, flags), sources[::sample]))
    plain = statistics.mean(cost.seconds for cost in costs) * len(sources) / cores

    cache = scratch / "mmcv-cache"
    command = opferry(cache, "convert", root, "-o", scratch / "out", *package.options(), *flags)
    cold = measure(command, worst_status=1)
    met = row(
        f"mmcv, empty cache, {len(costs)} of {len(sources)} parsed plainly",
        plain,
        cold.seconds,
        10,
        cold.megabytes,
    )
    for entry in cache.glob("*/parse-*"):
        entry.unlink()
    warm = measure(command, worst_status=1)
    row("mmcv, every file edited", plain, warm.seconds, 10, warm.megabytes)
    return met and warm.megabytes <= MAX_WARM_MEGABYTES


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/benchmark speed")
    parser.add_argument(
        "--sample",
        type=int,
        default=1,
        metavar="N",
        help="time plain parses of every Nth file of mmcv; 0 leaves mmcv out",
    )
    sample = parser.parse_args().sample
    print_heading("Case", "Clang, s", "opferry, s", "Times faster", "Target", "Peak MB")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        root = project_source("torchsort", scratch)
        met = [one_file(root / file, scratch / f"cache{i}") for i, file in enumerate(FILES)]
        if sample > 0:
            met.append(whole_package(scratch, sample))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
