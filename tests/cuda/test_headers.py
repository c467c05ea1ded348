"""Any header of the runtime may end up in a .cu file, so each must get through `nvcc -c`.

No syntax check stands in for that: nvcc's front end refuses some things that g++ accepts, and then
writes the host code out again, not always correctly.
"""

from pathlib import Path

import pytest

from cuda.proof import building
from rules.harness.building import INCLUDE
from rules.harness.sources import write_source
from rules.harness.tables import load_rules
from rules.harness.trial import convert_source
from support import runtime_roots

BACKENDS = {
    "paddle": lambda: building.paddle_backend(with_cuda=True),
    "tvm-ffi": building.tvm_ffi_backend,
}


def headers_of(target: str) -> list[str]:
    """The kernel library's own are left out: its build is nvcc's already."""
    return sorted(
        path.relative_to(root).as_posix()
        for root in runtime_roots(target)
        if root.name != "kernels"
        for path in root.rglob("*")
        if path.suffix in (".h", ".cuh")
    )


@pytest.mark.parametrize("target", BACKENDS)
def test_every_header_compiles(target: str, tmp_path: Path) -> None:
    headers = headers_of(target)
    assert "opferry/ops.h" in headers
    # The two sources that users compile and no other test does come along, to share the parse.
    files = [*headers, "opferry/target/elements.cu", "runtime.cu"]
    source = tmp_path / "headers.cu"
    source.write_text("".join(f'#include "{file}"\n' for file in files))
    flags = ["-DOPFERRY_WITH_KERNELS", "-DOPFERRY_WITH_ELEMENT_KERNELS"]
    building.compile_cuda(BACKENDS[target](), source, tmp_path / "headers.o", ["90"], flags)


def test_the_templates_compile_once_they_are_used(tmp_path: Path) -> None:
    """The rules' examples for the CPU call nearly all of the runtime, tensor maths included."""
    calls_device_code = "portability.device"  # From the host, which only a C++ compiler allows.
    rules = [rule for rule in load_rules() if rule.converts and rule.id != calls_device_code]
    codes = dict.fromkeys(e.code for rule in rules for e in rule.examples if e.kind == "cpu")
    conversion = convert_source(write_source(dict(enumerate(codes))), tmp_path)
    backend = building.paddle_backend(with_cuda=True, runtime=[conversion.runtime])
    flags = ["-x", "cu", "-DPADDLE_EXTENSION_NAME=examples", f"-I{INCLUDE / 'paddle'}"]
    source = conversion.output / "examples.cpp"
    building.compile_cuda(backend, source, tmp_path / "examples.o", ["90"], flags)
