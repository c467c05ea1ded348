"""What the build has to know about the installed Paddle. The other modules name no framework."""

from __future__ import annotations

import importlib
import importlib.util
import runpy
from pathlib import Path

from ._toolkit import Toolkit

NAME_MACRO = "PADDLE_EXTENSION_NAME"
LINK_FLAGS: list[str] = []


def _locate() -> Path:
    spec = importlib.util.find_spec("paddle")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(
            "this package is built against Paddle, which is not installed here. Install "
            "paddlepaddle or paddlepaddle-gpu, then use `pip install --no-build-isolation`.",
            name="paddle",
        )
    return Path(spec.origin).parent


ROOT = _locate()


def _cuda_version() -> str | None:
    # Importing Paddle takes seconds, and pip runs setup.py several times.
    version = str(runpy.run_path(str(ROOT / "version" / "__init__.py"))["cuda_version"])
    return version if version[:1].isdigit() else None


CUDA_VERSION = _cuda_version()


def include_dirs(toolkit: Toolkit | None) -> list[Path]:
    """Leaves out Paddle's compat/, under which unconverted code would compile by accident."""
    folders = [ROOT / "include", ROOT / "include" / "third_party"]
    if toolkit and CUDA_VERSION:
        # Paddle's GPU headers include cudnn.h, which its wheel installs and toolkits often lack.
        folders.append(ROOT.parent / "nvidia" / "cudnn" / "include")
    return [folder for folder in folders if folder.is_dir()]


def library_dirs() -> list[Path]:
    return [ROOT / "base", ROOT / "libs"]


def libraries() -> list[str]:
    wanted = ["phi_core", "phi_gpu", "phi", "common"]
    return ["paddle", *(name for name in wanted if (ROOT / "libs" / f"lib{name}.so").exists())]


def macros(toolkit: Toolkit | None) -> list[str]:
    on_gpu = ["PADDLE_WITH_CUDA", "EIGEN_USE_GPU"] if toolkit and CUDA_VERSION else []
    return ["PADDLE_WITH_CUSTOM_KERNEL", *on_gpu]


def sources(toolkit: Toolkit | None) -> list[Path]:
    """The runtime's own: it has none, since Paddle has the kernels."""
    return []


def helps_cpp_extension(toolkit: Toolkit) -> bool:
    """Whether C++ sources should be built with `toolkit`, so as to see Paddle's current stream."""
    folders = [*include_dirs(toolkit), *toolkit.include_dirs()]
    return CUDA_VERSION is not None and any((folder / "cudnn.h").exists() for folder in folders)


def gpu_capabilities() -> list[tuple[int, int]]:
    """The compute capability of each GPU that Paddle can use."""
    if CUDA_VERSION is None:
        return []
    cuda = importlib.import_module("paddle").device.cuda
    return [cuda.get_device_capability(index) for index in range(cuda.device_count())]


def gpu_name(index: int) -> str:
    return str(importlib.import_module("paddle").device.cuda.get_device_name(index))
