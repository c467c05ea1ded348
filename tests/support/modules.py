"""Building and importing pybind11 modules against the real PyTorch and the real Paddle."""

import importlib
import importlib.util
import os
import shutil
import sysconfig
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from support.paths import package_root
from support.process import Argument, run


@dataclass(frozen=True)
class Framework:
    """What a compiler and a linker need to know about an installed framework."""

    package: str
    name_macro: str
    compile_flags: tuple[str, ...]
    link_flags: tuple[str, ...]


def _each(flag: str, values: Iterable[Argument]) -> tuple[str, ...]:
    return tuple(f"{flag}{value}" for value in values)


def _link_flags(folders: Sequence[Path], libraries: Sequence[str]) -> tuple[str, ...]:
    return (*_each("-L", folders), *_each("-Wl,-rpath,", folders), *_each("-l", libraries))


def torch_framework() -> Framework:
    root = package_root("torch")
    includes = [root / "include", root / "include/torch/csrc/api/include"]
    return Framework(
        "torch",
        "TORCH_EXTENSION_NAME",
        _each("-isystem", [*includes, sysconfig.get_path("include")]),
        _link_flags([root / "lib"], ["c10", "torch", "torch_cpu", "torch_python"]),
    )


def paddle_framework() -> Framework:
    """Paddle's own headers only: with compat/ off the path, leftover PyTorch code cannot build."""
    root = package_root("paddle")
    includes = [root / "include", root / "include/third_party"]
    return Framework(
        "paddle",
        "PADDLE_EXTENSION_NAME",
        (
            "-DPADDLE_WITH_CUSTOM_KERNEL",
            *_each("-isystem", [*includes, sysconfig.get_path("include")]),
        ),
        _link_flags([root / "base", root / "libs"], [":libpaddle.so", "phi_core", "common"]),
    )


def tvm_ffi_framework() -> Framework:
    """A module also needs the runtime's sources: `runtime_sources` lists them."""
    root = package_root("tvm_ffi")
    return Framework(
        "tvm_ffi",
        "OPFERRY_EXTENSION_NAME",
        _each("-isystem", [root / "include", sysconfig.get_path("include")]),
        _link_flags([root / "lib"], ["tvm_ffi"]),
    )


def compiler() -> list[str]:
    """The C++ compiler, behind ccache where that is installed."""
    return [*(["ccache"] if shutil.which("ccache") else []), "g++"]


def compile_object(
    framework: Framework,
    source: Path,
    output: Path,
    *,
    name: str = "module",
    include_dirs: Sequence[Path] = (),
    flags: Sequence[Argument] = (),
) -> Path:
    """Compiles one file of the module `name`, as C++17 at -O0 unless `flags` say otherwise."""
    output.parent.mkdir(parents=True, exist_ok=True)
    # Relative paths let ccache recognise a file in another run's scratch folder.
    here = source.resolve().parent
    command = [
        *compiler(),
        *("-std=c++17", "-O0", "-fPIC", "-fvisibility=hidden"),
        f"-D{framework.name_macro}={name}",
        *_each("-I", [_nearby(folder.resolve(), here) for folder in include_dirs]),
        *framework.compile_flags,
        *flags,
        *("-c", source.name, "-o", output.resolve()),
    ]
    run(command, cwd=here)
    return output


def _nearby(folder: Path, here: Path) -> Argument:
    shared = Path(os.path.commonpath([folder, here]))
    return folder if shared == shared.parent else os.path.relpath(folder, here)


def link_module(
    framework: Framework, objects: Sequence[Path], output: Path, flags: Sequence[Argument] = ()
) -> Path:
    run(["g++", "-shared", *objects, "-o", output, *framework.link_flags, *flags])
    return output


def build_module(
    framework: Framework,
    name: str,
    sources: Sequence[Path],
    folder: Path,
    *,
    include_dirs: Sequence[Path] = (),
    flags: Sequence[Argument] = (),
    link_flags: Sequence[Argument] = (),
) -> Path:
    """Compiles `sources` one after another and links them into FOLDER/NAME.so."""
    objects = [
        compile_object(
            framework,
            source,
            folder / f"{name}-{index}-{source.stem}.o",
            name=name,
            include_dirs=include_dirs,
            flags=flags,
        )
        for index, source in enumerate(sources)
    ]
    return link_module(framework, objects, folder / f"{name}.so", link_flags)


def import_module(framework: Framework, library: Path) -> ModuleType:
    """Imports the framework and then `library`, which stays out of sys.modules."""
    importlib.import_module(framework.package)
    spec = importlib.util.spec_from_file_location(library.name.partition(".")[0], library)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
