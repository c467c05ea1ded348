"""opferry against `clang++-22 -fsyntax-only` on the same files. Fails if a target is missed.

Every time is processor time, with that of all child processes.
"""

import argparse
import hashlib
import os
import re
import shutil
import statistics
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from measuring import Cost, measure, opferry, print_heading, print_row
from scoreboard.packages import load_packages
from support import cuda_home, run, torch_framework
from support.corpus import project_source
from support.language_server import LanguageServer
from support.watching import descendants

ROUNDS = 9
TYPED_EDITS = 30
FILES = ("torchsort/isotonic_cpu.cpp", "torchsort/isotonic_cuda.cu")
MAX_WARM_MEGABYTES = 500
MAX_SERVER_MEGABYTES = 1000
CUTLASS = "nvidia-cutlass==4.2.0.0"
CUTLASS_SHA256 = "f9599ada45c7bcb6bf53f7d3f0a7d154183e53451c01bfa59eecd37dd4a693f6"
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


def typical(costs: Iterable[Cost]) -> Cost:
    """The median time, and the most memory."""
    costs = list(costs)
    return Cost(
        statistics.median(cost.seconds for cost in costs),
        max(cost.megabytes for cost in costs),
        statistics.median(cost.processor_seconds for cost in costs),
    )


class Editor(LanguageServer):
    def __init__(self, cache: Path) -> None:
        super().__init__(opferry(cache, "lsp"))

    def pass_over(self, count: int) -> None:
        for _ in range(count):
            self.receive()

    def type_in(self, source: Path, version: int) -> Any:
        """Adds a function with two uses to the text on the disk. Each version has another place."""
        text = source.read_text()
        places = [found.end() for found in re.finditer(r"^}\n", text, re.MULTILINE)]
        place = places[version % len(places)]
        line = f"long typed(at::Tensor x) {{ return x.size({version}); }}\n"
        self.change(source, text[:place] + line + text[place:], version)
        return self.receive()["params"]

    def processes(self) -> list[Path]:
        """The folders in /proc of the server and of all that it keeps running."""
        return [Path(f"/proc/{pid}") for pid in (self.process.pid, *descendants(self.process.pid))]

    def processor_seconds(self) -> float:
        """So far, of every process that lives or has ended, once they are all idle."""
        time.sleep(1)
        lines = [(process / "stat").read_text() for process in self.processes()]
        ticks = [int(field) for line in lines for field in line.rpartition(")")[2].split()[11:15]]
        return sum(ticks) / os.sysconf("SC_CLK_TCK")

    def close(self) -> float:
        """At most so many megabytes were in use: each living process's peak, and a worker's."""
        statuses = "".join((process / "status").read_text() for process in self.processes())
        living = sum(map(int, re.findall(r"VmHWM:\s*(\d+) kB", statuses)))
        assert self.process.stdin
        self.process.stdin.close()
        _, self.process.returncode, usage = os.wait4(self.process.pid, 0)
        return (living + usage.ru_maxrss) * 1024 / 1e6


def edit_to_diagnostics(source: Path, cache: Path) -> Cost:
    """A mean, since the system counts a living process's time only in hundredths of a second."""
    editor = Editor(cache)
    editor.open(source)
    opened = editor.diagnostics()
    editor.type_in(source, 0)  # The cache knows the opened text, so this is the first parse.
    before = editor.processor_seconds()
    for version in range(1, TYPED_EDITS + 1):
        published = editor.type_in(source, version)
        assert len(published["diagnostics"]) == len(opened) + 2
    seconds = (editor.processor_seconds() - before) / TYPED_EDITS
    return Cost(seconds, editor.close(), seconds)


def ten_open_files(source: Path, cache: Path) -> bool:
    """Copies of `source`, each of which is opened and then edited."""
    editor = Editor(cache)
    copies = [Path(shutil.copy(source, source.with_stem(f"copy{i}"))) for i in range(10)]
    for count, copy in enumerate(copies):
        editor.open(copy)
        editor.pass_over(1 + count)  # The files that were open already are reported on again.
    for copy in copies:
        assert editor.type_in(copy, 1)["uri"] == copy.as_uri()
        editor.pass_over(len(copies) - 1)
    megabytes = editor.close()
    print_row("the language server with ten such files open", "", "", "", "", f"{megabytes:.0f}")
    return megabytes <= MAX_SERVER_MEGABYTES


