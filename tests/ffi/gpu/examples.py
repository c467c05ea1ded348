"""The `gpu:` examples of the target's maths, as a PyTorch extension with a function for each."""

from pathlib import Path

from rules.harness.sources import names_in
from rules.harness.tables import load_rules

EXAMPLES = [
    example
    for rule in load_rules("tvm-ffi")
    if rule.table in ("tvm-ffi/arithmetic", "tvm-ffi/reductions")
    for example in rule.examples
    if example.kind == "gpu"
]

_SETUP = """\
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

setup(
    name="rule_examples",
    ext_modules=[CUDAExtension("rule_examples", ["examples.cpp"])],
    cmdclass={"build_ext": BuildExtension},
)
"""


def write_project(folder: Path) -> Path:
    lines = ["#include <torch/extension.h>", "PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {"]
    for number, example in enumerate(EXAMPLES):
        inputs = ", ".join(f"at::Tensor {name}" for name in names_in(example.code))
        lines.append(f'  m.def("example_{number}", []({inputs}) {{ return {example.code}; }});')
    folder.mkdir(parents=True)
    (folder / "examples.cpp").write_text("\n".join([*lines, "}", ""]))
    (folder / "setup.py").write_text(_SETUP)
    return folder
