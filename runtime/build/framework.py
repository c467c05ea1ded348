"""Answers, for the installed framework, the questions that a setup.py used to put to PyTorch."""

from __future__ import annotations

import operator
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, NoReturn

from . import _target, _toolkit

_RELEASE = re.compile(r"v?(\d+(?:\.\d+)*)")


def _release(version: object) -> tuple[int, ...] | None:
    """(2, 1) for "2.1.0a0" and for (2, 1, 0); None for what is not a version."""
    text = ".".join(map(str, version)) if isinstance(version, tuple) else str(version)
    match = _RELEASE.match(text)
    if match is None:
        return None
    return tuple(map(int, re.sub(r"(\.0+)+$", "", match[1]).split(".")))


def _by_release(compare: Callable[..., bool]) -> Callable[[str, object], bool]:
    def method(self: str, other: object) -> bool:
        release = _release(other)
        return compare(str(self), other) if release is None else compare(_release(self), release)

    return method


class Version(str):
    """Compares as torch.__version__ does: by release, except for != and `in`."""

    __eq__ = _by_release(operator.eq)
    __lt__ = _by_release(operator.lt)
    __le__ = _by_release(operator.le)
    __gt__ = _by_release(operator.gt)
    __ge__ = _by_release(operator.ge)
    __hash__ = str.__hash__


# The release whose behaviour the runtime reproduces. No PyTorch is involved in the build.
PYTORCH_VERSION = Version("2.11.0")

_TOOLKIT = _toolkit.find_toolkit()
# FORCE_CUDA=1 is how a build for a GPU is asked for on a machine that has none.
_FORCED_TOOLKIT = (
    _TOOLKIT
    if os.environ.get("FORCE_CUDA") == "1" and _TOOLKIT and _TOOLKIT.nvcc.is_file()
    else None
)

CUDA_VERSION = _target.CUDA_VERSION or (_FORCED_TOOLKIT.version() if _FORCED_TOOLKIT else None)
HIP_VERSION = None
USES_CXX11_ABI = True
IS_DEBUG_BUILD = False
CMAKE_PREFIX_PATH = os.path.dirname(os.path.abspath(__file__))


class DeviceProperties(NamedTuple):
    name: str
    major: int
    minor: int


def uses_cxx11_abi() -> bool:
    return USES_CXX11_ABI


def cuda_is_built() -> bool:
    return CUDA_VERSION is not None


def _capabilities() -> list[tuple[int, int]]:
    """Those of the GPUs; with none, FORCE_CUDA=1 gives one for each architecture to build for."""
    present = _target.gpu_capabilities()
    if present or _FORCED_TOOLKIT is None:
        return present
    return _listed_capabilities() or [_FORCED_TOOLKIT.default_capability()]


def _listed_capabilities() -> list[tuple[int, int]]:
    listed = os.environ.get("TORCH_CUDA_ARCH_LIST", "")
    return [] if listed == "native" else _toolkit.capabilities_of(listed)


def _index_of(device: int | str | None) -> int:
    index = int(device.partition(":")[2] or 0) if isinstance(device, str) else device or 0
    if not 0 <= index < (count := cuda_device_count()):
        raise RuntimeError(
            f"there is no GPU {index}: the framework sees {count}. To build without one, "
            "set FORCE_CUDA=1 and TORCH_CUDA_ARCH_LIST"
        )
    return index


def cuda_is_available() -> bool:
    return cuda_device_count() > 0


def cuda_device_count() -> int:
    return len(_capabilities())


def cuda_current_device() -> int:
    return _index_of(None)


def cuda_device_capability(device: int | str | None = None) -> tuple[int, int]:
    return _capabilities()[_index_of(device)]


def cuda_device_name(device: int | str | None = None) -> str:
    if _target.gpu_capabilities():
        return _target.gpu_name(_index_of(device))
    return "sm_{}{} (FORCE_CUDA)".format(*cuda_device_capability(device))


def cuda_device_properties(device: int | str | None = None) -> DeviceProperties:
    return DeviceProperties(cuda_device_name(device), *cuda_device_capability(device))


def cuda_architectures() -> list[str]:
    """What the extension is built for. As in PyTorch, nothing where CUDA is not available."""
    if not cuda_is_available():
        return []
    capabilities = sorted(set(_listed_capabilities() or _capabilities()))
    return [f"sm_{major}{minor}" for major, minor in capabilities]


def cuda_architecture_flags() -> str:
    return " ".join(cuda_architectures())


def cudnn_version() -> int | None:
    """That of the headers that a CUDAExtension is compiled with."""
    if _TOOLKIT is None or not cuda_is_built():
        return None
    folders = [*_target.include_dirs(_TOOLKIT), *_TOOLKIT.include_dirs()]
    if home := os.environ.get("CUDNN_HOME") or os.environ.get("CUDNN_PATH"):
        folders.append(Path(home, "include"))
    major, minor, patch = (
        _toolkit.macro_value(f"CUDNN_{part}", "cudnn_version.h", [*folders, Path("/usr/include")])
        or 0
        for part in ("MAJOR", "MINOR", "PATCHLEVEL")
    )
    return major * (10000 if major >= 9 else 1000) + minor * 100 + patch if major else None


def cudnn_is_available() -> bool:
    return cudnn_version() is not None


def openmp_is_available() -> bool:
    return True


def parallel_info() -> str:
    """Scripts search for this very line to decide on -fopenmp, which the runtime's loops use."""
    return "ATen parallel backend: OpenMP\n"


def mkl_is_available() -> bool:
    """The runtime gives an extension neither MKL nor oneDNN."""
    return False


def other_device_is_available() -> bool:
    return False


def describe_other_device(device: object = None) -> NoReturn:
    raise RuntimeError("there is no such device: only CPU and CUDA extensions are converted")


mps_is_available = other_device_is_available

HAS_CUDA = cuda_is_built()
HAS_CUDNN = cudnn_is_available()
HAS_OPENMP = openmp_is_available()
HAS_MKL = mkl_is_available()
HAS_OTHER_DEVICE = other_device_is_available()
