"""Stands in for torch.utils.cpp_extension, with the same signatures."""

from __future__ import annotations

import copy
import os
import shlex
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from setuptools import Distribution, Extension
from setuptools.command.build_ext import build_ext

from . import _jit, _jobs, _kernels, _target, packaging
from ._commands import NVCC_DEFAULTS, Commands, architecture_flags
from ._toolkit import Toolkit, find_toolkit

# As in PyTorch, `import *` brings no constant that could overwrite one of the script's.
__all__ = [
    "BuildExtension",
    "CUDAExtension",
    "CppExtension",
    "get_cxx_compiler",
    "include_paths",
    "is_ninja_available",
    "library_paths",
    "load",
    "load_inline",
]

if not sys.platform.startswith("linux"):
    raise OSError(f"converted extensions build on Linux only, not on {sys.platform}")

_RUNTIME = Path(os.path.abspath(__file__)).parent
_TOOLKIT = find_toolkit()
_OLDEST_LIMITED_API = "0x030A0000"
_ELEMENT_KERNELS = _RUNTIME / "opferry" / "target" / "elements.cu"
_WITH_ELEMENT_KERNELS = "OPFERRY_WITH_ELEMENT_KERNELS"
# PyTorch's own, and the NVTX that CUDA 13 dropped: converted code uses the header-only one.
_DROPPED_LIBRARIES = {
    "c10",
    "c10_cuda",
    "torch",
    "torch_cpu",
    "torch_cuda",
    "torch_python",
    "nvToolsExt",
}

CUDA_HOME = str(_TOOLKIT.home) if _TOOLKIT else None
CUDNN_HOME = os.environ.get("CUDNN_HOME") or os.environ.get("CUDNN_PATH")
ROCM_HOME = HIP_HOME = None
IS_HIP_EXTENSION = IS_WINDOWS = IS_MACOS = False
IS_LINUX = True
COMMON_NVCC_FLAGS = NVCC_DEFAULTS  # The same list, since scripts remove flags from it.


def _require_toolkit() -> Toolkit:
    # An OSError is what scripts catch to fall back on their CPU extension.
    if _TOOLKIT is None:
        raise OSError("no CUDA toolkit was found; put nvcc on PATH or set CUDA_HOME")
    if not _TOOLKIT.nvcc.is_file():
        raise OSError(f"{_TOOLKIT.nvcc} does not exist; set CUDA_HOME to a CUDA toolkit")
    return _TOOLKIT


def _toolkit_for(device_type: str | bool, cuda: bool) -> Toolkit | None:
    return _require_toolkit() if cuda or device_type in ("cuda", True) else None


def _library_includes(toolkit: Toolkit | None) -> list[str]:
    folders = [*_target.include_dirs(toolkit), *(toolkit.include_dirs() if toolkit else [])]
    if toolkit and CUDNN_HOME:
        folders.append(Path(CUDNN_HOME, "include"))
    # Naming /usr/include, the home of a distribution's toolkit, breaks #include_next.
    return [str(folder) for folder in dict.fromkeys(folders) if folder != Path("/usr/include")]


def _library_dirs(toolkit: Toolkit | None) -> list[str]:
    folders = [*_target.library_dirs(), *(toolkit.library_dirs() if toolkit else [])]
    if toolkit and CUDNN_HOME:
        folders += Path(CUDNN_HOME).glob("lib*/")
    return [str(folder) for folder in folders]


def include_paths(device_type: str | bool = "cpu", *, cuda: bool = False) -> list[str]:
    """The include folders of the runtime, the framework and, for "cuda", the toolkit."""
    return [str(_RUNTIME), *_library_includes(_toolkit_for(device_type, cuda))]


def library_paths(device_type: str | bool = "cpu", *, cuda: bool = False) -> list[str]:
    """The library folders of the framework and, for "cuda", the toolkit."""
    return _library_dirs(_toolkit_for(device_type, cuda))


def get_cxx_compiler() -> str:
    return os.environ.get("CXX", "c++")


def is_ninja_available() -> bool:
    return shutil.which("ninja") is not None


def _find_cuda_home() -> str | None:
    return CUDA_HOME


def _join_cuda_home(*paths: str) -> str:
    return os.path.join(_require_toolkit().home, *paths)


def _get_build_directory(name: str, verbose: bool) -> str:
    return str(_jit.build_folder(name, None))


def _get_cuda_arch_flags(cflags: Sequence[str] | None = None) -> list[str]:
    return architecture_flags(cflags or [])


