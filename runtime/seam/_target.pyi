"""The seam for builds: what they have to know about the installed framework.

A back end's `_target.py` must not import the framework as it loads, since pip runs setup.py several
times. If the framework is missing, it raises ModuleNotFoundError with what to install. A `toolkit`
is None in a build that has no CUDA.
"""

from pathlib import Path

from ._toolkit import Toolkit

ROOT: Path
"""The framework's package."""

CUDA_VERSION: str | None
"""The CUDA that it runs on, or None if it cannot use a GPU."""

NAME_MACRO: str
"""The macro that the build sets to the module's name."""

LINK_FLAGS: list[str]

def include_dirs(toolkit: Toolkit | None) -> list[Path]: ...
def library_dirs() -> list[Path]: ...
def libraries() -> list[str]: ...
def macros(toolkit: Toolkit | None) -> list[str]: ...
def sources(toolkit: Toolkit | None) -> list[Path]:
    """The runtime's own files that every module must be linked with."""

def helps_cpp_extension(toolkit: Toolkit) -> bool:
    """Whether a module with no CUDA source should still be built with `toolkit`."""

def gpu_capabilities() -> list[tuple[int, int]]:
    """The compute capability of each GPU that the framework can use."""

def gpu_name(index: int) -> str: ...
