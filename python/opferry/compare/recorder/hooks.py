"""Gets the recorder into a process. Until that imports PyTorch, it imports nothing heavy itself."""

from __future__ import annotations

import ast
import builtins
import os
import runpy
import sys
from importlib.machinery import ExtensionFileLoader, SourceFileLoader
from types import CodeType, ModuleType
from typing import Any

from ..settings import VARIABLE, Settings
from ..tree import is_harness
from .instrument import DECORATOR, instrumented
from .wrappers import Wrappers

# Each call of the project's now takes up to this many frames.
_FRAMES_FOR_A_CALL = 4


def install(settings: Settings, journal: bool) -> Wrappers:
    """With `journal`, calls are recorded from the start, into a file for this process."""
    wrappers, tree = Wrappers(settings), settings.tree
    get_code, execute_source = SourceFileLoader.get_code, SourceFileLoader.exec_module
    execute_library = ExtensionFileLoader.exec_module

    def get_instrumented_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        file = tree.relative(loader.path)
        if file is None or is_harness(file):
            return get_code(loader, name)
        return instrumented(ast.parse(loader.get_data(loader.path), loader.path), loader.path)

    def execute_and_notice_pytorch(loader: SourceFileLoader, module: ModuleType) -> None:
        execute_source(loader, module)
        if module.__name__ == "torch":
            from .in_pytorch import attach

            attach(wrappers, settings, journal)

    def execute_and_wrap(loader: ExtensionFileLoader, module: ModuleType) -> None:
        execute_library(loader, module)
        wrappers.library(module, loader.name, loader.path)

    patches: list[tuple[Any, str, Any]] = [
        (builtins, DECORATOR, wrappers.definition),
        (SourceFileLoader, "get_code", get_instrumented_code),
        (SourceFileLoader, "exec_module", execute_and_notice_pytorch),
        (ExtensionFileLoader, "exec_module", execute_and_wrap),
    ]
    for patch in patches:
        setattr(*patch)
    sys.setrecursionlimit(sys.getrecursionlimit() * _FRAMES_FOR_A_CALL)
    tree.enter()
    return wrappers


def start_from_environment() -> None:
    # A process may outlive the run, or have been given only a part of the environment.
    if os.path.exists(path := os.environ.get(VARIABLE, "")):
        install(Settings.load(path), journal=True)


def run_script() -> None:
    """`python SCRIPT ARGS...`, but with the script's own definitions recorded."""
    del sys.argv[0]
    path = os.path.abspath(sys.argv[0])
    if not os.path.exists(path):
        sys.exit(f"can't open file {path!r}: no such file")
    if sys.path[0] == "":
        sys.path[0] = os.path.dirname(os.path.realpath(path))
    if os.path.isdir(path):
        runpy.run_path(path, run_name="__main__")
        return
    loader = SourceFileLoader("__main__", path)
    main = vars(sys.modules["__main__"])
    main.update(__file__=path, __loader__=loader)
    exec(loader.get_code("__main__") or "", main)