def _run_paths(name: str, toolkit: Toolkit | None) -> list[str]:
    """Finds the framework beside the installed module, and else where it was at build time."""
    site_packages = Path("$ORIGIN", *[".."] * name.count("."))
    beside = [
        site_packages / path.relative_to(_target.ROOT.parent) for path in _target.library_dirs()
    ]
    return [*map(str, beside), *_library_dirs(toolkit)]


def _attach_framework(extension: Extension, toolkit: Toolkit | None) -> Extension:
    # Each list is replaced, never extended: scripts share theirs between extensions.
    macros: list[tuple[str, str | None]] = [(macro, None) for macro in _target.macros(toolkit)]
    libraries = [name for name in extension.libraries if name not in _DROPPED_LIBRARIES]
    dropped_flags = {f"-l{name}" for name in _DROPPED_LIBRARIES}
    link_flags = [flag for flag in extension.extra_link_args if flag not in dropped_flags]
    if extension.py_limited_api:
        # PyTorch defines this, and sources may test it. Python.h says why the module is not abi3.
        macros.append(("Py_LIMITED_API", _OLDEST_LIMITED_API))
        extension.py_limited_api = False
    extension.language = "c++"
    extension.define_macros = [*extension.define_macros, *macros]
    extension.include_dirs = [*extension.include_dirs, str(_RUNTIME), *_library_includes(toolkit)]
    extension.library_dirs = [*extension.library_dirs, *_library_dirs(toolkit)]
    extension.libraries = [*libraries, *_target.libraries()]
    extension.runtime_library_dirs = [
        *extension.runtime_library_dirs,
        *_run_paths(extension.name, toolkit),
    ]
    extension.extra_link_args = [
        *link_flags,
        *_target.LINK_FLAGS,
        *(toolkit.link_flags(_target.library_dirs()) if toolkit else []),
    ]
    _kernels.attach(extension, toolkit)
    return extension


def CppExtension(name: str, sources: Iterable[str], *args: Any, **kwargs: Any) -> Extension:
    """A setuptools.Extension of C++ sources, built against the framework."""
    toolkit = _TOOLKIT if _TOOLKIT and _target.helps_cpp_extension(_TOOLKIT) else None
    return _attach_framework(Extension(name, list(sources), *args, **kwargs), toolkit)


def CUDAExtension(
    name: str,
    sources: Iterable[str],
    *args: Any,
    dlink: bool = False,
    dlink_libraries: Iterable[str] = (),
    **kwargs: Any,
) -> Extension:
    """A setuptools.Extension of C++ and CUDA sources. It needs nvcc, but no GPU."""
    extension = Extension(name, list(sources), *args, **kwargs)
    _attach_framework(extension, _require_toolkit())
    runs_nvcc = any(os.fspath(source).endswith(".cu") for source in extension.sources)
    if runs_nvcc and _target.CUDA_VERSION and _ELEMENT_KERNELS.is_file():
        extension.define_macros = [*extension.define_macros, (_WITH_ELEMENT_KERNELS, None)]
    if dlink or dlink_libraries:
        given: Any = extension.extra_compile_args
        flags: Any = dict(given) if isinstance(given, Mapping) else {"cxx": given, "nvcc": given}
        flags["nvcc_dlink"] = [
            *flags.get("nvcc_dlink", []),
            "-dlink",
            *(f"-L{folder}" for folder in extension.library_dirs),
            *(f"-l{library}" for library in dlink_libraries),
        ]
        extension.extra_compile_args = flags
    return extension


