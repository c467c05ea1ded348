"""Finding the CUDA toolkit, and choosing the architectures that nvcc compiles for."""

from __future__ import annotations

import functools
import os
import platform
import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator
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

_MAIN_HEADER = "include/cuda_runtime.h"
_MACHINE = platform.machine().replace("aarch64", "sbsa")  # As NVIDIA names it.
# CUDA 12's default is 5.2, for which half precision and the runtime's kernels do not compile.
_OLDEST_DEFAULT = (7, 5)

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

    def version(self) -> str | None:
        """Such as "13.0"."""
        number = macro_value("CUDART_VERSION", "cuda_runtime_api.h", self.include_dirs())
        return f"{number // 1000}.{number % 1000 // 10}" if number else None

    @functools.cache  # noqa: B019 - a process has one toolkit.
    def default_capability(self) -> tuple[int, int]:
        """What to compile for when nothing names an architecture."""
        command = [str(self.nvcc), "--dryrun", "-x", "cu", "-c", os.devnull]
        steps = subprocess.run(command, capture_output=True, text=True, check=False).stderr
        found = re.search(r"__CUDA_ARCH__=(\d+)(\d)0", steps)
        if found is None:
            raise RuntimeError(f"nvcc names no architecture; set TORCH_CUDA_ARCH_LIST\n{steps}")
        return max((int(found[1]), int(found[2])), _OLDEST_DEFAULT)

    def link_flags(self, other_dirs: Iterable[Path] = ()) -> list[str]:
        """Links the CUDA runtime, and those of the other libraries that the module calls."""
        folders = [*self.library_dirs(), *other_dirs]
        implied = [flag for name in _IMPLIED_LIBRARIES if (flag := _link_flag(name, folders))]
        cudart = _link_flag("cudart", folders) or "-lcudart"
        return [cudart, "-ldl", "-Wl,--push-state,--as-needed", *implied, "-Wl,--pop-state"]

    def _existing(self, *names: str) -> list[Path]:
        # NVIDIA's installer links include/ and lib64/ to targets/. Conda's packages do not.
        roots = [self.home, self.home / "targets" / f"{_MACHINE}-linux"]
        root = next((each for each in roots if (each / _MAIN_HEADER).is_file()), self.home)
        return [root / name for name in names if (root / name).is_dir()]


def _link_flag(name: str, folders: Iterable[Path]) -> str | None:
    # NVIDIA's wheels have libcudart.so.13 but no libcudart.so.
    files = (file for folder in folders for file in sorted(folder.glob(f"lib{name}.so*")))
    return next((f"-l:{file.name}" for file in files), None)


def find_toolkit() -> Toolkit | None:
    """Looks where PyTorch does: CUDA_HOME, CUDA_PATH, the nvcc on PATH, /usr/local/cuda."""
    if named := os.environ.get("CUDA_HOME") or os.environ.get("CUDA_PATH"):
        return Toolkit(Path(named))
    if nvcc := shutil.which("nvcc"):
        return Toolkit(Path(nvcc).resolve().parents[1])
    usual = Path("/usr/local/cuda")
    return Toolkit(usual) if usual.is_dir() else None


def macro_value(macro: str, header: str, folders: Iterable[Path]) -> int | None:
    """The number that the first `header` in these folders defines `macro` as."""
    for path in (folder / header for folder in folders):
        text = path.read_text(errors="replace") if path.is_file() else ""
        if found := re.search(rf"#define\s+{macro}\s+(\d+)", text):
            return int(found[1])
    return None


def names_architecture(flags: Iterable[str]) -> bool:
    return any(_ARCHITECTURE_OPTION.match(flag) for flag in flags)


def architectures_of(capabilities: Iterable[tuple[int, int]]) -> str:
    """The list for these GPUs, with PTX for the newest so that later ones can run it too."""
    names = [f"{major}.{minor}" for major, minor in sorted(set(capabilities))]
    return " ".join(names) + "+PTX" if names else ""


def _parse(architectures: str) -> Iterator[re.Match[str]]:
    for entry in architectures.replace(";", " ").split():
        for name in _NAMED_ARCHITECTURES.get(entry, entry).split():
            match = _ARCHITECTURE.fullmatch(name)
            if match is None:
                raise ValueError(
                    f"unknown CUDA architecture {name!r}; write it as 8.0, 9.0a, 8.6+PTX or Hopper"
                )
            yield match


def capabilities_of(architectures: str) -> list[tuple[int, int]]:
    """Those of a list in the form of TORCH_CUDA_ARCH_LIST, each once and in its order."""
    found = [(int(match["major"]), int(match["minor"][0])) for match in _parse(architectures)]
    return list(dict.fromkeys(found))


def architecture_flags(architectures: str) -> list[str]:
    """nvcc's flags for a list in the form of TORCH_CUDA_ARCH_LIST, such as "8.0;9.0a+PTX"."""
    flags = set()
    for match in _parse(architectures):
        number = match["major"] + match["minor"]
        flags.add(f"-gencode=arch=compute_{number},code=sm_{number}")
        if match["ptx"]:
            flags.add(f"-gencode=arch=compute_{number},code=compute_{number}")
    return sorted(flags)
