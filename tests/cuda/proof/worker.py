"""Runs cases in a process of their own: worker.py BACKEND LIBRARY CASE..."""

import ctypes
import importlib
import json
import sys


def main(backend: str, library: str, *names: str) -> None:
    if backend in ("torch", "paddle"):
        importlib.import_module(backend)
    run_case = ctypes.CDLL(library).run_case
    run_case.restype = ctypes.c_char_p
    for name in names:
        outcome = run_case(name.encode()).decode(errors="replace")
        print("outcome", json.dumps(outcome), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
