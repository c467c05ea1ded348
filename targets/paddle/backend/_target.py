"""What the build has to know about the installed Paddle. The other modules name no framework."""

from __future__ import annotations

import importlib
from pathlib import Path

from . import _installed
from ._toolkit import Toolkit

ROOT, CUDA_VERSION = _installed.ROOT, _installed.CUDA_VERSION
NAME_MACRO = "PADDLE_EXTENSION_NAME"
LINK_FLAGS: list[str] = []

# Paddle's GPU headers include these. Toolkits may lack them, and its wheel brings most along.
_GPU_HEADERS = (
    *("cuda_runtime.h", "thrust/complex.h", "cublas_v2.h", "cudnn.h", "cufft.h", "curand.h"),
    *("cusolverDn.h", "cusparse.h", "nvrtc.h"),
)
_WHEELS = ROOT.parent / "nvidia"


def _having(header: str, folders: list[Path]) -> list[Path]:
    return [folder for folder in folders if (folder / header).is_file()]


def include_dirs(toolkit: Toolkit | None) -> list[Path]:
    """Leaves out Paddle's compat/, under which unconverted code would compile by accident."""
    folders = [ROOT / "include", ROOT / "include" / "third_party"]
    if toolkit and CUDA_VERSION:
        # Only the wheel's cuDNN is sure to match the library that Paddle loads.
        folders += [_WHEELS / "cudnn" / "include", *toolkit.include_dirs()]
        for header in _GPU_HEADERS:
            if not _having(header, folders):
                folders += _having(header, sorted(_WHEELS.glob("*/include")))
    return [folder for folder in folders if folder.is_dir()]


def library_dirs() -> list[Path]:
    wheels = sorted(_WHEELS.glob("cu*/lib")) if CUDA_VERSION else []
    return [ROOT / "base", ROOT / "libs", *wheels]


def libraries() -> list[str]:
    wanted = ["phi_core", "phi_gpu", "phi", "common"]
    return ["paddle", *(name for name in wanted if (ROOT / "libs" / f"lib{name}.so").exists())]


def macros(toolkit: Toolkit | None) -> list[str]:
    on_gpu = ["PADDLE_WITH_CUDA", "EIGEN_USE_GPU"] if toolkit and CUDA_VERSION else []
    return ["PADDLE_WITH_CUSTOM_KERNEL", *on_gpu]


def sources(toolkit: Toolkit | None) -> list[Path]:
    """None is needed, since Paddle has kernels of its own."""
    return []


def helps_cpp_extension(toolkit: Toolkit) -> bool:
    """Whether C++ sources should be built with `toolkit`, so as to see Paddle's current stream."""
    folders = include_dirs(toolkit)
    return CUDA_VERSION is not None and all(_having(header, folders) for header in _GPU_HEADERS)


def gpu_capabilities() -> list[tuple[int, int]]:
    """The compute capability of each GPU that Paddle can use."""
    if CUDA_VERSION is None:
        return []
    cuda = importlib.import_module("paddle").device.cuda
    return [cuda.get_device_capability(index) for index in range(cuda.device_count())]


def gpu_name(index: int) -> str:
    return str(importlib.import_module("paddle").device.cuda.get_device_name(index))