class BuildExtension(build_ext):
    """Compiles C++ and CUDA sources side by side, and leaves the linking to setuptools."""

    @classmethod
    def with_options(cls, **options: Any) -> type[BuildExtension]:
        def initialise(self: BuildExtension, *args: Any, **kwargs: Any) -> None:
            cls.__init__(self, *args, **{**kwargs, **options})

        return type(cls.__name__, (cls,), {"__init__": initialise})

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.no_python_abi_suffix: bool = kwargs.get("no_python_abi_suffix", False)
        self.use_ninja: bool = kwargs.get("use_ninja", True)

    def get_ext_filename(self, fullname: str) -> str:
        filename: str = super().get_ext_filename(fullname)  # type: ignore[no-untyped-call]
        if self.no_python_abi_suffix:
            return os.path.join(*fullname.split(".")) + os.path.splitext(filename)[1]
        return filename

    def get_source_files(self) -> list[str]:
        return [*super().get_source_files(), *packaging.source_files()]

    def build_extensions(self) -> None:
        """Compiles all the extensions at once, unless a subclass may prepare each in its turn."""
        self.check_extensions_list(self.extensions)
        if type(self).build_extension is BuildExtension.build_extension and not self.force:
            required = [ext for ext in self.extensions if not ext.optional]
            jobs = {job.output: job for ext in required for job in self._jobs_of(ext)}
            _jobs.run_all([job for job in jobs.values() if not job.is_current()])
        super().build_extensions()

    def build_extension(self, ext: Extension) -> None:
        folder, commands, jobs = self._folder_of(ext), self._commands_of(ext), self._jobs_of(ext)
        _jobs.run_all([job for job in jobs if self.force or not job.is_current()])
        kernels = [
            self._job(_kernels.commands_for(commands, path), path, folder)
            for path in _kernels.sources(ext, (p for job in jobs for p in job.dependencies()))
        ]
        _jobs.run_all([job for job in kernels if self.force or not job.is_current()])
        objects = [str(job.output) for job in (*jobs, *kernels)]
        if _TOOLKIT and (device_link := commands.device_link(_TOOLKIT)):
            linked = str(folder / "device-link.o")
            _jobs.run([*device_link, *objects, "-o", linked], f"the device code of {ext.name}")
            objects.append(linked)
        self._link(ext, objects)

    def _folder_of(self, extension: Extension) -> Path:
        return Path(self.build_temp, extension.name)

    def _commands_of(self, extension: Extension) -> Commands:
        flags = self._preprocessor_flags(extension)
        return Commands(self.compiler.compiler_so, flags, extension.extra_compile_args)

    def _jobs_of(self, extension: Extension) -> list[_jobs.Job]:
        """The runtime's come first, so that the linker keeps its optimised inline functions."""
        folder, commands = self._folder_of(extension), self._commands_of(extension)
        runtime = runtime_sources(extension)
        sources = sorted(os.fspath(source) for source in extension.sources)
        return [
            *(self._job(commands.for_runtime(), path, folder) for path in runtime),
            *(self._job(commands, source, folder) for source in sources),
        ]

    def _preprocessor_flags(self, extension: Extension) -> list[str]:
        macros = [
            (_target.NAME_MACRO, extension.name.rpartition(".")[2]),
            *extension.define_macros,
            *((name,) for name in extension.undef_macros),
            *self.compiler.macros,
        ]
        flags = [_macro_flag(*macro) for macro in macros]
        quiet = _library_includes(_TOOLKIT)  # Their warnings are not the project's.
        folders = map(os.fspath, [*extension.include_dirs, *self.compiler.include_dirs])
        # Python's own come last, since the runtime has a Python.h that stands before theirs.
        for folder in sorted(folders, key=lambda each: os.path.isfile(f"{each}/patchlevel.h")):
            flags += ["-isystem", folder] if folder in quiet else [f"-I{folder}"]
        return flags

    def _job(self, commands: Commands, source: str, folder: Path) -> _jobs.Job:
        if source.endswith((".cu", ".cuh")):
            compiler = commands.cuda(_require_toolkit())
        elif source.endswith(".c") and not self.use_ninja:  # PyTorch's ninja files treat C as C++.
            compiler = commands.c()
        else:
            compiler = commands.cxx()
        # The suffix stays, so scan.cpp and scan.cu give two objects.
        name = os.path.normpath(source).lstrip(os.sep).replace(f"..{os.sep}", f"__{os.sep}")
        return _jobs.Job(compiler, source, folder / f"{name}.o")

    def _link(self, extension: Extension, objects: list[str]) -> None:
        compiled = copy.copy(extension)
        compiled.sources = []
        compiled.extra_compile_args = []
        compiled.extra_objects = [*objects, *extension.extra_objects]
        compiled.language = "c++"
        # Always link: setuptools would keep a module whose libraries or flags have changed.
        Path(self.get_ext_fullpath(extension.name)).unlink(missing_ok=True)
        super().build_extension(compiled)


def compiler_for(extension: Extension, source: str) -> list[str]:
    """The compiler and flags that the build of `extension` gives `source`. Nothing is built."""
    found: list[str] = []

    class Question(BuildExtension):
        def build_extensions(self) -> None:
            found.extend(self._job(self._commands_of(extension), source, Path()).compiler)

    question = Question(Distribution({"ext_modules": [extension]}))
    question.ensure_finalized()
    question.run()
    return found


def runtime_sources(extension: Extension) -> list[str]:
    defined = {name for name, *_ in extension.define_macros}
    toolkit = _TOOLKIT if defined.issuperset(_target.macros(_TOOLKIT)) else None
    kernels = [_ELEMENT_KERNELS] if _WITH_ELEMENT_KERNELS in defined else []
    by_identity = {path.resolve(): path for path in (*kernels, *_target.sources(toolkit))}
    listed = {Path(source).resolve() for source in extension.sources}  # Perhaps by a glob.
    return [str(path) for identity, path in by_identity.items() if identity not in listed]


