"""Compiles CUDA sources against PyTorch, Paddle, TVM FFI or the plain-CUDA back end."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from support.modules import paddle_framework, torch_framework, tvm_ffi_framework
from support.paths import ROOT, cuda_home, package_root
from support.process import Argument, run
from support.targets import runtime_roots

from .sources import INCLUDE

# What PyTorch gives nvcc for every extension.
_NVCC_FLAGS = (
    "-std=c++17",
    "--expt-relaxed-constexpr",
    "-D__CUDA_NO_HALF_OPERATORS__",
    "-D__CUDA_NO_HALF_CONVERSIONS__",
    "-D__CUDA_NO_BFLOAT16_CONVERSIONS__",
    "-D__CUDA_NO_HALF2_OPERATORS__",
)


@dataclass(frozen=True)
class Backend:
    name: str
    compile_flags: Sequence[Argument]
    link_flags: Sequence[Argument]


def _for_nvcc(flags: Sequence[str]) -> list[str]:
    """nvcc wants a folder apart from its -isystem."""
    words = []
    for flag in flags:
        folder = flag.removeprefix("-isystem")
        words += [flag] if folder == flag else ["-isystem", folder]
    return words


def torch_backend() -> Backend:
    framework = torch_framework()
    libraries = [flag for flag in framework.link_flags if flag != "-ltorch_python"]
    link_flags = ["-Wl,--no-as-needed", *libraries, "-lc10_cuda", "-ltorch_cuda"]
    return Backend("torch", _for_nvcc(framework.compile_flags), link_flags)


def paddle_backend(*, with_cuda: bool, runtime: Sequence[Path] = ()) -> Backend:
    framework = paddle_framework()
    flags = [
        *_for_nvcc(framework.compile_flags),
        *(f"-I{root}" for root in runtime or runtime_roots()),
    ]
    if with_cuda:
        flags += ["-DPADDLE_WITH_CUDA", "-DEIGEN_USE_GPU"]
    return Backend("paddle", flags, framework.link_flags)


def tvm_ffi_backend() -> Backend:
    framework = tvm_ffi_framework()
    flags = [*_for_nvcc(framework.compile_flags), "-DOPFERRY_WITH_CUDA"]
    flags += [f"-I{root}" for root in runtime_roots("tvm-ffi")]
    return Backend("tvm_ffi", flags, framework.link_flags)


def plain_backend(build: Path) -> Backend:
    """`build` is where runtime/CMakeLists.txt is built."""
    layers = "runtime/core", "runtime/element_kernels", "runtime/cuda_backend", "tests/plain_cuda"
    flags = [f"-I{ROOT / layer}" for layer in layers]
    return Backend("plain", flags, [f"-L{build}", f"-Wl,-rpath,{build}", "-lopferry_plain_cuda"])


def _cudnn() -> tuple[list[str], list[Argument]]:
    """The toolkit's own, else the one that came with PyTorch."""
    if (cuda_home() / "include/cudnn.h").exists():
        return [], ["-lcudnn"]
    root = package_root("torch").parent / "nvidia/cudnn"
    library = max(root.glob("lib/libcudnn.so.*"))
    return [f"-I{root / 'include'}"], [library, f"-Wl,-rpath,{library.parent}"]


def compile_cuda(
    backend: Backend,
    source: Path,
    output: Path,
    architectures: Sequence[str],
    flags: Sequence[Argument] = (),
) -> Path:
    output.parent.mkdir(parents=True, exist_ok=True)
    command = [
        cuda_home() / "bin/nvcc",
        *_NVCC_FLAGS,
        *(f"-gencode=arch=compute_{number},code=sm_{number}" for number in architectures),
        *("-Xcompiler", "-fPIC,-fvisibility=hidden", f"-I{INCLUDE}"),
        *_cudnn()[0],
        *backend.compile_flags,
        *flags,
        *("-c", source, "-o", output),
    ]
    run(command)
    return output


def compile_all(
    backend: Backend, sources: Sequence[Path], folder: Path, architectures: Sequence[str]
) -> list[Path]:
    def build(source: Path) -> Path:
        return compile_cuda(backend, source, folder / f"{source.stem}.o", architectures)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(build, sources))


def toolkit_link_flags() -> list[Argument]:
    folders = [path for path in (cuda_home() / "lib64", cuda_home() / "lib") if path.is_dir()]
    libraries = ("cudart", "cublas", "cublasLt", "cusparse", "cusolver", "dl")
    return [
        *(flag for folder in folders for flag in (f"-L{folder}", f"-Wl,-rpath,{folder}")),
        "-Wl,--as-needed",
        *(f"-l{name}" for name in libraries),
        *_cudnn()[1],
    ]


def link_cases(backend: Backend, objects: Sequence[Path], output: Path) -> Path:
    run(["g++", "-shared", *objects, "-o", output, *backend.link_flags, *toolkit_link_flags()])
    return output