def row(case: str, plain: float, cost: Cost, target: float, max_megabytes: float = 0) -> bool:
    seconds, megabytes = cost.processor_seconds, cost.megabytes
    ratio = plain / seconds
    print_row(case, f"{plain:.1f}", f"{seconds:.3f}", f"{ratio:.1f}", target, f"{megabytes:.0f}")
    return ratio >= target and (not max_megabytes or megabytes <= max_megabytes)


def after_edits(source: Path, cache: Path) -> Cost:
    def after_edit(number: int) -> Cost:
        with source.open("a") as file:
            file.write(f"\nint edit{number};\n")
        return measure(opferry(cache, "check", source), worst_status=1)

    after_edit(ROUNDS)  # This one may make a preamble.
    return typical(map(after_edit, range(ROUNDS)))


def one_file(source: Path, cache: Path) -> bool:
    check = opferry(cache, "check", source)
    plain = plain_parse(source).processor_seconds
    cold = measure(check, worst_status=1)
    edited = after_edits(source, cache)
    same = typical(measure(check, worst_status=1) for _ in range(ROUNDS))
    served = edit_to_diagnostics(source, cache)
    kind = source.suffix
    return all(
        [
            row(f"{kind}, empty cache", plain, cold, 1.5),
            row(f"{kind}, edited", plain, edited, 100, MAX_WARM_MEGABYTES),
            row(f"{kind}, unchanged", plain, same, 200),
            row(f"{kind}, language server", plain, served, 200, MAX_SERVER_MEGABYTES),
        ]
    )


def cutlass_project(scratch: Path) -> Path:
    """Our sample, with CUTLASS's headers, tools and examples in its third_party."""
    download = ["download", "--no-deps", "--only-binary=:all:", "-d", str(scratch), CUTLASS]
    run([sys.executable, "-m", "pip", *download])
    (wheel,) = scratch.glob("nvidia_cutlass-*.whl")
    if hashlib.sha256(wheel.read_bytes()).hexdigest() != CUTLASS_SHA256:
        raise SystemExit(f"{wheel.name} does not have the checksum {CUTLASS_SHA256}")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(scratch / "wheel")
    root = Path(shutil.copytree(Path(__file__).with_name("cutlass_sample"), scratch / "gemm"))
    (root / "third_party").mkdir()
    (scratch / "wheel/cutlass_library/source").rename(root / "third_party/cutlass")
    return root


def with_cutlass(scratch: Path) -> bool:
    root, cache = cutlass_project(scratch), scratch / "cutlass-cache"
    source, flags = root / "gemm.cu", [f"-I{root}/third_party/cutlass/include"]
    plain = plain_parse(source, flags).processor_seconds
    cold = measure(opferry(cache, "convert", root, "-o", scratch / "gemm-out"))
    return all(
        [
            row("CUTLASS, the whole project, empty cache", plain, cold, 1),
            row("CUTLASS, edited", plain, after_edits(source, cache), 60, MAX_WARM_MEGABYTES),
            ten_open_files(source, cache),
        ]
    )


def whole_package(scratch: Path, sample: int) -> bool:
    package = load_packages()["mmcv"]
    root = package.unpack(scratch)
    native = root / "mmcv/ops/csrc"
    flags = ["-DMMCV_WITH_CUDA", *(f"-I{native / folder}" for folder in MMCV_INCLUDES)]
    sources = [path for pattern in MMCV_SOURCES for path in sorted(native.glob(pattern))]
    costs = [plain_parse(path, flags) for path in sources[::sample]]
    plain = statistics.mean(cost.processor_seconds for cost in costs) * len(sources)

    cache = scratch / "mmcv-cache"
    command = opferry(cache, "convert", root, "-o", scratch / "out", *package.options(), *flags)
    cold = measure(command, worst_status=1)
    met = row(f"mmcv, empty cache, {len(costs)} of {len(sources)} parsed plainly", plain, cold, 20)
    for entry in cache.glob("*/parse-*"):
        entry.unlink()
    warm = measure(command, worst_status=1)
    return row("mmcv, every file edited", plain, warm, 20, MAX_WARM_MEGABYTES) and met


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
        met.append(with_cutlass(scratch))
        if sample > 0:
            met.append(whole_package(scratch, sample))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
