"""`python loader.py LIBRARY...`: prints, as a JSON list, why each does not load under Paddle.

Each has a process of its own, since two builds of one source may register the same operators.
"""

import ctypes
import importlib
import importlib.util
import json
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path


def load(path: str) -> None:
    """Binds every symbol at once, so that one that nothing defines shows without a call."""
    library, name = ctypes.CDLL(path, os.RTLD_NOW), Path(path).name.partition(".")[0]
    if hasattr(library, f"PyInit_{name}"):
        spec = importlib.util.spec_from_file_location(name, path)
        spec.loader.exec_module(importlib.util.module_from_spec(spec))
    if "libtorch" in Path("/proc/self/maps").read_text():
        raise ImportError("it loads PyTorch")


def problem_of(path: str) -> str:
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        error = pool.submit(load, path).exception()
    return str(error).removeprefix(f"{path}: ") if error else ""


if __name__ == "__main__":
    importlib.import_module("paddle")
    print(json.dumps([problem_of(path) for path in sys.argv[1:]]))
