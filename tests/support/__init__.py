"""Helpers that the test folders share: running opferry, and building modules on real frameworks."""

from support.modules import (
    Framework,
    build_module,
    compile_object,
    import_module,
    link_module,
    paddle_framework,
    torch_framework,
    tvm_ffi_framework,
)
from support.paths import BUILD, ROOT, cuda_home, newest_torch_root, package_root
from support.process import run
from support.program import Conversion, convert, run_opferry
from support.targets import runtime_roots

__all__ = [
    "BUILD",
    "ROOT",
    "Conversion",
    "Framework",
    "build_module",
    "compile_object",
    "convert",
    "cuda_home",
    "import_module",
    "link_module",
    "newest_torch_root",
    "package_root",
    "paddle_framework",
    "run",
    "run_opferry",
    "runtime_roots",
    "torch_framework",
    "tvm_ffi_framework",
]
