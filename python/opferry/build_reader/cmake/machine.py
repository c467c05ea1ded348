"""What CMake and the usual packages say on the assumed machine."""

from opferry.build_reader.assumptions import (
    CUDA_HOME,
    CUDA_VERSION,
    GCC_VERSION,
    HOLE,
    INSTALLED,
    PYTHON_HOME,
    PYTORCH_HOME,
    PYTORCH_VERSION,
)

BUILT_IN = {
    **dict.fromkeys(["CMAKE_COMPILER_IS_GNUCC", "CMAKE_COMPILER_IS_GNUCXX"], "1"),
    **dict.fromkeys(["CMAKE_HOST_LINUX", "CMAKE_HOST_UNIX", "LINUX", "UNIX"], "1"),
    **dict.fromkeys(["CMAKE_HOST_SYSTEM_NAME", "CMAKE_SYSTEM_NAME"], "Linux"),
    **dict.fromkeys(["CMAKE_HOST_SYSTEM_PROCESSOR", "CMAKE_SYSTEM_PROCESSOR"], "x86_64"),
    **dict.fromkeys(["CMAKE_CXX_COMPILER_ID", "CMAKE_C_COMPILER_ID"], "GNU"),
    **dict.fromkeys(["CMAKE_CXX_COMPILER_VERSION", "CMAKE_C_COMPILER_VERSION"], GCC_VERSION),
    **dict.fromkeys(["CMAKE_BINARY_DIR", "CMAKE_CURRENT_BINARY_DIR", "PROJECT_BINARY_DIR"], HOLE),
    "CMAKE_CUDA_COMPILER": f"{CUDA_HOME}/bin/nvcc",
    "CMAKE_CUDA_COMPILER_ID": "NVIDIA",
    "CMAKE_CUDA_COMPILER_LOADED": "1",
    "CMAKE_CUDA_COMPILER_VERSION": CUDA_VERSION,
    "CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES": f"{CUDA_HOME}/include",
    "CMAKE_CXX_COMPILER": f"{INSTALLED}/c++",
    "CMAKE_INSTALL_PREFIX": INSTALLED,
    "CMAKE_SIZEOF_VOID_P": "8",
    "CMAKE_VERSION": "3.31.0",
}
OTHER_VENDORS = {"hip", "hipblas", "intelsycl", "musa", "rocblas", "rocm", "sycl"}


def _package(name: str, home: str, version: str | None = None) -> dict[str, str]:
    variables = {
        "FOUND": "TRUE",
        "INCLUDE_DIR": f"{home}/include",
        "INCLUDE_DIRS": f"{home}/include",
    }
    if version:
        parts = zip(["MAJOR", "MINOR", "PATCH"], version.split("."), strict=False)
        variables |= {"VERSION": version, **{f"VERSION_{part}": value for part, value in parts}}
    return {f"{each}_{key}": v for each in (name, name.upper()) for key, v in variables.items()}


_CUDA = _package("CUDA", CUDA_HOME, CUDA_VERSION) | {
    "CUDA_TOOLKIT_INCLUDE": f"{CUDA_HOME}/include",
    "CUDA_TOOLKIT_ROOT_DIR": CUDA_HOME,
}
_TOOLKIT = _package("CUDAToolkit", CUDA_HOME, CUDA_VERSION)
_TORCH = {
    **_CUDA,
    **_TOOLKIT,
    **_package("Torch", PYTORCH_HOME, PYTORCH_VERSION),
    "TORCH_CXX_FLAGS": "",
    "TORCH_INSTALL_PREFIX": PYTORCH_HOME,
    "TORCH_LIBRARIES": "torch",
}
_PYTHON = _package("Python", PYTHON_HOME) | _package("Python3", PYTHON_HOME)

# The variables that find_package() sets, by the package's name in lower case.
PACKAGES = {
    "cuda": _CUDA,
    "cudatoolkit": _TOOLKIT,
    "openmp": {
        **dict.fromkeys(["OPENMP_FOUND", "OpenMP_CXX_FOUND", "OpenMP_FOUND"], "TRUE"),
        **dict.fromkeys(["OpenMP_CXX_FLAGS", "OpenMP_C_FLAGS"], "-fopenmp"),
    },
    "pybind11": _PYTHON | _package("pybind11", PYTHON_HOME),
    "threads": {"Threads_FOUND": "TRUE"},
    **dict.fromkeys(["opferry", "torch"], _TORCH | {"Opferry_FOUND": "TRUE"}),
    **dict.fromkeys(["python", "python3", "pythoninterp", "pythonlibs"], _PYTHON),
}
