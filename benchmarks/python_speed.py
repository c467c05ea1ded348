"""Converting Python, beside PaConvert, and at ten times the size. Fails if a target is missed."""

import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path

from measuring import Cost, measure, median, opferry, print_heading, print_row
from scaling import MAX_GROWTH, Files, cost

ROUNDS = 3
ROUNDS_BESIDE_PACONVERT = 9
HEADER = "import torch\n"
MODULE = HEADER + "def f(x):\n    return torch.cat([x.max(1), x.view(-1)], dim=0)\n" * 50
UNSUPPORTED = "8,000 uses that stop an import"
SHAPES: dict[str, Callable[[int], Files]] = {
    "2,000 attributes": lambda times: {"a.py": HEADER + "torch.cat(a.b.sum(1))\n" * 2000 * times},
    "8,000 assignments to a name": lambda times: {
        "a.py": HEADER + "x = x[0]\nx += y\n" * 4000 * times
    },
    UNSUPPORTED: lambda times: {"a.py": HEADER + "torch.xpu.synchronize()\n" * 8000 * times},
    "20 files": lambda times: {f"m{i}.py": MODULE for i in range(20 * times)},
}


def copy_of_package(folder: Path) -> Path:
    torch = find_spec("torch")
    assert torch is not None
    assert torch.origin is not None
    source = Path(torch.origin).with_name("distributions")
    ignored = shutil.ignore_patterns("__pycache__")
    return Path(shutil.copytree(source, folder / "distributions", ignore=ignored))


def one_round(folder: Path) -> list[Cost]:
    """PaConvert; then opferry with an empty cache, after an edit, and anew on one core."""
    source = copy_of_package(folder)

    def convert(cache: str, *options: str) -> Cost:
        command = opferry(folder / cache, "convert", source, "-o", folder / f"out-{cache}")
        return measure([*command, *options], worst_status=1)

    paconvert = Path(sys.executable).with_name("paconvert")
    quiet = ["--no_format", "--log_dir", "disable"]
    costs = [measure([paconvert, "-i", source, "-o", folder / "theirs", *quiet]), convert("cache")]
    with open(source / "normal.py", "a") as file:
        file.write("\nEDITED = torch.ones(2)\n")
    return [*costs, convert("cache"), convert("another", "-j1")]


def median_by_processor_time(costs: Sequence[Cost]) -> Cost:
    return sorted(costs, key=lambda cost: cost.processor_seconds)[len(costs) // 2]


def beside_paconvert() -> bool:
    rounds = []
    for _ in range(ROUNDS_BESIDE_PACONVERT):
        with tempfile.TemporaryDirectory() as folder:
            rounds.append(one_round(Path(folder)))
    theirs, empty, edited, alone = map(median_by_processor_time, zip(*rounds, strict=True))
    print_heading("torch/distributions", "Processor, s", "Clock, s", "Times less processor time")
    rows = {
        "PaConvert": theirs,
        "empty cache": empty,
        "empty cache, -j1": alone,
        "one file edited": edited,
    }
    for label, each in rows.items():
        ratio = theirs.processor_seconds / each.processor_seconds
        print_row(label, f"{each.processor_seconds:.2f}", f"{each.seconds:.2f}", f"{ratio:.1f}")
    return theirs.processor_seconds >= max(empty.processor_seconds, 3 * edited.processor_seconds)


def grows_linearly() -> bool:
    growths = []
    print_heading("Input", "Processor, s", "At ten times", "Ratio", "Cores in use")
    with tempfile.TemporaryDirectory() as name:
        cache = Path(name)
        least = {"a.py": HEADER + "torch.cat(x)\n"}
        start_up = median(cost(least, cache) for _ in range(ROUNDS)).processor_seconds
        for label, shape in SHAPES.items():
            status = 1 if label == UNSUPPORTED else 0
            usual, large = (
                median(cost(shape(times), cache, status) for _ in range(ROUNDS))
                for times in (1, 10)
            )
            # Without the start-up, which would hide a square.
            small, big = usual.processor_seconds - start_up, large.processor_seconds - start_up
            cores = large.processor_seconds / large.seconds
            print_row(label, f"{small:.2f}", f"{big:.2f}", f"{big / small:.1f}", f"{cores:.1f}")
            growths.append(big / small)
    return max(growths) <= MAX_GROWTH


def main() -> int:
    is_fast = beside_paconvert()
    print()
    return 0 if grows_linearly() and is_fast else 1


if __name__ == "__main__":
    sys.exit(main())
