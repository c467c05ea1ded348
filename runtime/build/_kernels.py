"""Compiling, into an extension, the parts of the kernel library that it calls."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from setuptools import Extension

from . import _target
from ._commands import Commands
from ._toolkit import Toolkit

_MACRO = "OPFERRY_WITH_KERNELS"
_INSIDE = "opferry/kernels/"
_HOST_OPTION = re.compile(r"--?(ccbin|compiler-bindir|allow-unsupported-compiler|rdc|reloc)")
_ARCHITECTURE_OPTION = re.compile(r"--?(arch|code|gencode|gpu-arch|gpu-code|generate-code)")

_HOPPER_FLAG = "-gencode=arch=compute_90a,code=sm_90a"
NVCC_FLAGS = [
    "-O3",
    *("-U__CUDA_NO_HALF_OPERATORS__", "-U__CUDA_NO_HALF2_OPERATORS__"),
    *("-U__CUDA_NO_HALF_CONVERSIONS__", "-U__CUDA_NO_BFLOAT16_CONVERSIONS__"),
]


def _folders() -> list[Path]:
    """Each installed copy of the runtime has only the kernels that its own package uses."""
    copies = sys.modules[__name__.rpartition(".")[0]].__path__
    return [folder for copy in copies if (folder := Path(copy, _INSIDE)).is_dir()]


def attach(extension: Extension, toolkit: Toolkit | None) -> None:
    """Turns the kernels on, unless there are none, or no nvcc, or the framework has no GPUs."""
    if not (_folders() and toolkit and toolkit.nvcc.is_file() and _target.CUDA_VERSION):
        return
    extension.define_macros = [*extension.define_macros, (_MACRO, None)]
    nccl = _target.ROOT.parent / "nvidia" / "nccl"  # The framework's wheel brings this one.
    if nccl.is_dir():
        extension.include_dirs = [*extension.include_dirs, str(nccl / "include")]
        extension.runtime_library_dirs = [*extension.runtime_library_dirs, str(nccl / "lib")]


def sources(extension: Extension, included: Iterable[str] | None = None) -> list[str]:
    """Those that the `included` headers need; by default, all in this copy of the runtime."""
    if (_MACRO, None) not in extension.define_macros:
        return []
    if included is None:
        included = map(str, Path(__file__).parent.glob(f"{_INSIDE}*.h"))
    needed: set[Path] = set()
    for path in included:
        root, inside, header = path.rpartition(_INSIDE)
        if inside:
            needed.update(_sources_of(header, Path(root, inside).absolute()))
    return sorted(map(str, needed))


def _sources_of(header: str, folder: Path) -> list[Path]:
    """As the converter listed them. The copy of an early release has no list, and so gives all."""
    listing = folder / "sources.json"
    if not listing.exists():
        return [*folder.rglob("*.cu"), *folder.rglob("*.cpp")]
    return [folder / name for name in json.loads(listing.read_bytes())["sources"].get(header, [])]


def _options(flags: Sequence[str], wanted: re.Pattern[str]) -> Iterator[str]:
    """Each with its value, which may be the next word."""
    is_wanted = False
    for flag in flags:
        is_wanted = bool(wanted.match(flag)) if flag.startswith("-") else is_wanted
        if is_wanted:
            yield flag


def commands_for(commands: Commands, source: str) -> Commands:
    """Only a project's compiler and architectures apply: its other flags may change results."""
    given = commands.extra_flags
    nvcc = given if isinstance(given, Sequence) else given.get("nvcc", [])
    is_hopper = source.endswith("_sm90.cu")
    architectures = [_HOPPER_FLAG] if is_hopper else _options(nvcc, _ARCHITECTURE_OPTION)
    flags = [*_options(nvcc, _HOST_OPTION), *architectures, *NVCC_FLAGS]
    return replace(commands, extra_flags={"cxx": ["-O2", "-g0"], "nvcc": flags})
