"""What each name of PyTorch's becomes in a build script."""

from dataclasses import dataclass

from opferry.findings import Outcome, caveat, converted, unsupported

RUNTIME = "opferry_runtime"

TORCH_BUILD_MODULE = "torch.utils.cpp_extension"
BUILD_MODULE = f"{RUNTIME}.cpp_extension"
FRAMEWORK_MODULE = f"{RUNTIME}.framework"
PACKAGING_MODULE = f"{RUNTIME}.packaging"


@dataclass(frozen=True)
class Rule:
    outcome: Outcome
    replacement: str | None = None


def _to(replacement: str) -> Rule:
    return Rule(converted(f"converted to {replacement}"), replacement)


_BUILD_MEMBERS = [
    "BuildExtension",
    "COMMON_NVCC_FLAGS",
    "CUDAExtension",
    "CUDA_HOME",
    "CUDNN_HOME",
    "CppExtension",
    "HIP_HOME",
    "IS_HIP_EXTENSION",
    "IS_LINUX",
    "IS_MACOS",
    "IS_WINDOWS",
    "ROCM_HOME",
    "_find_cuda_home",
    "_get_build_directory",
    "_get_cuda_arch_flags",
    "_join_cuda_home",
    "get_cxx_compiler",
    "include_paths",
    "is_ninja_available",
    "library_paths",
    "load",
    "load_inline",
]
_PROBES = {
    "torch._C._GLIBCXX_USE_CXX11_ABI": "USES_CXX11_ABI",
    "torch._C._has_cuda": "HAS_CUDA",
    "torch._C._has_cudnn": "HAS_CUDNN",
    "torch._C._has_mkldnn": "HAS_MKL",
    "torch._C._has_mps": "HAS_OTHER_DEVICE",
    "torch._C._has_xpu": "HAS_OTHER_DEVICE",
    "torch._C._parallel_info": "parallel_info",
    "torch._C.has_mkl": "HAS_MKL",
    "torch._C.has_openmp": "HAS_OPENMP",
    "torch.__config__.parallel_info": "parallel_info",
    "torch.backends.cuda.is_built": "cuda_is_built",
    "torch.backends.cudnn.is_available": "cudnn_is_available",
    "torch.backends.cudnn.version": "cudnn_version",
    "torch.backends.mkl.is_available": "mkl_is_available",
    "torch.backends.mkldnn.is_available": "mkl_is_available",
    "torch.backends.mps.is_available": "mps_is_available",
    "torch.backends.mps.is_built": "mps_is_available",
    "torch.backends.openmp.is_available": "openmp_is_available",
    "torch.compiled_with_cxx11_abi": "uses_cxx11_abi",
    "torch.cuda._is_compiled": "cuda_is_built",
    "torch.cuda.current_device": "cuda_current_device",
    "torch.cuda.device_count": "cuda_device_count",
    "torch.cuda.get_device_capability": "cuda_device_capability",
    "torch.cuda.get_device_name": "cuda_device_name",
    "torch.cuda.is_available": "cuda_is_available",
    "torch.has_cuda": "HAS_CUDA",
    "torch.has_cudnn": "HAS_CUDNN",
    "torch.has_mkl": "HAS_MKL",
    "torch.has_mkldnn": "HAS_MKL",
    "torch.has_mps": "HAS_OTHER_DEVICE",
    "torch.has_openmp": "HAS_OPENMP",
    "torch.torch_version.TorchVersion": "Version",
    "torch.utils.cmake_prefix_path": "CMAKE_PREFIX_PATH",
    "torch.version.cuda": "CUDA_VERSION",
    "torch.version.debug": "IS_DEBUG_BUILD",
    "torch.version.hip": "HIP_VERSION",
    "torch.version.rocm": "HIP_VERSION",
}
# What other vendors' packages add to torch. Without them it has none of these.
ADD_ONS = {
    "torch.is_mlu_available",
    "torch.is_musa_available",
    "torch.mlu",
    "torch.musa",
    "torch.npu",
}
_OTHER_DEVICE_PROBES = [
    "torch.is_mlu_available",
    "torch.is_musa_available",
    "torch.xpu._is_compiled",
    *(f"torch.{device}.is_available" for device in ("mlu", "mps", "musa", "npu", "xpu")),
]
_VERSION = Rule(
    caveat(
        "there is no PyTorch to ask, so this is the release that the runtime reproduces",
        "a test for a feature stays right; check any file name or label that is made from it",
    ),
    f"{FRAMEWORK_MODULE}.PYTORCH_VERSION",
)
_OTHER_DEVICE = Rule(
    unsupported("only CPU and CUDA extensions are converted", "remove this branch of the build")
)
_PROPERTIES = Rule(
    caveat(
        "the properties that the runtime gives are name, major and minor",
        "check that the script reads no other",
    ),
    f"{FRAMEWORK_MODULE}.cuda_device_properties",
)
_ARCHITECTURES = Rule(
    caveat(
        "this gives the architectures that the extension is built for, not the framework's",
        "set TORCH_CUDA_ARCH_LIST to choose them",
    ),
    f"{FRAMEWORK_MODULE}.cuda_architectures",
)
_ARCHITECTURE_FLAGS = Rule(_ARCHITECTURES.outcome, f"{FRAMEWORK_MODULE}.cuda_architecture_flags")
_FOLDER = Rule(
    unsupported(
        "this leads to PyTorch's own headers and libraries, which the build no longer has",
        f"use include_paths() and library_paths() of {BUILD_MODULE}; an extension has them already",
    )
)
_BUILD_OF_PYTORCH = Rule(
    unsupported(
        "this tells how PyTorch itself was built, which no longer matters",
        "remove it: the runtime passes the flags that match the framework",
    )
)
_BUILD_STEP = Rule(
    unsupported(
        "this is a step of PyTorch's own build, which the runtime's does not have",
        "remove it: the runtime needs no ninja, and takes its compilers from CXX and CUDA_HOME",
    )
)
_REFUSALS = [
    (_FOLDER, "torch", ["__file__", "__path__", "_C.__file__"]),
    (_FOLDER, TORCH_BUILD_MODULE, ["TORCH_LIB_PATH", "_TORCH_PATH"]),
    (_BUILD_OF_PYTORCH, "torch", ["__config__.show", "version.git_version"]),
    (
        _BUILD_OF_PYTORCH,
        "torch._C",
        ["_PYBIND11_BUILD_ABI", "_PYBIND11_COMPILER_TYPE", "_PYBIND11_STDLIB", "_cxx_flags"],
    ),
    (
        _BUILD_STEP,
        TORCH_BUILD_MODULE,
        [
            "_check_cuda_version",
            "_run_ninja_build",
            "_write_ninja_file",
            "check_compiler_ok_for_platform",
            "get_compiler_abi_compatibility_and_version",
            "verify_ninja_availability",
        ],
    ),
    (_OTHER_DEVICE, TORCH_BUILD_MODULE, ["SYCL_HOME", "SyclExtension"]),
]
_NO_RULE = Rule(
    unsupported(
        "no rule converts this in a build script",
        "rewrite it without PyTorch",
        "no-rule",
    )
)

