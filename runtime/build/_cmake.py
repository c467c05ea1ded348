"""`python -m opferry_runtime._cmake OUTPUT [TOOLKIT]` writes what OpferryConfig.cmake needs."""

from __future__ import annotations

import os
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path


def _quoted(text: str) -> str:
    return '"' + "".join(f"\\{each}" if each in '\\"$;' else each for each in text) + '"'


def settings(with_cuda: bool) -> dict[str, Iterable[object]]:
    # These look for the toolkit as they are imported, and the caller may just have named it.
    from . import _commands, _kernels, _target, cpp_extension, framework

    make = cpp_extension.CUDAExtension if with_cuda else cpp_extension.CppExtension
    extension = make("library", [])
    macros = [name for name, _ in extension.define_macros]
    return {
        "VERSION": [framework.PYTORCH_VERSION],
        "PREFIX": [_target.ROOT],
        "FRAMEWORK_CUDA": [_target.CUDA_VERSION or ""],
        "DEFINITIONS": [*macros, f"{_target.NAME_MACRO}=TORCH_EXTENSION_NAME"],
        "INCLUDE_DIRS": [*extension.include_dirs, sysconfig.get_path("include")],
        "LIBRARY_DIRS": extension.library_dirs,
        "LIBRARIES": [*(f"-l{name}" for name in extension.libraries), *extension.extra_link_args],
        "NVCC_FLAGS": _commands.NVCC_DEFAULTS,
        "SOURCES": cpp_extension.runtime_sources(extension),
        "KERNEL_SOURCES": _kernels.sources(extension),
        "KERNEL_FLAGS": _kernels.NVCC_FLAGS,
    }


def main(output: str, toolkit: str = "") -> None:
    if toolkit:
        os.environ["CUDA_HOME"] = toolkit
    lines = [
        f"set(OPFERRY_{name} {' '.join(_quoted(str(value)) for value in values)})\n"
        for name, values in settings(bool(toolkit)).items()
    ]
    Path(output).write_bytes(os.fsencode("".join(lines)))


if __name__ == "__main__":
    main(*sys.argv[1:])
