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
    "get_cxx_compiler",
    "include_paths",
    "is_ninja_available",
    "library_paths",
    "load",
    "load_inline",
]
_PROBES = {
    "torch._C._GLIBCXX_USE_CXX11_ABI": "USES_CXX11_ABI",
    "torch.__config__.parallel_info": "parallel_info",
    "torch.backends.cuda.is_built": "cuda_is_built",
    "torch.backends.mps.is_available": "mps_is_available",
    "torch.backends.openmp.is_available": "openmp_is_available",
    "torch.compiled_with_cxx11_abi": "uses_cxx11_abi",
    "torch.cuda._is_compiled": "cuda_is_built",
    "torch.cuda.device_count": "cuda_device_count",
    "torch.cuda.get_device_capability": "cuda_device_capability",
    "torch.cuda.is_available": "cuda_is_available",
    "torch.version.cuda": "CUDA_VERSION",
    "torch.version.hip": "HIP_VERSION",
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
    "torch.__version__": _VERSION,
    "torch.version.__version__": _VERSION,
    f"{TORCH_BUILD_MODULE}.SyclExtension": _OTHER_DEVICE,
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