RULES = {
    **{f"{TORCH_BUILD_MODULE}.{name}": _to(f"{BUILD_MODULE}.{name}") for name in _BUILD_MEMBERS},
    **{api: _to(f"{FRAMEWORK_MODULE}.{name}") for api, name in _PROBES.items()},
    **dict.fromkeys(_OTHER_DEVICE_PROBES, _to(f"{FRAMEWORK_MODULE}.other_device_is_available")),
    **{
        f"torch.xpu.{name}": _to(f"{FRAMEWORK_MODULE}.describe_other_device")
        for name in ("current_device", "get_device_capability", "get_device_name")
    },
    "torch.__version__": _VERSION,
    "torch.version.__version__": _VERSION,
    "torch._C._cuda_getArchFlags": _ARCHITECTURE_FLAGS,
    "torch.cuda.get_arch_list": _ARCHITECTURES,
    "torch.cuda.get_device_properties": _PROPERTIES,
    **{f"{module}.{name}": rule for rule, module, names in _REFUSALS for name in names},
}


def is_within(name: str, package: str) -> bool:
    return name == package or name.startswith(f"{package}.")


def leads_to_rules(name: str) -> bool:
    """Whether `name` is a module, such as torch.cuda, on the way to some rule."""
    return any(api.startswith(f"{name}.") for api in RULES)


def find_rule(name: str) -> tuple[str, Rule]:
    """The rule for a dotted name, and the leading part of the name that it stands for."""
    if name == TORCH_BUILD_MODULE:
        return name, _to(BUILD_MODULE)
    return next((row for row in RULES.items() if is_within(name, row[0])), (name, _NO_RULE))
