"""Gathers the scenarios and the rules' examples into one PyTorch project."""

import re
import shutil
from pathlib import Path

from rules.harness.sources import names_in
from rules.harness.tables import Example, load_rules
from rules.harness.tensors import FIXTURES
from support.paths import ROOT

HERE = Path(__file__).resolve().parents[1]
SELFTEST = ROOT / "runtime" / "selftest"
INCLUDE = SELFTEST / "scenarios"

RULES = load_rules()
EXAMPLES = [
    example
    for rule in RULES
    for example in rule.examples
    if example.kind == "gpu" or (example.kind == "compile" and rule.needs_cuda)
]
_UNSUPPORTED = {rule.id for rule in RULES if not rule.converts}

# The file that each example stands in, by number.
FILES = {
    "gpu_examples.cu": [n for n, e in enumerate(EXAMPLES) if e.kind == "gpu"],
    "compile_examples.cu": [
        n for n, e in enumerate(EXAMPLES) if e.kind == "compile" and e.rule not in _UNSUPPORTED
    ],
    "unsupported_examples.cu": [n for n, e in enumerate(EXAMPLES) if e.rule in _UNSUPPORTED],
}
_NEVER_RUN = ("compile_examples.cu", "unsupported_examples.cu")

_HEADERS = """\
#include <ATen/cuda/CUDAContext.h>
#include <ATen/cuda/CUDADataType.h>
#include <ATen/cuda/CUDAEvent.h>
#include <ATen/cuda/CUDAGraph.h>
#include <ATen/cuda/CUDAUtils.h>
#include <ATen/cuda/ThrustAllocator.h>
#include <ATen/cuda/detail/KernelUtils.h>
#include <ATen/cudnn/Handle.h>
#include <ATen/record_function.h>
#include <c10/core/Event.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <torch/cuda.h>
#include <torch/types.h>

#include <ATen/cuda/CUDAApplyUtils.cuh>
#include <ATen/cuda/CUDAGraphsUtils.cuh>

#include "show.h"
"""
_DTYPES = {
    "bool": "kBool",
    "uint8": "kUInt8",
    "bfloat16": "kBFloat16",
    **{f"int{bits}": f"kInt{bits}" for bits in (8, 16, 32, 64)},
    **{f"float{bits}": f"kFloat{bits}" for bits in (16, 32, 64)},
}
_MARKER = re.compile(r"// example (\d+)$")


def write_project(folder: Path) -> Path:
    """Everything that is built. The examples of unsupported rules are not."""
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(HERE / "scenarios", folder)
    for name in ("gpu_examples.cu", "compile_examples.cu"):
        write_examples(folder / name)
    return folder


def copy_for_plain_cuda(converted: Path, folder: Path) -> Path:
    """The code that Paddle's users get, with the runtime's aliases for Paddle's two types."""
    folder.mkdir()
    for path in (*converted.glob("*.cu"), *converted.glob("*.h")):
        text = re.sub(r"\bpaddle::(Tensor|DataType)\b", r"opferry::\1", path.read_text())
        (folder / path.name).write_text(text)
    return folder


def write_examples(path: Path) -> None:
    numbers = FILES[path.name]
    used = dict.fromkeys(name for n in numbers for name in names_in(EXAMPLES[n].code))
    parts = [_HEADERS, *map(_fixture, used), *(_example(n, EXAMPLES[n]) for n in numbers)]
    path.write_text("\n".join(parts))


def _fixture(name: str) -> str:
    tensor = FIXTURES[name]
    if tensor is None:
        return f"static at::Tensor make_{name}() {{ return {{}}; }}\n"
    shape, strides = (", ".join(map(str, tensor[key])) for key in ("shape", "strides"))
    size = len(tensor["storage"])
    return f"""\
static at::Tensor make_{name}() {{
  const std::vector<unsigned char> bytes{{{", ".join(map(str, tensor["storage"]))}}};
  const at::Tensor storage = at::empty({{{size}}}, at::kByte);
  std::copy(bytes.begin(), bytes.end(), storage.data_ptr<unsigned char>());
  const std::vector<int64_t> sizes{{{shape}}}, strides{{{strides}}};
  const at::Tensor elements = storage.view(torch::{_DTYPES[tensor["dtype"]]});
  return elements.as_strided(sizes, strides, {tensor["offset"]});
}}
"""


def _example(number: int, example: Example) -> str:
    code = example.code
    if not code.startswith("#"):
        inputs = "".join(f"  at::Tensor {name} = make_{name}();\n" for name in names_in(code))
        value = f"[&] {code}()" if code.startswith("{") else code
        code = f"CASE(example_{number}) {{\n{inputs}  return show({value});\n}}"
    return f"// example {number}\n{code}\n"


def lines_by_example(path: Path) -> dict[int, list[int]]:
    lines: dict[int, list[int]] = {}
    current: list[int] = []
    for number, line in enumerate(path.read_text().split("\n"), start=1):
        if marker := _MARKER.match(line):
            current = lines.setdefault(int(marker[1]), [])
        current.append(number)
    return lines


def runnable(project: Path) -> list[Path]:
    return sorted(path for path in project.glob("*.cu") if path.name not in _NEVER_RUN)


def case_names(project: Path) -> list[str]:
    texts = (path.read_text() for path in runnable(project))
    return [name for text in texts for name in re.findall(r"^CASE\((\w+)\)", text, re.MULTILINE)]


def example_of(case: str) -> Example | None:
    """None for a scenario."""
    number = case.removeprefix("example_")
    return EXAMPLES[int(number)] if number.isdigit() else None
