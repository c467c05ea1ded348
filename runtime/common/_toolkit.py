"""Finding the CUDA toolkit, and choosing the architectures that nvcc compiles for."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

_NAMED_ARCHITECTURES = {
    "Pascal": "6.0 6.1+PTX",
    "Volta": "7.0+PTX",
    "Volta+Tegra": "7.2",
    "Turing": "7.5+PTX",
    "Ampere": "8.0 8.6+PTX",
    "Ampere+Tegra": "8.7",
    "Ada": "8.9+PTX",
    "Hopper": "9.0+PTX",
    "Blackwell": "10.0 10.3 12.0 12.1+PTX",
    "Blackwell+Tegra": "11.0",
}
_ARCHITECTURE = re.compile(r"(?P<major>\d+)\.(?P<minor>\d[af]?)(?P<ptx>\+PTX)?")
_ARCHITECTURE_OPTION = re.compile(r"(-arch|--gpu-architecture|--?gencode|--generate-code)\b")

# PyTorch loads these itself, so extensions call them without naming them.
_IMPLIED_LIBRARIES = ["cublas", "cublasLt", "cudnn", "cufft", "curand", "cusolver", "cusparse"]


@dataclass(frozen=True)
class Toolkit:
    home: Path

    @property
    def nvcc(self) -> Path:
        return self.home / "bin" / "nvcc"

    def include_dirs(self) -> list[Path]:
        # From CUDA 13 on, Thrust and CUB have a folder that only nvcc adds by itself.
        return self._existing("include", "include/cccl")

    def library_dirs(self) -> list[Path]:
        return self._existing("lib64", "lib")[:1]

    def link_flags(self) -> list[str]:
        """Links the CUDA runtime, and those of the other libraries that the module calls."""
        implied = [flag for flag in map(self._link_flag, _IMPLIED_LIBRARIES) if flag]
        cudart = self._link_flag("cudart") or "-lcudart"
        return [cudart, "-ldl", "-Wl,--push-state,--as-needed", *implied, "-Wl,--pop-state"]

    def _link_flag(self, name: str) -> str | None:
        # NVIDIA's wheels have libcudart.so.13 but no libcudart.so.
        files = [file for folder in self.library_dirs() for file in folder.glob(f"lib{name}.so*")]
        return f"-l:{min(files).name}" if files else None

    def _existing(self, *names: str) -> list[Path]:
        return [self.home / name for name in names if (self.home / name).is_dir()]


def find_toolkit() -> Toolkit | None:
    """Looks where PyTorch does: CUDA_HOME, CUDA_PATH, the nvcc on PATH, /usr/local/cuda."""
    if named := os.environ.get("CUDA_HOME") or os.environ.get("CUDA_PATH"):
        return Toolkit(Path(named))
    if nvcc := shutil.which("nvcc"):
        return Toolkit(Path(nvcc).resolve().parents[1])
    usual = Path("/usr/local/cuda")
    return Toolkit(usual) if usual.is_dir() else None


def names_architecture(flags: Iterable[str]) -> bool:
    return any(_ARCHITECTURE_OPTION.match(flag) for flag in flags)


def architectures_of(capabilities: Iterable[tuple[int, int]]) -> str:
    """The list for these GPUs, with PTX for the newest so that later ones can run it too."""
    names = [f"{major}.{minor}" for major, minor in sorted(set(capabilities))]
    return " ".join(names) + "+PTX" if names else ""


def architecture_flags(architectures: str) -> list[str]:
    """nvcc's flags for a list in the form of TORCH_CUDA_ARCH_LIST, such as "8.0;9.0a+PTX"."""
    flags = set()
    for entry in architectures.replace(";", " ").split():
        for name in _NAMED_ARCHITECTURES.get(entry, entry).split():
            match = _ARCHITECTURE.fullmatch(name)
            if match is None:
                raise ValueError(
                    f"unknown CUDA architecture {name!r}; write it as 8.0, 9.0a, 8.6+PTX or Hopper"
                )
            number = match["major"] + match["minor"]
            flags.add(f"-gencode=arch=compute_{number},code=sm_{number}")
            if match["ptx"]:
                flags.add(f"-gencode=arch=compute_{number},code=compute_{number}")
    return sorted(flags)
