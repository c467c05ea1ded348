"""Answers, for the installed framework, the questions that a setup.py used to put to PyTorch."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable

from . import _target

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


class _Version(str):
    """Compares as torch.__version__ does: by release, except for != and `in`."""

    __eq__ = _by_release(operator.eq)
    __lt__ = _by_release(operator.lt)
    __le__ = _by_release(operator.le)
    __gt__ = _by_release(operator.gt)
    __ge__ = _by_release(operator.ge)
    __hash__ = str.__hash__


# The release whose behaviour the runtime reproduces. No PyTorch is involved in the build.
PYTORCH_VERSION = _Version("2.11.0")

CUDA_VERSION = _target.CUDA_VERSION
HIP_VERSION = None
USES_CXX11_ABI = True


def uses_cxx11_abi() -> bool:
    return USES_CXX11_ABI


def cuda_is_built() -> bool:
    return CUDA_VERSION is not None


def cuda_is_available() -> bool:
    return cuda_device_count() > 0


def cuda_device_count() -> int:
    return len(_target.gpu_capabilities())


def cuda_device_capability(device: int | str | None = None) -> tuple[int, int]:
    capabilities = _target.gpu_capabilities()
    index = int(device.partition(":")[2] or 0) if isinstance(device, str) else device or 0
    if not 0 <= index < len(capabilities):
        raise RuntimeError(f"there is no GPU {index}: the framework sees {len(capabilities)}")
    return capabilities[index]


def openmp_is_available() -> bool:
    return True


def parallel_info() -> str:
    """Scripts search this to decide on -fopenmp, which is what the runtime's loops use."""
    return "parallel backend: OpenMP\n"


def other_device_is_available() -> bool:
    return False


mps_is_available = other_device_is_available
