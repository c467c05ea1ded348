"""Processor time and memory at one size and at ten times that. Fails if either grows faster."""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from measuring import Cost, measure, median, opferry, print_heading, print_row

Files = dict[str, str]
HEADER = "#include <torch/extension.h>\n"
FUNCTION = """#define CHECK_{0}(t) TORCH_CHECK(t.is_contiguous(), #t)
torch::Tensor f{0}(torch::Tensor x) {{
  CHECK_{0}(x);
#ifdef WITH_CUDA
  if (x.is_cuda()) return x.cpu();
#endif
  auto y = torch::zeros({{x.size(0), {0}}}, x.options());
  AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "f", [&] {{ y.data_ptr<scalar_t>()[0] = 1; }});
  return y + x.sum(1);
}}
"""
# Noise and a logarithm fit under this; a square does not.
MAX_GROWTH = 13


def functions(count: int, first: int = 0) -> str:
    return HEADER + "".join(FUNCTION.format(first + i) for i in range(count))


def statements(count: int) -> str:
    body = "".join(f"  n += x.select(0, {i}).size(0);\n" for i in range(count))
    return f"{HEADER}void f(torch::Tensor x, long n) {{\n{body}}}\n"


def chains(link: str, length: int) -> str:
    """Many of them, or starting up would hide a square."""
    return HEADER + "".join(
        f"at::Tensor f{i}(at::Tensor x) {{ return x{link * length}; }}\n" for i in range(20)
    )


SHAPES: dict[str, Callable[[int], Files]] = {
    "a file of 2,000 lines": lambda times: {"a.cpp": functions(200 * times)},
    "a function of 2,000 lines": lambda times: {"a.cpp": statements(2000 * times)},
    "a chain of 100 calls": lambda times: {"a.cpp": chains(".abs()", 100 * times)},
    "a chain of 100 operators": lambda times: {"a.cpp": chains(" + x", 100 * times)},
    "20 files": lambda times: {f"{i}.cpp": functions(10, 10 * i) for i in range(20 * times)},
}


def cost(files: Files, cache: Path, worst_status: int = 0) -> Cost:
    """In a new folder, so that only the precompiled header comes from the cache."""
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text)
        return measure(opferry(cache, "convert", folder, "--diff"), worst_status=worst_status)


def main() -> int:
    growths = []
    print_heading(
        "Input", "Processor, s", "At ten times", "Ratio", "Peak MB", "At ten times", "Ratio"
    )
    with tempfile.TemporaryDirectory() as name:
        cache = Path(name)
        cost({"a.cpp": functions(1)}, cache)
        for label, shape in SHAPES.items():
            usual, large = median(cost(shape(1), cache) for _ in range(3)), cost(shape(10), cache)
            seconds = usual.processor_seconds, large.processor_seconds
            time, memory = seconds[1] / seconds[0], large.megabytes / usual.megabytes
            numbers = *seconds, time, usual.megabytes, large.megabytes, memory
            print_row(label, *(f"{number:.1f}" for number in numbers))
            growths += [time, memory]
    return 0 if max(growths) <= MAX_GROWTH else 1


if __name__ == "__main__":
    sys.exit(main())
