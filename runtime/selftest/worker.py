"""Runs scenarios in a process of their own: worker.py FRAMEWORK FILE NAME...

FILE is a library of cases.h's cases, or a module of functions. FRAMEWORK is imported first, unless
it is empty. An outcome is what the scenario returned, or begins with "raised" or "skipped".
"""

from __future__ import annotations

import contextlib
import ctypes
import importlib
import json
import sys
import traceback
from pathlib import Path
from unittest import SkipTest


def cpp_outcome(library: Path, name: str) -> str:
    run_case = ctypes.CDLL(str(library)).run_case
    run_case.restype = ctypes.c_char_p
    return str(run_case(name.encode()).decode(errors="replace"))


def python_outcome(module: Path, name: str) -> str:
    try:
        scenario = getattr(importlib.import_module(module.stem), name)
        # Only the second run counts: loading a kernel waits, and would hide a missing wait.
        with contextlib.suppress(AssertionError):
            scenario()
        scenario()
    except SkipTest as reason:
        return f"skipped {reason}"
    except Exception as error:
        last = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{Path(last.filename).name}:{last.lineno}"
        return f"raised {type(error).__name__}\n{str(error) or last.line} ({place})"
    return ""


def main(framework: str, file: str, *names: str) -> None:
    path = Path(file)
    sys.path.insert(0, str(path.parent))
    if framework != "torch":
        sys.modules["torch"] = None  # type: ignore[assignment]  # Importing it then fails.
    if framework:
        importlib.import_module(framework)
    outcome_of = python_outcome if path.suffix == ".py" else cpp_outcome
    for name in names:
        print("\noutcome", json.dumps(outcome_of(path, name)), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
