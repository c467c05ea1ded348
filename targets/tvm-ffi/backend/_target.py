"""What the build has to know about the installed TVM FFI. The other modules name no framework."""

from __future__ import annotations

import ctypes
import importlib.util
from pathlib import Path

from ._toolkit import Toolkit, find_toolkit

NAME_MACRO = "OPFERRY_EXTENSION_NAME"
REQUIREMENT = "apache-tvm-ffi>=0.1.13,<0.1.17"
# Calls within a module then skip the dynamic linker's table, which is 2% of a small call's time.
LINK_FLAGS = ["-Wl,-Bsymbolic-functions"]

_COMPUTE_CAPABILITY = (75, 76)  # The driver's attributes for its major and minor number.


def _locate() -> Path:
    # Importing it would import PyTorch too.
    spec = importlib.util.find_spec("tvm_ffi")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(
            "this package is built against TVM FFI, which is not installed here. Install "
            f"'{REQUIREMENT}', then use `pip install --no-build-isolation`.",
            name="tvm_ffi",
        )
    return Path(spec.origin).parent


ROOT = _locate()


def _cuda_version() -> str | None:
    """TVM FFI is built for no CUDA in particular, so this is the toolkit's."""
    toolkit = find_toolkit()
    return toolkit.version() if toolkit else None


CUDA_VERSION = _cuda_version()


def include_dirs(toolkit: Toolkit | None) -> list[Path]:
    return [ROOT / "include"]


def library_dirs() -> list[Path]:
    return [ROOT / "lib"]


def libraries() -> list[str]:
    return ["tvm_ffi", "dl"]


def macros(toolkit: Toolkit | None) -> list[str]:
    return ["OPFERRY_WITH_CUDA"] if toolkit else []


def sources(toolkit: Toolkit | None) -> list[Path]:
    """The runtime's own. The output holds only those that the converted code uses."""
    headers = Path(__file__).parent / "opferry"
    on_gpu = ["bare/*.cpp", "target/*.cpp", "target/*.cu", "ops/*.cu"] if toolkit else []
    return [path for each in ["module/*.cpp", *on_gpu] for path in sorted(headers.glob(each))]


def helps_cpp_extension(toolkit: Toolkit) -> bool:
    """No: a module for the CPU would come to need nvcc's time and CUDA's library."""
    return False


def gpu_capabilities() -> list[tuple[int, int]]:
    """The compute capability of each GPU that the driver sees."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return []
    count = ctypes.c_int()
    if driver.cuInit(0) != 0 or driver.cuDeviceGetCount(ctypes.byref(count)) != 0:
        return []

    def attribute(name: int, device: int) -> int:
        value = ctypes.c_int()
        if driver.cuDeviceGetAttribute(ctypes.byref(value), name, device) != 0:
            raise RuntimeError(f"the CUDA driver does not give the capability of GPU {device}")
        return value.value

    major, minor = _COMPUTE_CAPABILITY
    return [(attribute(major, gpu), attribute(minor, gpu)) for gpu in range(count.value)]


def gpu_name(index: int) -> str:
    name = ctypes.create_string_buffer(256)
    if ctypes.CDLL("libcuda.so.1").cuDeviceGetName(name, len(name), index) != 0:
        raise RuntimeError(f"the CUDA driver does not give the name of GPU {index}")
    return name.value.decode()