def _macro_flag(name: str, *value: object) -> str:
    """setuptools writes (name,) to undefine, and (name, None) to define with no value."""
    if not value:
        return f"-U{name}"
    return f"-D{name}" if value[0] is None else f"-D{name}={value[0]}"


def load(
    name: str,
    sources: str | Sequence[str],
    extra_cflags: Sequence[str] | None = None,
    extra_cuda_cflags: Sequence[str] | None = None,
    extra_sycl_cflags: Sequence[str] | None = None,
    extra_ldflags: Sequence[str] | None = None,
    extra_include_paths: Sequence[str] | None = None,
    build_directory: str | None = None,
    verbose: bool = False,
    with_cuda: bool | None = None,
    with_sycl: bool | None = None,
    is_python_module: bool = True,
    is_standalone: bool = False,
    keep_intermediates: bool = True,
) -> Any:
    """Builds `sources`. Returns the module, or the path of a library that is none."""
    if with_sycl or is_standalone:
        raise NotImplementedError("SYCL extensions and stand-alone programs are not converted")
    paths = [os.path.abspath(path) for path in ([sources] if isinstance(sources, str) else sources)]
    if with_cuda is None:
        with_cuda = any(path.endswith((".cu", ".cuh")) for path in paths)
    extension = (CUDAExtension if with_cuda else CppExtension)(
        name,
        paths,
        # Each installed copy of the runtime has only the headers that its own package uses.
        include_dirs=[*map(os.path.abspath, extra_include_paths or []), *_copies_of_the_runtime()],
        extra_compile_args={"cxx": _words(extra_cflags), "nvcc": _words(extra_cuda_cflags)},
        extra_link_args=_words(extra_ldflags),
    )
    folder = _jit.build_folder(name, build_directory)
    with _jit.locked(folder):
        return _jit.build_and_load(extension, BuildExtension, folder, verbose, is_python_module)


def load_inline(
    name: str,
    cpp_sources: str | Sequence[str],
    cuda_sources: str | Sequence[str] | None = None,
    sycl_sources: str | Sequence[str] | None = None,
    functions: str | Sequence[str] | Mapping[str, str] | None = None,
    extra_cflags: Sequence[str] | None = None,
    extra_cuda_cflags: Sequence[str] | None = None,
    extra_sycl_cflags: Sequence[str] | None = None,
    extra_ldflags: Sequence[str] | None = None,
    extra_include_paths: Sequence[str] | None = None,
    build_directory: str | None = None,
    verbose: bool = False,
    with_cuda: bool | None = None,
    with_sycl: bool | None = None,
    is_python_module: bool = True,
    with_pytorch_error_handling: bool = True,
    keep_intermediates: bool = True,
    use_pch: bool = False,
    no_implicit_headers: bool = False,
) -> Any:
    """The same for sources that are given as text. `functions` are exported by their names."""

    def unit(headers: Sequence[str], sources: str | Sequence[str]) -> list[str]:
        includes = [] if no_implicit_headers else [f"#include <{header}>" for header in headers]
        return [*includes, *([sources] if isinstance(sources, str) else sources)]

    cpp = unit(["opferry/extension.h"], cpp_sources)
    cpp += _jit.bindings(functions) if functions is not None else []
    folder = _jit.build_folder(name, build_directory)
    with _jit.locked(folder):
        sources = [_jit.write_if_changed(folder / "main.cpp", cpp)]
        if cuda_sources:
            cuda = unit(["opferry/tensor.h", "cuda.h", "cuda_runtime.h"], cuda_sources)
            sources.append(_jit.write_if_changed(folder / "cuda.cu", cuda))
    return load(
        name,
        sources,
        extra_cflags,
        extra_cuda_cflags,
        extra_ldflags=extra_ldflags,
        extra_include_paths=extra_include_paths,
        build_directory=build_directory,
        verbose=verbose,
        with_cuda=with_cuda,
        with_sycl=with_sycl or bool(sycl_sources),
        is_python_module=is_python_module,
    )


def _words(flags: Sequence[str] | None) -> list[str]:
    """PyTorch passes these through a shell, so one string may hold several."""
    return shlex.split(" ".join(flags or []))


def _copies_of_the_runtime() -> list[str]:
    return list(sys.modules[__name__.rpartition(".")[0]].__path__)
