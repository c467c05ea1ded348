"""What PyTorch answers a build script on the assumed machine."""

from typing import Any

from opferry import RUNTIME
from opferry.build_reader.assumptions import (
    CUDA_CAPABILITY,
    CUDA_HOME,
    CUDA_VERSION,
    PYTORCH_HOME,
    PYTORCH_VERSION,
)
from opferry.build_reader.scripts.standard_library import answer
from opferry.build_reader.scripts.values import Builtin, Record, Version

BUILD_MODULE = "torch.utils.cpp_extension"
NVCC_DEFAULTS = (
    "-D__CUDA_NO_HALF_OPERATORS__",
    "-D__CUDA_NO_HALF_CONVERSIONS__",
    "-D__CUDA_NO_BFLOAT16_CONVERSIONS__",
    "-D__CUDA_NO_HALF2_OPERATORS__",
    "--expt-relaxed-constexpr",
)
# Packages for other devices, which the machine lacks, and what they would add to torch.
VENDOR_PACKAGES = {
    *("habana_frameworks", "intel_extension_for_pytorch", "parrots", "torch_br", "torch_dipu"),
    *("torch_directml", "torch_gcu", "torch_mlu", "torch_musa", "torch_npu", "torch_sdaa"),
    *("torch_xla", "torch_xmlir"),
}
ADD_ONS = {
    f"torch.{name}" for name in ("is_mlu_available", "is_musa_available", "mlu", "musa", "npu")
}

_MAJOR, _MINOR = CUDA_CAPABILITY
_CONSTANTS = {
    "_C._GLIBCXX_USE_CXX11_ABI": True,
    "__file__": f"{PYTORCH_HOME}/__init__.py",
    "__path__": (PYTORCH_HOME,),
    "__version__": Version(PYTORCH_VERSION),
    "version.__version__": Version(PYTORCH_VERSION),
    "version.cuda": CUDA_VERSION,
    "version.debug": False,
    **dict.fromkeys(["version.hip", "version.rocm", "version.xpu"]),
    **dict.fromkeys(["_C._has_cuda", "_C.has_openmp", "has_cuda", "has_openmp"], True),
    **dict.fromkeys(["_C._has_mkldnn", "_C._has_mps", "_C._has_xpu", "_C.has_mkl"], False),
    **dict.fromkeys(["has_mkl", "has_mkldnn", "has_mps"], False),
}
_BUILD_CONSTANTS = {
    "CUDA_HOME": CUDA_HOME,
    "IS_LINUX": True,
    **dict.fromkeys(["CUDNN_HOME", "HIP_HOME", "ROCM_HOME", "SYCL_HOME"]),
    **dict.fromkeys(["IS_HIP_EXTENSION", "IS_MACOS", "IS_WINDOWS"], False),
}
_ANSWERS = {
    **dict.fromkeys(
        ["_C._parallel_info", "__config__.parallel_info"], "ATen parallel backend: OpenMP\n"
    ),
    **dict.fromkeys(["backends.cuda.is_built", "cuda._is_compiled", "cuda.is_available"], True),
    **dict.fromkeys(["backends.openmp.is_available", "compiled_with_cxx11_abi"], True),
    **{f"backends.{name}.is_available": False for name in ("mkl", "mkldnn", "mps")},
    **{f"{device}.is_available": False for device in ("mlu", "mps", "musa", "npu", "xpu")},
    **dict.fromkeys(["is_mlu_available", "is_musa_available"], False),
    **dict.fromkeys(["backends.mps.is_built", "xpu._is_compiled"], False),
    "_C._cuda_getArchFlags": f"sm_{_MAJOR}{_MINOR}",
    "cuda.current_device": 0,
    "cuda.device_count": 1,
    "cuda.get_arch_list": [f"sm_{_MAJOR}{_MINOR}"],
    "cuda.get_device_capability": CUDA_CAPABILITY,
    "cuda.get_device_properties": Record({"major": _MAJOR, "minor": _MINOR}),
}
_BUILD_ANSWERS = {
    "_find_cuda_home": CUDA_HOME,
    "_get_cuda_arch_flags": [],  # They are among the defaults.
    "include_paths": [f"{PYTORCH_HOME}/include"],
    "library_paths": [f"{PYTORCH_HOME}/lib"],
}
# The members of the runtime's framework module, each with one of torch's that it answers as.
_IN_A_PORT = {
    "CUDA_VERSION": "version.cuda",
    "HAS_CUDA": "has_cuda",
    "HAS_MKL": "has_mkldnn",
    "HAS_OPENMP": "has_openmp",
    "HAS_OTHER_DEVICE": "has_mps",
    "HIP_VERSION": "version.rocm",
    "IS_DEBUG_BUILD": "version.debug",
    "PYTORCH_VERSION": "version.__version__",
    "USES_CXX11_ABI": "_C._GLIBCXX_USE_CXX11_ABI",
    "Version": "torch_version.TorchVersion",
    "cuda_architecture_flags": "_C._cuda_getArchFlags",
    "cuda_architectures": "cuda.get_arch_list",
    "cuda_current_device": "cuda.current_device",
    "cuda_device_capability": "cuda.get_device_capability",
    "cuda_device_count": "cuda.device_count",
    "cuda_device_properties": "cuda.get_device_properties",
    "cuda_is_available": "cuda.is_available",
    "cuda_is_built": "cuda._is_compiled",
    "mkl_is_available": "backends.mkldnn.is_available",
    "mps_is_available": "backends.mps.is_built",
    "openmp_is_available": "backends.openmp.is_available",
    "other_device_is_available": "xpu.is_available",
    "parallel_info": "__config__.parallel_info",
    "uses_cxx11_abi": "compiled_with_cxx11_abi",
}


def pytorch() -> dict[str, Any]:
    return {
        **{f"torch.{name}": value for name, value in _CONSTANTS.items()},
        **{f"torch.{name}": answer(value) for name, value in _ANSWERS.items()},
        **{f"{BUILD_MODULE}.{name}": value for name, value in _BUILD_CONSTANTS.items()},
        **{f"{BUILD_MODULE}.{name}": answer(value) for name, value in _BUILD_ANSWERS.items()},
        f"{BUILD_MODULE}.COMMON_NVCC_FLAGS": list(NVCC_DEFAULTS),
        f"{BUILD_MODULE}._join_cuda_home": Builtin(lambda *parts: "/".join([CUDA_HOME, *parts])),
        "torch.torch_version.TorchVersion": Builtin(Version),
    }


def names_in_a_port(library: dict[str, Any]) -> dict[str, Any]:
    """The same under the names that conversion gives them."""
    names = {f"{RUNTIME}.framework.{own}": f"torch.{name}" for own, name in _IN_A_PORT.items()}
    members = [name for name in library if name.startswith(f"{BUILD_MODULE}.")]
    names |= {name.replace(BUILD_MODULE, f"{RUNTIME}.cpp_extension"): name for name in members}
    return {name: library[api] for name, api in names.items()}
