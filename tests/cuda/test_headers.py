"""Any header of the runtime may end up in a .cu file, so each must get through `nvcc -c`.

No syntax check stands in for that: nvcc's front end refuses some things that g++ accepts, and then
writes the host code out again, not always correctly.
"""

from pathlib import Path

import pytest

from cuda.proof import building
from support import runtime_roots

BACKENDS = {
    "paddle": lambda: building.paddle_backend(with_cuda=True),
    "tvm_ffi": building.tvm_ffi_backend,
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
    source = tmp_path / "headers.cu"
    source.write_text("".join(f'#include "{header}"\n' for header in headers))
    flags = ["-DOPFERRY_WITH_KERNELS"]
    building.compile_cuda(BACKENDS[target](), source, tmp_path / "headers.o", ["90"], flags)
