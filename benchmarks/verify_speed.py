"""`--verify` on torch-cluster after an edit, against its first run. Fails if it is too slow."""

import sys
import tempfile
from pathlib import Path

from measuring import measure, opferry, print_heading, print_row
from scoreboard.packages import load_packages

TARGET = 8
EDITED = ("csrc/cpu/knn_cpu.cpp", "csrc/cuda/knn_cuda.cu")


def main(scratch: Path) -> int:
    root = load_packages()["torch-cluster"].unpack(scratch)
    convert = opferry(scratch / "cache", "convert", root, "-o", scratch / "out")
    measure(convert)  # So that the first run does not count the precompiling of PyTorch's headers.
    first = measure([*convert, "--verify"]).processor_seconds
    print_heading("Run", "Processor, s", "Times faster")
    print_row("first", f"{first:.1f}", "")
    slowest = 0.0
    for name in EDITED:
        with (root / name).open("a") as file:
            file.write("\nint edited;\n")
        again = measure([*convert, "--verify"]).processor_seconds
        print_row(f"after an edit of `{Path(name).name}`", f"{again:.1f}", f"{first / again:.1f}")
        slowest = max(slowest, again)
    return int(first / slowest < TARGET)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(Path(folder)))
