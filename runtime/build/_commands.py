"""The compiler command for each source of an extension, with PyTorch's defaults."""

from __future__ import annotations

import itertools
import os
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from setuptools.errors import SetupError

from . import _target, _toolkit

NVCC_DEFAULTS = [
    "-D__CUDA_NO_HALF_OPERATORS__",
    "-D__CUDA_NO_HALF_CONVERSIONS__",
    "-D__CUDA_NO_BFLOAT16_CONVERSIONS__",
    "-D__CUDA_NO_HALF2_OPERATORS__",
    "--expt-relaxed-constexpr",
]
_INEXACT_OPTION = re.compile(r"--?(use_fast_math|ftz=true)$")
_STANDARD_OPTION = re.compile(r"--?std(=|$)")
_OLD_STANDARD = re.compile(r"^((?:--?std=)?(?:c|gnu)\+\+)(?:98|03|0x|11|1y|14)$")


def _with_cxx17(flags: Sequence[str]) -> list[str]:
    """The runtime needs C++17, so an older standard is raised and a newer one kept."""
    raised = [_OLD_STANDARD.sub(r"\g<1>17", flag) for flag in flags]
    return raised if any(map(_STANDARD_OPTION.match, flags)) else [*raised, "-std=c++17"]


def architecture_flags(flags: Sequence[str]) -> list[str]:
    if _toolkit.names_architecture(flags):
        return []
    wanted = os.environ.get("TORCH_CUDA_ARCH_LIST") or "native"
    if wanted == "native":
        toolkit = _toolkit.find_toolkit()
        capabilities = _target.gpu_capabilities()
        if not capabilities and toolkit and toolkit.nvcc.is_file():
            capabilities = [toolkit.default_capability()]
        wanted = _toolkit.architectures_of(capabilities)
    try:
        return _toolkit.architecture_flags(wanted)
    except ValueError as error:
        raise SetupError(f"TORCH_CUDA_ARCH_LIST: {error}") from error


@dataclass(frozen=True)
class Commands:
    """The compilers of one extension, each with all flags but its input and output."""

    python_compiler: Sequence[str]  # The C compiler and flags that Python's own build chose.
    preprocessor_flags: Sequence[str]
    extra_flags: Sequence[str] | Mapping[str, Sequence[str]]

    def c(self) -> list[str]:
        flags = [flag for flag in self._extra("cxx") if not flag.startswith("-std=c++")]
        return [*self.python_compiler, *self.preprocessor_flags, *flags]

    def cxx(self) -> list[str]:
        compiler = shlex.split(os.environ.get("CXX") or "c++")
        python_flags = itertools.dropwhile(lambda word: word[0] != "-", self.python_compiler)
        flags = _with_cxx17(self._extra("cxx"))
        return [*compiler, *python_flags, *self.preprocessor_flags, *flags]

    def cuda(self, toolkit: _toolkit.Toolkit) -> list[str]:
        flags = _with_cxx17(self._extra("nvcc"))
        return _nvcc(toolkit, [*self.preprocessor_flags, *NVCC_DEFAULTS, *flags])

    def device_link(self, toolkit: _toolkit.Toolkit) -> list[str] | None:
        if not isinstance(self.extra_flags, Mapping) or "nvcc_dlink" not in self.extra_flags:
            return None
        return _nvcc(toolkit, self._extra("nvcc_dlink"))

    def for_runtime(self) -> Commands:
        """For the runtime's own sources, which are to be exact, and quick to build and to run."""
        nvcc = [flag for flag in self._extra("nvcc") if not _INEXACT_OPTION.match(flag)]
        flags = {"cxx": [*self._extra("cxx"), "-O2", "-g0"], "nvcc": [*nvcc, "-Xcompiler=-O2"]}
        return replace(self, extra_flags=flags)

    def _extra(self, compiler: str) -> list[str]:
        if isinstance(self.extra_flags, Mapping):
            return list(self.extra_flags.get(compiler, []))
        return list(self.extra_flags)


def _nvcc(toolkit: _toolkit.Toolkit, flags: Sequence[str]) -> list[str]:
    command = shlex.split(os.environ.get("PYTORCH_NVCC", "")) or [str(toolkit.nvcc)]
    host = shlex.split(os.environ.get("CC", ""))
    if host and not any(flag.startswith(("-ccbin", "--compiler-bindir")) for flag in flags):
        # nvcc takes one program: gcc out of "ccache gcc -pthread".
        command += ["-ccbin", [word for word in host if word[0] != "-"][-1]]
    return [*command, "-Xcompiler=-fPIC", *flags, *architecture_flags(flags)]
